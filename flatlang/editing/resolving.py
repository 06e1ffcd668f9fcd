"""Takes a survey, and leaves what each name in it stands for: where that is declared, or that it is built in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from flatlang.base.diagnostics import Source, Span
from flatlang.check import names, owners
from flatlang.check.functions import FUNCTIONS
from flatlang.check.scopes import Scope
from flatlang.check.state import Owner
from flatlang.check.types import enums_in
from flatlang.editing.paths import TreePath, binder, is_in_type, path_to, paths_to_names
from flatlang.editing.roles import ROLES, Role
from flatlang.editing.survey import Sighting, Survey, locals_of
from flatlang.language import ir
from flatlang.language.types import POINT, Type
from flatlang.syntax import tree

BUILT_IN_WORDS = {*names.BUILT_IN_VALUES, *names.AGENT_VALUES, *names.PLAN_VALUES, *owners.POINT_WORDS, "Self"}


class Definition(NamedTuple):
    """`span` is the name in the declaration `node`."""

    span: Span
    role: Role
    node: tree.Node


class Mention(NamedTuple):
    """A name in a script. In generic code it may stand for several things, and a built-in has no `declarations`."""

    span: Span
    role: Role
    declarations: list[Definition]
    path: TreePath
    is_guess: bool = False  # no type tells whose member it is, so it is taken for any of that name


class Resolver:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._declared: dict[Span, Definition | None] = {}
        self.trees: dict[Source, list[tree.Node]] = {survey.source: [*survey.nodes]}
        for module in survey.script.visible():
            if module.source:
                self.trees.setdefault(module.source, [*module.declarations.values()])

    def mentions(self, nodes: Iterable[tree.Node]) -> Iterator[Mention]:
        return map(self.mention, paths_to_names(nodes))

    def mention(self, path: TreePath) -> Mention:
        name = path[-1]
        assert isinstance(name, tree.Name)
        if isinstance(use := path[-2], tree.UseDecl):
            source = getattr(self.survey.script.uses.get(name.value), "source", None)
            return Mention(name.span, "file", [Definition(Span(source, 0, 0), "file", use)] if source else [], path)
        spans, role = self._meaning(path, name)
        is_guess = spans is None
        found = [*filter(None, map(self._declaration, dict.fromkeys(self._guesses(path) if spans is None else spans)))]
        if any(isinstance(each.node, tree.CellDecl) for each in found):
            found += [each for each in self._cells(name.value) if each not in found]
        if is_guess and role == "built-in" and name.value not in BUILT_IN_WORDS:
            role = "field" if isinstance(path[-2], tree.AttributeExpr) else "variable"
        return Mention(name.span, found[0].role if found else role, found, path, is_guess)

    def _meaning(self, path: TreePath, name: tree.Name) -> tuple[list[Span] | None, Role]:
        """Where it is declared, or None if that is not known. The role is for a name that is declared nowhere."""
        survey, word = self.survey, name.value
        if binder(path):
            return [name.span], "variable"
        match parent := path[-2]:
            case tree.OnEvent():
                return [], "event"
            case tree.Option() | tree.OrderClause():
                return [], "keyword"
            case tree.ReportItem() if parent.name is name and parent.value:
                return [], "field"
            case tree.Followed() if parent.name is name:
                rules = [part.node for part in survey.parts if part.followed is parent]
                return [rule.name.span for rule in rules if isinstance(rule, tree.RuleDecl)], "rule"
            case tree.OrderDecl():
                return self._kind(word), "kind"
            case tree.SpawnExpr() | tree.AgentsAtExpr() if parent.name is name:
                return self._kind(word), "kind"
            case tree.FieldValue() if parent.name is name and isinstance(spawn := path[-3], tree.SpawnExpr):
                made = [names.kind_named(each.scope, spawn.name.value) for each in self._visits(spawn)]
                return _members(filter(None, made), word) or None, "field"
            case tree.PlanClause(word="minimizing"):
                return self._cost(path[-3], word) or None, "field"
            case tree.AttributeExpr() if parent.name is name:
                role: Role = "method" if _is_method(path) else "built-in"
                return self._after_dot(survey.types_of(parent.holder), path), role
            case tree.CallExpr() if parent.callee is name:
                return self._joined(self._called(each.scope, path) for each in self._visits(parent)), "function"
        if visits := self._visits(name):
            return self._joined(self._value(each, path) for each in visits), "built-in"
        if is_in_type(path):
            enum = next((values for values in self._enums if name in values), None)
            return self._enum_values(tuple(each.value for each in enum), word) if enum else self._kind(word), "type"
        return None, "variable"

    def _visits(self, node: tree.Node) -> list[Sighting]:
        return self.survey.visits.get(id(node), [])

    @staticmethod
    def _joined(meanings: Iterable[list[Span] | None]) -> list[Span] | None:
        known = [spans for spans in meanings if spans is not None]
        return [span for spans in known for span in spans] if known else None

    def _kind(self, word: str) -> list[Span]:
        return [owner.kind.span] if (owner := self.survey.owners.get(word)) else []

    def _value(self, visit: Sighting, path: TreePath) -> list[Span] | None:
        word = visit.node.text
        match visit.value:
            case ir.Load(variable=variable) if variable.name == word:
                return [variable.span]
            case ir.ReadField(field=field):
                return [field.span]
            case ir.Constant(type=type) if word in type.values:
                return self._enum_values(type.values, word)
            case ir.Primitive(name="agents_of"):
                return self._kind(word)
            case None:
                return self._called(visit.scope, path)
        return []

    def _called(self, scope: Scope, path: TreePath) -> list[Span] | None:
        """A function that is called, or given as an argument."""
        word = path[-1].text
        definitions = [node for node in path if isinstance(node, tree.FunctionDecl)]
        given = [each.name.span for node in definitions for each in node.parameters if each.name.value == word]
        if word in scope.closures:
            return given
        found = names.function_named(scope, word)
        # In a function that is never called, a parameter of no type may be a function.
        if given and (local := locals_of(scope).get(word)) and local.type.name == "?":
            return given
        return [found[0].name.span] if found else [] if word.rstrip("_") in FUNCTIONS else None

    def _after_dot(self, holders: list[Type], path: TreePath) -> list[Span] | None:
        survey, word = self.survey, path[-1].text
        cell = survey.outline.cells.get(word) if POINT in holders and not _is_method(path) else None
        agents = [survey.owners[type.kind] for type in holders if type.kind]
        return _members(agents, word) + ([cell.span] if cell else []) if holders else None

    def _cost(self, plan: tree.Node, word: str) -> list[Span]:
        """The checker names the field in an argument of the plan."""
        values = [visit.value for visit in self._visits(plan) if isinstance(visit.value, ir.Primitive)]
        keys = [each.value for value in values for each in value.arguments if isinstance(each, ir.Constant)]
        return [field.span for field in self.survey.outline.fields if field.name == word and field.key in keys]

    def _guesses(self, path: TreePath) -> list[Span]:
        survey, word = self.survey, path[-1].text
        agents = list(survey.owners.values())
        if getattr(path[-2], "name", None) is path[-1] and isinstance(path[-2], tree.AttributeExpr | tree.FieldValue):
            cells = self._cells(word) if isinstance(path[-2], tree.AttributeExpr) and not _is_method(path) else []
            return _members(agents, word) + [each.span for each in cells]
        scopes = [visit.scope for node in path[-2:] for visit in self._visits(node)]
        # It is declared with a mistake, or is a member of an asked agent of no known kind.
        for scope in scopes:
            own = [*scope.part.parameters, *scope.part.members] if scope.part else []
            nodes = [n for n in (*own, *scope.module.declared()) if isinstance(n, tree.Parameter | tree.Binding)]
            spans = [each.name.span for each in nodes if each.name.value == word]
            if found := spans[:1] or _members(filter(None, [scope.owner, survey.world]), word)[:1]:
                return found
        is_asked = any(isinstance(node, tree.AskStmt | tree.PlanExpr) for node in path)
        enums = [name.span for values in self._enums for name in values if name.value == word]
        return (_members([*agents, survey.world], word) if is_asked else []) or (enums if scopes else [])

    def _cells(self, word: str) -> list[Definition]:
        """All that declare a cell field of this name declare the same one."""
        spans = dict.fromkeys(field.span for field in self.survey.cell_fields.values() if field.name == word)
        return [*filter(None, map(self._declaration, spans))]

    @cached_property
    def _enums(self) -> list[list[tree.Name]]:
        return [values for nodes in self.trees.values() for node in nodes for values in enums_in(node)]

    def _enum_values(self, values: tuple[str, ...], word: str) -> list[Span]:
        """Enums with the same values are one type."""
        return [names[values.index(word)].span for names in self._enums_by_values[values]]

    @cached_property
    def _enums_by_values(self) -> dict[tuple[str, ...], list[list[tree.Name]]]:
        found = defaultdict(list)
        for enum in self._enums:
            found[tuple(name.value for name in enum)].append(enum)
        return found

    def _declaration(self, span: Span) -> Definition | None:
        """None for what the checker itself declares, such as a handler's `way`."""
        if span not in self._declared:
            self._declared[span] = _declared_by(path_to(self.trees.get(span.source, ()), span.start))
        return self._declared[span]


def _declared_by(path: TreePath) -> Definition | None:
    if path and isinstance(path[-1], tree.LetStmt):
        path = (*path, path[-1].name)
    if not (path and isinstance(path[-1], tree.Name)):
        return None
    if not (node := binder(path)):
        return Definition(path[-1].span, "value", path[-2]) if is_in_type(path) else None
    role = "parameter" if isinstance(node, tree.ShortFunctionExpr) else ROLES.get(type(node), "variable")
    return Definition(path[-1].span, "method" if role == "function" and node is not path[0] else role, node)


def _is_method(path: TreePath) -> bool:
    """Of a name after a dot. A point's method may share its name with a cell field."""
    return getattr(path[-3], "callee", None) is path[-2]


def _members(holders: Iterable[Owner], word: str) -> list[Span]:
    return [owner.members[word][1].name.span for owner in holders if word in owner.members]
