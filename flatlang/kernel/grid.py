"""Where a point's cell is kept. A bounded world is one block of rows; an unbounded one is chunks, made on demand.

A cell's number says where it is in `cells`. Reading a place that has no cell gives one that always stays blank.
"""

from __future__ import annotations

from flatlang.base.limits import CELL_SIGHT
from flatlang.base.subset import Fault, clear_items, subtract, unsigned_shift, wrapping_add, wrapping_multiply
from flatlang.kernel.geometry import inside, wrapped
from flatlang.kernel.shared import *
from flatlang.kernel.stream import GOLDEN, MIX_FIRST
from flatlang.language.types import Point


def directory_slot(column: int, row: int) -> int:
    """Where this chunk's number is, or would go."""
    mask = len(directory) - 1
    slot = unsigned_shift(wrapping_add(wrapping_multiply(column, GOLDEN), wrapping_multiply(row, MIX_FIRST)), 32) & mask
    while (chunk := directory[slot]) != 0 and (chunk_places[2 * chunk] != column or chunk_places[2 * chunk + 1] != row):
        slot = (slot + 1) & mask
    return slot


def find_chunk(column: int, row: int) -> int:
    if registers[RECENT_CHUNK] != 0 and registers[RECENT_COLUMN] == column and registers[RECENT_ROW] == row:
        return registers[RECENT_CHUNK]
    chunk = directory[directory_slot(column, row)]
    if chunk == 0 and registers[SKIPS] != 0:
        chunk = write_out_chunk(column, row)
    if chunk != 0:
        registers[RECENT_COLUMN] = column
        registers[RECENT_ROW] = row
        registers[RECENT_CHUNK] = chunk
    return chunk


def add_chunk(column: int, row: int) -> int:
    chunk = registers[CHUNKS]
    if len(cells) < (chunk + 1) * CHUNK_CELLS * CELL_BYTES:
        grow("cells", (chunk + 1) * CHUNK_CELLS * CELL_BYTES)
    if INDEXED and len(occupants) < (chunk + 1) * CHUNK_CELLS:
        grow("occupants", (chunk + 1) * CHUNK_CELLS)
    if len(chunk_places) < 2 * chunk + 2:
        grow("chunk_places", 2 * chunk + 2)
    if len(directory) < 2 * chunk:
        grow("directory", 2 * len(directory))
        clear_items(directory, 0, len(directory))
        for old in range(1, chunk):
            directory[directory_slot(chunk_places[2 * old], chunk_places[2 * old + 1])] = old
    chunk_places[2 * chunk] = column
    chunk_places[2 * chunk + 1] = row
    directory[directory_slot(column, row)] = chunk
    registers[CHUNKS] = chunk + 1
    return chunk


def unwrite_chunk(chunk: int) -> None:
    """Before dropping one that holds only what skipped highways gave it."""
    for cell in range(chunk * CHUNK_CELLS, (chunk + 1) * CHUNK_CELLS if registers[SKIPS] != 0 else 0):
        registers[UNWRITTEN] += int(is_marked(cell))
        clear_items(cells, cell * CELL_BYTES, CELL_BYTES)


def claim_chunk(column: int, row: int) -> int:
    chunk = find_chunk(column, row)
    return chunk if chunk != 0 else add_chunk(column, row)


def cell_in_chunk(chunk: int, p: Point) -> int:
    return chunk * CHUNK_CELLS + ((p[1] & CHUNK_MASK) << CHUNK_SHIFT) + (p[0] & CHUNK_MASK)


def look_afar(across: int, up: int) -> None:
    if not (-CELL_SIGHT <= across <= CELL_SIGHT and -CELL_SIGHT <= up <= CELL_SIGHT):
        raise Fault(
            "in an unbounded world `on cell` may look at most {} cells from `here`\ngive the world a size", CELL_SIGHT
        )
    registers[SIGHT] = max(registers[SIGHT], across, -across, up, -up)


def cell_to_read(p: Point) -> int:
    if BOUNDED:
        x, y = wrapped(p)
        return y * width + x if inside(p) else width * height
    if UPDATES_CELLS and registers[UPDATING] != 0:
        x, y = registers[UPDATING_X], registers[UPDATING_Y]
        if not (x - 1 <= p[0] <= x + 1 and y - 1 <= p[1] <= y + 1):
            look_afar(subtract(p[0], x), subtract(p[1], y))
    return cell_in_chunk(find_chunk(p[0] >> CHUNK_SHIFT, p[1] >> CHUNK_SHIFT), p)


def cell_to_write(p: Point) -> int:
    if BOUNDED:
        if not inside(p):
            raise Fault(
                "{} is off the world, which goes from (0, 0) to {}\ntest a place with `.inside`",
                p,
                (width - 1, height - 1),
            )
        x, y = wrapped(p)
        return y * width + x
    return cell_in_chunk(claim_chunk(p[0] >> CHUNK_SHIFT, p[1] >> CHUNK_SHIFT), p)


def cell_total() -> int:
    return width * height if BOUNDED else registers[CHUNKS] * CHUNK_CELLS


def word_total() -> int:
    return (cell_total() * CELL_BYTES + 7) // 8


def place_of_cell(cell: int) -> Point:
    if BOUNDED:
        return (cell % width, cell // width)
    chunk = cell // CHUNK_CELLS
    x = (chunk_places[2 * chunk] << CHUNK_SHIFT) + (cell & CHUNK_MASK)
    return (x, (chunk_places[2 * chunk + 1] << CHUNK_SHIFT) + ((cell >> CHUNK_SHIFT) & CHUNK_MASK))


def is_marked(cell: int) -> bool:
    bits = 0
    for offset in range(CELL_BYTES):
        bits |= cells[cell * CELL_BYTES + offset]
    return bits != 0


def is_blank_stretch(first_cell: int, count: int) -> bool:
    """Both must be multiples of 8, so that the stretch is whole words."""
    bits = 0
    for word in range(first_cell * CELL_BYTES // 8, (first_cell + count) * CELL_BYTES // 8):
        bits |= cell_words[word]
    return bits == 0
