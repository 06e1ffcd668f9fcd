"""The names that a world gains when its walkers are given a table."""

from __future__ import annotations

from collections.abc import Callable

# ---- For stepping
moves: memoryview
cell_steps: memoryview  # for each entry, how far its move goes in `cells`, if it stays near
place_steps: memoryview  # the same, for its place in a box
hits: memoryview  # for each entry, the ticks that ended with it
row_notes: memoryview
row_words: memoryview
palette: memoryview  # each symbol's bytes, or whole words, where a cell has more than one byte
palette_index: memoryview
row_bits: int  # of the number of a row's entries. The last is for off the world, the one before for a full palette.
is_tallying: bool
learn_move: Callable[[int], None]

# ---- For tiles
tiling: memoryview
tiles: memoryview
tile_moves: memoryview
tile_rows: memoryview  # for each row and corner, where its moves start
tile_symbols: memoryview
tile_colors: int
tile_kinds: int
tile_wide: int  # 1 if a tile is two cells wide, and otherwise 0
tile_tall: int

# ---- For crowds
heads: memoryview  # of the agents in `queue`; between calls only their rows count
corners: memoryview  # of each one's box
crowd_moves: memoryview
COUNTERS: int  # the most that a kind has, which machine code builds in
counter_places: memoryview  # for each kind, as in `row_words`
gains: memoryview  # for each entry, what it adds to the counters
tallies: memoryview  # for each agent, what they have gained since it was picked up
has_plane: bool
plane: memoryview  # for each cell, one more than its symbol, or 0 if the cell itself has the truth
plane_words: memoryview

# ---- For highways
hunt: memoryview
samples: memoryview  # for each, a fingerprint and a place
sieve: memoryview  # bits, set for the fingerprints of pairs of samples
trail: memoryview  # for each tick ahead, its last entry
trail_places: memoryview
touched: memoryview  # for each cell of a period, its x, its y and the symbol last written
uncover: Callable[[tuple[int, int, int, int], tuple[int, int]], bool]
return_to_start: Callable[[], None]  # puts the cells back as they were at HUNT_START
