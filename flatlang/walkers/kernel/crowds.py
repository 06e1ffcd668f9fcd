"""Steps many walkers by their table, in spawn order."""

from __future__ import annotations

from flatlang.kernel.shared import *
from flatlang.walkers.kernel.buffers import *
from flatlang.walkers.kernel.heads import is_near, near_head, picked_up, put_down, take_tick
from flatlang.walkers.kernel.moves import ENDS_TICK, LOUD, STUCK, Head, head_step, next_row, put_symbol, symbol_at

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
        head = head_of(rank)
        move = moves[head[0] + symbol_at(head[3])]
        dx, dy = head_step(move)
        if move & (ENDS_TICK | LOUD | STUCK) != ENDS_TICK or not is_near(head[1], head[2], dx, dy):
            return rank
        put_symbol(head[3], move & 255)
        keep_head(rank, near_head(head, next_row(move), dx, dy))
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
