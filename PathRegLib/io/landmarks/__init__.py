"""Landmark files, as tools and spreadsheets save them."""
