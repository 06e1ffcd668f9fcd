"""Where a piece of code stands: its file, its agent and its locals. Also the tables that say how each node is checked.

The other modules of the checker fill the tables, and reach one another through them.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, TypeVar

from flatlang.base.diagnostics import Span
from flatlang.check.mistakes import Mistake, Reported, described
from flatlang.check.modules import Module, declared_twice
from flatlang.check.types import fit, read_type
from flatlang.language import ir
from flatlang.language.outline import Kind
from flatlang.language.types import NOTHING, POINT, Type
from flatlang.syntax.tree import Node

if TYPE_CHECKING:
    from flatlang.check.checker import Checker

ExpressionRule = Callable[["Scope", Node, Type | None], ir.Expression]
StatementRule = Callable[["Scope", Node], list[ir.Statement]]
Rule = TypeVar("Rule")

EXPRESSIONS: dict[str, ExpressionRule] = {}
STATEMENTS: dict[str, StatementRule] = {}
# These take the call and its written arguments. A method's key is such as "list.append".
FUNCTIONS: dict[str, Callable[[Scope, Node, list[Node]], ir.Expression]] = {}
METHODS: dict[str, Callable[[Scope, Node, ir.Expression, list[Node]], ir.Expression]] = {}


def enters(table: dict[str, Rule], *keys: str) -> Callable[[Rule], Rule]:
    def enter(rule: Rule) -> Rule:
        table.update(dict.fromkeys(keys, rule))
        return rule

    return enter


@dataclass(eq=False)
class Part:
    """An agent's or the world's own block, or one rule as that owner follows it."""

    owner: Owner
    module: Module
    node: Node
    followed: Node | None = None
    constants: dict[str, ir.Variable] = field(default_factory=dict)
    setup: list[ir.Statement] = field(default_factory=list)

    @property
    def members(self) -> list[Node]:
        members: list[Node] = self.node.children[-1].children
        return members

    @property
    def symbol(self) -> str:
        return f"{self.owner.kind.number}_{self.owner.parts.index(self)}"


@dataclass(eq=False)
class Owner:
    """A kind of agent, or the world, with all that its parts declare."""

    kind: Kind
    module: Module
    parts: list[Part] = field(default_factory=list)
    members: dict[str, tuple[Part, Node]] = field(default_factory=dict)


@dataclass
class Scope:
    checker: Checker
    module: Module
    function: ir.Function
    part: Part | None = None
    agent: ir.Variable | None = None
    event: str = ""
    version: Hashable = None  # names this checking of a `def` in every round
    result: Node | None = None  # the type after the function's `->`
    here: ir.Variable | None = None  # in `on cell` and `on glyph`
    cell: ir.Variable | None = None  # in `on cell`
    loop: str = ""  # "loop", or "ask" inside an `ask` of several agents
    is_top: bool = False
    names: dict[str, ir.Variable | None] = field(default_factory=dict)  # None after a `let` with a mistake
    parent: Scope | None = None
    serials: Iterator[int] = field(default_factory=count)

    def inner(self, **changes: object) -> Scope:
        return replace(self, names={}, parent=self, is_top=False, **changes)  # type: ignore[arg-type]

    @property
    def owner(self) -> Owner | None:
        return self.checker.owners[self.agent.type.kind] if self.agent else None

    def temporary(self, type: Type, span: Span, name: str = "") -> ir.Variable:
        return ir.Variable(name, type, span, f"l{next(self.serials)}_{ir.mangled(name)}")

    def declare(self, name: Node, type: Type) -> ir.Variable:
        if earlier := self.names.get(name.value):
            mistake = declared_twice(name, earlier.span.line)
            mistake.diagnostic.help = f"to change it, leave out `let`: `{name.value} = ...`"
            raise mistake
        variable = self.names[name.value] = self.temporary(type, name.span, name.value)
        return variable

    def local(self, name: str) -> ir.Variable | None:
        scope: Scope | None = self
        while scope and not scope.is_top:
            if name in scope.names:
                return checked(scope.names[name])
            scope = scope.parent
        return None

    def type(self, node: Node) -> Type:
        owner = self.owner or (self.part.owner if self.part else None)
        return read_type(node, self.checker.owners.keys(), owner.kind.name if owner and owner.kind.number else "")

    def empty(self, node: Node, type: Type) -> Type:
        return self.checker.hindsight.empty(node.span, (self.part and self.part.symbol, self.version), type)

    def anything(self, node: Node, expected: Type | None = None) -> ir.Expression:
        return EXPRESSIONS[node.kind](self, node, expected)

    def value(self, node: Node, expected: Type | None = None) -> ir.Expression:
        """`expected` only says how to read an enum value or a literal; `typed` insists on it."""
        value = self.anything(node, expected)
        if value.type == NOTHING:
            raise Mistake("this gives no value", node.span, "a function gives one with `return`")
        return value

    def typed(self, node: Node, wanted: Type, hint: str = "") -> ir.Expression:
        return fit(self.value(node, wanted), wanted, hint)

    def place(self, node: Node) -> ir.Expression:
        value = self.value(node, POINT)
        if value.type.name == "direction":
            raise Mistake("expected a point, but this is a direction", node.span, f"write `here + {node.text}`")
        return fit(value, POINT)

    def an_agent(self, node: Node) -> ir.Expression:
        value = self.value(node)
        if value.type.name != "agent":
            hint = "take one with `first(...)`" if value.type.name == "list" else "keep what `spawn` gives in a `let`"
            raise Mistake(f"expected one agent, but this is {described(value.type)}", node.span, hint)
        return value

    def own_agent(self, node: Node, word: str) -> ir.Load:
        if self.agent is None:
            hint = "use it in an agent's handler, or inside `ask SOMEONE:`"
            raise Mistake(f"`{word}` needs an agent, and this code belongs to none", node.span, hint)
        return ir.load(self.agent, node.span)

    def surviving(self, value: ir.Expression) -> ir.Expression:
        """For a value whose working out may remove this code's own agent."""
        return ir.Still(value.span, value.type, ir.load(self.agent), value) if self.agent else value

    def block(self, node: Node) -> list[ir.Statement]:
        return self.inner().statements(node.children)

    def statements(self, nodes: list[Node]) -> list[ir.Statement]:
        body: list[ir.Statement] = []
        for node in nodes:
            with self.checker.recovering(self):
                body += STATEMENTS[node.kind](self, node)
        return body

    def outlined(self, span: Span, result: Type, body: list[ir.Statement]) -> ir.Function:
        """A function of its own for part of this code."""
        function = ir.Function(f"piece{next(self.serials)}_{self.function.symbol}", span, result, body=body)
        function.parameters = ir.free_variables(body)
        return function


def checked(variable: ir.Variable | None) -> ir.Variable:
    if variable is None:
        raise Reported
    return variable
