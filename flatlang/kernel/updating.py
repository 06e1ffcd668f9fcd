"""`on cell` for any handler: it reads the cells and writes a draft, which then takes their place."""

from __future__ import annotations

from flatlang.base.subset import Fault, clear_items, copy_items, wrapping_add, wrapping_multiply
from flatlang.kernel.changes import note_change
from flatlang.kernel.geometry import is_read_before
from flatlang.kernel.grid import (
    cell_in_chunk,
    find_chunk,
    is_blank_stretch,
    is_marked,
    place_of_cell,
    word_total,
)
from flatlang.kernel.margins import claim_margins, drop_blank_chunks, has_many_chunks, is_in_use
from flatlang.kernel.polling import poll
from flatlang.kernel.shared import *
from flatlang.kernel.sorting import sort_stretch
from flatlang.kernel.stream import MIX_FIRST, random_bits, row_key
from flatlang.language.types import Point

# `on cell` is tried on empty space in the first chunk from this column and row on that is not there.
FAR_AWAY = 12345
FILLS_SPACE = (
    "this `on cell` changes empty space, and an unbounded world has no end of it\n"
    "give the world a size, or change only cells that are near a marked one"
)


def update_cell(p: Point, cell: int, seed: int) -> None:
    """Each cell draws from a stream of its own, so the order in which cells are updated never shows."""
    if UPDATES_AT_RANDOM:
        registers[ROW_KEY], registers[DRAWS] = row_key(seed, p[1]), 0
        registers[RANDOM] = wrapping_add(registers[ROW_KEY], wrapping_multiply(p[0], MIX_FIRST))
    if UPDATES_AT_RANDOM or not BOUNDED:
        registers[UPDATING_X], registers[UPDATING_Y] = p
    on_cell(p, cell, registers[PHASE])
    poll()


def is_drafted(cell: int) -> bool:
    bits = 0
    for offset in range(CELL_BYTES):
        bits |= draft_bytes[cell * CELL_BYTES + offset]
    return bits != 0


def has_chunk_near(column: int) -> bool:
    """In sight of the middle of a chunk that is far away."""
    found = 0
    for corner in range(4):
        found |= find_chunk(column + (corner & 1), FAR_AWAY + (corner >> 1))
    return found != 0


def check_empty_space(seed: int) -> None:
    """It leaves in SIGHT how far that cell has looked."""
    column = FAR_AWAY
    while has_chunk_near(column):
        column += 1
    if len(draft_bytes) < CELL_BYTES:
        grow("draft_words", CELL_BYTES // 8 + 1)
    clear_items(draft_bytes, 0, CELL_BYTES)
    registers[SIGHT] = 1
    update_cell(((column << CHUNK_SHIFT) + CHUNK_SIDE // 2, (FAR_AWAY << CHUNK_SHIFT) + CHUNK_SIDE // 2), 0, seed)
    if is_drafted(0):
        raise Fault(FILLS_SPACE)


def is_empty_space(p: Point, sight: int) -> bool:
    for y in range(p[1] - sight, p[1] + sight + 1):
        for x in range(p[0] - sight, p[0] + sight + 1):
            if is_in_use(cell_in_chunk(find_chunk(x >> CHUNK_SHIFT, y >> CHUNK_SHIFT), (x, y))):
                return False
    return True


def are_rows_empty(first: int) -> bool:
    """The row of a chunk that starts at this cell, and the two beside it."""
    if INDEXED:
        for cell in range(first - CHUNK_SIDE, first + 2 * CHUNK_SIDE):
            if occupants[cell] != 0:
                return False
    return is_blank_stretch(first - CHUNK_SIDE, 3 * CHUNK_SIDE)


def is_space_alike() -> bool:
    """One empty cell speaks for all, unless the handler goes by chance or by place."""
    return not UPDATES_AT_RANDOM and not UPDATES_BY_PLACE


def update_row(left: int, y: int, first: int, seed: int) -> None:
    """To see that a wider space is empty would take as long as to update its cell."""
    skips = is_space_alike() and registers[CLAIMED_MARGIN] == 1
    is_clear = skips and 0 < y & CHUNK_MASK < CHUNK_MASK and are_rows_empty(first)
    for column in range(0, CHUNK_SIDE, CHUNK_MASK if is_clear else 1):
        p, cell = (left + column, y), first + column
        if not (skips and is_empty_space(p, 1)):
            registers[SIGHT] = 1
            update_cell(p, cell, seed)
            if (
                not is_space_alike()
                and is_drafted(cell)
                and not is_marked(cell)
                and is_empty_space(p, registers[SIGHT])
            ):
                raise Fault(FILLS_SPACE)


def update_chunks(seed: int) -> None:
    """By their places, so that which error comes first does not depend on how they came to be."""
    corners = list[tuple[int, int]]()
    for chunk in range(1, registers[CHUNKS]):
        corners.append(place_of_cell(chunk * CHUNK_CELLS))
    sort_stretch(corners, 0, len(corners), is_read_before)
    for left, bottom in corners:
        first = find_chunk(left >> CHUNK_SHIFT, bottom >> CHUNK_SHIFT) * CHUNK_CELLS
        for row in range(CHUNK_SIDE - 1, -1, -1):
            update_row(left, bottom + row, first + row * CHUNK_SIDE, seed)


def update_each_cell(seed: int) -> None:
    if not BOUNDED:
        # A cell that sees nothing in use as far as the empty one looked does just as that did.
        claim_margins(registers[SIGHT] if is_space_alike() else FARTHEST_SIGHT)
    if len(draft_words) < word_total():
        grow("draft_words", word_total())
    copy_items(draft_words, 0, cell_words, 0, word_total())
    if BOUNDED:
        for y in range(height - 1, -1, -1):
            for x in range(width):
                update_cell((x, y), y * width + x, seed)
    else:
        update_chunks(seed)
    if WATCHED and registers[WATCHING] != 0:
        for word in range(word_total()):
            if cell_words[word] != draft_words[word]:
                note_change(word, cell_words[word], draft_words[word])
    copy_items(cell_words, 0, draft_words, 0, word_total())


def update_phase() -> None:
    seed = random_bits() if UPDATES_AT_RANDOM else 0
    stream = registers[RANDOM]
    if not BOUNDED and (not STENCILLED or STENCIL_MAY_STICK):
        registers[UPDATING] = 1
        check_empty_space(seed)
        registers[UPDATING] = 0
    if STENCILLED and not STENCIL_MAY_STICK:
        update_by_stencil(seed)
    elif not (STENCILLED and update_by_stencil(seed)):
        registers[UPDATING] = 1
        update_each_cell(seed)
        registers[UPDATING] = 0
    registers[RANDOM] = stream


def update_cells() -> None:
    for phase in range(PHASES):
        registers[PHASE] = phase
        # What one phase has left alone, the next may change.
        if STENCILLED and PHASES > 1:
            lose_track()
        update_phase()
        registers[MARKED_COUNT] = min(registers[MARKED_COUNT], NOT_COUNTED)
    # Fingerprints go by the cells' numbers, so these must stay as they are while states are remembered.
    if not BOUNDED and has_many_chunks() and registers[WATCHING] & FOR_REPEATS == 0:
        drop_blank_chunks()
        if STENCILLED:
            lose_track()
