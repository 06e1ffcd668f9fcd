"""The loops that step walkers by their tables, and find and prove highways."""
