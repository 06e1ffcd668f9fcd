"""The loops that step walkers by their tables, and find and prove highways."""

from flatlang.walkers.kernel import buffers, crowds, heads, hunting, moves, proving, scouting, tiles, walking, window

MODULES = (buffers, crowds, heads, hunting, moves, proving, scouting, tiles, walking, window)
