"""Measures of how well two images agree."""
