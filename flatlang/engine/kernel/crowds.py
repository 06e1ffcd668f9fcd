"""Steps many walkers by their table, in spawn order."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flatlang.engine.kernel.shared import BOUNDED, CHUNK_SHIFT, CHUNK_SIDE, TICK, height, queue, registers, width
    from flatlang.engine.kernel.tables import heads, moves
    from flatlang.engine.kernel.walking import (
        ENDS_TICK,
        LOUD,
        STUCK,
        Head,
        head_step,
        next_row,
        picked_up,
        put_down,
        put_symbol,
        symbol_at,
        take_tick,
    )

HEAD_WORDS = 4


def head_of(rank: int) -> Head:
    at = rank * HEAD_WORDS
    return (heads[at], heads[at + 1], heads[at + 2], heads[at + 3])


def keep_head(rank: int, head: Head) -> None:
    at = rank * HEAD_WORDS
    heads[at] = head[0]
    heads[at + 1] = head[1]
    heads[at + 2] = head[2]
    heads[at + 3] = head[3]


def step_simply(first: int, count: int) -> int:
    """Ticks of one visit that cross no border. It gives the rank of the first agent that needs more."""
    for rank in range(first, count):
        row, x, y, cell = head_of(rank)
        move = moves[row + symbol_at(cell)]
        dx, dy = head_step(move)
        is_near = (
            0 <= x + dx < width and 0 <= y + dy < height
            if BOUNDED
            else ((x + dx ^ x) | (y + dy ^ y)) >> CHUNK_SHIFT == 0
        )
        if move & (ENDS_TICK | LOUD | STUCK) != ENDS_TICK or not is_near:
            return rank
        put_symbol(cell, move & 255)
        keep_head(
            rank,
            (next_row(move), x + dx, y + dy, (y + dy) * width + x + dx if BOUNDED else cell + dx + dy * CHUNK_SIDE),
        )
    return count


def step_crowd(count: int) -> int:
    """Gives the rank of the first that only the handlers can step, or else the count."""
    rank = -1
    while (rank := step_simply(rank + 1, count)) < count:
        head, entry = take_tick(head_of(rank), LOUD | STUCK)
        if entry == 0:
            return rank
        keep_head(rank, head)
    return count


def walk_crowd(count: int, ticks: int) -> int:
    """Gives how many have stepped in the last tick. Unless that is all, the tick is not over."""
    for rank in range(count):
        keep_head(rank, picked_up(queue[rank], heads[rank * HEAD_WORDS]))
    end = registers[TICK] + ticks
    while (stepped := step_crowd(count)) == count:
        registers[TICK] += 1
        if registers[TICK] == end:
            break
    for rank in range(count):
        put_down(queue[rank], head_of(rank))
    return stepped
