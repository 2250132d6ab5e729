"""Patches of two FLAIR visits with known changes of MS lesions, to train on."""
