"""How a fast path meets the engine. Each leaves exactly the plain engine's state at every tick that can be seen."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import TYPE_CHECKING, NamedTuple, Protocol

from flatlang.base.subset import Fault
from flatlang.language import ir
from flatlang.language.code import Code, Obstacle, Until

if TYPE_CHECKING:
    from flatlang.engine.world import World

Condition = Callable[[], bool]

# A shorter list is as quick as the tests that it stands for. A longer one is looked up, at no further cost.
SHORTEST_TABLE, LONGEST_TABLE = 32, 600
MEDDLING_CONDITION = "`highway` cannot be proved while the run's condition changes the world\nonly read it there"


class NoProof(Fault):
    """A run waits for `highway`, and no fast path can follow its agent."""


class Slice(NamedTuple):
    ticks: int  # about so many are wanted now
    most: int  # before an observer must look
    remaining: int  # of the whole run
    expected: int  # of those, the ones that are likely to be run
    active_agents: int


class Observer(Protocol):
    def look(self, remaining: int | None) -> int:
        """Called as a run starts, between slices and as it ends, with the ticks left if that is known.

        It gives the most ticks that may pass before the next look. To read cells or agents other than by
        `snapshot`, it first calls `World.show_cells`.
        """


class FastPath(Protocol):
    title: str  # as `explain` names it
    rules_out_repeats: bool = False  # it has proved that no state of this run will ever come again

    def explain(self) -> dict[ir.Function, Obstacle | None]:
        """For each handler that it is meant for, what keeps that off it, as far as can be told without a run."""

    def start_run(self, count: int, until: Until, condition: Condition | None) -> None:
        """The script may have changed any cell or variable since the last."""

    def advance(self, part: Slice) -> int:
        """Takes some ticks and gives 0, or else gives the most that the plain engine may take before it asks again."""

    def after_plain_ticks(self, ticks: int, part: Slice) -> None:
        """Or after ticks that a later path has taken."""
        return

    def after_slice(self, ticks: int, seconds: float) -> None:
        """Whichever path took them."""
        return

    def end_run(self) -> None:
        return


def cell_variables(code: Code) -> list[ir.Variable]:
    """Those of the script that `on cell` reads."""
    pieces = ir.walk_bodies(ir.reachable(code.functions["on_cell"]))
    return [*{piece.variable: None for piece in pieces if isinstance(piece, ir.Load) and piece.variable.shared}]


def table_size(world: World) -> int:
    """Of the largest that `on cell` goes by, if cells have over two states. A circuit has about twice as many gates."""
    values = (world.names.get(variable.symbol) for variable in world.code.analysed(cell_variables))
    size = max((len(value) for value in values if isinstance(value, list | dict | str)), default=0)
    states = prod(slot.high - slot.low + 1 for slot in world.layout.slots)
    return min(size, LONGEST_TABLE) if size >= SHORTEST_TABLE and states > 2 else 0
