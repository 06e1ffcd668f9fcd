"""How a walker's table is laid out. `walkers/tables.py` fills it as new cases are met.

A tick is one or more visits. Each reads the cell under the walker's head, writes it, and moves the head on. A row of
the table is a state of the walker, between two ticks or two visits, and has an entry for each symbol that a cell can
hold. The head is where the next visit is, which need not be where the agent stands.
"""

from __future__ import annotations

from flatlang.base.subset import copy_items, unsigned_shift, wrapping_add, wrapping_multiply
from flatlang.kernel.shared import *
from flatlang.kernel.stream import GOLDEN
from flatlang.walkers.kernel.buffers import *

Head = tuple[int, int, int, int]  # its row, x, y and cell

# ---- A move in `moves`: the symbol to write, these bits, the next row, and the head's step. 0 is not yet learnt.
LEARNT = 1 << 8
ENDS_TICK = 1 << 9
LOUD = 1 << 10  # it prints, so only the handlers can do it for real
STUCK = 1 << 11  # it does what a table cannot say
BLIND = 1 << 12  # it asks only whether the cell is in the world
ROW_SHIFT, ROW_MASK = 16, (1 << 22) - 1
DY_SHIFT, DY_BIAS, DX_SHIFT = 40, 1 << 11, 52

# ---- Places in each row's note in `row_notes`
CAME_FROM = 0  # the entry that leads here, in the middle of a tick; otherwise 0
HEAD_X, HEAD_Y = 1, 2  # from the agent, between ticks
WORDS_START, WORDS_END = 3, 4  # in `row_words`: pairs of a place in the record, negative for the world's, and a value
ROW_NOTE = 5

# `palette_index` is a hash table of symbols, and after it how many there are.
PALETTE_BITS = 10
PALETTE_SLOTS = 1 << PALETTE_BITS


def symbol_in(source: memoryview, cell: int, size: int) -> int:
    """The symbol for a cell that is `size` items of the source. Blank is 0."""
    key = 0
    for offset in range(size):
        key = wrapping_multiply(wrapping_add(key, source[cell * size + offset]), GOLDEN)
    slot = unsigned_shift(key, 64 - PALETTE_BITS)
    while True:
        symbol, difference = palette_index[slot], 0
        for offset in range(size):
            difference |= palette[symbol * size + offset] ^ source[cell * size + offset]
        if difference == 0:
            return symbol
        if symbol == 0:
            return new_symbol(source, cell, size, slot)
        slot = (slot + 1) % PALETTE_SLOTS


def new_symbol(source: memoryview, cell: int, size: int, slot: int) -> int:
    symbol = palette_index[PALETTE_SLOTS] + 1
    if symbol < (1 << row_bits) - 2:
        palette_index[slot] = symbol
        palette_index[PALETTE_SLOTS] = symbol
        copy_items(palette, symbol * size, source, cell * size, size)
    return symbol


def is_off_world(cell: int) -> bool:
    return BOUNDED and not (WRAP_X and WRAP_Y) and cell == width * height


def symbol_at(cell: int) -> int:
    if is_off_world(cell):
        return (1 << row_bits) - 1
    if CELL_BYTES == 1:
        return cells[cell]
    if has_plane and cell < len(plane) and plane[cell] != 0:
        return plane[cell] - 1
    if CELL_BYTES % 8 == 0:
        return symbol_in(cell_words, cell, CELL_BYTES // 8)
    return symbol_in(cells, cell, CELL_BYTES)


def put_symbol(cell: int, symbol: int) -> None:
    if is_off_world(cell):
        return
    if CELL_BYTES == 1:
        cells[cell] = symbol
    elif has_plane and cell < len(plane):
        plane[cell] = symbol + 1
    else:
        put_contents(cell, symbol)


def put_contents(cell: int, symbol: int) -> None:
    if CELL_BYTES % 8 == 0:
        copy_items(cell_words, cell * (CELL_BYTES // 8), palette, symbol * (CELL_BYTES // 8), CELL_BYTES // 8)
    else:
        copy_items(cells, cell * CELL_BYTES, palette, symbol * CELL_BYTES, CELL_BYTES)


def row_note(row: int, place: int) -> int:
    return row_notes[(row >> row_bits) * ROW_NOTE + place]


def next_row(move: int) -> int:
    return (move >> ROW_SHIFT) & ROW_MASK


def head_step(move: int) -> tuple[int, int]:
    return (move >> DX_SHIFT, ((move >> DY_SHIFT) & (2 * DY_BIAS - 1)) - DY_BIAS)


def learnt_move(entry: int) -> int:
    if moves[entry] == 0:
        learn_move(entry)
    return moves[entry] if moves[entry] != 0 else STUCK


def unwrite(cell: int, entry: int) -> None:
    if moves[entry] & BLIND == 0:
        put_symbol(cell, entry & ((1 << row_bits) - 1))
