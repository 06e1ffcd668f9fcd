"""Chooses between CPython and machine code for each call into the engine. Both give the same result."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from flatlang.base.cgroups import cores
from flatlang.base.subset import Texts, functions_in
from flatlang.engine.namespace import kernel_definition

if TYPE_CHECKING:
    from flatlang.native.machine import Machine

# Turns of a loop that a function takes on CPython first. By then it has cost about as much as compiling it does.
WARM_UP = 10_000
# The same, for machine code that earlier runs of the script have paid for. It need only be tied to this world.
TYING = 150


class Generated:
    """Functions that are written while a world runs, in the form that each tier takes."""

    def __init__(self, module: ast.Module, filename: str) -> None:
        self.definitions = functions_in(module)
        self.bytecode = compile(module, filename, "exec", dont_inherit=True)


class Tiers:
    warm_up = WARM_UP
    threads: int | None = None  # the most that a job may use; by default, one for each core

    def __init__(self, names: dict[str, Any], texts: Texts, jit: bool) -> None:
        self._names, self._texts, self.jit = names, texts, jit
        self.definitions: dict[str, ast.FunctionDef] = {}
        self.held: dict[int, int] = {}  # for the identity of each list or dict, how many copies machine code has of it
        self._machine: Machine | None = None
        self._entries: dict[str, Callable[..., Any]] = {}
        self._spent: dict[str, int] = {}
        self.spent_by_all_runs: dict[str, int] = {}

    def choose(self, name: str, weight: int) -> Callable[..., Any]:
        """The function to call for a job of about this many turns of a loop."""
        function: Callable[..., Any] = self._entries.get(name) or self.warm_entry(name, weight) or self._names[name]
        return function

    def warm_entry(self, name: str, weight: int) -> Callable[..., Any] | None:
        """Its machine code, once the jobs so far have been worth that."""
        spent = self._spent[name] = self._spent.get(name, 0) + weight
        by_all = self.spent_by_all_runs[name] = self.spent_by_all_runs.get(name, 0) + weight
        if self.jit and (spent >= self.warm_up or (spent >= TYING and by_all >= self.warm_up)):
            self._entries[name] = self.machine.entry(name)
        return self._entries.get(name)

    @property
    def machine(self) -> "Machine":
        if self._machine is None:
            from flatlang.native.machine import Machine

            self._machine = Machine(self._names, self._definition, self._texts, self.held)
        return self._machine

    def hire(self) -> int:
        """Starts the threads that machine code may share jobs with, and gives their number, counting this one."""
        if not self.jit:
            return 1
        from flatlang.native.crew import MOST_THREADS
        from flatlang.native.linker import hire

        threads = min(self.threads or cores(), MOST_THREADS)
        for thread in range(1, threads):
            hire(thread)
        return threads

    def has(self, functions: Generated) -> bool:
        return functions.definitions.items() <= self.definitions.items()

    def define(self, functions: Generated) -> None:
        """If they take the place of others, the caller must `forget` those."""
        exec(functions.bytecode, self._names)
        # A new dict, since other worlds of the script share the old one.
        self.definitions = self.definitions | functions.definitions

    def _definition(self, name: str) -> ast.FunctionDef | None:
        return self.definitions.get(name) or kernel_definition(self._names, name)

    def forget(self) -> None:
        """A function or a constant has changed."""
        self._machine = None
        self.held.clear()
        self._entries.clear()
        self._spent.clear()

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Around the visit of other code, while machine code or a fast path is in the middle of a job."""
        before, held = (self.definitions, self._machine, dict(self._entries)), dict(self.held)
        functions = {name: self._names[name] for name in self.definitions}
        try:
            yield
        finally:
            self.forget()
            self.definitions, self._machine, self._entries = before
            self._names.update(functions)
            self.held.update(held)
            self.rebind()

    def rebind(self) -> None:
        if self._machine:
            self._machine.rebind()

    def edited(self, container: object) -> None:
        if self._machine and id(container) in self.held:
            self._machine.edited(container)

    def edited_at(self, container: object, key: object) -> None:
        if self._machine and id(container) in self.held:
            self._machine.edited_at(container, key)
