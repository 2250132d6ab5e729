"""From two aligned scans to findings."""
