"""Steps walkers by their table, which engine/walking/tables.py fills as they meet new cases.

A tick is one or more visits. Each reads the cell under the walker's head, writes it, and moves the head on. A row of
the table is a state of the walker, between two ticks or two visits, and has an entry for each symbol that a cell can
hold. The head is where the next visit is, which need not be where the agent stands.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from flatlang.base.subset import copy_items, pinned, unsigned_shift, wrapping_add, wrapping_multiply

if TYPE_CHECKING:
    from collections.abc import Callable

    from flatlang.kernel.chance import GOLDEN
    from flatlang.kernel.geometry import wrapped
    from flatlang.kernel.grid import cell_to_read, cell_to_write
    from flatlang.kernel.motion import arrive
    from flatlang.kernel.population import place_of
    from flatlang.kernel.shared import (
        BOUNDED,
        CELL_BYTES,
        CHUNK_SHIFT,
        CHUNK_SIDE,
        RECORD,
        TICK,
        WRAP,
        agents,
        cell_words,
        cells,
        height,
        registers,
        width,
    )
    from flatlang.walkers.kernel.tables import (
        cell_steps,
        hits,
        is_tallying,
        learn_move,
        moves,
        palette,
        palette_index,
        place_steps,
        row_bits,
        row_notes,
        row_words,
        tiling,
    )
    from flatlang.walkers.kernel.tiles import (
        BLOCKS_IN_USE,
        IS_TILING,
        TILE_REST,
        cross_tiles,
        put_tile_back,
        put_tiles_back,
    )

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

# ---- A place in a box: x, and above it y. Less than 0, either sets one of the signs.
BOX_SIDE, PLACE_SHIFT = 1 << 24, 28
PLACE_SIGNS = (1 | 1 << PLACE_SHIFT) << PLACE_SHIFT - 1
CAREFREE = BOX_SIDE

# These are not worth going by tiles.
FEW_TICKS = 4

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
    return BOUNDED and not WRAP and cell == width * height


def symbol_at(cell: int) -> int:
    if is_off_world(cell):
        return (1 << row_bits) - 1
    if CELL_BYTES == 1:
        return cells[cell]
    if CELL_BYTES % 8 == 0:
        return symbol_in(cell_words, cell, CELL_BYTES // 8)
    return symbol_in(cells, cell, CELL_BYTES)


def put_symbol(cell: int, symbol: int) -> None:
    if is_off_world(cell):
        return
    if CELL_BYTES == 1:
        cells[cell] = symbol
    elif CELL_BYTES % 8 == 0:
        copy_items(cell_words, cell * (CELL_BYTES // 8), palette, symbol * (CELL_BYTES // 8), CELL_BYTES // 8)
    else:
        copy_items(cells, cell * CELL_BYTES, palette, symbol * CELL_BYTES, CELL_BYTES)


def row_note(row: int, place: int) -> int:
    return row_notes[(row >> row_bits) * ROW_NOTE + place]


def next_row(move: int) -> int:
    return (move >> ROW_SHIFT) & ROW_MASK


def head_step(move: int) -> tuple[int, int]:
    return (move >> DX_SHIFT, ((move >> DY_SHIFT) & (2 * DY_BIAS - 1)) - DY_BIAS)


def head_at(row: int, x: int, y: int) -> Head:
    p = wrapped((x, y))
    if tiling[BLOCKS_IN_USE] != 0:
        put_tile_back(p[0], p[1])
    return (row, p[0], p[1], cell_to_read(p) if BOUNDED else cell_to_write(p))


def is_near(x: int, y: int, dx: int, dy: int) -> bool:
    """Whether the step stays among rows that lie one after another in `cells`."""
    if BOUNDED:
        # The mask makes a negative number large, so one test does for both ends.
        return (x + dx) & 0xFFFFFFFF < width and (y + dy) & 0xFFFFFFFF < height
    return (((x + dx) ^ x) | ((y + dy) ^ y)) >> CHUNK_SHIFT == 0


def near_head(head: Head, row: int, dx: int, dy: int) -> Head:
    x, y = head[1] + dx, head[2] + dy
    return (row, x, y, y * width + x if BOUNDED else head[3] + dx + dy * CHUNK_SIDE)


def shifted_head(head: Head, row: int, dx: int, dy: int) -> Head:
    if not is_near(head[1], head[2], dx, dy):
        return head_at(row, head[1] + dx, head[2] + dy)
    if tiling[BLOCKS_IN_USE] != 0:
        put_tile_back(head[1] + dx, head[2] + dy)
    return near_head(head, row, dx, dy)


def picked_up(agent: int, row: int) -> Head:
    x, y = place_of(agent)
    return head_at(row, x + row_note(row, HEAD_X), y + row_note(row, HEAD_Y))


def put_down(agent: int, head: Head) -> None:
    row = head[0]
    _, x, y, cell = shifted_head(head, row, -row_note(row, HEAD_X), -row_note(row, HEAD_Y))
    arrive(agent, (x, y), cell)
    at = row_note(row, WORDS_START) - 2
    while (at := at + 2) < row_note(row, WORDS_END):
        place = row_words[at]
        agents[agent * RECORD + place if place > 0 else -place] = row_words[at + 1]


def learnt_move(entry: int) -> int:
    if moves[entry] == 0:
        learn_move(entry)
    return moves[entry] if moves[entry] != 0 else STUCK


def before_visit(head: Head, entry: int) -> Head:
    """Where the head was before this entry brought it here."""
    dx, dy = head_step(moves[entry])
    return shifted_head(head, entry >> row_bits << row_bits, -dx, -dy)


def unwrite(cell: int, entry: int) -> None:
    if moves[entry] & BLIND == 0:
        put_symbol(cell, entry & ((1 << row_bits) - 1))


def undo_visits(head: Head, last_entry: int) -> Head:
    """Back to the start of the tick."""
    entry = last_entry
    while entry != 0:
        head = before_visit(head, entry)
        unwrite(head[3], entry)
        entry = row_note(entry, CAME_FROM)
    return head


def take_tick(head: Head, refused: int) -> tuple[Head, int]:
    """With the tick's last entry, which tells the whole tick. It is 0 if a move was refused and the tick undone."""
    while True:
        entry = head[0] + symbol_at(head[3])
        move = moves[entry]
        if move & (refused | LEARNT) != LEARNT:
            move = learnt_move(entry)
            if move & refused != 0:
                return (undo_visits(head, row_note(entry, CAME_FROM)), 0)
        put_symbol(head[3], move & 255)
        dx, dy = head_step(move)
        head = shifted_head(head, next_row(move), dx, dy)
        if move & ENDS_TICK != 0:
            return (head, entry)


def walk_until(agent: int, row: int, count: int, condition: Callable[[], bool]) -> None:
    """For a condition that must see every tick. Stops early, too, at a tick that the handlers must take."""
    head, end = picked_up(agent, row), registers[TICK] + count
    while registers[TICK] < end and not condition():
        head, entry = take_tick(head, LOUD | STUCK)
        if entry == 0:
            break
        put_down(agent, head)
        registers[TICK] += 1


def tally(entry: int) -> None:
    hits[entry] += 1


def skip_tally(entry: int) -> None:
    pass


def place_step(move: int) -> int:
    """Its item in `place_steps`. From a move that needs care, or is not yet learnt, the place comes out negative."""
    dx, dy = head_step(move)
    return 0 if move & (LOUD | STUCK) != 0 else dx + (dy << PLACE_SHIFT) + CAREFREE


def cross_cells(head: Head, left: int, note: Callable[[int], None]) -> tuple[Head, int]:
    """Makes the visits that need no care, in a loop with no calls. At least one tick is left over."""
    row, x, y, cell = head
    if is_off_world(cell):
        return (head, left)
    # The head stays in a box of cells whose rows lie one after another. Its place there is one number.
    side = BOX_SIDE if BOUNDED else CHUNK_SIDE
    west, south = x & -side, y & -side
    wide, tall = (min(width - west, side), min(height - south, side)) if BOUNDED else (side, side)
    place, last, symbol = x - west + (y - south << PLACE_SHIFT), wide - 1 + (tall - 1 << PLACE_SHIFT), symbol_at(cell)
    while left > 1:
        # The sums with a pinned part are left to the loads, which keeps them out of the chain from cell to cell.
        entry = row + symbol
        move, step = moves[entry], pinned(cell_steps[pinned(row) + symbol])
        onward = place - CAREFREE + place_steps[entry]
        if (onward | last - onward) & PLACE_SIGNS != 0:
            break
        put_symbol(cell, move & 255)
        symbol = pinned(symbol_at(pinned(cell) + step))
        note(entry)
        row, place, cell, left = next_row(move), onward, cell + step, left - int(move & ENDS_TICK != 0)
    return ((row, west + (place & BOX_SIDE - 1), south + (place >> PLACE_SHIFT), cell), left)


def take_ticks(head: Head, count: int, refused: int) -> tuple[Head, int]:
    """With the ticks that were taken."""
    left = count
    while left > 0:
        if tiling[IS_TILING] != 0 and tiling[TILE_REST] <= 0:
            head, left = cross_tiles(head, left) if left > FEW_TICKS else (head, left)
        else:
            if tiling[BLOCKS_IN_USE] != 0:
                put_tiles_back()
            tiling[TILE_REST] -= left
            head, left = cross_cells(head, left, tally) if is_tallying else cross_cells(head, left, skip_tally)
            tiling[TILE_REST] += left - 1
        head, entry = take_tick(head, refused)
        if entry == 0:
            break
        if is_tallying:
            tally(entry)
        left -= 1
    return (head, count - left)
