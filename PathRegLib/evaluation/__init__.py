"""How good an alignment or a segmentation is."""
