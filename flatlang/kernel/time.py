"""A tick, and a run of them."""

from __future__ import annotations

from collections.abc import Callable

from flatlang.base.subset import add, prefetch
from flatlang.kernel.changes import compare_state
from flatlang.kernel.ordering import is_in_stage, line_up, reorder
from flatlang.kernel.polling import charge, poll
from flatlang.kernel.population import count_of, is_alive, recycle
from flatlang.kernel.shared import *
from flatlang.kernel.updating import update_cells

# So many turns ahead, a record is sent for.
LOOK_AHEAD = 4


def visit_queue(end: int, handler: Callable[[int], None]) -> None:
    for stage in range(STAGE_COUNT):
        for rank in range(end):
            coming = queue[min(rank + LOOK_AHEAD, end - 1)] * RECORD
            prefetch(agents, coming)
            prefetch(agents, coming + 8)
            prefetch(agents, coming + RECORD - 1)
            if is_alive(queue[rank]) and is_in_stage(queue[rank], stage):
                handler(queue[rank])
            if rank & POLL_MASK == POLL_MASK:
                charge(POLL_MASK)


def visit_lone_kind(serials: int, handler: Callable[[int], None]) -> None:
    agent = roster[LONE_KIND * ROSTER_ROW + FIRST]
    while agent != 0 and agents[agent * RECORD + SERIAL] < serials:
        if is_alive(agent):
            handler(agent)
        if agent & POLL_MASK == POLL_MASK:
            charge(POLL_MASK)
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
            if CROWDS[kind] == kind and ORDERS[kind] != SPAWN_ORDER:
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
        if WATCHED and registers[WATCHING] & ~FOR_SUPPOSE != 0:
            compare_state()
        if registers[SLICE_OVER] != 0 or (registers[CENSUS] != 0 and registers[CENSUS] != census(False)):
            break
        poll()
    return False
