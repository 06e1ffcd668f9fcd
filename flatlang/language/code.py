"""A compiled script, as the engine gets it."""

from __future__ import annotations

import ast
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import Any, NamedTuple, TypeVar

from flatlang.base.diagnostics import Span
from flatlang.language import ir
from flatlang.language.outline import Outline
from flatlang.language.types import Type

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


class Obstacle(NamedTuple):
    """What keeps code off a fast path."""

    span: Span
    reason: str


Analysis = TypeVar("Analysis")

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
    sends: bool
    stays: bool = False  # machine code cannot run it, or is slower
    spent: float = 0  # seconds
    credit: float = 0  # those since it was last handed over
    timed_seconds: float = 0
    timed_turns: int = 0
    native_seconds: float = 0
    native_turns: int = 0
    requests_served: int = 0
    asks: int = 0
    asked_at: float = 0
    asked_on: int = 0
    due: int = -1
    depth: int = 0  # of calls, when it was last handed over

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
    functions: dict[str, ir.Function]  # that it was compiled from
    modules: list[CodeType]
    definitions: dict[str, ast.FunctionDef]
    constants: dict[str, object]
    annotations: dict[str, object]  # the Python type of each script variable
    heavy: set[str]  # the functions that have long loops
    conditions: dict[str, Until]
    forms: dict[int, list[str | Type]] = field(default_factory=dict, kw_only=True)  # of what it prints
    loops: dict[str, Loop] = field(default_factory=dict, kw_only=True)
    spent: dict[str, int] = field(default_factory=dict, kw_only=True)  # turns of each function's loops, in all runs
    # What fast paths have made of the handlers. Later code shares it while those stay the same.
    specialised: dict[object, Any] = field(default_factory=dict, kw_only=True)
    _analyses: dict[object, Any] = field(default_factory=dict, kw_only=True)

    def analysed(self, analysis: Callable[[Code], Analysis]) -> Analysis:
        """Each is worked out once, and only if it is asked for."""
        if analysis not in self._analyses:
            self._analyses[analysis] = analysis(self)
        found: Analysis = self._analyses[analysis]
        return found


def exact_form(value: object) -> bytes:
    """Of what a fast path builds in. Unlike `==`, it tells 0.0 from -0.0, and one order of a dict from another."""
    return pickle.dumps(value)
