"""How a fast path meets the engine. Each leaves exactly the plain engine's state at every tick that can be seen."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

from flatlang.base.subset import Fault
from flatlang.language import ir
from flatlang.language.code import Obstacle, Until

Condition = Callable[[], bool]


class NoProof(Fault):
    """A run waits for `highway`, and no fast path can follow its agent."""


class Slice(NamedTuple):
    ticks: int  # about so many are wanted now
    most: int  # before an observer must look
    remaining: int  # of the whole run
    expected: int  # of those, the ones that are likely to be run
    active_agents: int


class FastPath(Protocol):
    title: str  # as `explain` names it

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
