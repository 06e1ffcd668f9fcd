"""Runs the checker over a tree, and leaves what it made of each expression, and in which scope.

The checker gives up on a statement at its first mistake, and never looks into a generic `def` that is not called or a
rule that is not followed. The survey has it go through those too, with the names that they declare of no known type.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from flatlang.base.diagnostics import Source
from flatlang.check import events, owners
from flatlang.check.checker import MOST_ROUNDS, check_code
from flatlang.check.dispatch import DISPATCH
from flatlang.check.inference import Inference
from flatlang.check.mistakes import AlreadyReported, Mistake
from flatlang.check.modules import Declarations, Folder, Loader
from flatlang.check.patterns import declare_names
from flatlang.check.scopes import Checker, Scope, Statements
from flatlang.check.state import Owner, Part
from flatlang.check.types import as_source
from flatlang.editing.parsing import tree_of
from flatlang.language import ir
from flatlang.language.outline import Kind
from flatlang.language.types import UNKNOWN, Type
from flatlang.syntax import tree

FAILURES = (Mistake, AlreadyReported)


class Sighting(NamedTuple):
    """There is no `value` after a mistake."""

    node: tree.Node
    scope: Scope
    value: ir.Expression | None


def survey(source: Source, nodes: list[tree.Stmt], folder: Folder, earlier: Declarations | None) -> Survey:
    """With `earlier`, the source is an entry of a live script."""
    inference, rounds = Inference(), list[Survey]()
    for _ in range(MOST_ROUNDS):
        latest = Survey(source, nodes, earlier, inference)
        check_code(latest, Loader(latest.mistakes.append, tree_of), folder)
        rounds = [*rounds, latest] if inference.has_guessed else [latest]
        if not (latest.mistakes and inference.learn(is_whole_script=not earlier)):
            break
    best = min(rounds, key=lambda each: len(each.mistakes))
    best.visit_the_rest()
    return best


class Survey(Checker):
    def __init__(self, source: Source, nodes: list[tree.Stmt], earlier: Declarations | None, inference: Inference):
        dispatch = DISPATCH._replace(expression=self._expression, statement=self._statement)
        super().__init__(source, nodes, earlier or Declarations(), earlier is not None, inference, dispatch)
        self.source = source
        # By the node's identity. Generic code and rules are visited several times.
        self.visits: defaultdict[int, list[Sighting]] = defaultdict(list)
        self._unfinished: list[tuple[Scope, tree.Node]] = []

    def stop_at_mistakes(self) -> None:
        pass

    def types_of(self, node: tree.Node) -> list[Type]:
        return [value.type for _, _, value in self.visits.get(id(node), ()) if value and value.type != UNKNOWN]

    @property
    def parts(self) -> list[Part]:
        return [part for owner in (self.world, *self.owners.values()) for part in owner.parts]

    def _expression(self, scope: Scope, node: tree.Expr, expected: Type | None) -> ir.Expression:
        try:
            value = DISPATCH.expression(scope, node, expected)
        except FAILURES:
            self._give_up(scope, node)
            raise
        self.visits[id(node)].append(Sighting(node, scope, value))
        if value.type.name == UNKNOWN.name:
            raise AlreadyReported
        # A function as an argument is checked only when it is called, if ever.
        if isinstance(node, tree.CallExpr) and not all(map(self._is_visited, node.arguments)):
            self._unfinished.append((_frozen(scope), node))
        return value

    def _statement(self, scope: Scope, node: tree.Stmt) -> Statements:
        try:
            statements = DISPATCH.statement(scope, node)
        except FAILURES:
            self._give_up(scope, node)
            if isinstance(node, tree.Binding | tree.UnpackStmt):
                _declare_unknown(scope, node.names if isinstance(node, tree.UnpackStmt) else node.name)
            raise
        self.visits[id(node)].append(Sighting(node, scope, None))
        # A mistake in an arm is got over there, without its block.
        if isinstance(node, tree.MatchStmt):
            self._unfinished.append((_frozen(scope), node))
        return statements

    def _give_up(self, scope: Scope, node: tree.Node) -> None:
        self._unfinished.append((scope := _frozen(scope), node))
        self.visits[id(node)].append(Sighting(node, scope, None))

    def _is_visited(self, node: tree.Node) -> bool:
        if isinstance(node, tree.GeneratorExpr | tree.ShortFunctionExpr):
            return id(node.item if isinstance(node, tree.GeneratorExpr) else node.body) in self.visits
        return id(node) in self.visits

    # ---- What the checker left out

    def visit_the_rest(self) -> None:
        self._catch_up()
        followed = {id(part.node) for part in self.parts}
        for node in self.nodes:
            if isinstance(node, tree.RuleDecl) and id(node) not in followed:
                self._follow(node)
            elif isinstance(node, tree.FunctionDecl):
                self._visit_function(Scope(self, self.script, ir.Function("", node.span, UNKNOWN)), node)
        for part in self.parts:
            for member in part.node.members if part.node.span.source is self.source else ():
                self._visit_member(part, member)
            if part.followed and part.followed.span.source is self.source:
                self._visit(Scope(self, self.script, self.main), part.followed.arguments)
        self._catch_up()

    def _catch_up(self) -> None:
        while self.waiting or self._unfinished:
            with suppress(*FAILURES):
                if self.waiting:
                    self.finish(next(iter(self.waiting)))
                elif (unfinished := self._unfinished.pop(0))[1].span.source is self.source:
                    self._visit_inside(*unfinished)

    def _follow(self, rule: tree.RuleDecl) -> None:
        kind = Kind(f"follower of {rule.name.value}", len(self.owners) + 1, rule.name.span)
        owner = self.owners[kind.name] = Owner(kind, self.script)
        owners.gather(self, owner, tree.AgentDecl(rule.span, rule.name, [], rule.members))
        scope = Scope(self, self.script, self.main, owner.parts[0])
        for each in rule.parameters:
            owner.parts[0].constants[each.name.value] = scope.temporary(_type(scope, each), each.span, each.name.value)

    def _visit_member(self, part: Part, node: tree.Member) -> None:
        scope = self.scope_of(part, ir.Function("", node.span, UNKNOWN), has_agent=part.owner is not self.world)
        if isinstance(node, tree.FunctionDecl):
            self._visit_function(scope, node)
        elif isinstance(node, tree.FieldDecl | tree.LetStmt | tree.UnpackStmt):
            self._visit_inside(scope, node)
        elif isinstance(node, tree.Handler) and not self._is_visited(node.body[0]):
            event = node.event.value if isinstance(node, tree.OnEvent) else "glyph" * isinstance(node, tree.OnGlyph)
            event = "tick" if event == "move" and not scope.agent else event or "key"
            for phase in range(1 + len(getattr(node, "phases", ()))):
                events.handler(self, part, node, event, phase)

    def _visit_function(self, scope: Scope, node: tree.FunctionDecl) -> None:
        if not self._is_visited(node.body[0]):
            for each in node.parameters:
                scope.names[each.name.value] = scope.temporary(_type(scope, each), each.name.span, each.name.value)
            self._visit(scope, [*node.parameters, *_bounds(node.result), node.body])

    def _visit(self, scope: Scope, part: Any) -> None:
        """Has the checker look at a node, a block or a list of nodes, unless it has."""
        if isinstance(part, list):
            is_block = part and isinstance(part[0], tree.Stmt)
            inner = scope.inner() if is_block else scope
            for each in part:
                self._visit(inner, each)
        elif isinstance(part, tree.Node) and not self._is_visited(part):
            with suppress(*FAILURES):
                if isinstance(part, tree.Expr):
                    scope.expression(part)
                elif isinstance(part, tree.Stmt):
                    self._statement(scope, part)
                else:
                    self._visit_inside(scope, part)

    def _visit_inside(self, scope: Scope, node: tree.Node) -> None:
        match node:
            case tree.ForStmt():
                self._visit(self._looping(scope, node), node.body)
            case tree.GeneratorExpr() | tree.PairGenerator():
                for clause in node.clauses:
                    if isinstance(clause, tree.ForClause):
                        scope = self._looping(scope, clause)
                    else:
                        self._visit(scope, clause)
                self._visit(scope, node.item)
            case tree.ShortFunctionExpr():
                _declare_unknown(scope := scope.inner(), node.parameters)
                self._visit(scope, node.body)
            case tree.AskStmt():
                self._visit(self._asking(scope, node.who), node.body)
            case tree.PlanExpr():
                clauses = [clause for clause in node.clauses if clause.word != "minimizing"]
                self._visit(self._asking(scope, node.who), [node.until, *clauses])
            case tree.CallExpr():
                self._visit(scope, [getattr(node.callee, "holder", None), node.arguments])
                if not isinstance(node.callee, tree.Name | tree.AttributeExpr):
                    self._visit(scope, node.callee)
            case tree.ReportItem():
                self._visit(scope, node.value or node.name)
            case tree.WorldDecl():
                self._visit(scope, node.shape)
            case _:
                parts = [part for name, part in vars(node).items() if name not in ("name", "names", "type")]
                self._visit(scope, [*_bounds(getattr(node, "type", None)), *parts])

    def _looping(self, scope: Scope, node: tree.ForStmt | tree.ForClause) -> Scope:
        self._visit(scope, node.source)
        inner = scope.inner(loop="loop")
        with suppress(*FAILURES):
            for visit in self.visits[id(node.source)][-1:]:
                if visit.value:
                    declare_names(inner, node.names, as_source(visit.value)[1])
        _declare_unknown(inner, node.names)
        return inner

    def _asking(self, scope: Scope, who: tree.Expr) -> Scope:
        self._visit(scope, who)
        kinds = [part for type in self.types_of(who) for part in type.parts() if part.kind]
        return scope.inner(agent=scope.temporary(kinds[0], who.span, "self") if kinds else None)


def locals_of(scope: Scope) -> dict[str, ir.Variable | None]:
    return {} if scope.is_top else (locals_of(scope.parent) if scope.parent else {}) | scope.names


def _frozen(scope: Scope) -> Scope:
    """It must not see the names that its block goes on to declare."""
    return replace(scope, names=locals_of(scope), parent=None, is_top=False)


def _declare_unknown(scope: Scope, names: tree.Node) -> None:
    known = scope.checker.variables if scope.is_top else scope.names
    for name in names.walk():
        if isinstance(name, tree.Name) and not known.get(name.value):
            known[name.value] = scope.temporary(UNKNOWN, name.span, name.value)


def _type(scope: Scope, parameter: tree.Parameter) -> Type:
    with suppress(Mistake):
        return scope.type(parameter.type) if parameter.type else UNKNOWN
    return UNKNOWN


def _bounds(written: tree.Annotation | None) -> Iterator[tree.Expr]:
    """The values in a type: the ends of a range, and the room of a list."""
    if isinstance(written, tree.RangeExpr):
        yield from (written.low, written.high)
    yield from owners.item_and_room(written)[1:]
