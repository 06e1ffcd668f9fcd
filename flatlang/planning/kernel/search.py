"""The states that a plan has met, each kept once, and the breadth-first search for the fewest commands."""

from __future__ import annotations

from collections.abc import Callable

from flatlang.base.limits import PLAN_CELLS
from flatlang.base.subset import Fault, clear_items, copy_items, prefetch, unsigned_shift
from flatlang.kernel.changes import Fingerprint
from flatlang.kernel.polling import poll
from flatlang.kernel.population import is_alive
from flatlang.kernel.shared import *
from flatlang.planning.kernel.buffers import *
from flatlang.planning.kernel.trials import (
    ALIKE,
    COMMAND_COUNT,
    GOAL_ACTS,
    MOST_STATES,
    OLD_CHUNKS,
    PROPOSED_COUNT,
    SEEKER,
    STATE_COUNT,
    STORED_WORDS,
    load_state,
    notice,
    print_sum,
    state_size,
    store_state,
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

# A large search mostly waits for its hash table, so this many look-ups are started before the first is finished.
LOOKING_AHEAD = 32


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
        prefetch(visit_table, home_slot(visits[min(visit + LOOKING_AHEAD, trial[STATE_COUNT] - 1) * VISIT_WORDS]))
        bits = visits[visit * VISIT_WORDS]
        slot = home_slot(bits)
        while visit_table[slot] != 0:
            slot = slot + 1 if slot + 1 < len(visit_table) else 0
        visit_table[slot] = bits & ~LOW_HALF | visit + 1


def propose(fingerprint: Fingerprint, origin: int) -> None:
    """Stores the state that the world is in, after the visits, for `admit` to keep or drop."""
    row = (trial[STATE_COUNT] + trial[PROPOSED_COUNT]) * VISIT_WORDS
    if len(visits) < row + VISIT_WORDS:
        grow("visits", row + VISIT_WORDS)
    prefetch(visit_table, home_slot(fingerprint[0]))
    visits[row] = fingerprint[0]
    visits[row + 1] = fingerprint[1]
    visits[row + VISIT_STATE] = store_state()
    visits[row + VISIT_ORIGIN] = origin
    trial[PROPOSED_COUNT] += 1


def visit_for(proposed: int) -> int:
    """If it is new, it moves down over those that were dropped."""
    fingerprint = visit_print(proposed)
    slot, high = home_slot(fingerprint[0]), fingerprint[0] & ~LOW_HALF
    while (entry := visit_table[slot]) != 0:
        if entry & ~LOW_HALF == high and visit_print((entry & LOW_HALF) - 1) == fingerprint:
            return (entry & LOW_HALF) - 1
        slot = slot + 1 if slot + 1 < len(visit_table) else 0
    visit, state = trial[STATE_COUNT], visits[proposed * VISIT_WORDS + VISIT_STATE]
    size = state_size(state)
    copy_items(stored, trial[STORED_WORDS], stored, state, size)
    copy_items(visits, visit * VISIT_WORDS, visits, proposed * VISIT_WORDS, VISIT_WORDS)
    visits[visit * VISIT_WORDS + VISIT_STATE] = trial[STORED_WORDS]
    trial[STORED_WORDS] += size
    visit_table[slot] = high | visit + 1
    trial[STATE_COUNT] = visit + 1
    if 2 * visit > len(visit_table):
        widen_visit_table()
    return visit


def admit() -> int:
    """Makes visits of the proposed states that are new. Gives the visit of the last."""
    if not BOUNDED and (registers[CHUNKS] - trial[OLD_CHUNKS]) * CHUNK_CELLS > PLAN_CELLS:
        raise Fault(
            "`plan` has spread over the limit of {:,} new cells without an answer\n"
            "in an unbounded world a goal that cannot be reached is never ruled out: wall the agent in",
            PLAN_CELLS,
        )
    first, end, visit = trial[STATE_COUNT], trial[STATE_COUNT] + trial[PROPOSED_COUNT], 0
    for proposed in range(first, end):
        prefetch(visits, max((visit_table[home_slot(visits[proposed * VISIT_WORDS])] & LOW_HALF) - 1, 0) * VISIT_WORDS)
    if end > first:
        trial[STORED_WORDS] = visits[first * VISIT_WORDS + VISIT_STATE]
    for proposed in range(first, end):
        visit = visit_for(proposed)
    trial[PROPOSED_COUNT] = 0
    return visit


def visit_of(fingerprint: Fingerprint) -> int:
    propose(fingerprint, 0)
    return admit()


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


def try_commands(visit: int, obey: Obey) -> None:
    agent = cast[trial[SEEKER]]
    for command in range(trial[COMMAND_COUNT]):
        load_state(visits[visit * VISIT_WORDS + VISIT_STATE])
        obey(agent, text_of(plan_keys[command]))
        change = notice()
        if change != (0, 0) and is_alive(agent):
            propose(print_sum(visit_print(visit), change), visit * trial[COMMAND_COUNT] + command)
    poll()


def fewest_commands(goal: Goal, obey: Obey) -> tuple[int, int]:
    """From visit 0. Gives the visit that meets the goal, or what stands in place of a cost, and the work done."""
    tested, opened, level_end, found = 0, 0, 0, NO_PLAN
    while True:
        while found == NO_PLAN and tested < trial[STATE_COUNT]:
            load_state(visits[tested * VISIT_WORDS + VISIT_STATE])
            if meets_goal(goal):
                found = tested
            tested += 1
        if registers[ORDER_SEEN] != 0 and is_order_seen():
            return (ORDER_MATTERS, opened)
        if found != NO_PLAN or opened == tested:
            return (found, opened)
        if tested > trial[MOST_STATES]:
            return (OUT_OF_STATES, opened)
        # No command is tried at a greater depth until all that is nearer has been tested.
        if opened == level_end:
            level_end = tested
        while opened < level_end and trial[PROPOSED_COUNT] < LOOKING_AHEAD:
            try_commands(opened, obey)
            opened += 1
        admit()
