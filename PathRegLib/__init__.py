"""Align a follow-up scan with its baseline and find what changed."""
