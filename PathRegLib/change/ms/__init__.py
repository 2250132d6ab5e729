"""Changes of MS lesions between two FLAIR scans of the head."""
