"""The queue of a tick: who steps, and in what order."""

from __future__ import annotations

from flatlang.kernel.geometry import is_read_before
from flatlang.kernel.polling import charge
from flatlang.kernel.population import count_of, is_older, kind_of, place_of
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


def first_from(kind: int, oldest: int) -> int:
    if oldest == 0:
        return roster[kind * ROSTER_ROW + FIRST]
    found, agent = 0, roster[kind * ROSTER_ROW + LAST]
    while agent != 0 and agents[agent * RECORD + SERIAL] >= oldest:
        found, agent = agent, agents[agent * RECORD + PREVIOUS]
    return found


def stands_before(agent: int, other: int) -> bool:
    p, q = place_of(agent), place_of(other)
    return is_older(agent, other) if p == q else is_read_before(p, q)


def is_in_stage(agent: int, stage: int) -> bool:
    return STAGE_COUNT == 1 or STAGES[kind_of(agent)] == stage


def reorder(crowd: int, end: int) -> None:
    """The agents of a crowd trade the places that they hold in the queue."""
    count = 0
    for rank in range(end):
        if CROWDS[kind_of(queue[rank])] == crowd:
            queue[end + count] = queue[rank]
            count += 1
    if ORDERS[crowd] == RANDOM_ORDER:
        shuffle_stretch(queue, end, count)
    else:
        sort_stretch(queue, end, count, stands_before)
    count = 0
    for rank in range(end):
        if CROWDS[kind_of(queue[rank])] == crowd:
            queue[rank] = queue[end + count]
            count += 1
