"""Turning, moving and obeying commands. The script's handlers come in as functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flatlang.base.subset import Fault
from flatlang.kernel.geometry import beside, inside, turned, wrapped
from flatlang.kernel.grid import cell_to_write
from flatlang.kernel.polling import charge, poll
from flatlang.kernel.population import heading_of, is_alive, occupy, place_of, touch, vacate
from flatlang.kernel.shared import *
from flatlang.language.types import Point

# Takes the agent and the way. That of `on move` gives false to drop the move.
MoveEvent = Callable[[int, int], bool]
# Gives the command at a place in the codes and its length, which is 0 if there is none.
CommandReader = Callable[[Sequence[int], int, int], tuple[str, int]]


def face(agent: int, way: int) -> None:
    if WATCHED:
        touch(agent)
    agents[agent * RECORD + HEADING] = way


def turn(agent: int, degrees: int) -> None:
    if WATCHED:
        touch(agent)
    agents[agent * RECORD + HEADING] = turned(agents[agent * RECORD + HEADING], degrees)


def ahead_of(agent: int) -> Point:
    return beside(place_of(agent), heading_of(agent))


def moves_of(agent: int) -> int:
    return agents[agent * RECORD + MOVES]


def arrive(agent: int, p: Point, cell: int) -> None:
    if WATCHED:
        touch(agent)
    vacate(agent)
    agents[agent * RECORD + X] = p[0]
    agents[agent * RECORD + Y] = p[1]
    agents[agent * RECORD + MOVES] += 1
    occupy(agent, cell)


def jump(agent: int, p: Point) -> None:
    arrive(agent, wrapped(p), cell_to_write(p))


def advance(agent: int, way: int) -> bool:
    """One step with no events; false at an edge."""
    x, y = agents[agent * RECORD + X], agents[agent * RECORD + Y]
    there = beside((x, y), way)
    if not inside(there):
        return False
    if not BOUNDED and ((x ^ there[0]) | (y ^ there[1])) >> CHUNK_SHIFT == 0:
        arrive(agent, there, agents[agent * RECORD + CELL] + STEP_X[way] + STEP_Y[way] * CHUNK_SIDE)
    else:
        arrive(agent, there, cell_to_write(there))
    return True


def move(agent: int, way: int, on_edge: MoveEvent, on_enter: MoveEvent) -> bool:
    if advance(agent, way):
        on_enter(agent, way)
        return True
    moves = moves_of(agent)
    on_edge(agent, way)
    return moves_of(agent) != moves and is_alive(agent)


def move_if_allowed(agent: int, way: int, on_move: MoveEvent, on_edge: MoveEvent, on_enter: MoveEvent) -> bool:
    if agents[agent * RECORD + FLAGS] & MOVING != 0:
        raise Fault("an agent cannot move while its own `on move` is running\nmove it in `on enter`, or `jump`")
    moves = moves_of(agent)
    agents[agent * RECORD + FLAGS] |= MOVING
    allowed = on_move(agent, way)
    agents[agent * RECORD + FLAGS] &= ~MOVING
    if moves_of(agent) != moves:
        return is_alive(agent)
    return allowed and move(agent, way, on_edge, on_enter)


def is_separator(code: int) -> bool:
    return code == 32 or code == 44 or 9 <= code <= 13


def is_from_script() -> bool:
    return registers[TRYING] == 0 and registers[TICKING] == 0


def send(agent: int, codes: Sequence[int], length: int, read: CommandReader, obey: Callable[[int, str], None]) -> None:
    if not is_alive(agent):
        return
    at = 0
    while at < length:
        size = read(codes, at, length)[1]
        if size == 0 and not is_separator(codes[at]):
            unknown_command(agent, chr(codes[at]))
        at += max(size, 1)
        if at & POLL_MASK < max(size, 1):
            charge(POLL_MASK)
    at = 0
    if COMMANDS_HEARD and is_from_script():
        tell_commands(0)
    while at < length and is_alive(agent):
        key, size = read(codes, at, length)
        if HIDING and size > 0 and is_from_script():
            obey_observed(agent, key, obey)
        elif size > 0:
            obey(agent, key)
        if COMMANDS_HEARD and size > 0 and is_from_script():
            tell_commands(1)
        at += max(size, 1)
        poll()


def send_letters(agent: int, length: int, read: CommandReader, obey: Callable[[int, str], None]) -> None:
    send(agent, letters, length, read, obey)


def send_text(agent: int, text: str, read: CommandReader, obey: Callable[[int, str], None]) -> None:
    codes = list[int]()
    for character in text:
        codes.append(ord(character))
    send(agent, codes, len(codes), read, obey)
