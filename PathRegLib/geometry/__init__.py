"""Grids, images and transforms in LPS millimetres. A 2D picture is a grid of one slice."""
