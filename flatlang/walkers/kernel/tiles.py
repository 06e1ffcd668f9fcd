"""Speeds a lone walker up with a second table, over tiles of up to 2 by 2 cells: one look-up crosses a whole tile.

A step can be no quicker than a load that waits for the last one, so the gain comes from fewer loads in that chain.
"""

from __future__ import annotations

from flatlang.base.subset import picked, pinned, wrapping_shift
from flatlang.kernel.geometry import inside, wrapped
from flatlang.kernel.shared import *
from flatlang.walkers.kernel.buffers import *
from flatlang.walkers.kernel.heads import head_at
from flatlang.walkers.kernel.moves import ENDS_TICK, LOUD, STUCK, Head, head_step, next_row
from flatlang.walkers.kernel.window import (
    GOES_ASKEW,
    IS_TILING,
    MARGIN,
    MOST_CREDIT,
    REST_FROM_TILES,
    TILE_CREDIT,
    TILE_MOVES_USED,
    TILE_REST,
    WINDOW_ROW,
    centre_window,
    symbols_of,
    take_tile_in,
    tile_corner,
    tile_index,
    tile_of,
    tile_under,
)

# ---- A move in `tile_moves`, from the low bits: which side it leaves by, ticks, next row, new tile, and its step
TILE_TICKS_SHIFT, TILE_ROW_SHIFT, NEW_TILE_SHIFT, TILE_STEP_SHIFT = 6, 12, 32, 48
SIDEWAYS, ONWARD = 1, 2
MOST_TILE_TICKS = 63
MOST_TILE_MOVES = 1 << 20


def tile_row(row: int, x: int, y: int) -> int:
    """Where the moves start for this row of the walker's table, at this corner. The item before them tells both."""
    corner = (x & tile_wide) + 2 * (y & tile_tall)
    known = (row >> row_bits) * 4 + corner
    if tile_rows[known] == 0:
        start = tiling[TILE_MOVES_USED] + 1
        if start + tile_kinds > MOST_TILE_MOVES:
            tiling[IS_TILING] = 0
            return 0
        if len(tile_moves) < start + tile_kinds:
            grow("tile_moves", start + tile_kinds)
        tile_moves[start - 1] = row * 4 + corner
        tile_rows[known] = start
        tiling[TILE_MOVES_USED] = start + tile_kinds
    return tile_rows[known]


def tile_move(start: int, tile: int) -> int:
    """Works out the way across a tile. It gives 0 if the walker's table has no move for some part of it."""
    note, symbols = tile_moves[start - 1], symbols_of(tile)
    row, x, y, ticks = note >> 2, note & 1, note >> 1 & 1, 0
    while 0 <= x <= tile_wide and 0 <= y <= tile_tall and ticks < MOST_TILE_TICKS:
        shift = 8 * x + 16 * y
        move = moves[row + (symbols >> shift & 255)]
        if move == 0 or move & (LOUD | STUCK) != 0:
            return 0
        symbols = symbols & ~(255 << shift) | (move & 255) << shift
        dx, dy = head_step(move)
        row, x, y, ticks = next_row(move), x + dx, y + dy, ticks + int(move & ENDS_TICK != 0)
    across, up = x >> tile_wide, y >> tile_tall
    if abs(across) > 1 or abs(up) > 1:
        tiling[IS_TILING] = 0
    if abs(across) + abs(up) != 1:
        tiling[GOES_ASKEW] = 1
    next_start, side = tile_row(row, x, y), SIDEWAYS * int(across != 0) | ONWARD * int(across + up > 0)
    move = side | ticks << TILE_TICKS_SHIFT | next_start << TILE_ROW_SHIFT | tile_of(symbols) << NEW_TILE_SHIFT
    return (move | wrapping_shift(across + up * WINDOW_ROW, TILE_STEP_SHIFT)) * tiling[IS_TILING]


def race_any_way(start: int, at: int, left: int) -> tuple[int, int, int]:
    """Crosses tiles while their moves are known and a tick is left over."""
    tile = tiles[at]
    while True:
        move = tile_moves[start + tile]
        ticks, step = move >> TILE_TICKS_SHIFT & MOST_TILE_TICKS, move >> TILE_STEP_SHIFT
        if move == 0 or ticks >= left:
            return (start, at, left)
        tiles[at] = move >> NEW_TILE_SHIFT & 0xFFFF
        tile = pinned(tiles[pinned(at) + step])  # the load does this sum itself, as in `cross_cells`
        start, at, left = move >> TILE_ROW_SHIFT & (MOST_TILE_MOVES - 1), at + step, left - ticks


def race(start: int, at: int, left: int) -> tuple[int, int, int]:
    """The same but for the last few ticks, loading the four tiles that may come next while the move is on its way."""
    # The last step is added only in the loads' addresses, which takes the addition out of the chain.
    tile, step = tiles[at], 0
    while left > MOST_TILE_TICKS:
        move = tile_moves[start + tile]
        below, above = pinned(tiles[at - WINDOW_ROW + step]), pinned(tiles[at + WINDOW_ROW + step])
        before, after = pinned(tiles[at - 1 + step]), pinned(tiles[at + 1 + step])
        if move == 0:
            break
        at += step
        tiles[at] = move >> NEW_TILE_SHIFT & 0xFFFF
        is_onward = move & ONWARD != 0
        tile = picked(move & SIDEWAYS != 0, picked(is_onward, after, before), picked(is_onward, above, below))
        start, step = move >> TILE_ROW_SHIFT & (MOST_TILE_MOVES - 1), move >> TILE_STEP_SHIFT
        left -= move >> TILE_TICKS_SHIFT & MOST_TILE_TICKS
    return (start, at + step, left)


def cross_tiles(head: Head, left: int) -> tuple[Head, int]:
    """Gives the head, which may be in the middle of a tick, and the ticks that are left: at least one."""
    row, x, y, _ = head
    while inside((x, y)):
        column, tier = tile_under(x, y)
        if column < 0:
            centre_window(x, y)
            continue
        at, start = tile_index(column, tier), tile_row(row, x, y)
        if start == 0 or (tiles[at] == 0 and not take_tile_in(column, tier)):
            break
        if (move := tile_moves[start + tiles[at]]) == 0:
            move = tile_move(start, tiles[at])
            tile_moves[start + tiles[at]] = move
        if move == 0 or move >> TILE_TICKS_SHIFT & MOST_TILE_TICKS >= left:
            break
        if tiling[TILE_CREDIT] < -MOST_CREDIT:
            tiling[TILE_CREDIT] = -MOST_CREDIT // 2
            tiling[TILE_REST] = REST_FROM_TILES
            break
        credit = tiling[TILE_CREDIT] + left
        if tiling[GOES_ASKEW] == 0:
            start, at, left = race(start, at, left)
        start, at, left = race_any_way(start, at, left)
        tiling[TILE_CREDIT] = min(credit - left, MOST_CREDIT)
        note = tile_moves[start - 1]
        x, y = tile_corner(at % WINDOW_ROW - MARGIN, at // WINDOW_ROW - MARGIN)
        x, y = wrapped((x + (note & 1), y + (note >> 1 & 1)))
        row = note >> 2
    return (head_at(row, x, y), left)
