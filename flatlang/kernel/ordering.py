"""The queue of a tick: who steps, and in what order."""

from __future__ import annotations

from flatlang.base.subset import picked
from flatlang.kernel.geometry import is_read_before
from flatlang.kernel.polling import charge
from flatlang.kernel.population import count_of, is_older, kind_of, place_of
from flatlang.kernel.ranks import first_from
from flatlang.kernel.shared import *
from flatlang.kernel.sorting import sort_stretch
from flatlang.kernel.stream import shuffle_stretch


def line_up(start: int, oldest: int) -> int:
    """Adds the active agents from this serial on to the queue, in spawn order, and gives the queue's new end."""
    total = 0
    for kind in range(1, KINDS):
        total += count_of(kind) * ACTIVE[kind]
    # Past the agents there is room to sort them, and then each kind's place in the merge.
    cursors = start + 2 * total
    if len(queue) < cursors + KINDS:
        grow("queue", cursors + KINDS)
    if SOLE_KIND != 0:
        agent = first_from(SOLE_KIND, oldest)
        while agent != 0:
            queue[start] = agent
            start += 1
            agent = agents[agent * RECORD + NEXT]
        charge(total)
        return start
    for kind in range(1, KINDS):
        queue[cursors + kind] = first_from(kind, oldest) if ACTIVE[kind] else 0
    end = start
    while True:
        agent = 0
        for kind in range(1, KINDS):
            candidate = queue[cursors + kind]
            if candidate != 0 and (agent == 0 or is_older(candidate, agent)):
                agent = candidate
        if agent == 0:
            return end
        queue[end] = agent
        queue[cursors + kind_of(agent)] = agents[agent * RECORD + NEXT]
        end += 1
        if end & POLL_MASK == POLL_MASK:
            charge(POLL_MASK)


def stands_before(agent: int, other: int) -> bool:
    p, q = place_of(agent), place_of(other)
    return is_older(agent, other) if p == q else is_read_before(p, q)


def is_in_stage(agent: int, stage: int) -> bool:
    return STAGE_COUNT == 1 or STAGES[kind_of(agent)] == stage


def reorder(crowd: int, end: int) -> None:
    """The agents of a crowd trade the places that they hold in the queue."""
    count = 0
    for kind in range(1, KINDS):
        count += count_of(kind) * ACTIVE[kind] * int(CROWDS[kind] == crowd)
    if count == end:
        put_in_order(crowd, 0, count)
        return
    count = 0
    for rank in range(end):
        queue[end + count] = agent = queue[rank]
        # A gap marks the place.
        queue[rank] = picked(CROWDS[kind_of(agent)] == crowd, 0, agent)
        count += int(CROWDS[kind_of(agent)] == crowd)
    put_in_order(crowd, end, count)
    count = 0
    for rank in range(end):
        is_gap = queue[rank] == 0
        queue[rank] = picked(is_gap, queue[end + count], queue[rank])
        count += int(is_gap)


def put_in_order(crowd: int, start: int, count: int) -> None:
    if ORDERS[crowd] == RANDOM_ORDER:
        shuffle_stretch(queue, start, count)
    else:
        sort_stretch(queue, start, count, stands_before)
