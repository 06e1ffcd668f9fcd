"""The table of squares, and the recursion that gives each its future."""

from flatlang.hashing.kernel import buffers, futures, leaves, squares

MODULES = (buffers, futures, leaves, squares)
