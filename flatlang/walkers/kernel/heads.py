"""Takes a walker's head through a tick, and back."""

from __future__ import annotations

from flatlang.kernel.geometry import wrapped
from flatlang.kernel.grid import cell_to_read, cell_to_write
from flatlang.kernel.motion import arrive
from flatlang.kernel.population import place_of
from flatlang.kernel.shared import *
from flatlang.walkers.kernel.buffers import *
from flatlang.walkers.kernel.moves import (
    CAME_FROM,
    ENDS_TICK,
    HEAD_X,
    HEAD_Y,
    LEARNT,
    WORDS_END,
    WORDS_START,
    Head,
    head_step,
    learnt_move,
    next_row,
    put_symbol,
    row_note,
    symbol_at,
    unwrite,
)
from flatlang.walkers.kernel.window import BLOCKS_IN_USE, put_tile_back


def head_at(row: int, x: int, y: int) -> Head:
    p = wrapped((x, y))
    if tiling[BLOCKS_IN_USE] != 0:
        put_tile_back(p[0], p[1])
    return (row, p[0], p[1], cell_to_read(p) if BOUNDED else cell_to_write(p))


def is_near(x: int, y: int, dx: int, dy: int) -> bool:
    """Whether the step stays among rows that lie one after another in `cells`."""
    if BOUNDED:
        # The mask makes a negative number large, so one test does for both ends.
        return (x + dx) & 0xFFFFFFFF < width and (y + dy) & 0xFFFFFFFF < height
    return (((x + dx) ^ x) | ((y + dy) ^ y)) >> CHUNK_SHIFT == 0


def near_head(head: Head, row: int, dx: int, dy: int) -> Head:
    x, y = head[1] + dx, head[2] + dy
    return (row, x, y, y * width + x if BOUNDED else head[3] + dx + dy * CHUNK_SIDE)


def shifted_head(head: Head, row: int, dx: int, dy: int) -> Head:
    if not is_near(head[1], head[2], dx, dy):
        return head_at(row, head[1] + dx, head[2] + dy)
    if tiling[BLOCKS_IN_USE] != 0:
        put_tile_back(head[1] + dx, head[2] + dy)
    return near_head(head, row, dx, dy)


def picked_up(agent: int, row: int) -> Head:
    x, y = place_of(agent)
    return head_at(row, x + row_note(row, HEAD_X), y + row_note(row, HEAD_Y))


def put_down(agent: int, head: Head) -> None:
    row = head[0]
    _, x, y, cell = shifted_head(head, row, -row_note(row, HEAD_X), -row_note(row, HEAD_Y))
    arrive(agent, (x, y), cell)
    at = row_note(row, WORDS_START) - 2
    while (at := at + 2) < row_note(row, WORDS_END):
        place = row_words[at]
        agents[agent * RECORD + place if place > 0 else -place] = row_words[at + 1]


def before_visit(head: Head, entry: int) -> Head:
    """Where the head was before this entry brought it here."""
    dx, dy = head_step(moves[entry])
    return shifted_head(head, entry >> row_bits << row_bits, -dx, -dy)


def undo_visits(head: Head, last_entry: int) -> Head:
    """Back to the start of the tick."""
    entry = last_entry
    while entry != 0:
        head = before_visit(head, entry)
        unwrite(head[3], entry)
        entry = row_note(entry, CAME_FROM)
    return head


def take_tick(head: Head, refused: int) -> tuple[Head, int]:
    """With the tick's last entry, which tells the whole tick. It is 0 if a move was refused and the tick undone."""
    while True:
        entry = head[0] + symbol_at(head[3])
        move = moves[entry]
        if move & (refused | LEARNT) != LEARNT:
            move = learnt_move(entry)
            if move & refused != 0:
                return (undo_visits(head, row_note(entry, CAME_FROM)), 0)
        put_symbol(head[3], move & 255)
        dx, dy = head_step(move)
        head = shifted_head(head, next_row(move), dx, dy)
        if move & ENDS_TICK != 0:
            return (head, entry)
