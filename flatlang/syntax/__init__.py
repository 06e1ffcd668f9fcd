"""Source text to a tree."""
