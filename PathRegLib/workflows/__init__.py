"""The jobs users ask for, and their results."""
