"""The pathreg command."""
