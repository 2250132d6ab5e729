"""What a user may choose about landmarks. The command's help lists these, so this file imports nothing."""

AXES = ("lps", "ras", "index", "index1")
PAIRINGS = ("auto", "name", "order")
FIT_KINDS = ("rigid", "affine", "thin-plate")
