"""Reported numbers as curves: in a terminal, or in a file."""
