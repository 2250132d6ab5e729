"""Generated scans, and follow-ups with a known deformation and lesions."""
