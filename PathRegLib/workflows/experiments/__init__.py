"""Experiments on scans whose true alignment is known: the capture range, and metric landscapes."""
