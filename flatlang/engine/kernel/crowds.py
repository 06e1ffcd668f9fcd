"""Steps many walkers by their table, in spawn order."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flatlang.engine.kernel.shared import TICK, queue, registers
    from flatlang.engine.kernel.walking import LOUD, STUCK, Head, picked_up, put_down, take_tick

HEAD_WORDS = 4

heads: memoryview  # of the agents in `queue`; between calls only their rows count


def head_of(rank: int) -> Head:
    at = rank * HEAD_WORDS
    return (heads[at], heads[at + 1], heads[at + 2], heads[at + 3])


def keep_head(rank: int, head: Head) -> None:
    at = rank * HEAD_WORDS
    heads[at] = head[0]
    heads[at + 1] = head[1]
    heads[at + 2] = head[2]
    heads[at + 3] = head[3]


def step_crowd(count: int) -> int:
    """Gives the rank of the first that only the handlers can step, or else the count."""
    for rank in range(count):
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
