"""The states that a plan has met, each kept once, and the breadth-first search for the fewest commands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flatlang.limits import PLAN_CELLS
from flatlang.subset import Fault, clear_items, unsigned_shift

if TYPE_CHECKING:
    from collections.abc import Callable

    from flatlang.engine.kernel.changes import Fingerprint
    from flatlang.engine.kernel.population import is_alive
    from flatlang.engine.kernel.shared import (
        BOUNDED,
        CHUNK_CELLS,
        CHUNKS,
        ORDER_SEEN,
        cast,
        castings,
        grow,
        plan_keys,
        registers,
        text_of,
        trial,
        visit_table,
        visits,
    )
    from flatlang.engine.kernel.time import breathe
    from flatlang.engine.kernel.trials import (
        ALIKE,
        COMMAND_COUNT,
        GOAL_ACTS,
        MOST_STATES,
        OLD_CHUNKS,
        SEEKER,
        STATE_COUNT,
        notice,
        print_sum,
        store_state,
        wear,
    )

    Goal = Callable[[int], bool]
    Obey = Callable[[int, str], None]

# ---- What a search gives in place of a cost
NO_PLAN = -1
OUT_OF_STATES = -2
ORDER_MATTERS = -3  # a handler saw which of two agents is older, so they are not alike after all

# ---- A visit: a fingerprint, the stored state, and the visit before it times the number of commands, plus the command
VISIT_STATE, VISIT_ORIGIN, VISIT_WORDS = 2, 3, 4
LOW_HALF = 2**32 - 1


def visit_print(visit: int) -> Fingerprint:
    return (visits[visit * VISIT_WORDS], visits[visit * VISIT_WORDS + 1])


def home_slot(bits: int) -> int:
    """By the high bits, so that a table keeps its order as it grows."""
    return unsigned_shift(bits, 32) * len(visit_table) >> 32


def widen_visit_table() -> None:
    size = len(visit_table)
    grow("visit_table", 2 * size)
    clear_items(visit_table, 0, size)
    for visit in range(trial[STATE_COUNT]):
        bits = visits[visit * VISIT_WORDS]
        slot = home_slot(bits)
        while visit_table[slot] != 0:
            slot = slot + 1 if slot + 1 < len(visit_table) else 0
        visit_table[slot] = bits & ~LOW_HALF | visit + 1


def visit_of(fingerprint: Fingerprint) -> int:
    """The number of the state that the world is in, which is stored if it is new."""
    slot, high = home_slot(fingerprint[0]), fingerprint[0] & ~LOW_HALF
    while (entry := visit_table[slot]) != 0:
        if entry & ~LOW_HALF == high and visit_print((entry & LOW_HALF) - 1) == fingerprint:
            return (entry & LOW_HALF) - 1
        slot = slot + 1 if slot + 1 < len(visit_table) else 0
    if not BOUNDED and (registers[CHUNKS] - trial[OLD_CHUNKS]) * CHUNK_CELLS > PLAN_CELLS:
        raise Fault(
            "`plan` has spread over the limit of {:,} new cells without an answer\n"
            "in an unbounded world a goal that cannot be reached is never ruled out: wall the agent in",
            PLAN_CELLS,
        )
    visit = trial[STATE_COUNT]
    if len(visits) < (visit + 1) * VISIT_WORDS:
        grow("visits", (visit + 1) * VISIT_WORDS)
    visits[visit * VISIT_WORDS] = fingerprint[0]
    visits[visit * VISIT_WORDS + 1] = fingerprint[1]
    visits[visit * VISIT_WORDS + VISIT_STATE] = store_state()
    visit_table[slot] = high | visit + 1
    trial[STATE_COUNT] = visit + 1
    if 2 * visit > len(visit_table):
        widen_visit_table()
    return visit


def meets_goal(goal: Goal) -> bool:
    agent = cast[trial[SEEKER]]
    is_met = goal(agent)
    if trial[GOAL_ACTS] != 0:
        notice()
    return is_met and is_alive(agent)


def is_order_seen() -> bool:
    for kind in range(len(castings)):
        if castings[kind] == ALIKE and registers[ORDER_SEEN] >> (kind % 63) & 1 != 0:
            return True
    registers[ORDER_SEEN] = 0
    return False


def route_to(visit: int) -> list[int]:
    """The commands, last first."""
    route = list[int]()
    while visit != 0:
        origin = visits[visit * VISIT_WORDS + VISIT_ORIGIN]
        route.append(origin % trial[COMMAND_COUNT])
        visit = origin // trial[COMMAND_COUNT]
    return route


def fewest_commands(goal: Goal, obey: Obey) -> tuple[int, int]:
    """From visit 0. Gives the visit that meets the goal, or what stands in place of a cost, and the work done."""
    agent, commands = cast[trial[SEEKER]], trial[COMMAND_COUNT]
    wear(visits[VISIT_STATE])
    visit, found = 0, 0 if meets_goal(goal) else NO_PLAN
    while found == NO_PLAN and visit < trial[STATE_COUNT]:
        if trial[STATE_COUNT] > trial[MOST_STATES]:
            return (OUT_OF_STATES, visit)
        for command in range(commands):
            wear(visits[visit * VISIT_WORDS + VISIT_STATE])
            obey(agent, text_of(plan_keys[command]))
            change, fresh = notice(), trial[STATE_COUNT]
            if change != (0, 0) and is_alive(agent) and visit_of(print_sum(visit_print(visit), change)) == fresh:
                visits[fresh * VISIT_WORDS + VISIT_ORIGIN] = visit * commands + command
                if meets_goal(goal):
                    found = fresh
                    break
        if registers[ORDER_SEEN] != 0 and is_order_seen():
            return (ORDER_MATTERS, visit)
        visit += 1
        breathe()
    return (found, visit)
