"""Takes a walker's state and the cells that it has visited so far in a tick, and leaves what it does next.

The script's own handlers are run on a stand-in agent at (0, 0), with the world's primitives swapped for ones that
follow the visits. So a table says what the handlers say, however they are spelled.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from flatlang.base.subset import Fault
from flatlang.engine.world import World
from flatlang.kernel.shared import ALIVE, DEPTH, FIELDS, HEADING, KIND, MOVES, X, Y
from flatlang.language.code import Walker
from flatlang.language.outline import WORLD, Field
from flatlang.language.types import TEXT, Point

STAND_IN = 1
LOOP_TURNS = 20_000
MOST_VISITS = 200
FARTHEST = 1000
# With slices of a bounded length, counters that step by no more than this cannot overflow unnoticed.
LARGEST_COUNT = 1 << 20

# Its kind, then the value at each of its places.
State = tuple[int, ...]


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
    def __init__(self, world: World, is_alone: bool) -> None:
        self._world, self._names, self._is_alone = world, world.names, is_alone
        self._record = record = world.names["RECORD"]
        self._agents = memoryview(bytearray(16 * record)).cast("q")
        self._cell = bytearray(-(-world.layout.size // 8) * 8)
        self._walkers: dict[int, Walker] = {
            world.outline.kinds[name].number: walker for name, walker in world.code.walkers.items()
        }
        self.places = {kind: [HEADING, *places_of(walker.fields)] for kind, walker in self._walkers.items()}
        self.counters = {kind: places_of(walker.counters) for kind, walker in self._walkers.items()}
        self._has_edges = world.outline.bounded and not world.outline.wrap
        self._stand_ins = {name: value for name, value in self._primitives().items() if name in self._names}
        self._living = world.names["count_of"]
        self._visits: list[Visit] = []
        self._visited = self._turns = 0
        self._outcome = Outcome()

    def state_of(self, agents: memoryview, agent: int) -> State:
        record = agent * self._record
        kind = agents[record + KIND]
        return (kind, *[agents[record + place if place > 0 else -place] for place in self.places[kind]])

    def run(self, state: State, visits: list[Visit]) -> Outcome:
        agents, record, names = self._agents, self._record, self._names
        agents.cast("B")[:] = bytes(agents.nbytes)
        agents[record + KIND], agents[record + ALIVE] = state[0], 1
        for place, value in zip(self.places[state[0]], state[1:], strict=True):
            agents[record + place if place > 0 else -place] = value
        self._visits, self._visited, self._turns, self._outcome = visits, 0, 0, (outcome := Outcome())
        if visits:
            self._enter_next()
        originals, depth = {name: names[name] for name in self._stand_ins}, self._world.registers[DEPTH]
        names.update(self._stand_ins)
        try:
            self._tick(state, outcome)
        except (_Stop, Fault, NameError, RecursionError):
            pass
        finally:
            names.update(originals)
            self._world.registers[DEPTH] = depth
        outcome.written = bytes(self._cell[: self._world.layout.size])
        return outcome

    def _tick(self, state: State, outcome: Outcome) -> None:
        names, agents, record = self._names, self._agents, self._record
        if self._is_alone:
            names["on_tick"]()
        names["step_agent"](STAND_IN)
        if names["SETTLES"]:
            self._settle()
        if not self._is_alone:
            self._check_world_unchanged(state)
        counts = [agents[record + place if place > 0 else -place] for place in self.counters[state[0]]]
        if any(counts) and (not self._is_alone or max(map(abs, counts)) > LARGEST_COUNT):
            self._stop(f"a counter changes by more than {LARGEST_COUNT:,} in a tick")
        outcome.place = self._near(self._place(STAND_IN))
        outcome.counts, outcome.state = counts, self.state_of(agents, STAND_IN)

    def _check_world_unchanged(self, state: State) -> None:
        pairs = zip(self.places[state[0]], state[1:], strict=True)
        if any(place < 0 and self._agents[-place] != value for place, value in pairs):
            self._stop()

    def _settle(self) -> None:
        """In a crowd the others step in between, so there it must neither look at a cell nor change anything."""
        before = self._agents.tobytes()
        if not self._is_alone:
            self._names.update(dict.fromkeys(["cell_of", "cell_to_read", "cell_to_write"], self._stop_at_once))
        self._names["settle_agent"](STAND_IN)
        if not self._is_alone and self._agents.tobytes() != before:
            self._stop()

    # ---- Visits

    def _stop(self, obstacle: str = "") -> NoReturn:
        self._outcome.obstacle = obstacle
        raise _Stop

    def _stop_at_once(self, *arguments: object) -> NoReturn:
        self._stop()

    def _near(self, offset: Point) -> Point:
        if max(map(abs, offset)) > FARTHEST:
            self._stop(f"it reaches further than {FARTHEST:,} cells in a tick")
        return offset

    def _enter_next(self) -> None:
        size = self._world.layout.size
        self._cell[:size] = self._visits[self._visited].found or bytes(size)
        self._visited += 1

    def _visit(self, offset: Point, is_blind: bool = False) -> bool:
        """Whether the cell is in the world."""
        current = self._visits[self._visited - 1] if self._visited else None
        if current is None or current.offset != offset or current.is_blind > is_blind:
            if self._visited == MOST_VISITS:
                self._stop(f"it goes from cell to cell more than {MOST_VISITS} times in a tick")
            if self._visited == len(self._visits):
                self._outcome.visit = Visit(self._near(offset), is_blind)
                raise _Stop
            self._enter_next()
        return self._visits[self._visited - 1].found is not None

    # ---- What stands in for the world's primitives

    def _primitives(self) -> dict[str, Any]:
        found: dict[str, Any] = {"agents": self._agents, "BOUNDED": False, "WRAP": False, "WATCHED": False}
        found |= dict.fromkeys(["create", "remove"], self._stop_at_once)
        found |= dict.fromkeys(["write", "report", "show"], self._print)
        found |= dict.fromkeys(["cell_to_read", "cell_to_write"], tuple)
        found |= {"cell_of": self._place, "inside": self._inside, "advance": self._advance, "jump": self._jump}
        found |= {"poll": self._poll, "count_of": self._count_of, "agents_of": self._agents_of}
        found |= {"agents_at": self._agents_at, "count_at": lambda kind, p: len(self._agents_at(kind, p))}
        for view, format in self._world.layout.views("values").items():
            found[view] = memoryview(self._cell).cast(format)  # type: ignore[call-overload]
        for each in self._world.outline.cells.values():
            for name in [each.symbol] + [f"code_{each.symbol}"] * (each.type == TEXT):
                found[f"read_{name}"] = self._reader(self._names[f"read_{name}"])
                found[f"write_{name}"] = self._writer(self._names[f"write_{name}"])
        return found

    def _reader(self, read: Callable[[int], object]) -> Callable[[Point], object]:
        def visit_and_read(offset: Point) -> object:
            self._visit(offset)
            return read(0)

        return visit_and_read

    def _writer(self, write: Callable[[int, object], None]) -> Callable[[Point, object], None]:
        def visit_and_write(offset: Point, value: object) -> None:
            if not self._visit(offset):
                self._stop()
            write(0, value)

        return visit_and_write

    def _place(self, agent: int) -> Point:
        return (self._agents[self._record + X], self._agents[self._record + Y])

    def _inside(self, offset: Point) -> bool:
        return not self._has_edges or self._visit(offset, is_blind=True)

    def _jump(self, agent: int, offset: Point) -> None:
        if not self._inside(offset):
            self._stop()
        self._agents[self._record + X], self._agents[self._record + Y] = offset
        self._agents[self._record + MOVES] += 1

    def _advance(self, agent: int, way: int) -> bool:
        there = self._names["beside"](self._place(agent), way)
        if is_inside := self._inside(there):
            self._jump(agent, there)
        return is_inside

    def _print(self, *values: object) -> None:
        self._outcome.is_loud = True

    def _poll(self) -> None:
        self._turns += 1
        if self._turns > LOOP_TURNS:
            self._stop(f"its loops go round more than {LOOP_TURNS:,} times in a tick")

    def _count_of(self, kind: int) -> int:
        return len(self._agents_of(kind))

    def _agents_of(self, kind: int) -> list[int]:
        is_own = kind == self._agents[self._record + KIND]
        if self._living(kind) > is_own:
            self._stop("it asks about other agents")
        return [STAND_IN] * is_own

    def _agents_at(self, kind: int, offset: Point) -> list[int]:
        found, (x, y) = self._agents_of(kind), self._place(STAND_IN)
        x, y = offset[0] - x, offset[1] - y
        if self._world.outline.wrap:
            x, y = x % self._names["width"], y % self._names["height"]
        return [] if x or y else found
