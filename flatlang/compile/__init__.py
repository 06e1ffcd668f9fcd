"""A typed program to Python: handlers in the subset that runs as machine code, and top-level code for CPython."""
