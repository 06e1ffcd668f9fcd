"""A tick: who steps and in what order. Also the counters that keep endless code stoppable."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flatlang.base.limits import CALL_DEPTH
from flatlang.base.subset import Fault, add

if TYPE_CHECKING:
    from collections.abc import Callable

    from flatlang.kernel.chance import shuffle_stretch
    from flatlang.kernel.changes import compare_state
    from flatlang.kernel.geometry import is_read_before
    from flatlang.kernel.population import count_of, is_alive, is_older, kind_of, place_of, recycle
    from flatlang.kernel.sequences import sort_stretch
    from flatlang.kernel.shared import (
        ACTIVE,
        BULK_FUEL,
        CENSUS,
        DEPTH,
        DRIFT_X,
        DRIFT_Y,
        FIRST,
        FUEL,
        HIDING,
        HIGHWAY,
        KINDS,
        KNOWING,
        LAST,
        LONE_KIND,
        NEXT,
        ONSET,
        ORDERS,
        PERIOD,
        PREVIOUS,
        RANDOM_ORDER,
        RECORD,
        REPEATS,
        ROSTER_ROW,
        SERIAL,
        SERIALS,
        SETTLES,
        SLICE_OVER,
        SPAWN_ORDER,
        STABLE,
        TICK,
        UPDATES_CELLS,
        WATCHED,
        WATCHING,
        agents,
        grow,
        on_tick,
        poll_host,
        queue,
        registers,
        roster,
        settle_agent,
        step_agent,
        tick_observed,
    )
    from flatlang.kernel.updating import update_cells


def poll() -> None:
    """Every loop calls this. Signal handlers do not run inside machine code, so the host is asked now and then."""
    registers[FUEL] -= 1
    if registers[FUEL] < 0:
        poll_host()


def charge(items: int) -> None:
    """Work on this many items counts as a stretch of loop, so that many large jobs do not pass unseen."""
    registers[FUEL] -= (items >> 3) + 1
    registers[BULK_FUEL] += (items >> 3) + 1
    if registers[FUEL] < 0:
        poll_host()


def descend() -> None:
    registers[DEPTH] += 1
    if registers[DEPTH] > CALL_DEPTH:
        raise Fault(
            "calls and moves are nested deeper than the limit of {:,}\nsee that they come to an end", CALL_DEPTH
        )
    poll()


def ascend() -> None:
    registers[DEPTH] -= 1


def current_tick() -> int:
    return registers[TICK]


def is_stable() -> bool:
    return registers[STABLE] != 0


def is_repeating() -> bool:
    return registers[REPEATS] != 0


def is_highway() -> bool:
    return registers[HIGHWAY] != 0


def found_period() -> int:
    return registers[PERIOD]


def found_onset() -> int:
    return registers[ONSET]


def found_drift() -> tuple[int, int]:
    return (registers[DRIFT_X], registers[DRIFT_Y])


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


def reorder(kind: int, end: int) -> None:
    """The agents of a kind trade the places that they hold in the queue."""
    count = 0
    for rank in range(end):
        if kind_of(queue[rank]) == kind:
            queue[end + count] = queue[rank]
            count += 1
    if ORDERS[kind] == RANDOM_ORDER:
        shuffle_stretch(queue, end, count)
    else:
        sort_stretch(queue, end, count, stands_before)
    count = 0
    for rank in range(end):
        if kind_of(queue[rank]) == kind:
            queue[rank] = queue[end + count]
            count += 1


def visit_queue(end: int, handler: Callable[[int], None]) -> None:
    for rank in range(end):
        if is_alive(queue[rank]):
            handler(queue[rank])


def visit_lone_kind(serials: int, handler: Callable[[int], None]) -> None:
    agent = roster[LONE_KIND * ROSTER_ROW + FIRST]
    while agent != 0 and agents[agent * RECORD + SERIAL] < serials:
        if is_alive(agent):
            handler(agent)
        agent = agents[agent * RECORD + NEXT]


def run_tick() -> None:
    serials = roster[SERIALS]
    if LONE_KIND != 0:
        on_tick()
        visit_lone_kind(serials, step_agent)
        if SETTLES:
            visit_lone_kind(roster[SERIALS], settle_agent)
    elif KINDS == 1:
        on_tick()
    else:
        end = line_up(0, 0)
        for kind in range(1, KINDS):
            if ACTIVE[kind] and ORDERS[kind] != SPAWN_ORDER:
                reorder(kind, end)
        on_tick()
        visit_queue(end, step_agent)
        if SETTLES:
            visit_queue(line_up(end, serials), settle_agent)
    if UPDATES_CELLS:
        update_cells()
    registers[TICK] = add(registers[TICK], 1)
    recycle()


def finish_tick(count: int, stepped: int) -> None:
    """One that walkers' tables began: of the agents in the queue, so many have stepped."""
    serials = roster[SERIALS]
    for rank in range(stepped, count):
        if is_alive(queue[rank]):
            step_agent(queue[rank])
    if SETTLES:
        visit_queue(line_up(count, serials), settle_agent)
    registers[TICK] += 1
    recycle()


def census(is_exact: bool) -> int:
    """Grows with each spawn and each removal. Unless exact, it is 1 whenever there is not just one active agent."""
    living = active = 0
    for kind in range(1, KINDS):
        living += count_of(kind)
        active += count_of(kind) * ACTIVE[kind]
    return 2 * roster[SERIALS] - living + 2 if is_exact or active == 1 else 1


def never() -> bool:
    return False


def run_ticks(count: int, condition: Callable[[], bool]) -> bool:
    """Gives true if the condition stopped it."""
    for _ in range(count):
        if condition():
            return True
        if HIDING and registers[KNOWING] != 0:
            tick_observed()
        else:
            run_tick()
        if WATCHED and registers[WATCHING] != 0:
            compare_state()
        if registers[SLICE_OVER] != 0 or (registers[CENSUS] != 0 and registers[CENSUS] != census(False)):
            break
        poll()
    return False
