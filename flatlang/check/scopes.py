"""Where a piece of code stands: its file, its agent and its locals. Its parts are checked through its scope."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from flatlang.base.diagnostics import Source, Span
from flatlang.check.inference import Inference
from flatlang.check.mistakes import AlreadyReported, Mistake, Undeclared, declared_twice
from flatlang.check.modules import Declarations, Module
from flatlang.check.state import CheckState, Owner, Part
from flatlang.check.types import fit, read_type
from flatlang.language import ir
from flatlang.language.types import NOTHING, POINT, TEXT, UNKNOWN, Type, agent_of
from flatlang.syntax import tree

Statements = list[ir.Statement]


class Dispatch(NamedTuple):
    """The top of the checker. Its other modules recurse through this, so that none has to import those above it."""

    expression: Callable[[Scope, tree.Expr, Type | None], ir.Expression]
    statement: Callable[[Scope, tree.Stmt], Statements]
    built_in_functions: Collection[str]


class Checker(CheckState):
    """The state, with the bodies that wait to be checked."""

    def __init__(
        self,
        source: Source,
        nodes: list[tree.Stmt],
        earlier: Declarations,
        live: bool,
        inference: Inference,
        dispatch: Dispatch,
    ) -> None:
        super().__init__(source, nodes, earlier, live, inference)
        self.dispatch = dispatch
        self.prelude = Scope(self, self.script, self.main)  # in which used files' constants are worked out
        self.setup_scopes: dict[Part, Scope] = {}
        self.waiting: dict[ir.Function, tuple[Scope, Callable[[], Statements]]] = {}
        self._failures: dict[ir.Function, Exception] = {}

    def scope_of(self, part: Part, function: ir.Function, has_agent: bool = False) -> Scope:
        scope = Scope(self, part.module, function, part)
        if has_agent:
            function.agent = scope.agent = scope.temporary(agent_of(part.owner.kind.name), function.span, "self")
            scope.agent.fixed = True
            function.parameters.append(scope.agent)
        return scope

    def defer(self, scope: Scope, body: Callable[[], Statements]) -> None:
        self.waiting[scope.function] = scope, body

    def finish(self, function: ir.Function) -> None:
        """Checks a waiting body now. It raises if the function's type cannot be known."""
        if function in self.waiting:
            scope, body = self.waiting.pop(function)
            parameters, outer, self.mistakes = list(function.parameters), self.mistakes, []
            with self.recovering(scope.part):
                function.body = body()
            found, self.mistakes = self.mistakes, outer
            undeclared = [mistake for mistake in found if isinstance(mistake, Undeclared)]
            if self.live and undeclared:
                diagnostic = undeclared[0].diagnostic
                assert diagnostic.span
                self.awaited.append(diagnostic)
                types = self.argument_types.get(function, [])
                function.parameters = parameters + [scope.temporary(type, function.span) for type in types]
                words = ir.Constant(diagnostic.span, TEXT, f"{diagnostic.title}; {diagnostic.help}")
                function.body = [ir.Fail(diagnostic.span, "{}", [words])]
            else:
                self.mistakes += found
            if function.result == UNKNOWN:
                self._failures[function] = undeclared[0] if self.live and undeclared else AlreadyReported()
        if function in self._failures:
            raise self._failures[function]


@dataclass(eq=False, repr=False)
class Scope:
    checker: Checker
    module: Module
    function: ir.Function
    part: Part | None = None
    agent: ir.Variable | None = None
    event: str = ""
    version: Hashable = None  # names this checking of a `def` in every round
    result: tree.Annotation | None = None  # the type after the function's `->`
    here: ir.Variable | None = None  # in `on cell` and `on glyph`
    cell: ir.Variable | None = None  # in `on cell`
    glyph: ir.Variable | None = None  # in `on glyph`
    loop: str = ""  # "loop", or "ask" inside an `ask` of several agents
    is_top: bool = False
    names: dict[str, ir.Variable | None] = field(default_factory=dict)  # None after a `let` with a mistake
    closures: dict[str, Closure] = field(default_factory=dict)  # the functions that this `def` is given
    parent: Scope | None = None
    serials: Iterator[int] = field(default_factory=count)

    def inner(self, **changes: object) -> Scope:
        return replace(self, names={}, parent=self, is_top=False, **changes)  # type: ignore[arg-type]

    @property
    def owner(self) -> Owner | None:
        return self.checker.owners[self.agent.type.kind] if self.agent else None

    def temporary(self, type: Type, span: Span, name: str = "") -> ir.Variable:
        return ir.Variable(name, type, span, f"l{next(self.serials)}_{ir.mangled(name)}")

    def declare(self, name: tree.Name, type: Type) -> ir.Variable:
        if earlier := self.names.get(name.value):
            raise declared_twice(name, earlier.span, f"to change it, leave out `let`: `{name.value} = ...`")
        variable = self.names[name.value] = self.temporary(type, name.span, name.value)
        return variable

    def local(self, name: str) -> ir.Variable | None:
        scope: Scope | None = self
        while scope and not scope.is_top:
            if name in scope.names:
                return checked(scope.names[name])
            scope = scope.parent
        return None

    def type(self, node: tree.Annotation) -> Type:
        owner = self.owner or (self.part.owner if self.part else None)
        return read_type(node, self.checker.owners.keys(), owner.kind.name if owner and owner.kind.number else "")

    def empty(self, node: tree.Expr, type: Type) -> Type:
        return self.checker.inference.empty(node.span, (self.part and self.part.symbol, self.version), type)

    def expression(self, node: tree.Expr, expected: Type | None = None) -> ir.Expression:
        return self.checker.dispatch.expression(self, node, expected)

    def value(self, node: tree.Expr, expected: Type | None = None) -> ir.Expression:
        """`expected` only says how to read an enum value or a literal; `typed` insists on it."""
        value = self.expression(node, expected)
        if value.type == NOTHING:
            raise Mistake("this gives no value", node.span, "a function gives one with `return`")
        return value

    def typed(self, node: tree.Expr, wanted: Type, hint: str = "") -> ir.Expression:
        return fit(self.value(node, wanted), wanted, hint)

    def place(self, node: tree.Expr) -> ir.Expression:
        return as_place(self.value(node, POINT), node)

    def own_agent(self, node: tree.Node, word: str) -> ir.Load:
        if self.agent is None:
            hint = "use it in an agent's handler, or inside `ask SOMEONE:`"
            raise Mistake(f"`{word}` needs an agent, and this code belongs to none", node.span, hint)
        return ir.load(self.agent, node.span)

    def is_drafting(self, holder: ir.Expression) -> bool:
        return isinstance(holder, ir.Load) and holder.variable is self.cell

    def surviving(self, value: ir.Expression) -> ir.Expression:
        """For a value whose working out may remove this code's own agent."""
        return ir.Still(value.span, value.type, ir.load(self.agent), value) if self.agent else value

    def block(self, nodes: list[tree.Stmt]) -> Statements:
        return self.inner().statements(nodes)

    def statements(self, nodes: list[tree.Stmt]) -> Statements:
        body: Statements = []
        for node in nodes:
            with self.checker.recovering(self.part):
                body += self.checker.dispatch.statement(self, node)
        return body

    def outlined(self, span: Span, result: Type, body: Statements) -> ir.Function:
        """A function of its own for part of this code."""
        function = ir.Function(f"piece{next(self.serials)}_{self.function.symbol}", span, result, body=body)
        function.parameters = ir.free_variables(body)
        return function


def to_write(holder: ir.Expression) -> ir.Expression:
    if isinstance(holder, ir.Primitive) and holder.name == "cell_to_read":
        holder.name = "cell_to_write"
    return holder


def as_place(value: ir.Expression, node: tree.Expr) -> ir.Expression:
    if value.type.name == "direction":
        raise Mistake("expected a point, but this is a direction", node.span, f"write `here + {node.text}`")
    return fit(value, POINT)


class Closure(NamedTuple):
    """A function as an argument. It is no value: each call of it is checked where it was written."""

    node: tree.ShortFunctionExpr | tree.Name
    scope: Scope
    captured: list[ir.Variable]  # the locals there that it may read
    held: list[ir.Variable]  # those that stand for them in the code that has it


def checked(variable: ir.Variable | None) -> ir.Variable:
    if variable is None:
        raise AlreadyReported
    return variable
