"""Tiles near a lone walker are copied into a flat window, each as one number, and stay there until `put_tiles_back`.

A tile of 0 is not in the window, and then the cells have the truth.
"""

from __future__ import annotations

from flatlang.kernel.geometry import inside, wrapped
from flatlang.kernel.grid import cell_to_write
from flatlang.kernel.shared import *
from flatlang.walkers.kernel.buffers import *
from flatlang.walkers.kernel.moves import put_symbol, symbol_at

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
