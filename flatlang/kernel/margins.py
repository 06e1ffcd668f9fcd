"""The chunks that `on cell` needs in an unbounded world: one for each cell in sight of a marked one, and few others."""

from __future__ import annotations

from flatlang.base.subset import clear_items, copy_items
from flatlang.kernel.grid import (
    cell_to_write,
    claim_chunk,
    directory_slot,
    is_blank_stretch,
    is_marked,
    place_of_cell,
)
from flatlang.kernel.population import cell_of, is_alive, occupy, place_of
from flatlang.kernel.shared import *

# Blank chunks are dropped once there are twice as many chunks as the last time left, and this many more.
SPARE_CHUNKS = 8


def is_in_use(cell: int) -> bool:
    return is_marked(cell) or (INDEXED and occupants[cell] != 0)


def claim_around(cell: int, margin: int) -> None:
    x, y = place_of_cell(cell)
    for row in range((y - margin) >> CHUNK_SHIFT, ((y + margin) >> CHUNK_SHIFT) + 1):
        for column in range((x - margin) >> CHUNK_SHIFT, ((x + margin) >> CHUNK_SHIFT) + 1):
            claim_chunk(column, row)


def claim_along(first: int, step: int, margin: int) -> None:
    """For a row or a column of a chunk. Its outermost cells in use speak for those between."""
    last = first + CHUNK_MASK * step
    while first <= last and not is_in_use(first):
        first += step
    if first <= last:
        while not is_in_use(last):
            last -= step
        claim_around(first, margin)
        claim_around(last, margin)


def claim_margins(margin: int) -> None:
    """Makes sure that every cell that is so near to a marked or occupied one has a chunk."""
    registers[CLAIMED_MARGIN] = margin
    for chunk in range(1, registers[CHUNKS]):
        for depth in range(margin):
            for side in range(4):
                step, line = 1 if side < 2 else CHUNK_SIDE, CHUNK_MASK - depth if side & 1 else depth
                claim_along(chunk * CHUNK_CELLS + line * (CHUNK_SIDE // step), step, margin)


def has_many_chunks() -> bool:
    """Never while the planner's knowledge or trials go by the numbers of cells."""
    return not HIDING and registers[TRYING] == 0 and registers[CHUNKS] > 2 * registers[CHUNKS_KEPT] + SPARE_CHUNKS


def drop_blank_chunks() -> None:
    """So that a pattern that travels leaves nothing behind. The cells that stay get new numbers."""
    total, kept, size = registers[CHUNKS], 1, CHUNK_CELLS * CELL_BYTES
    clear_items(directory, 0, len(directory))
    for chunk in range(1, total):
        if not is_blank_stretch(chunk * CHUNK_CELLS, CHUNK_CELLS):
            copy_items(cells, kept * size, cells, chunk * size, size)
            copy_items(chunk_places, 2 * kept, chunk_places, 2 * chunk, 2)
            directory[directory_slot(chunk_places[2 * kept], chunk_places[2 * kept + 1])] = kept
            kept += 1
    clear_items(cells, kept * size, (total - kept) * size)
    registers[CHUNKS], registers[RECENT_CHUNK], registers[STACKED] = kept, 0, 0
    for agent in range(1, roster[RECORDS]):
        if is_alive(agent) and INDEXED:
            occupants[cell_of(agent)] = 0
    for agent in range(1, roster[RECORDS]):
        if is_alive(agent):
            occupy(agent, cell_to_write(place_of(agent)))
    claim_margins(registers[CLAIMED_MARGIN])
    registers[CHUNKS_KEPT] = registers[CHUNKS]
