"""Takes a namespace of subset functions and leaves entries: the same functions, run as machine code where they can be.

Functions and constants keep their meaning for a machine's life. To redefine one, make a new machine.
"""

import ast
from collections.abc import Callable
from functools import partial
from typing import Any

from flatlang.base.subset import Texts
from flatlang.native.activation import Activation, Borrower, Holdings
from flatlang.native.programs import NativeProgram, program_for
from flatlang.native.scope import GlobalScope
from flatlang.native.translator import translate
from flatlang.native.types import SIMPLE, Untranslatable, type_of_annotation
from flatlang.native.unit import NativeObstacle

__all__ = ["Machine", "NativeObstacle"]

# Each function given as an argument makes a shape, and a live script can go on making new ones.
KEPT_SHAPES = 64


class Machine:
    def __init__(
        self,
        namespace: dict[str, Any],
        definition: Callable[[str], ast.FunctionDef | None],
        texts: Texts,
        held: dict[int, int],
    ) -> None:
        """It keeps in `held` the identities of the lists and dicts that it has copies of."""
        self._scope = GlobalScope(namespace, definition)
        self._holdings = Holdings(self._scope, texts, held)
        self._entries: dict[str, Callable[..., Any]] = {}
        self._borrowing: dict[str, EntryPoint] = {}

    def borrower(self, name: str, edited: list[object], arguments: tuple[Any, ...]) -> Activation | None:
        """Ready to run a function that may assign globals, and edit their lists and dicts of these types.

        There is none unless all of it runs as machine code, since CPython would not see those changes meanwhile.
        """
        if name not in self._borrowing:
            types = frozenset(filter(None, map(type_of_annotation, edited)))
            self._borrowing[name] = EntryPoint(self._holdings, name, partial(Borrower, edited=types))
        idle = self._borrowing[name].idle_activations(arguments)
        return idle[-1] if idle and not idle[-1].program.obstacles and idle[-1].prepare(arguments) else None

    def entry(self, name: str) -> Callable[..., Any]:
        """Does what `namespace[name]` does. It is compiled when first called with each list of argument types."""
        if name not in self._entries:
            self._entries[name] = EntryPoint(self._holdings, name).call
        return self._entries[name]

    def rebind(self) -> None:
        """Call this after replacing a buffer in the namespace."""
        self._holdings.buffers_version += 1

    def edited(self, container: object) -> None:
        """Call this when CPython changes a list or a dict that a global may hold, at any depth."""
        self._holdings.edited(container)

    def edited_at(self, container: object, key: object) -> None:
        """Or this, once it has set or added one item, or taken away a list's last."""
        self._holdings.edited_at(container, key)

    def obstacles(self, name: str, *arguments: object) -> list[NativeObstacle]:
        """The first thing that keeps each function reachable from this entry off the native path."""
        try:
            types = tuple(map(self._scope.argument_type, arguments))
        except Untranslatable as refusal:
            return [NativeObstacle(name, 0, str(refusal))]
        return translate(self._scope, name, types).obstacles


def _shape(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Decides the arguments' types, and is quicker to work out than they are."""
    shape: list[Any] = []
    for value in arguments:
        kind = type(value)
        shape.append(kind if kind in SIMPLE else _shape(value) if kind is tuple else value if callable(value) else kind)
    return tuple(shape)


class EntryPoint:
    def __init__(
        self, holdings: Holdings, name: str, activation: Callable[[Holdings, NativeProgram], Activation] = Activation
    ) -> None:
        self._holdings, self._scope, self._name, self._activation = holdings, holdings.scope, name, activation
        # For each shape of arguments, its program and the activations that are not running.
        self._known: dict[tuple[Any, ...], tuple[NativeProgram, list[Activation]]] = {}

    def call(self, *arguments: Any) -> Any:
        idle = self.idle_activations(arguments)
        if idle and idle[-1].prepare(arguments):
            activation = idle.pop()
            try:
                return activation.run()
            finally:
                idle.append(activation)
        return self._scope.namespace[self._name](*arguments)

    def idle_activations(self, arguments: tuple[Any, ...]) -> list[Activation]:
        """At least one, unless the call must run on CPython."""
        shape = _shape(arguments)
        program, idle = self._known.get(shape, (None, None))
        if program and idle and not program.missing and idle[-1].buffers_version == self._holdings.buffers_version:
            return idle
        if shape not in self._known or self._is_outdated(self._known[shape][0]):
            try:
                types = tuple(map(self._scope.argument_type, arguments))
            except Untranslatable:
                return []
            if len(self._known) >= KEPT_SHAPES:
                del self._known[next(iter(self._known))]
            self._known[shape] = (program_for(self._scope, self._name, types), [])
        program, idle = self._known[shape]
        if program.code and not idle:
            idle.append(self._activation(self._holdings, program))
        return idle

    def _is_outdated(self, program: NativeProgram) -> bool:
        has_arrived = not self._scope.namespace.keys().isdisjoint(program.missing)
        return has_arrived or (program.code is not None and not program.suits_buffers(self._scope))
