"""`on cell` for any handler: it reads the cells and writes a draft, which then takes their place."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flatlang.subset import Fault, copy_items, wrapping_add, wrapping_multiply

if TYPE_CHECKING:
    from flatlang.engine.kernel.chance import GOLDEN, MIX_FIRST, mix, random_bits
    from flatlang.engine.kernel.changes import note_change
    from flatlang.engine.kernel.grid import cell_total, claim_chunk, is_marked, place_of_cell, word_total
    from flatlang.engine.kernel.shared import (
        BOUNDED,
        CELL_BYTES,
        CHUNK_CELLS,
        CHUNK_MASK,
        CHUNK_SHIFT,
        CHUNK_SIDE,
        CHUNKS,
        INDEXED,
        RANDOM,
        UPDATES_AT_RANDOM,
        UPDATING,
        UPDATING_X,
        UPDATING_Y,
        WATCHED,
        WATCHING,
        cell_words,
        draft_words,
        grow,
        height,
        occupants,
        on_cell,
        registers,
        width,
    )
    from flatlang.engine.kernel.time import breathe
    from flatlang.model import Point

# A place that no script reaches by stepping, where `on cell` is tried on empty space.
FAR_AWAY = 2**62 + 2**61 + 12345


def stream_at(seed: int, p: Point) -> int:
    """Each cell draws from a stream of its own, so the order in which cells are updated never shows."""
    return mix(wrapping_add(seed, wrapping_add(wrapping_multiply(p[0], GOLDEN), wrapping_multiply(p[1], MIX_FIRST))))


def update_cell(p: Point, cell: int, seed: int) -> None:
    if UPDATES_AT_RANDOM:
        registers[RANDOM] = stream_at(seed, p)
    if not BOUNDED:
        registers[UPDATING_X] = p[0]
        registers[UPDATING_Y] = p[1]
    on_cell(p, cell)
    breathe()


def claim_around(cell: int) -> None:
    if is_marked(cell) or (INDEXED and occupants[cell] != 0):
        x, y = place_of_cell(cell)
        for row in range((y - 1) >> CHUNK_SHIFT, ((y + 1) >> CHUNK_SHIFT) + 1):
            for column in range((x - 1) >> CHUNK_SHIFT, ((x + 1) >> CHUNK_SHIFT) + 1):
                claim_chunk(column, row)


def claim_margins() -> None:
    """Makes sure that every cell next to a marked or occupied one has a chunk."""
    for chunk in range(1, registers[CHUNKS]):
        first = chunk * CHUNK_CELLS
        for along in range(CHUNK_SIDE):
            claim_around(first + along)
            claim_around(first + CHUNK_MASK * CHUNK_SIDE + along)
            claim_around(first + along * CHUNK_SIDE)
            claim_around(first + along * CHUNK_SIDE + CHUNK_MASK)


def check_empty_space(seed: int) -> None:
    update_cell((FAR_AWAY, FAR_AWAY), 0, seed)
    for word in range((CELL_BYTES + 7) // 8):
        if draft_words[word] != 0:
            raise Fault("this `on cell` changes empty space, and an unbounded world has no end of it")


def adopt_draft(first_word: int, count: int) -> None:
    if WATCHED and registers[WATCHING] != 0:
        for word in range(first_word, first_word + count):
            if cell_words[word] != draft_words[word]:
                note_change(word, cell_words[word], draft_words[word])
    copy_items(cell_words, first_word, draft_words, first_word, count)


def update_cells() -> None:
    seed = random_bits() if UPDATES_AT_RANDOM else 0
    stream = registers[RANDOM]
    if not BOUNDED:
        claim_margins()
    if len(draft_words) < word_total():
        grow("draft_words", word_total())
    copy_items(draft_words, 0, cell_words, 0, word_total())
    if BOUNDED:
        for y in range(height - 1, -1, -1):
            for x in range(width):
                update_cell((x, y), y * width + x, seed)
    else:
        registers[UPDATING] = 1
        check_empty_space(seed)
        for cell in range(CHUNK_CELLS, cell_total()):
            update_cell(place_of_cell(cell), cell, seed)
        registers[UPDATING] = 0
    registers[RANDOM] = stream
    adopt_draft(0, word_total())
