"""The engine: linear, then deformable alignment with a non-correspondence map."""
