"""Finds the nth living agent of a kind without walking to it.

`ranking` has a list for each kind, in spawn order, in which the removed leave gaps. A Fenwick tree counts the living.
A list is brought up to date when it is asked. The planner puts everything back as it was, so it is not followed.
"""

from __future__ import annotations

from flatlang.base.subset import clear_items, picked
from flatlang.kernel.polling import charge
from flatlang.kernel.shared import *

# Words of a kind's head. With no room, all is laid out anew.
LIST_START, LIST_ROOM, LIST_LENGTH, LIST_SERIALS = 0, 1, 2, 3
LIST_HEAD = 4
# Words of an entry. They count from 1.
ENTRY_AGENT, ENTRY_SERIAL, ENTRY_LIVING = 0, 1, 2
ENTRY = 3


def first_from(kind: int, oldest: int) -> int:
    """The first of the kind whose serial is at least this."""
    if oldest == 0:
        return roster[kind * ROSTER_ROW + FIRST]
    found, agent = 0, roster[kind * ROSTER_ROW + LAST]
    while agent != 0 and agents[agent * RECORD + SERIAL] >= oldest:
        found, agent = agent, agents[agent * RECORD + PREVIOUS]
    return found


def forget_ranks() -> None:
    clear_items(ranking, 0, min(KINDS * LIST_HEAD, len(ranking)))


def lay_out_ranks() -> None:
    if len(ranking) < KINDS * LIST_HEAD:
        grow("ranking", KINDS * LIST_HEAD)
    forget_ranks()
    end = KINDS * LIST_HEAD
    for kind in range(1, KINDS):
        # To fill the lists again costs as much as there are agents, so each has room in step with that.
        room = roster[kind * ROSTER_ROW + COUNT] + roster[RECORDS] // 4 + 64
        ranking[kind * LIST_HEAD + LIST_START] = end
        ranking[kind * LIST_HEAD + LIST_ROOM] = room
        end += (room + 1) * ENTRY
    if len(ranking) < end:
        grow("ranking", end)


def rank_newcomers(kind: int) -> bool:
    """False if there is no room for them."""
    head = kind * LIST_HEAD
    start, agent = ranking[head + LIST_START], first_from(kind, ranking[head + LIST_SERIALS])
    while agent != 0:
        if (at := ranking[head + LIST_LENGTH] + 1) > ranking[head + LIST_ROOM]:
            return False
        living, step = 1, 1
        while at & step == 0:
            living += ranking[start + (at - step) * ENTRY + ENTRY_LIVING]
            step *= 2
        ranking[start + at * ENTRY + ENTRY_AGENT] = agent
        ranking[start + at * ENTRY + ENTRY_SERIAL] = agents[agent * RECORD + SERIAL]
        ranking[start + at * ENTRY + ENTRY_LIVING] = living
        ranking[head + LIST_LENGTH] = at
        ranking[head + LIST_SERIALS] = agents[agent * RECORD + SERIAL] + 1
        agent = agents[agent * RECORD + NEXT]
        if at & POLL_MASK == POLL_MASK:
            charge(POLL_MASK)
    return True


def ranked_agent(kind: int, rank: int) -> int:
    head = kind * LIST_HEAD
    while len(ranking) < KINDS * LIST_HEAD or not rank_newcomers(kind):
        lay_out_ranks()
    start, length = ranking[head + LIST_START], ranking[head + LIST_LENGTH]
    if length == roster[kind * ROSTER_ROW + COUNT]:
        return ranking[start + (rank + 1) * ENTRY + ENTRY_AGENT]
    passed, step = 0, 1
    while 2 * step <= length:
        step *= 2
    while step > 0:
        living = ranking[start + (passed + step) * ENTRY + ENTRY_LIVING] if passed + step <= length else rank + 1
        passed += picked(living <= rank, step, 0)
        rank -= picked(living <= rank, living, 0)
        step >>= 1
    return ranking[start + (passed + 1) * ENTRY + ENTRY_AGENT]


def unrank(agent: int) -> None:
    head, serial = agents[agent * RECORD + KIND] * LIST_HEAD, agents[agent * RECORD + SERIAL]
    if len(ranking) < KINDS * LIST_HEAD or serial >= ranking[head + LIST_SERIALS] or registers[TRYING] != 0:
        return
    start, length = ranking[head + LIST_START], ranking[head + LIST_LENGTH]
    at, last = 1, length
    while at < last:
        middle = (at + last) // 2
        if ranking[start + middle * ENTRY + ENTRY_SERIAL] < serial:
            at = middle + 1
        else:
            last = middle
    while at <= length:
        ranking[start + at * ENTRY + ENTRY_LIVING] -= 1
        at += at & -at
