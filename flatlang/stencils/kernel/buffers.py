"""The names that a world gains with a stencil."""

from __future__ import annotations

from collections.abc import Callable

COUNTS_AGENTS: bool
REACH: int
STENCIL_SHIFT: int
PLANE_PITCH: int
blocks: memoryview
stencil_inputs: memoryview
waiting: memoryview  # for each stretch of drafts, its first cell, its place and its length
old_words: memoryview
stencil_row: Callable[[int, int, int, int, int, int], bool]
spread_cell: Callable[[int, int], None]
spread_row: Callable[[int, int, int], None]
take_inputs: Callable[[], bool]


# How far from `here` a stencil reads, and how far from (0, 0) it tells places apart.
STENCIL_REACH = 8
STENCIL_EDGE = 2**30
