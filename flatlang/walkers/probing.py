"""Takes a walker's state and the cells that it has visited so far in a tick, and leaves what it does next.

The script's own handlers are run on a stand-in agent, so a table says what they say, however they are spelled. They run
in a copy of the namespace that has the world's real shape but none of its buffers. There a place that is reckoned from
the agent is an `Offset`, and the primitives that take one follow the visits.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple, NoReturn

from flatlang.base.limits import WALKER_COUNT, WALKER_REACH, WALKER_TURNS, WALKER_VISITS
from flatlang.base.subset import Fault
from flatlang.builtins.collections import item_at
from flatlang.builtins.places import add_points, subtract_points
from flatlang.engine.face import Kernel
from flatlang.engine.namespace import copied_into
from flatlang.engine.world import World
from flatlang.kernel.shared import ALIVE, DEPTH, FIELDS, HEADING, KIND, MOVES, REGISTERS, TICKING, X, Y
from flatlang.language.code import TICK_HOOKS
from flatlang.language.outline import WORLD, Field
from flatlang.language.primitives import PRIMITIVES, Changes
from flatlang.language.types import TEXT, Point
from flatlang.walkers.analysis import find_crowd_walkers, find_walkers

STAND_IN = 1

# Its kind, then the value at each of its places.
State = tuple[int, ...]


class Offset(tuple[int, int]):
    """From where the agent began the tick."""


class Visit(NamedTuple):
    offset: Point
    is_blind: bool  # it asks only whether the cell is in the world
    found: bytes | None = None  # None off the world


@dataclass
class Outcome:
    """With neither `visit` nor `state`, only the handlers can take this tick."""

    written: bytes = b""
    is_loud: bool = False
    visit: Visit | None = None  # what the tick goes on to
    state: State | None = None  # or what it ends in
    place: Point = (0, 0)
    counts: list[int] = field(default_factory=list)
    obstacle: str = ""  # unless it spawns, removes or fails


class _Stop(Exception):
    pass


def places_of(fields: tuple[Field, ...]) -> list[int]:
    """In the agent's record, or, if negative, in the world's."""
    return [
        (FIELDS + each.slot + word) * (-1 if each.owner == WORLD else 1)
        for each in fields
        for word in range(each.words)
    ]


class Probe:
    def __init__(self, world: World, is_alone: bool, inputs: dict[str, object]) -> None:
        """`inputs` are copies of the script variables that the handlers read."""
        self._world, self._real, self._is_alone = world, world.names, is_alone
        self._record = record = world.kernel.RECORD
        self._agents = memoryview(bytearray(16 * record)).cast("q")
        self._registers = memoryview(bytearray(8 * REGISTERS)).cast("q")
        self._registers[TICKING] = 1
        self._cell = bytearray(-(-world.layout.size // 8) * 8)
        by_name = world.code.analysed(find_walkers if is_alone else find_crowd_walkers)
        walkers = {world.outline.kinds[name].number: each for name, each in by_name.items()}
        self.places = {kind: [HEADING, *places_of(walker.fields)] for kind, walker in walkers.items()}
        self.counters = {kind: places_of(walker.counters) for kind, walker in walkers.items()}
        self.swing = 1  # the furthest that a counter or a place has strayed within a tick
        self._has_edges = world.outline.bounded and not all(world.outline.wraps)
        self._visits: list[Visit] = []
        self._visited = self._turns = 0
        self._is_blinded = False
        self._outcome = Outcome()
        self._names: dict[str, Any] = inputs | self._stand_ins()
        self._wrap_accessors([field for walker in walkers.values() for field in walker.counters])
        self._copy(TICK_HOOKS)
        self._copied = Kernel(self._names)

    def _copy(self, wanted: Iterable[str]) -> None:
        for name in wanted:
            if name in self._names or isinstance(value := self._real.get(name), memoryview | None):
                continue
            self._names[name] = value
            if isinstance(value, FunctionType) and value.__globals__ is self._real:
                self._names[name] = copied_into(self._names, value)
                self._copy(value.__code__.co_names)

    def state_of(self, agents: memoryview, agent: int) -> State:
        record = agent * self._record
        kind = agents[record + KIND]
        return (kind, *[agents[record + place if place > 0 else -place] for place in self.places[kind]])

    def run(self, state: State, visits: list[Visit]) -> Outcome:
        agents, record = self._agents, self._record
        agents.cast("B")[:] = bytes(agents.nbytes)
        agents[record + KIND], agents[record + ALIVE] = state[0], 1
        for place, value in zip(self.places[state[0]], state[1:], strict=True):
            agents[record + place if place > 0 else -place] = value
        self._visits, self._visited, self._turns, self._outcome = visits, 0, 0, (outcome := Outcome())
        if visits:
            self._enter_next()
        self._registers[DEPTH], self._is_blinded = 0, False
        with suppress(_Stop, Fault, NameError, RecursionError):
            self._tick(state, outcome)
        outcome.written = bytes(self._cell[: self._world.layout.size])
        return outcome

    def _tick(self, state: State, outcome: Outcome) -> None:
        agents, record = self._agents, self._record
        if self._is_alone:
            self._copied.on_tick()
        self._copied.step_agent(STAND_IN)
        if self._world.kernel.SETTLES:
            self._settle()
        if not self._is_alone:
            self._check_world_unchanged(state)
        counts = [agents[record + place if place > 0 else -place] for place in self.counters[state[0]]]
        outcome.place = self._near(self._place(STAND_IN))
        outcome.counts, outcome.state = counts, self.state_of(agents, STAND_IN)

    def _check_world_unchanged(self, state: State) -> None:
        pairs = zip(self.places[state[0]], state[1:], strict=True)
        if any(place < 0 and self._agents[-place] != value for place, value in pairs):
            self._stop()

    def _settle(self) -> None:
        """In a crowd the others step in between, so there it must neither look at a cell nor change anything."""
        before = self._agents.tobytes()
        self._is_blinded = not self._is_alone
        self._copied.settle_agent(STAND_IN)
        if not self._is_alone and self._agents.tobytes() != before:
            self._stop()

    # ---- Visits

    def _stop(self, obstacle: str = "") -> NoReturn:
        self._outcome.obstacle = obstacle
        raise _Stop

    def _stop_at_once(self, *arguments: object) -> NoReturn:
        self._stop()

    def _near(self, offset: Point, farthest: int = WALKER_REACH) -> Point:
        if max(map(abs, offset)) > farthest:
            self._stop(f"it reaches further than {WALKER_REACH:,} cells in a tick")
        return offset

    def _enter_next(self) -> None:
        size = self._world.layout.size
        self._cell[:size] = self._visits[self._visited].found or bytes(size)
        self._visited += 1

    def _visit(self, offset: Point, is_blind: bool = False) -> bool:
        """Whether the cell is in the world."""
        if self._is_blinded and not is_blind:
            self._stop()
        current = self._visits[self._visited - 1] if self._visited else None
        if current is None or current.offset != offset or current.is_blind > is_blind:
            if self._visited == WALKER_VISITS:
                self._stop(f"it goes from cell to cell more than {WALKER_VISITS} times in a tick")
            if self._visited == len(self._visits):
                self._outcome.visit = Visit(self._near(offset), is_blind)
                raise _Stop
            self._enter_next()
        return self._visits[self._visited - 1].found is not None

    # ---- What stands in for the world's primitives

    def _stand_ins(self) -> dict[str, Any]:
        found: dict[str, Any] = {
            "agents": self._agents,
            "registers": self._registers,
            "WATCHED": False,
            "STENCILLED": False,
        }
        for name, entry in PRIMITIVES.items():
            if Changes.OUTPUT in entry.effects:
                found[name] = self._print
        found |= dict.fromkeys(["create", "remove"], self._stop_at_once)
        found |= dict.fromkeys(["cell_to_read", "cell_to_write"], self._cell_at)
        found |= {"place_of": self._place, "cell_of": self._place, "inside": self._inside, "is_marked": self._is_marked}
        found |= {"add_points": self._add, "subtract_points": self._subtract, "beside": self._beside}
        found |= {"advance": self._advance, "jump": self._jump, "poll": self._poll}
        found |= {"count_of": lambda kind: len(self._agents_of(kind)), "agents_of": self._agents_of}
        found |= {"count_at": lambda kind, p: len(self._agents_at(kind, p)), "agents_at": self._agents_at}
        found["lone_at"] = lambda kind, p: -1
        found["is_any_at"] = lambda kind, p: bool(self._agents_at(kind, p))
        found["agent_at_rank"] = lambda kind, rank: item_at(self._agents_of(kind), rank)
        found |= {"oldest_of": lambda kind: sum(self._agents_of(kind)), "younger_than": lambda agent: 0}
        found |= {"crowd_at": self._agents_at, "is_occupant": lambda agent, kind, p: agent in self._agents_at(kind, p)}
        found["is_one_of"] = lambda agent, kind: agent in self._agents_of(kind)
        for view, format in self._world.layout.views("values").items():
            found[view] = memoryview(self._cell).cast(format)  # type: ignore[call-overload]
        return found

    def _wrap_accessors(self, counters: list[Field]) -> None:
        wrappers: dict[str, Callable[..., object]] = {f"write_{each.symbol}": self._count for each in counters}
        for each in self._world.outline.cells.values():
            for name in [each.symbol] + [f"code_{each.symbol}"] * (each.type == TEXT):
                wrappers |= {f"read_{name}": self._read, f"write_{name}": self._write}
        self._copy(wrappers)
        self._names |= {name: partial(wrapper, self._names[name]) for name, wrapper in wrappers.items()}

    def _read(self, read: Callable[[int], object], place: Point) -> object:
        self._visit(place)
        return read(0)

    def _write(self, write: Callable[[int, object], None], place: Point, value: object) -> None:
        if not self._visit(place):
            self._stop()
        write(0, value)

    def _count(self, write: Callable[[int, int], None], holder: int, value: int) -> None:
        if abs(value) > WALKER_COUNT:
            self._stop(f"a counter changes by more than {WALKER_COUNT:,} in a tick")
        self.swing = max(self.swing, abs(value))
        write(holder, value)

    def _is_marked(self, place: Point) -> bool:
        return self._visit(place) and any(self._cell)

    def _cell_at(self, place: Point) -> Point:
        if isinstance(place, Offset):
            return place
        # Only words for the user go by a fixed place, and the handlers take each tick that has those.
        self._outcome.is_loud = True
        return self._place(STAND_IN)

    def _place(self, agent: int) -> Point:
        return Offset((self._agents[self._record + X], self._agents[self._record + Y]))

    def _offset(self, x: int, y: int) -> Point:
        self.swing = max(self.swing, *map(abs, self._near((x, y), WALKER_COUNT)))
        return Offset((x, y))

    def _add(self, p: Point, q: Point) -> Point:
        is_offset = isinstance(p, Offset) or isinstance(q, Offset)
        return self._offset(p[0] + q[0], p[1] + q[1]) if is_offset else add_points(p, q)

    def _subtract(self, p: Point, q: Point) -> Point:
        is_offset = isinstance(p, Offset) and not isinstance(q, Offset)
        return self._offset(p[0] - q[0], p[1] - q[1]) if is_offset else subtract_points(p, q)

    def _beside(self, p: Point, way: int) -> Point:
        there: Point = (
            self._add(p, self._world.kernel.step_of(way))
            if isinstance(p, Offset)
            else self._world.kernel.beside(p, way)
        )
        return there

    def _inside(self, p: Point) -> bool:
        if not isinstance(p, Offset):
            return bool(self._world.kernel.inside(p))
        return not self._has_edges or self._visit(p, is_blind=True)

    def _jump(self, agent: int, offset: Point) -> None:
        if not self._inside(offset):
            self._stop()
        self._agents[self._record + X], self._agents[self._record + Y] = offset
        self._agents[self._record + MOVES] += 1

    def _advance(self, agent: int, way: int) -> bool:
        if is_inside := self._inside(there := self._beside(self._place(agent), way)):
            self._jump(agent, there)
        return is_inside

    def _print(self, *values: object) -> None:
        self._outcome.is_loud = True

    def _poll(self) -> None:
        self._turns += 1
        if self._turns > WALKER_TURNS:
            self._stop(f"its loops go round more than {WALKER_TURNS:,} times in a tick")

    def _agents_of(self, kind: int) -> list[int]:
        is_own = kind == self._agents[self._record + KIND]
        if self._world.kernel.count_of(kind) > is_own:
            self._stop("it asks about other agents")
        return [STAND_IN] * is_own

    def _agents_at(self, kind: int, offset: Point) -> list[int]:
        found, (x, y) = self._agents_of(kind), self._place(STAND_IN)
        return [] if any(self._world.kernel.wrapped((offset[0] - x, offset[1] - y))) else found
