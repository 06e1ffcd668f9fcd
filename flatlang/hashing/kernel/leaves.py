"""Takes four leaves and leaves the one in their middle, some ticks on: by the rule's logic, or by `on cell` itself.

The handler is run in the blank chunk, which stands for every place that has no chunk of its own.
"""

from __future__ import annotations

from flatlang.base.subset import Fault, clear_items, copy_items, unsigned_shift
from flatlang.hashing.kernel.buffers import *
from flatlang.hashing.kernel.squares import drafted_leaf
from flatlang.kernel.shared import *
from flatlang.kernel.updating import FAR_AWAY


def middle_bits(south: int, north: int, ticks: int) -> None:
    south_west, south_east = 4 * (south & LOW_HALF), 4 * unsigned_shift(south, 32)
    north_west, north_east = 4 * (north & LOW_HALF), 4 * unsigned_shift(north, 32)
    for row in range(BIT_SIDE):
        bit_rows[row] = square_rows[south_west + row] | square_rows[south_east + row] << BIT_SIDE
    for row in range(BIT_SIDE):
        bit_rows[BIT_SIDE + row] = square_rows[north_west + row] | square_rows[north_east + row] << BIT_SIDE
    for tick in range(ticks):
        beat = (hashing[FIRST_BEAT] + tick) & 1
        for row in range(2 * BIT_SIDE):
            bit_rows[row] = next_bit_row(row, beat)
    draft, margin = 4 * hashing[WORDS_USED], (BIT_SIDE // 2 - ticks) & 15
    for row in range(BIT_SIDE):
        square_rows[draft + row] = (bit_rows[margin + row] >> margin) & 0xFFFF


def try_cell(x: int, y: int, phase: int) -> None:
    p = ((hashing[FAR_COLUMN] << CHUNK_SHIFT) + x, (FAR_AWAY << CHUNK_SHIFT) + y)
    registers[UPDATING_X], registers[UPDATING_Y] = p
    on_cell(p, y * CHUNK_SIDE + x, phase)


def tick_middle(phase: int) -> None:
    """Each phase spoils a margin as wide as the handler sees, which has to fit in half a leaf."""
    sight, row_bytes = registers[SIGHT], 2 * LEAF_SIDE * CELL_BYTES
    margin = LEAF_SIDE // 2 - (PHASES - 1 - phase) * sight
    for y in range(margin, 2 * LEAF_SIDE - margin):
        copy_items(draft_bytes, y * CHUNK_SIDE * CELL_BYTES, cells, y * CHUNK_SIDE * CELL_BYTES, row_bytes)
        for x in range(margin, 2 * LEAF_SIDE - margin):
            try_cell(x, y, phase)
    if registers[SIGHT] != sight:
        raise Fault("`on cell` has looked further than the leaves allow")
    for y in range(margin, 2 * LEAF_SIDE - margin):
        copy_items(cells, y * CHUNK_SIDE * CELL_BYTES, draft_bytes, y * CHUNK_SIDE * CELL_BYTES, row_bytes)


def middle_cells(south: int, north: int, ticks: int) -> None:
    row_bytes, pitch, draft = LEAF_SIDE * CELL_BYTES, CHUNK_SIDE * CELL_BYTES, hashing[WORDS_USED]
    for y in range(2 * LEAF_SIDE):
        pair, start = south if y < LEAF_SIDE else north, y % LEAF_SIDE * row_bytes
        copy_items(cells, y * pitch, square_bytes, 8 * (pair & LOW_HALF) + start, row_bytes)
        copy_items(cells, y * pitch + row_bytes, square_bytes, 8 * unsigned_shift(pair, 32) + start, row_bytes)
    for phase in range(ticks * PHASES):
        tick_middle(phase)
    clear_items(squares, draft, LEAF_WORDS)
    for y in range(LEAF_SIDE):
        start = (LEAF_SIDE // 2 + y) * pitch + row_bytes // 2
        copy_items(square_bytes, 8 * draft + y * row_bytes, cells, start, row_bytes)


def middle_leaf(south: int, north: int, ticks: int) -> int:
    if BIT_LEAVES:
        middle_bits(south, north, ticks)
    else:
        middle_cells(south, north, ticks)
    return drafted_leaf()
