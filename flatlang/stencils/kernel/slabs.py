"""`on cell` by its circuit. The cells are held in slabs, where a span of words has one bit of each cell in a row.

Columns go round the span, so that most neighbours are the same bit of the next word.
A slab is copied to a sheet with a margin of its neighbours, and takes a stride of several ticks there. Rows that a
stride leaves as they were, because they are still or blink, sleep until something near them changes. There are two
copies of each slab, and a stride reads one and writes the other.
"""

from __future__ import annotations

from flatlang.base.subset import (
    clear_items,
    copy_items,
    unsigned_shift,
    wrapping_add,
    wrapping_multiply,
    wrapping_shift,
)
from flatlang.kernel.grid import cell_to_read, cell_to_write, cell_total, is_blank_stretch
from flatlang.kernel.margins import drop_blank_chunks, has_many_chunks
from flatlang.kernel.polling import charge
from flatlang.kernel.shared import *
from flatlang.kernel.stream import GOLDEN, MIX_FIRST
from flatlang.stencils.kernel.buffers import *
from flatlang.stencils.kernel.jobs import do_jobs

# Words between two planes of a sheet. LLVM makes vector loops only if stores are far from later loads.
SHEET_PITCH = 536

# ---- A slab's record in `slabs`. Slab 0 is blank, and stands for any that is not there.
SLAB_COLUMN, SLAB_ROW, SLAB_WIDTH, SLAB_HEIGHT, SLAB_CHAIN = 0, 1, 2, 3, 4
WAKE_ROW, WAKE_END = 5, 6  # the rows that the next stride works out
MOVED_ROW, MOVED_END = 8, 11  # what the last one changed, amid what of that the slabs to the west and east can see
SLAB_LINKS = 17  # its own number, amid those of the eight around it
SLAB_RECORD = 22

# ---- Places in `slab_state`
SLAB_COUNT, SLABS_AWAKE, SLAB_COPY, STRIDE_TICKS, MOST_SLABS, SLAB_BEAT = 0, 1, 2, 3, 4, 5
SLAB_STATE = 6

# A word takes about as long in a stride as this many bytes of cells in a tick of vector rows.
WORD_WORK = 32
# Blank slabs are dropped, by slicing the world anew, once there are twice as many as at first and this many more.
SPARE_SLABS = 500
# No run is long enough to get from this chunk to where places overflow.
FARTHEST_CHUNK = 2**40


# ---- Finding slabs


def slabs_along(side: int, most: int) -> int:
    return (side + most - 1) // most


def slab_edge(number: int, side: int, most: int) -> int:
    """Where it starts. A bounded world is cut evenly, so that no slab is narrower than a margin."""
    return number * side // slabs_along(side, most) if BOUNDED else number * most


def slab_bucket(column: int, row: int) -> int:
    mixed = wrapping_add(wrapping_multiply(column, GOLDEN), wrapping_multiply(row, MIX_FIRST))
    return unsigned_shift(mixed, 32) & (len(slab_buckets) - 1)


def find_slab(column: int, row: int) -> int:
    column = column % slabs_along(width, SLAB_COLUMNS) if WRAP_X else column
    row = row % slabs_along(height, SLAB_ROWS) if WRAP_Y else row
    slab = slab_buckets[slab_bucket(column, row)]
    while (at := slab * SLAB_RECORD) != 0 and (slabs[at + SLAB_COLUMN] != column or slabs[at + SLAB_ROW] != row):
        slab = slabs[at + SLAB_CHAIN]
    return slab


def words_of(slab: int, copy: int) -> int:
    return (2 * slab + copy) * SLAB_PLANES * SLAB_ROWS


def add_slab(column: int, row: int) -> int:
    slab = slab_state[SLAB_COUNT]
    at, bucket = slab * SLAB_RECORD, slab_bucket(column, row)
    if len(slabs) < at + SLAB_RECORD or len(slab_words) < words_of(slab + 1, 0) or len(slab_queue) < 2 * slab + 2:
        grow("slabs", at + SLAB_RECORD)
        grow("slab_words", words_of(slab + 1, 0))
        grow("slab_queue", 2 * slab + 2)
    slab_state[SLAB_COUNT] = slab + 1
    slabs[at + SLAB_COLUMN], slabs[at + SLAB_ROW] = column, row
    slabs[at + SLAB_WIDTH] = slab_edge(column + 1, width, SLAB_COLUMNS) - slab_edge(column, width, SLAB_COLUMNS)
    slabs[at + SLAB_HEIGHT] = slab_edge(row + 1, height, SLAB_ROWS) - slab_edge(row, height, SLAB_ROWS)
    slabs[at + SLAB_CHAIN], slab_buckets[bucket] = slab_buckets[bucket], slab
    for way in range(-4, 5):
        other = slabs[at + SLAB_LINKS + way] = find_slab(column + (way + 4) % 3 - 1, row + (way + 4) // 3 - 1)
        slabs[other * SLAB_RECORD + SLAB_LINKS - way] = slab if other != 0 else 0
    return slab


# ---- Waking rows


def wake_slab(at: int, across: int, up: int, start: int, end: int) -> None:
    """The neighbour that way of the slab with this record. For one below, the rows count from its top."""
    slab = slabs[at + SLAB_LINKS + 3 * up + across]
    if slab == 0:
        if BOUNDED:
            return
        slab = add_slab(slabs[at + SLAB_COLUMN] + across, slabs[at + SLAB_ROW] + up)
    at = slab * SLAB_RECORD
    rows = slabs[at + SLAB_HEIGHT]
    start, end = (start + rows, rows) if up < 0 else (max(start, 0), min(end, rows))
    if slabs[at + WAKE_END] == 0:
        slabs[at + WAKE_ROW] = start
        slab_queue[slab_state[SLABS_AWAKE]] = slab
        slab_state[SLABS_AWAKE] += 1
    slabs[at + WAKE_ROW], slabs[at + WAKE_END] = min(slabs[at + WAKE_ROW], start), max(slabs[at + WAKE_END], end)


def edge_columns(at: int, across: int) -> int:
    """As bits, those that the slab on this side can see."""
    if across == 0:
        return -1
    return (1 << MARGIN_BITS) - 1 if across < 0 else -1 << (slabs[at + SLAB_WIDTH] // SLAB_SPAN - MARGIN_BITS)


def wake_beside(at: int, across: int, start: int, end: int) -> None:
    start, end, rows = start - SLAB_MARGIN, end + SLAB_MARGIN, slabs[at + SLAB_HEIGHT]
    wake_slab(at, across, 0, start, end)
    if start < 0:
        wake_slab(at, across, -1, start, 0)
    if end > rows:
        wake_slab(at, across, 1, 0, end - rows)


def wake_all_slabs() -> None:
    for slab in range(1, slab_state[SLAB_COUNT]):
        columns, first = 0, words_of(slab, slab_state[SLAB_COPY])
        for word in range(first, first + SLAB_PLANES * SLAB_ROWS):
            columns |= slab_words[word]
        for across in range(-1, 2):
            if BOUNDED or columns & edge_columns(slab * SLAB_RECORD, across) != 0:
                wake_beside(slab * SLAB_RECORD, across, 0, slabs[slab * SLAB_RECORD + SLAB_HEIGHT])


# ---- Strides


def bits_in(plane: int, columns: int) -> int:
    return (columns + SLAB_SPAN - 1 - plane % SLAB_SPAN) // SLAB_SPAN


def lay_rows(links: int, columns: int, row: int, count: int, sheet: int) -> None:
    """Of three slabs side by side, whose numbers are round this place in `slabs`."""
    copy, west = slab_state[SLAB_COPY], slabs[links - 1]
    left, own, right = (
        words_of(west, copy) + row,
        words_of(slabs[links], copy) + row,
        words_of(slabs[links + 1], copy) + row,
    )
    hidden = max(slabs[west * SLAB_RECORD + SLAB_WIDTH] - SLAB_MARGIN, 0) if BOUNDED else SLAB_COLUMNS - SLAB_MARGIN
    for plane in range(SLAB_PLANES):
        word, first = plane % SLAB_SPAN, plane - plane % SLAB_SPAN
        from_left = left + (first + (hidden + word) % SLAB_SPAN) * SLAB_ROWS
        from_right = right + (first + (word - columns) % SLAB_SPAN) * SLAB_ROWS
        for rank in range(count):
            sheets[sheet + plane * SHEET_PITCH + rank] = (
                slab_words[from_left + rank] >> (hidden + word) // SLAB_SPAN
                | slab_words[own + plane * SLAB_ROWS + rank] << MARGIN_BITS
                | wrapping_shift(slab_words[from_right + rank], MARGIN_BITS + bits_in(plane, columns))
            )


def keep_rows(sheet: int, old: int, new: int, count: int, columns: int) -> int:
    """Gives the bits that have changed in any word."""
    changed = 0
    for plane in range(SLAB_PLANES):
        mask = (1 << bits_in(plane, columns)) - 1
        for rank in range(count):
            word = sheets[sheet + plane * SHEET_PITCH + rank] >> MARGIN_BITS & mask
            changed |= word ^ slab_words[old + plane * SLAB_ROWS + rank]
            slab_words[new + plane * SLAB_ROWS + rank] = word
    return changed


def changed_in(slab: int, row: int) -> int:
    changed = 0
    for plane in range(SLAB_PLANES):
        at = plane * SLAB_ROWS + row
        changed |= slab_words[words_of(slab, 0) + at] ^ slab_words[words_of(slab, 1) + at]
    return changed


def note_moved(slab: int, across: int, start: int, end: int, changed: int) -> None:
    at = slab * SLAB_RECORD
    if (columns := changed & edge_columns(at, across)) == 0:
        slabs[at + MOVED_END + across] = 0
        return
    while changed_in(slab, start) & columns == 0:
        start += 1
    while changed_in(slab, end - 1) & columns == 0:
        end -= 1
    slabs[at + MOVED_ROW + across], slabs[at + MOVED_END + across] = start, end


def stride_slab(rank: int, thread: int) -> None:
    slab, sheet, copy = slab_queue[first_job[0] + rank], thread * SHEET_WORDS, slab_state[SLAB_COPY]
    at, margin = slab * SLAB_RECORD, slab_state[STRIDE_TICKS] * SLAB_REACH
    start, end, rows = slabs[at + WAKE_ROW], slabs[at + WAKE_END], slabs[at + SLAB_HEIGHT]
    columns, links = slabs[at + SLAB_WIDTH] if BOUNDED else SLAB_COLUMNS, at + SLAB_LINKS
    bottom, top = start - margin, end + margin
    if bottom < 0:
        # All three are as high, if they are there.
        below = max(slabs[slabs[links - 3] * SLAB_RECORD + SLAB_HEIGHT], SLAB_MARGIN) if BOUNDED else SLAB_ROWS
        lay_rows(links - 3, columns, below + bottom, -bottom, sheet)
    lay_rows(links, columns, max(bottom, 0), min(top, rows) - max(bottom, 0), sheet + max(-bottom, 0))
    if top > rows:
        lay_rows(links + 3, columns, 0, top - rows, sheet + rows - bottom)
    for tick in range(1, slab_state[STRIDE_TICKS] + 1):
        slice_sheet(sheet, top - bottom - 2 * tick * SLAB_REACH, (slab_state[SLAB_BEAT] + tick - 1) % SLAB_BEATS)
    changed = keep_rows(sheet, words_of(slab, copy) + start, words_of(slab, 1 - copy) + start, end - start, columns)
    slabs[at + WAKE_END] = 0
    note_moved(slab, 0, start, end, changed)
    note_moved(slab, -1, slabs[at + MOVED_ROW], slabs[at + MOVED_END], changed)
    note_moved(slab, 1, slabs[at + MOVED_ROW], slabs[at + MOVED_END], changed)


def stride_slabs(ticks: int) -> None:
    if ticks != slab_state[STRIDE_TICKS] or ticks % SLAB_BEATS != 0:
        slab_state[STRIDE_TICKS] = ticks
        wake_all_slabs()
    count = slab_state[SLABS_AWAKE]
    do_jobs(stride_slab, count, count * SLAB_PLANES * SLAB_ROWS * WORD_WORK)
    registers[TICK] += ticks
    slab_state[SLAB_BEAT] = (slab_state[SLAB_BEAT] + ticks) % SLAB_BEATS
    slab_state[SLAB_COPY] ^= 1
    # The new queue is made after the old one, and then moved down.
    for rank in range(count):
        at = slab_queue[rank] * SLAB_RECORD
        for across in range(-1, 2):
            if slabs[at + MOVED_END + across] != 0:
                wake_beside(at, across, slabs[at + MOVED_ROW + across], slabs[at + MOVED_END + across])
    slab_state[SLABS_AWAKE] -= count
    copy_items(slab_queue, 0, slab_queue, count, slab_state[SLABS_AWAKE])


def run_slabs(wanted: int, most: int) -> None:
    """Whole strides, as long as there is room for one."""
    first = registers[TICK]
    while (done := registers[TICK] - first) < wanted and slab_state[SLAB_COUNT] <= slab_state[MOST_SLABS]:
        stride_slabs(min(most - done, SLAB_STRIDE))
        if slab_state[SLABS_AWAKE] == 0 and slab_state[STRIDE_TICKS] % SLAB_BEATS == 0:
            registers[TICK] += (most - (registers[TICK] - first)) // slab_state[STRIDE_TICKS] * slab_state[STRIDE_TICKS]
        if registers[SLICE_OVER] != 0:
            break


# ---- From cells to slabs, and back


def plane_word(cell: int, count: int, plane: int) -> int:
    word = 0
    for along in range(count):
        word |= stored_bit(cell + along * SLAB_SPAN, plane) << along
    return word


def move_slab(slab: int, is_inward: bool) -> None:
    at, own = slab * SLAB_RECORD, words_of(slab, slab_state[SLAB_COPY])
    left = slab_edge(slabs[at + SLAB_COLUMN], width, SLAB_COLUMNS)
    bottom, columns = slab_edge(slabs[at + SLAB_ROW], height, SLAB_ROWS), slabs[at + SLAB_WIDTH]
    for row in range(slabs[at + SLAB_HEIGHT]):
        column = used = 0
        for plane in range(SLAB_PLANES):
            used |= slab_words[own + plane * SLAB_ROWS + row]
        while column < columns:
            p = (left + column, bottom + row)
            count = columns if BOUNDED else min(columns - column, CHUNK_SIDE - (p[0] & CHUNK_MASK))
            if is_inward:
                cell = cell_to_read(p)
                for plane in range(SLAB_PLANES if BOUNDED or cell >= CHUNK_CELLS else 0):
                    word = plane_word(cell + plane % SLAB_SPAN, bits_in(plane, count), plane // SLAB_SPAN)
                    slab_words[own + plane * SLAB_ROWS + row] |= word << column
            elif BOUNDED or used >> column & ((1 << count) - 1) != 0:
                for word in range(SLAB_SPAN):
                    store_bits(cell_to_write(p) + word, bits_in(word, count), own + word * SLAB_ROWS + row, column)
            column += count


def cover_chunk(chunk: int) -> None:
    x, y = chunk_places[2 * chunk] << CHUNK_SHIFT, chunk_places[2 * chunk + 1] << CHUNK_SHIFT
    for row in range(y // SLAB_ROWS, (y + CHUNK_MASK) // SLAB_ROWS + 1):
        for column in range(x // SLAB_COLUMNS, (x + CHUNK_MASK) // SLAB_COLUMNS + 1):
            if find_slab(column, row) == 0:
                add_slab(column, row)


def slice_cells() -> bool:
    """The buffers must be blank. Gives false if the cells are too far out."""
    slab_state[SLAB_COUNT] = 1
    if BOUNDED:
        for row in range(slabs_along(height, SLAB_ROWS)):
            for column in range(slabs_along(width, SLAB_COLUMNS)):
                add_slab(column, row)
    for chunk in range(1, registers[CHUNKS]):
        if max(abs(chunk_places[2 * chunk]), abs(chunk_places[2 * chunk + 1])) > FARTHEST_CHUNK:
            return False
        if not is_blank_stretch(chunk * CHUNK_CELLS, CHUNK_CELLS):
            cover_chunk(chunk)
    for slab in range(1, slab_state[SLAB_COUNT]):
        move_slab(slab, True)
        charge(SLAB_ROWS * SLAB_COLUMNS)
    # A thin pattern has more blank slabs round it than slabs of its own.
    wake_all_slabs()
    slab_state[MOST_SLABS] = 2 * slab_state[SLAB_COUNT] + SPARE_SLABS
    return True


def unslice_cells() -> None:
    """It never polls, since a run that is being stopped needs its cells too."""
    if not BOUNDED:
        clear_items(cells, 0, cell_total() * CELL_BYTES)
    for slab in range(1, slab_state[SLAB_COUNT]):
        move_slab(slab, False)
    if not BOUNDED and has_many_chunks():
        drop_blank_chunks()
    if STENCILLED:
        lose_track()
