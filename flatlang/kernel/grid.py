"""Where a point's cell is kept. A bounded world is one block of rows; an unbounded one is chunks, made on demand.

A cell's number says where it is in `cells`. Reading a place that has no cell gives one that always stays blank.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from flatlang.base.subset import Fault, clear_items, unsigned_shift, wrapping_add, wrapping_multiply

if TYPE_CHECKING:
    from flatlang.kernel.chance import GOLDEN, MIX_FIRST
    from flatlang.kernel.geometry import inside, is_read_before, wrapped
    from flatlang.kernel.sequences import POINT_BYTES, check_length, sort_stretch
    from flatlang.kernel.shared import (
        BOUNDED,
        CELL_BYTES,
        CHUNK_CELLS,
        CHUNK_MASK,
        CHUNK_SHIFT,
        CHUNKS,
        INDEXED,
        RECENT_CHUNK,
        RECENT_COLUMN,
        RECENT_ROW,
        SKIPS,
        UNWRITTEN,
        UPDATES_CELLS,
        UPDATING,
        UPDATING_X,
        UPDATING_Y,
        cell_words,
        cells,
        chunk_places,
        directory,
        grow,
        height,
        occupants,
        registers,
        width,
        write_out_chunk,
        write_out_skips,
    )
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


def cell_to_read(p: Point) -> int:
    if BOUNDED:
        x, y = wrapped(p)
        return y * width + x if inside(p) else width * height
    if UPDATES_CELLS and registers[UPDATING] != 0:
        x, y = registers[UPDATING_X], registers[UPDATING_Y]
        if not (x - 1 <= p[0] <= x + 1 and y - 1 <= p[1] <= y + 1):
            raise Fault("in an unbounded world `on cell` may look only at `here` and its neighbours")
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


def place_in_reading_order(rank: int) -> Point:
    return (rank % width, height - 1 - rank // width)


def all_cells() -> list[Point]:
    check_length(width * height, POINT_BYTES)
    found = list[tuple[int, int]]()
    for rank in range(width * height):
        found.append(place_in_reading_order(rank))
    return found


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


def count_marked() -> int:
    count = registers[UNWRITTEN]
    for cell in range(cell_total()):
        count += int(is_marked(cell))
    return count


def marked() -> list[Point]:
    check_length(count_marked(), POINT_BYTES)
    found = list[tuple[int, int]]()
    if BOUNDED:
        for y in range(height - 1, -1, -1):
            for x in range(width):
                if is_marked(y * width + x):
                    found.append((x, y))
        return found
    if registers[SKIPS] != 0:
        write_out_skips()
    # Sorting the chunks is far less work than sorting the cells.
    chunks = list[int]()
    for chunk in range(1, registers[CHUNKS]):
        chunks.append(chunk)
    sort_stretch(chunks, 0, len(chunks), is_chunk_read_before)
    start = 0
    for end in range(1, len(chunks) + 1):
        if end == len(chunks) or chunk_places[2 * chunks[end] + 1] != chunk_places[2 * chunks[start] + 1]:
            for row in range(CHUNK_MASK, -1, -1):
                for rank in range(start, end):
                    add_marked(found, cell_in_chunk(chunks[rank], (0, row)))
            start = end
    return found


def is_chunk_read_before(chunk: int, other: int) -> bool:
    return is_read_before(place_of_cell(chunk * CHUNK_CELLS), place_of_cell(other * CHUNK_CELLS))


def add_marked(found: list[Point], start: int) -> None:
    """Those of the row of a chunk that starts at this cell."""
    for cell in range(start, start + CHUNK_MASK + 1):
        if is_marked(cell):
            found.append(place_of_cell(cell))
