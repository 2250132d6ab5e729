"""Neural networks, their files, and running them on scans of any size."""
