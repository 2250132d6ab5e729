"""The sections of the panel. Nothing below them uses Qt."""
