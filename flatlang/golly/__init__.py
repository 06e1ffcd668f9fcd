"""Golly's files and its names for rules, as data. Nothing here knows a world, or what a rule does."""
