"""`on cell` by its stencil: a row of cells at a time, and only the rows that are near a change.

The world is cut into blocks; in an unbounded world they are its chunks. A block's cells, with a margin of its
neighbours', are spread into one plane for each slot, where every neighbour lies at a constant offset.
"""

from __future__ import annotations

from flatlang.base.subset import add, clear_items, copy_items, same_items, subtract
from flatlang.kernel.changes import note_change
from flatlang.kernel.grid import cell_to_read, claim_chunk, place_of_cell
from flatlang.kernel.margins import claim_margins
from flatlang.kernel.shared import *
from flatlang.kernel.stream import row_key
from flatlang.language.types import Point
from flatlang.stencils.kernel.buffers import *
from flatlang.stencils.kernel.buffers import STENCIL_EDGE
from flatlang.stencils.kernel.jobs import do_jobs

# ---- A block's record in `blocks`. Rows and columns count from its corner, and an end of 0 means none.
STALE_ROW, STALE_END, NEXT_STALE = 0, 1, 2  # the rows to work out in this tick
CHANGED_ROW, CHANGED_END, NEXT_CHANGED = 3, 4, 5  # the rows that changed since the last
CHANGED_LEFT, CHANGED_RIGHT = 6, 7  # whether the next block on that side can see it
BLOCK_RECORD = 8
# Record 0 is no block. It starts the two lists, and has these.
IS_FOLLOWING = 0  # whether every change since the last tick is on the list
WAS_WRITTEN = 1  # whether any is from a handler other than `on cell`
IS_STUCK, IS_NOTED, CELLS_SEED = 3, 4, 6  # of this tick

# ---- A stale block's record in `waiting`. It ends with stretches of drafts: each its first cell, place and length.
JOB_BLOCK, JOB_DRAFT, JOB_ROW, JOB_ROW_END, JOB_END, JOB_STRETCHES = 0, 1, 2, 3, 4, 5
JOB_RECORD = JOB_STRETCHES + 6 * CHUNK_SIDE

# A wide block is spread this many rows at a time, for each cell of reach, so that its planes stay in the first cache.
BAND_ROWS = 16
# About how many times as long a cell takes if it draws random numbers.
RANDOM_WORK = 4


def take_input(number: int, value: int) -> bool:
    differs = stencil_inputs[number] != value
    stencil_inputs[number] = value
    return differs


# ---- Blocks


def blocks_across() -> int:
    return ((width - 1) >> STENCIL_SHIFT) + 1


def block_total() -> int:
    return blocks_across() * (((height - 1) >> CHUNK_SHIFT) + 1) + 1 if BOUNDED else registers[CHUNKS]


def block_at(x: int, y: int) -> int:
    if BOUNDED:
        return (y >> CHUNK_SHIFT) * blocks_across() + (x >> STENCIL_SHIFT) + 1
    return claim_chunk(x >> CHUNK_SHIFT, y >> CHUNK_SHIFT)


def corner_of(block: int) -> Point:
    if BOUNDED:
        return (((block - 1) % blocks_across()) << STENCIL_SHIFT, ((block - 1) // blocks_across()) << CHUNK_SHIFT)
    return (chunk_places[2 * block] << CHUNK_SHIFT, chunk_places[2 * block + 1] << CHUNK_SHIFT)


def first_cell(block: int, x: int, y: int) -> int:
    return y * width + x if BOUNDED else block * CHUNK_CELLS


def row_pitch() -> int:
    return width if BOUNDED else CHUNK_SIDE


def columns_from(x: int) -> int:
    return min(1 << STENCIL_SHIFT, width - x) if BOUNDED else CHUNK_SIDE


def stretch_at(place: int, side: int, wraps: bool, shift: int) -> tuple[int, int]:
    """Along one axis: the place that this stands for, and how many of a block's cells start there. Off the world, 0."""
    place = place % side if wraps and not 0 <= place < side else place
    count = (1 << shift) - (place & ((1 << shift) - 1))
    if BOUNDED:
        return (place, min(count, side - place) if 0 <= place < side else 0)
    return (place, count)


def widen(block: int, part: int, row: int, end: int) -> None:
    """Adds these rows to a block's stale or changed ones, and the block to that list."""
    at = block * BLOCK_RECORD + part
    if len(blocks) < (block + 1) * BLOCK_RECORD:
        grow("blocks", (block + 1) * BLOCK_RECORD)
    if blocks[at + 1] == 0:
        blocks[at] = row
        blocks[at + 2] = blocks[part + 2]
        blocks[part + 2] = block
    blocks[at] = min(blocks[at], row)
    blocks[at + 1] = max(blocks[at + 1], end)


def note_written(cell: int) -> None:
    """A handler other than `on cell` has written this cell."""
    x, y = place_of_cell(cell)
    block = block_at(x, y) if BOUNDED else cell // CHUNK_CELLS
    widen(block, CHANGED_ROW, y & CHUNK_MASK, (y & CHUNK_MASK) + 1)
    column = x & ((1 << STENCIL_SHIFT) - 1)
    blocks[block * BLOCK_RECORD + CHANGED_LEFT] |= int(column < REACH)
    blocks[block * BLOCK_RECORD + CHANGED_RIGHT] |= int(column >= columns_from(x - column) - REACH)
    blocks[WAS_WRITTEN] = 1


# ---- Finding the stale rows


def wake(left: int, right: int, bottom: int, top: int) -> None:
    """The cells of this box are stale. Its right and top are just past it."""
    while bottom < top:
        y, rows = stretch_at(bottom, height, WRAP_Y, CHUNK_SHIFT)
        along = left
        while rows != 0 and along < right:
            x, columns = stretch_at(along, width, WRAP_X, STENCIL_SHIFT)
            if columns != 0:
                widen(block_at(x, y), STALE_ROW, y & CHUNK_MASK, (y & CHUNK_MASK) + min(rows, top - bottom))
            along += max(columns, 1)
        bottom += max(rows, 1)


def wake_near_changes() -> None:
    block = blocks[NEXT_CHANGED]
    blocks[NEXT_CHANGED] = 0
    while block != 0:
        at = block * BLOCK_RECORD
        x, y = corner_of(block)
        left, right = x - REACH * blocks[at + CHANGED_LEFT], x + columns_from(x) + REACH * blocks[at + CHANGED_RIGHT]
        wake(left, right, y + blocks[at + CHANGED_ROW] - REACH, y + blocks[at + CHANGED_END] + REACH)
        blocks[at + CHANGED_END] = blocks[at + CHANGED_LEFT] = blocks[at + CHANGED_RIGHT] = 0
        block = blocks[at + NEXT_CHANGED]


def wake_everything() -> None:
    clear_items(blocks, 0, len(blocks))
    if not BOUNDED:
        claim_margins(max(REACH, 1))
    for block in range(block_total() - 1, 0, -1):
        widen(block, STALE_ROW, 0, min(CHUNK_SIDE, height - corner_of(block)[1]) if BOUNDED else CHUNK_SIDE)


# ---- Working them out


def spread_margin(x: int, y: int, rows: int, at: int) -> None:
    along = 0
    while along < REACH:
        cell, columns = cell_to_read((x + along, y)), 0
        if REACH > NARROW_REACH:
            columns = min(stretch_at(x + along, width, WRAP_X, STENCIL_SHIFT)[1], REACH - along)
        pitch = 0 if BOUNDED and cell == width * height else row_pitch()
        for row in range(rows):
            if columns != 0:
                spread_row(cell + row * pitch, at + along + row * PLANE_PITCH, columns)
            else:
                spread_cell(cell + row * pitch, at + along + row * PLANE_PITCH)
        along += max(columns, 1)


def spread_block(x: int, bottom: int, top: int, count: int, at: int) -> None:
    """Lays these rows, and the margins to their left and right, in the planes."""
    while bottom < top:
        y, rows = stretch_at(bottom, height, WRAP_Y, CHUNK_SHIFT)
        rows = min(rows, top - bottom)
        if rows == 0:
            for along in range(-REACH, count + REACH):
                spread_cell(width * height, at + along)
        cell = cell_to_read((x, y))
        for row in range(rows):
            spread_row(cell + row * row_pitch(), at + row * PLANE_PITCH, count)
        spread_margin(x - REACH, y, rows, at - REACH)
        spread_margin(x + count, y, rows, at + count)
        at += max(rows, 1) * PLANE_PITCH
        bottom += max(rows, 1)


def differ(cell: int, draft: int, count: int) -> int:
    bits = 0
    for byte in range(REACH * CELL_BYTES):
        if byte < count * CELL_BYTES:
            bits |= cells[cell * CELL_BYTES + byte] ^ draft_bytes[draft * CELL_BYTES + byte]
    return int(bits != 0)


def copy_cells(cell: int, draft: int, count: int) -> None:
    copy_items(cells, cell * CELL_BYTES, draft_bytes, draft * CELL_BYTES, count * CELL_BYTES)


def adopt_noted(cell: int, draft: int, count: int) -> None:
    first, end = cell * CELL_BYTES >> 3, ((cell + count) * CELL_BYTES + 7) >> 3
    copy_items(old_words, 0, cell_words, first, end - first)
    copy_cells(cell, draft, count)
    for word in range(first, end):
        if old_words[word - first] != cell_words[word]:
            note_change(word, old_words[word - first], cell_words[word])


def put_off(job: int, cell: int, draft: int, count: int) -> None:
    """These cells take their drafts at the end of the tick."""
    end = waiting[job + JOB_END]
    waiting[end], waiting[end + 1], waiting[end + 2] = cell, draft, count
    waiting[job + JOB_END] = end + 3


def keep_row(job: int, is_inner: bool, cell: int, draft: int, count: int) -> int:
    """Takes a changed row of a block from the drafts, and gives where the next one may go."""
    at, margin = waiting[job + JOB_BLOCK] * BLOCK_RECORD, min(REACH, count)
    left, right = differ(cell, draft, margin), differ(cell + count - margin, draft + count - margin, margin)
    blocks[at + CHANGED_LEFT] |= left
    blocks[at + CHANGED_RIGHT] |= right
    if STENCIL_MAY_STICK or not (BOUNDED and is_inner and count > PLANE_MARGIN) or blocks[IS_NOTED] != 0:
        put_off(job, cell, draft, count)
        return draft + count
    # No other block or band reads the middle, so it can change now, while it is in the processor's cache.
    copy_cells(cell + REACH, draft + REACH, count - 2 * REACH)
    if left | right == 0:
        return draft
    for byte in range(REACH * CELL_BYTES):
        draft_bytes[(draft + REACH) * CELL_BYTES + byte] = draft_bytes[(draft + count - REACH) * CELL_BYTES + byte]
    put_off(job, cell, draft, REACH)
    put_off(job, cell + count - REACH, draft + REACH, REACH)
    return draft + PLANE_MARGIN


def update_block(number: int, thread: int) -> None:
    job, corner = (first_job[0] + number) * JOB_RECORD, thread * PLANE_SIZE + PLANE_MARGIN
    block, draft = waiting[job + JOB_BLOCK], waiting[job + JOB_DRAFT]
    at = block * BLOCK_RECORD
    x, y = corner_of(block)
    start, end, count = blocks[at + STALE_ROW], blocks[at + STALE_END], columns_from(x)
    first, last = CHUNK_SIDE, -1
    waiting[job + JOB_END] = job + JOB_STRETCHES
    while start < end:
        stop = min(start + BAND_ROWS * max(REACH, 1), end) if BOUNDED else end
        spread_block(x, y + start - REACH, y + stop + REACH, count, corner)
        for row in range(start, stop):
            key = row_key(blocks[CELLS_SEED], y + row) if UPDATES_AT_RANDOM else 0
            if stencil_row(corner + (row - start + REACH) * PLANE_PITCH, draft, count, x, y + row, key):
                blocks[IS_STUCK] = 1
                return
            cell = first_cell(block, x, y) + row * row_pitch()
            if not same_items(cells, cell * CELL_BYTES, draft_bytes, draft * CELL_BYTES, count * CELL_BYTES):
                first, last = min(first, row), row
                draft = keep_row(job, REACH <= row < stop - REACH, cell, draft, count)
        start = stop
    blocks[at + STALE_END], waiting[job + JOB_ROW], waiting[job + JOB_ROW_END] = 0, first, last + 1


def adopt_block(number: int, thread: int) -> None:
    job = (first_job[0] + number) * JOB_RECORD
    for at in range(job + JOB_STRETCHES, waiting[job + JOB_END], 3):
        copy_cells(waiting[at], waiting[at + 1], waiting[at + 2])


def list_jobs() -> tuple[int, int]:
    """One for each stale block, with drafts of its own. Gives how many, and their cells."""
    block, jobs, draft = blocks[NEXT_STALE], 0, 0
    blocks[NEXT_STALE] = 0
    while block != 0:
        at, (x, y) = block * BLOCK_RECORD, corner_of(block)
        if not BOUNDED:
            # The cells of the very last chunk have neighbours whose places overflow.
            lowest, highest = subtract(min(x, y), 1), add(max(x, y), CHUNK_SIDE)
            blocks[IS_STUCK] |= int(STENCIL_MAY_STICK and not (lowest > -STENCIL_EDGE and highest < STENCIL_EDGE))
        if len(waiting) < (jobs + 1) * JOB_RECORD:
            grow("waiting", (jobs + 1) * JOB_RECORD)
        waiting[jobs * JOB_RECORD + JOB_BLOCK], waiting[jobs * JOB_RECORD + JOB_DRAFT] = block, draft
        draft += (blocks[at + STALE_END] - blocks[at + STALE_ROW]) * columns_from(x)
        block, jobs = blocks[at + NEXT_STALE], jobs + 1
    if len(draft_bytes) < draft * CELL_BYTES:
        grow("draft_words", draft * CELL_BYTES // 8 + 1)
    return (jobs, draft)


def lose_track() -> None:  # type: ignore[no-redef]
    """Cells have changed or moved without a note."""
    blocks[IS_FOLLOWING] = 0


def update_by_stencil(seed: int) -> bool:  # type: ignore[no-redef]
    """Gives false, and leaves the cells as they were, if only the plain engine can do this tick."""
    # Changes that nothing else in the tick could undo need no fingerprint to show that the world is not stable.
    is_alone = blocks[IS_FOLLOWING] != 0 and blocks[WAS_WRITTEN] == 0
    if take_inputs() or UPDATES_AT_RANDOM or COUNTS_AGENTS or blocks[IS_FOLLOWING] == 0:
        wake_everything()
    else:
        wake_near_changes()
    is_enough = is_alone and registers[WATCHING] == FOR_STABLE
    blocks[IS_FOLLOWING] = blocks[WAS_WRITTEN] = blocks[IS_STUCK] = 0
    blocks[IS_NOTED], blocks[CELLS_SEED] = int(WATCHED and registers[WATCHING] != 0 and not is_enough), seed
    jobs, stale = list_jobs()
    work = stale * CELL_BYTES * (RANDOM_WORK if UPDATES_AT_RANDOM else 1)
    do_jobs(update_block, jobs, work)
    if blocks[IS_STUCK] != 0:
        return False
    for job in range(0, jobs * JOB_RECORD, JOB_RECORD):
        if waiting[job + JOB_ROW_END] != 0:
            widen(waiting[job + JOB_BLOCK], CHANGED_ROW, waiting[job + JOB_ROW], waiting[job + JOB_ROW_END])
        for at in range(job + JOB_STRETCHES, waiting[job + JOB_END] if WATCHED and blocks[IS_NOTED] != 0 else 0, 3):
            adopt_noted(waiting[at], waiting[at + 1], waiting[at + 2])
    if blocks[IS_NOTED] == 0:
        do_jobs(adopt_block, jobs, work)
    if WATCHED and is_enough:
        registers[CELLS_PRINT_A] ^= int(blocks[NEXT_CHANGED] != 0)
    blocks[IS_FOLLOWING] = 1
    return True
