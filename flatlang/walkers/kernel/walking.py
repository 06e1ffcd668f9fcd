"""Takes many ticks of a lone walker, cell by cell or by tiles."""

from __future__ import annotations

from collections.abc import Callable

from flatlang.base.subset import pinned
from flatlang.kernel.shared import *
from flatlang.walkers.kernel.buffers import *
from flatlang.walkers.kernel.heads import picked_up, put_down, take_tick
from flatlang.walkers.kernel.moves import (
    ENDS_TICK,
    LOUD,
    STUCK,
    Head,
    head_step,
    is_off_world,
    next_row,
    put_symbol,
    symbol_at,
)
from flatlang.walkers.kernel.tiles import cross_tiles
from flatlang.walkers.kernel.window import BLOCKS_IN_USE, IS_TILING, TILE_REST, put_tiles_back

# ---- A place in a box: x, and above it y. Less than 0, either sets one of the signs.
BOX_SIDE, PLACE_SHIFT = 1 << 24, 28
PLACE_SIGNS = (1 | 1 << PLACE_SHIFT) << PLACE_SHIFT - 1
CAREFREE = BOX_SIDE

# These are not worth going by tiles.
FEW_TICKS = 4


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
