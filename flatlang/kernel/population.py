"""Agents' records: spawning, removing, and finding who is alive and where.

An agent is the number of its record. A removed agent keeps its NEXT, and its record is used again only once the tick
is over, so a walk over a kind can go on from it.
"""

from __future__ import annotations

from typing import TypeVar

from flatlang.base.limits import AGENTS
from flatlang.base.subset import Fault, Unwind, clear_items, picked
from flatlang.kernel.collecting import FEW_RETAINED, collect_if_due, free_record, is_collectable
from flatlang.kernel.geometry import wrapped
from flatlang.kernel.grid import cell_to_write
from flatlang.kernel.ranks import unrank
from flatlang.kernel.shared import *
from flatlang.language.types import Point

Value = TypeVar("Value")


def is_alive(agent: int) -> bool:
    return agents[agent * RECORD + ALIVE] != 0


def kind_of(agent: int) -> int:
    return agents[agent * RECORD + KIND]


def place_of(agent: int) -> Point:
    return (agents[agent * RECORD + X], agents[agent * RECORD + Y])


def cell_of(agent: int) -> int:
    return agents[agent * RECORD + CELL]


def heading_of(agent: int) -> int:
    return agents[agent * RECORD + HEADING]


def still(agent: int, value: Value) -> Value:
    """Ends the agent's running code if what gave the value has removed it."""
    if agents[agent * RECORD + ALIVE] == 0:
        raise Unwind
    return value


def touch(agent: int) -> None:
    """Comes with every change to a pose or a field, so that the planner need not look at the others."""
    if registers[WATCHING] & FOR_JOURNAL != 0 and agents[agent * RECORD + FLAGS] & TOUCHED == 0:
        agents[agent * RECORD + FLAGS] |= registers[LAST_TOUCHED] << TOUCHED_LINK | TOUCHED
        registers[LAST_TOUCHED] = agent + 1


def pin(agent: int) -> int:
    agents[agent * RECORD + FLAGS] |= PINNED
    return agent


def put_in_field(agent: int) -> int:
    agents[agent * RECORD + FLAGS] |= IN_A_FIELD
    return agent


def handed_out(agent: int) -> int:
    """Outside a tick an agent may end up in a script variable."""
    return agent if registers[TICKING] != 0 else pin(agent)


def held_agent(agent: int, name: str) -> int:
    if agent == 0:
        raise Fault(
            "`{}` has not been given an agent yet\ngive it one in `spawn`, or keep a bool that says whether it has one",
            name,
        )
    return handed_out(agent)


def occupy(agent: int, cell: int) -> None:
    agents[agent * RECORD + CELL] = cell
    if INDEXED:
        below = occupants[cell] & AGENT_MASK
        agents[agent * RECORD + ABOVE] = 0
        agents[agent * RECORD + BELOW] = below
        # To store record 0's own 0 costs less than a branch that cannot be foreseen.
        agents[below * RECORD + ABOVE] = picked(below != 0, agent, 0)
        occupants[cell] = on_top(agent)
        registers[STACKED] += int(below != 0)


def on_top(agent: int) -> int:
    """The word of `occupants` for it. Record 0 has no kind, so it gives 0."""
    return picked(agents[agent * RECORD + BELOW] != 0, MIXED, min(kind_of(agent), MIXED)) << TAG_SHIFT | agent


def vacate(agent: int) -> None:
    if INDEXED:
        above, below = agents[agent * RECORD + ABOVE], agents[agent * RECORD + BELOW]
        agents[above * RECORD + BELOW] = picked(above != 0, below, 0)
        agents[below * RECORD + ABOVE] = picked(below != 0, above, 0)
        cell = cell_of(agent)
        occupants[cell] = on_top(picked(above != 0, occupants[cell] & AGENT_MASK, below))
        registers[STACKED] -= int(above | below != 0)


def index_everyone() -> None:
    """Fills an empty `occupants`."""
    registers[STACKED] = 0
    for agent in range(1, roster[RECORDS]):
        if is_alive(agent):
            occupy(agent, cell_of(agent))


def blank_record() -> int:
    agent = roster[FREE]
    if agent != 0:
        roster[FREE] = agents[agent * RECORD + PREVIOUS]
    else:
        agent = roster[RECORDS]
        if agent > AGENTS:
            raise Fault("there would be more than the limit of {:,} agents", AGENTS)
        if len(agents) < (agent + 1) * RECORD:
            grow("agents", (agent + 1) * RECORD)
        roster[RECORDS] = agent + 1
    clear_items(agents, agent * RECORD, RECORD)
    return agent


def enlist(agent: int) -> None:
    """As the youngest of its kind."""
    record, row = agent * RECORD, kind_of(agent) * ROSTER_ROW
    agents[record + NEXT] = 0
    last = roster[row + LAST]
    agents[record + PREVIOUS] = last
    if last != 0:
        agents[last * RECORD + NEXT] = agent
    else:
        roster[row + FIRST] = agent
    roster[row + LAST] = agent
    roster[row + COUNT] += 1


def create(kind: int, p: Point, heading: int) -> int:
    cell = cell_to_write(p)
    agent = blank_record()
    record = agent * RECORD
    x, y = wrapped(p)
    agents[record + KIND] = kind
    agents[record + X] = x
    agents[record + Y] = y
    agents[record + HEADING] = heading
    agents[record + ALIVE] = 1
    agents[record + SERIAL] = roster[SERIALS]
    roster[SERIALS] += 1
    enlist(agent)
    occupy(agent, cell)
    return handed_out(agent)


def remove(agent: int) -> None:
    record = agent * RECORD
    row = agents[record + KIND] * ROSTER_ROW
    if WATCHED:
        touch(agent)
    unrank(agent)
    vacate(agent)
    agents[record + ALIVE] = 0
    agents[record + MOVES] += 1
    previous, following = agents[record + PREVIOUS], agents[record + NEXT]
    if previous != 0:
        agents[previous * RECORD + NEXT] = following
    else:
        roster[row + FIRST] = following
    if following != 0:
        agents[following * RECORD + PREVIOUS] = previous
    else:
        roster[row + LAST] = previous
    roster[row + COUNT] -= 1
    # The removed, and later the free, are chained through PREVIOUS.
    agents[record + PREVIOUS] = roster[DYING]
    roster[DYING] = agent


def recycle() -> None:
    if WATCHED and registers[TRYING] != 0:
        return
    while (agent := roster[DYING]) != 0:
        roster[DYING] = agents[agent * RECORD + PREVIOUS]
        if agents[agent * RECORD + FLAGS] & REFERRED_TO == 0:
            free_record(agent)
        else:
            registers[RETAINED] += int(is_collectable(agent))
    if registers[RETAINED] > FEW_RETAINED:
        collect_if_due()


def count_of(kind: int) -> int:
    return roster[kind * ROSTER_ROW + COUNT]


def count_living() -> int:
    living = 0
    for kind in range(1, KINDS):
        living += count_of(kind)
    return living


def is_deserted() -> bool:
    return count_living() == 0


def count_on(kind: int, cell: int) -> int:
    if (tag := occupants[cell] >> TAG_SHIFT) != MIXED:
        return int(tag == kind)
    count = 0
    agent, link = chain_through(kind, cell)
    while agent != 0:
        count += int(is_kind_on(agent, kind, cell))
        agent = agents[agent * RECORD + link]
    return count


def chain_through(kind: int, cell: int) -> tuple[int, int]:
    """The start and the link of a chain with all of the kind on the cell: the kind's own, if a crowd outnumbers it."""
    agent = top = occupants[cell] & AGENT_MASK
    if 4 * (steps := count_of(kind)) < registers[STACKED]:
        while agent != 0 and steps >= 0:
            agent, steps = agents[agent * RECORD + BELOW], steps - 1
        if agent != 0:
            return (roster[kind * ROSTER_ROW + FIRST], NEXT)
    return (top, BELOW)


def is_kind_on(agent: int, kind: int, cell: int) -> bool:
    return (kind_of(agent) ^ kind) | (cell_of(agent) ^ cell) == 0


def is_older(agent: int, other: int) -> bool:
    return agents[agent * RECORD + SERIAL] < agents[other * RECORD + SERIAL]


def remove_everyone() -> None:
    for kind in range(1, KINDS):
        while (agent := roster[kind * ROSTER_ROW + FIRST]) != 0:
            remove(agent)
    recycle()


def hidden_word(holder: int, slot: int) -> int:
    word: int = agents[holder * RECORD + FIELDS + slot]
    if HIDING and word == UNSEEN and registers[TRYING] != 0:
        read_unseen(holder, slot)
    return word
