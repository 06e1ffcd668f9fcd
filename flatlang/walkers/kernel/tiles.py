"""Speeds a lone walker up with a second table, over tiles of up to 2 by 2 cells: one look-up crosses a whole tile.

A step can be no quicker than a load that waits for the last one, so the gain comes from fewer loads in that chain.
Tiles near the walker are copied into a flat window, each as one number, and stay there until `put_tiles_back`. A tile
of 0 is not in the window, and then the cells have the truth.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from flatlang.base.subset import picked, pinned, wrapping_shift

if TYPE_CHECKING:
    from flatlang.kernel.geometry import inside, wrapped
    from flatlang.kernel.grid import cell_to_write
    from flatlang.kernel.shared import BOUNDED, CHUNK_SIDE, grow, width
    from flatlang.walkers.kernel.tables import (
        moves,
        row_bits,
        tile_colors,
        tile_kinds,
        tile_moves,
        tile_rows,
        tile_symbols,
        tile_tall,
        tile_wide,
        tiles,
        tiling,
    )
    from flatlang.walkers.kernel.walking import (
        ENDS_TICK,
        LOUD,
        STUCK,
        Head,
        head_at,
        head_step,
        next_row,
        put_symbol,
        symbol_at,
    )

# ---- `tiles`: the window, with a margin that stays empty; a flag for each block in use; and a list of those blocks
WINDOW = 2048
WINDOW_ROW = WINDOW + 40  # off a power of two, for the cache
MARGIN = 2  # a walker may step one tile out, and look one further
BLOCK_SHIFT = 2  # tiles are copied in 4 by 4 at a time
BLOCKS = WINDOW >> BLOCK_SHIFT
BLOCK_FLAGS = (WINDOW + 2 * MARGIN) * WINDOW_ROW
BLOCK_LIST = BLOCK_FLAGS + BLOCKS * BLOCKS
TILE_ITEMS = BLOCK_LIST + 2 * BLOCKS * BLOCKS

# ---- Places in `tiling`
IS_TILING, WINDOW_LEFT, WINDOW_BOTTOM, BLOCKS_IN_USE, TILE_MOVES_USED = 0, 1, 2, 3, 4
GOES_ASKEW = 5  # some move in `tile_moves` leads to a tile that shares no side with its own
TILE_CREDIT = 6  # ticks gained, less the cost of copying
TILE_REST = 7  # ticks for which the walker is still to go cell by cell

# In ticks. A walker that seldom comes back to a block does better without tiles, and tries them again after a rest.
BLOCK_COST, MOST_CREDIT, REST_FROM_TILES = 120, 1 << 15, 1 << 20

# ---- A move in `tile_moves`, from the low bits: which side it leaves by, ticks, next row, new tile, and its step
TILE_TICKS_SHIFT, TILE_ROW_SHIFT, NEW_TILE_SHIFT, TILE_STEP_SHIFT = 6, 12, 32, 48
SIDEWAYS, ONWARD = 1, 2
MOST_TILE_TICKS = 63
MOST_TILE_MOVES = 1 << 20


def tile_index(column: int, row: int) -> int:
    return (row + MARGIN) * WINDOW_ROW + column + MARGIN


def tile_corner(column: int, row: int) -> tuple[int, int]:
    return (tiling[WINDOW_LEFT] + (column << tile_wide), tiling[WINDOW_BOTTOM] + (row << tile_tall))


def tile_under(x: int, y: int) -> tuple[int, int]:
    """Its column is -1 if it is outside the window."""
    column, row = (x - tiling[WINDOW_LEFT]) >> tile_wide, (y - tiling[WINDOW_BOTTOM]) >> tile_tall
    return (column if 0 <= column < WINDOW and 0 <= row < WINDOW else -1, row)


def cells_to_a_row() -> int:
    return width if BOUNDED else CHUNK_SIDE


def tile_of(symbols: int) -> int:
    """From a byte for each cell, bottom left first."""
    upper = (symbols >> 16 & 255) + (symbols >> 24 & 255) * tile_colors
    return 1 + (symbols & 255) + ((symbols >> 8 & 255) + upper * tile_colors) * tile_colors


def symbols_of(tile: int) -> int:
    if tile > 1 and tile_symbols[tile] == 0:
        rest = tile - 1
        for corner in range(4):
            tile_symbols[tile] |= rest % tile_colors << 8 * corner
            rest //= tile_colors
    return tile_symbols[tile]


def copy_tile_in(at: int, cell: int) -> None:
    symbols = symbol_at(cell)
    if tile_wide != 0:
        symbols |= symbol_at(cell + 1) << 8
    if tile_tall != 0:
        symbols |= symbol_at(cell + cells_to_a_row()) << 16 | symbol_at(cell + cells_to_a_row() + 1) << 24
    tiles[at] = tile_of(symbols)


def copy_tile_out(at: int, cell: int) -> None:
    symbols = symbols_of(tiles[at])
    tiles[at] = 0
    put_symbol(cell, symbols & 255)
    if tile_wide != 0:
        put_symbol(cell + 1, symbols >> 8 & 255)
    if tile_tall != 0:
        put_symbol(cell + cells_to_a_row(), symbols >> 16 & 255)
        put_symbol(cell + cells_to_a_row() + 1, symbols >> 24)


def copy_block(block_column: int, block_row: int, is_inward: bool) -> None:
    column, row = block_column << BLOCK_SHIFT, block_row << BLOCK_SHIFT
    x, y = tile_corner(column, row)
    tiles[BLOCK_FLAGS + block_row * BLOCKS + block_column] = int(is_inward)
    first = cell_to_write((x, y))
    for up in range(1 << BLOCK_SHIFT):
        at, cell = tile_index(column, row + up), first + (up << tile_tall) * cells_to_a_row()
        for across in range(1 << BLOCK_SHIFT):
            if not is_inward:
                if tiles[at + across] != 0:
                    copy_tile_out(at + across, cell + (across << tile_wide))
            elif is_whole_tile(x + (across << tile_wide), y + (up << tile_tall)):
                copy_tile_in(at + across, cell + (across << tile_wide))


def is_whole_tile(x: int, y: int) -> bool:
    far = (x + tile_wide, y + tile_tall)
    return inside(far) and wrapped(far) == far


def take_tile_in(column: int, row: int) -> bool:
    x, y = tile_corner(column, row)
    if not is_whole_tile(x, y):
        return False
    block_column, block_row = column >> BLOCK_SHIFT, row >> BLOCK_SHIFT
    if tiles[BLOCK_FLAGS + block_row * BLOCKS + block_column] != 0:
        copy_tile_in(tile_index(column, row), cell_to_write((x, y)))
    else:
        tiles[BLOCK_LIST + 2 * tiling[BLOCKS_IN_USE]] = block_column
        tiles[BLOCK_LIST + 2 * tiling[BLOCKS_IN_USE] + 1] = block_row
        tiling[BLOCKS_IN_USE] += 1
        tiling[TILE_CREDIT] -= BLOCK_COST
        copy_block(block_column, block_row, True)
    return True


def put_tile_back(x: int, y: int) -> None:
    column, row = tile_under(x, y)
    if column >= 0 and tiles[tile_index(column, row)] != 0:
        copy_tile_out(tile_index(column, row), cell_to_write(tile_corner(column, row)))


def put_tiles_back() -> None:
    while tiling[BLOCKS_IN_USE] > 0:
        tiling[BLOCKS_IN_USE] -= 1
        at = BLOCK_LIST + 2 * tiling[BLOCKS_IN_USE]
        copy_block(tiles[at], tiles[at + 1], False)


def centre_window(x: int, y: int) -> None:
    """On whole blocks, so that each lies in one chunk."""
    put_tiles_back()
    left, bottom = (x - (WINDOW // 2 << tile_wide)) & -8, (y - (WINDOW // 2 << tile_tall)) & -8
    tiling[WINDOW_LEFT] = max(left, 0) if BOUNDED else left
    tiling[WINDOW_BOTTOM] = max(bottom, 0) if BOUNDED else bottom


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
