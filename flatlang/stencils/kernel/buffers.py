"""The names that a world gains with a stencil."""

from __future__ import annotations

from collections.abc import Callable

THREADS: int
first_job: memoryview

# ---- With vector rows
COUNTS_AGENTS: bool
REACH: int
STENCIL_SHIFT: int
PLANE_MARGIN: int  # cells between two rows of a plane: two margins, and what keeps each row in line with vector loads
PLANE_PITCH: int
PLANE_SIZE: int  # each thread has so much of a plane
blocks: memoryview
stencil_inputs: memoryview  # and after them, which form of the rule this tick takes
waiting: memoryview
old_words: memoryview
stencil_row: Callable[[int, int, int, int, int, int], bool]
spread_cell: Callable[[int, int], None]
spread_row: Callable[[int, int, int], None]
take_inputs: Callable[[], bool]

# ---- With a circuit
SLAB_SPAN: int
SLAB_PLANES: int  # the words of a row: a span for each bit of a cell
MARGIN_BITS: int
SLAB_COLUMNS: int
SLAB_ROWS: int
SLAB_MARGIN: int  # in cells
SLAB_REACH: int
SLAB_STRIDE: int  # in ticks
SLAB_BEATS: int  # ticks take so many circuits in turn
SHEET_WORDS: int
slabs: memoryview
slab_words: memoryview
slab_buckets: memoryview  # a hash table of chains of slabs
slab_queue: memoryview  # those with stale rows, and after them those that the next stride will have
slab_state: memoryview
sheets: memoryview
slice_sheet: Callable[[int, int, int], None]
stored_bit: Callable[[int, int], int]
store_bits: Callable[[int, int, int, int], None]

# How far from `here` a stencil reads, and how far from (0, 0) it tells places apart.
STENCIL_REACH = 32
STENCIL_EDGE = 2**30
# A wider margin is spread by its rows, and a narrower one cell by cell.
NARROW_REACH = 4
