"""Training: one loop, and one short recipe a method. Never imported for inference."""
