"""The typed tree that the checker leaves. Names are resolved, and every operation says exactly what it does."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from flatlang.base.diagnostics import Span
from flatlang.language.outline import Field
from flatlang.language.primitives import PRIMITIVES, RegistryEntry
from flatlang.language.types import Type


def mangled(name: str) -> str:
    """A script's name as part of a Python name. No name starts with a digit, so two never collide."""
    return name if name.isascii() else "0" + name.encode().hex()


@dataclass(eq=False)
class Variable:
    name: str
    type: Type
    span: Span
    symbol: str
    shared: bool = False  # it outlives any call: a script variable, or a rule's argument
    fixed: bool = False
    bounds: tuple[Expression, Expression] | None = None


@dataclass(eq=False)
class Function:
    """A `def`, a handler, or a piece that the checker made up, such as the loop of a generator."""

    symbol: str
    span: Span
    result: Type
    title: str = ""  # how an error's chain of handlers names it; made-up pieces have none
    parameters: list[Variable] = field(default_factory=list, repr=False)
    body: list[Statement] = field(default_factory=list, repr=False)
    agent: Variable | None = None  # the agent whose removal ends this code
    event: str = ""  # that a handler is for
    is_top: bool = False  # it is top-level code
    is_method: bool = False
    is_built_in: bool = False  # it is written in flatlang, in the library
    is_dispatcher: bool = False  # it only calls handlers, so an error in it points at its caller
    # What it does, itself or through its calls, each with a place where it does so. See effects.py.
    effects: dict[str, Span] = field(default_factory=dict, repr=False)
    recursive: bool = False

    @property
    def body_symbol(self) -> str:
        """A recursive function's own symbol is that of a wrapper, which counts the depth."""
        return f"inner_{self.symbol}" if self.recursive else self.symbol

    def seen_from(self, call: Span, inside: Span) -> Span:
        """Where a script's author finds something that this does."""
        return call if self.is_built_in and inside.source is self.span.source else inside


@dataclass(eq=False)
class Piece:
    span: Span

    def parts(self) -> list[Piece]:
        found: list[Piece] = []
        for value in self.__dict__.values():
            if type(value) is list:
                found += value
            elif isinstance(value, Piece):
                found.append(value)
        return found


def walk(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """The pieces and all that is inside them, in the order of the source."""
    waiting = list(pieces)[::-1]
    while waiting:
        yield (piece := waiting.pop())
        if type(piece) is not Load and type(piece) is not Constant:
            waiting += piece.parts()[::-1]


def walk_bodies(functions: Iterable[Function]) -> Iterator[Piece]:
    return walk(statement for function in functions for statement in function.body)


# ---- Expressions


@dataclass(eq=False)
class Expression(Piece):
    type: Type


@dataclass(eq=False)
class Constant(Expression):
    """Enum values and directions are numbers; points and ranges are pairs."""

    value: Any


@dataclass(eq=False)
class Load(Expression):
    variable: Variable


@dataclass(eq=False)
class Bind(Expression):
    """Gives the value and keeps it in a local."""

    variable: Variable
    value: Expression


@dataclass(eq=False)
class Operation(Expression):
    """What Python's own operator does, where that cannot fail.

    Besides the symbols there are `and`, `or`, `not`, `in`, `if` (condition, then, otherwise), `pair`, `item`
    (of a pair), `list` and `dict` (keys and values in turn).
    """

    operator: str
    operands: list[Expression]


@dataclass(eq=False)
class Primitive(Expression):
    """A call of the registry's entry of this name."""

    name: str
    arguments: list[Expression]

    @property
    def entry(self) -> RegistryEntry:
        return PRIMITIVES[self.name]


@dataclass(eq=False)
class Call(Expression):
    function: Function
    arguments: list[Expression]


@dataclass(eq=False)
class Reference(Expression):
    """A function handed to a primitive."""

    function: Function


@dataclass(eq=False)
class ReadField(Expression):
    """`holder` is an agent, 0 for the world, or a cell's number. A list is given as a copy."""

    field: Field
    holder: Expression


@dataclass(eq=False)
class Still(Expression):
    """Gives the value, unless working it out removed the agent: then the agent's running code ends."""

    agent: Expression
    value: Expression


# ---- Statements


@dataclass(eq=False)
class Statement(Piece):
    pass


@dataclass(eq=False)
class Assign(Statement):
    variable: Variable
    value: Expression


@dataclass(eq=False)
class WriteField(Statement):
    """A ranged field checks the value. `on cell` writes are `drafted`: they show once every cell has run."""

    field: Field
    holder: Expression
    value: Expression
    drafted: bool = False


@dataclass(eq=False)
class EditField(WriteField):
    """Changes a list in a field as the primitive `operation` does, and then `value` is the list's length.

    With no operation, `value` is a changed copy.
    """

    operation: str = ""
    arguments: list[Expression] = dataclasses.field(default_factory=list)


@dataclass(eq=False)
class Evaluate(Statement):
    value: Expression


@dataclass(eq=False)
class If(Statement):
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement] = field(default_factory=list)


@dataclass(eq=False)
class While(Statement):
    condition: Expression
    body: list[Statement]


@dataclass(eq=False)
class For(Statement):
    """`source` is a range, a list or a text."""

    variable: Variable
    source: Expression
    body: list[Statement]


@dataclass(eq=False)
class Break(Statement):
    pass


@dataclass(eq=False)
class Continue(Statement):
    pass


@dataclass(eq=False)
class Return(Statement):
    value: Expression | None = None


@dataclass(eq=False)
class Fail(Statement):
    """A run-time error. Each `{}` of the template takes a value."""

    template: str
    values: list[Expression] = field(default_factory=list)


@dataclass(eq=False)
class Ask(Statement):
    """Runs the body as one agent, if it is alive."""

    variable: Variable
    who: Expression
    body: list[Statement]


@dataclass(eq=False)
class Survive(Statement):
    """Runs the body, then ends the agent's running code if the body removed it."""

    agent: Expression
    body: list[Statement]


@dataclass(eq=False)
class Suppose(Statement):
    body: list[Statement]


def load(variable: Variable, span: Span | None = None) -> Load:
    return Load(span or variable.span, variable.type, variable)


def free_variables(pieces: Iterable[Piece]) -> list[Variable]:
    """The locals that the pieces read and do not set themselves."""
    everything = list(walk(pieces))
    own = {piece.variable for piece in everything if isinstance(piece, Assign | Bind | For | Ask)}
    read = dict.fromkeys(piece.variable for piece in everything if isinstance(piece, Load))
    return [variable for variable in read if not variable.shared and variable not in own]


def reachable(*functions: Function) -> list[Function]:
    """The functions and all that they call."""
    found = list(dict.fromkeys(functions))
    known = set(found)
    for function in found:
        for piece in walk(function.body):
            if isinstance(piece, Call | Reference) and piece.function not in known:
                known.add(piece.function)
                found.append(piece.function)
    return found
