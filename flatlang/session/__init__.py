"""A script that grows entry by entry: each entry whole or not at all, with a way back, and a way to save the result."""
