"""A compiled script, as the engine gets it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import Any, Protocol

from flatlang.base.diagnostics import Span
from flatlang.language.outline import Field, Outline
from flatlang.language.types import Type

# How far from `here` the fast path of `on cell` reads, and how far from (0, 0) it tells places apart.
STENCIL_REACH = 8
STENCIL_EDGE = 2**30

# The functions of a script that a tick calls.
TICK_HOOKS = ("on_tick", "step_agent", "settle_agent", "on_cell")


@dataclass(frozen=True)
class Until:
    """What the engine must know of a run's condition."""

    verdicts: frozenset[str] = frozenset()  # those of `stable`, `repeats` and `highway` that it reads
    timeless: bool = True  # it depends on the state alone
    heavy: bool = False  # it has long loops
    steady: bool = True  # it keeps its value for as long as walkers only walk
    quiet: bool = True  # testing it twice does no harm
    meddles: bool = False  # it changes the world


@dataclass(frozen=True)
class Walker:
    """What the engine must know to step a kind by a table. With an `obstacle`, a place and a reason, it cannot."""

    obstacle: tuple[Span, str] | None
    fields: tuple[Field, ...] = ()  # of the agent and of the world, that have a say in a tick
    counters: tuple[Field, ...] = ()  # that a tick only adds to
    inputs: tuple[str, ...] = ()  # the symbols of the script variables and rule arguments that it reads


@dataclass
class Reach:
    """What the planner must know of a function and all that it calls. Kinds go by name."""

    changed: set[str] = field(default_factory=set)  # the owners of what it may change, "cell" and WORLD among them
    ordered: set[str] = field(default_factory=set)  # the kinds whose spawn order may matter to it
    named: set[str] = field(default_factory=set)  # the kinds that it reaches through fields
    holders: dict[str, Type] = field(default_factory=dict)  # the script variables it reads that hold agents
    consulted: set[Field] = field(default_factory=set)  # read, other than to add to themselves
    hidden_read: set[Field] = field(default_factory=set)
    hidden_written: set[Field] = field(default_factory=set)
    is_random: bool = False

    def joined(self, other: Reach) -> Reach:
        return Reach(**{name: value | getattr(other, name) for name, value in vars(self).items()})


# (agent, 0) is an agent's pose and (agent, 1 + slot) a word of its fields. (-1 - slot, cell) is a number of a cell.
Address = tuple[int, int]

# One way that the world may be: the hidden fields that it gives, and whatever else differs from the true world.
Setting = dict[Address, int]


@dataclass(frozen=True)
class Knowledge:
    """The settings that fit all that has been seen, and the true world when they were kept. It is never changed."""

    settings: list[Setting]
    truth: Setting
    outline: Outline
    layout: object


@dataclass(eq=False)
class Stencil:
    """`on cell` as straight code over a row of cells."""

    module: CodeType
    definitions: dict[str, ast.FunctionDef]
    reach: int  # how far from `here` it reads
    inputs: int  # how many numbers it reads that may change between ticks
    planes: dict[str, str]  # the format of each buffer that it needs, besides one for each slot
    counts_agents: bool
    may_stick: bool  # whether it may leave a tick to the plain engine


@dataclass(frozen=True)
class Obstacle:
    """What keeps `on cell` from having a stencil."""

    span: Span
    reason: str  # follows "it"


class StencilMaker(Protocol):
    """Each method takes a world's namespace."""

    def known(self, names: Mapping[str, Any]) -> Stencil | Obstacle | None: ...

    def obstacle(self, names: Mapping[str, Any]) -> Obstacle | None: ...

    def stencil(self, names: Mapping[str, Any]) -> Stencil | None: ...


# How a loop that was handed to machine code ended. One that was paused gives the number of turns it took.
FINISHED, RETURNED = 0, -1


@dataclass
class Loop:
    """One of the script's loops that machine code could take over, and how it has fared in all runs."""

    write: Callable[[], ast.FunctionDef]
    copies: list[str]  # the globals through which it is handed lists and dicts
    others: list[str]  # the script's lists and dicts that it reads
    edited: list[object]  # the Python types of those that it may edit
    requests: int  # that it surely makes of the host in each turn
    is_inner: bool
    may_end_early: bool
    stays: bool = False  # machine code cannot run it, or is slower
    spent: float = 0  # seconds
    credit: float = 0  # those since it was last handed over
    timed_seconds: float = 0
    timed_turns: int = 0
    native_seconds: float = 0
    native_turns: int = 0
    requests_served: int = 0
    asked_at: float = 0
    asked_on: int = 0
    due: int = -1

    @cached_property
    def definition(self) -> ast.FunctionDef:
        return self.write()

    @property
    def turn_seconds(self) -> float:
        return (self.timed_seconds + 1e-6) / (self.timed_turns + 1)


@dataclass
class Code:
    """A script's declarations as Python, to be run in a world's namespace beside the kernel."""

    outline: Outline
    modules: list[CodeType]
    definitions: dict[str, ast.FunctionDef]
    constants: dict[str, object]
    annotations: dict[str, object]  # the Python type of each script variable
    heavy: set[str]  # the functions that have long loops
    conditions: dict[str, Until]
    walkers: dict[str, Walker] = field(default_factory=dict, kw_only=True)  # for each kind that steps or settles
    reaches: dict[str, Reach] = field(default_factory=dict)
    cell_rule: StencilMaker | None = field(default=None, kw_only=True)
    loops: dict[str, Loop] = field(default_factory=dict, kw_only=True)
    spent: dict[str, int] = field(default_factory=dict, kw_only=True)  # turns of each function's loops, in all runs
