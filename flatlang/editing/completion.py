"""Takes a source and a place in it, and leaves the words that could stand there.

A made-up name is put in that place. Where it lands in the tree, and the scope that the checker meets it in, decide.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from flatlang.base.diagnostics import Source
from flatlang.check import names, owners
from flatlang.check.checker import OPTIONS
from flatlang.check.functions import FUNCTIONS, METHODS
from flatlang.check.modules import Declarations
from flatlang.check.scopes import Checker, Scope
from flatlang.check.state import Owner
from flatlang.check.types import ITEM_COUNTS, NAMED_TYPES
from flatlang.editing.files import ScriptFolder
from flatlang.editing.parsing import tree_of
from flatlang.editing.paths import is_in_type, path_to
from flatlang.editing.roles import ROLES, Role, signature
from flatlang.editing.survey import Survey, locals_of, survey
from flatlang.language import ir
from flatlang.language.outline import Field
from flatlang.language.primitives import spelled
from flatlang.language.types import POINT, UNKNOWN, Type, agent_of
from flatlang.syntax import tree
from flatlang.syntax.sources import standard_rules
from flatlang.syntax.tokens import FIELD_WORDS, TEXT_PART, keywords, scan

MARK = "word_being_typed_"
MEMBER_WORDS = (*FIELD_WORDS, "on", "def", "let", "order", "then", "pass")

Words = dict[str, tuple[Role, str]]


class Suggestion(NamedTuple):
    """`detail` is a type or a signature, if it has one. `word` replaces the text from `start` up to the cursor."""

    word: str
    role: Role
    detail: str
    start: int


def suggestions(source: Source, at: int, folder: ScriptFolder, earlier: Declarations | None) -> list[Suggestion]:
    text = source.text
    begun = re.split(r"\W", text[text.rfind("\n", 0, at) + 1 : at])[-1]
    start = at - len(begun)
    if begun[:1].isdigit() or (closing := _closing(text, start)) is None:
        return []
    marked = replace(source, text=text[:start] + MARK + closing + re.sub(r"^\w+", "", text[at:]))
    words = _words(survey(marked, tree_of(marked), folder, earlier), start, folder)
    return [
        Suggestion(word, role, detail, start)
        for word, (role, detail) in sorted(words.items())
        if word.startswith(begun) and word.isidentifier() and MARK not in word
    ]


def _closing(text: str, at: int) -> str | None:
    """What must follow a name here to close the text that it is in. None where no code can stand."""
    token = next((each for each in scan(text, 0, len(text)) if each.end >= at), None)
    if token is None or token.start >= at:
        return ""
    if token.kind in ("COMMENT", "_NL"):
        return None if "#" in text[token.start : at].rpartition("\n")[2] else ""
    if not token.text.startswith('"') or (token.end == at and not token.kind.startswith("OPEN")):
        return ""
    if token.kind in ("TEXT", "OPEN_TEXT"):
        for part in TEXT_PART.finditer(text, token.start + 1, token.end):
            if part.start() < at and (part[0] == "{" or (part[0][0] == "{" and part[0] != "{{" and at < part.end())):
                return "}" * (part[0] == "{") + '"' * (token.kind == "OPEN_TEXT" and at >= part.end())
    return None


def _words(found: Survey, at: int, folder: ScriptFolder) -> Words:
    path = path_to(found.nodes, at)
    if not (path and isinstance(name := path[-1], tree.Name)):
        is_member = found.source.text[found.source.text.rfind("\n", 0, at) + 1 : at].isspace()
        return _plain(MEMBER_WORDS if is_member else keywords(), "keyword")
    kinds = _plain(found.owners, "kind")
    match parent := path[-2]:
        case tree.UseDecl():
            return _plain(folder, "file") | _plain(standard_rules(), "rule")
        case tree.Followed() if parent.name is name:
            return _declared(node for node in found.script.declared() if isinstance(node, tree.RuleDecl))
        case tree.OnEvent():
            of_world, of_agent = (*owners.WORLD_EVENTS, "glyph"), owners.AGENT_EVENTS
            events = {tree.WorldDecl: of_world, tree.AgentDecl: of_agent}.get(type(path[0]), (*of_world, *of_agent))
            return _plain(events, "event")
        case tree.Option():
            return _plain(["x", "y"] if parent.axis is name else OPTIONS, "keyword")
        case tree.OrderClause():
            return _plain(["random", "reading"], "keyword")
        case tree.OrderDecl():
            return kinds
        case tree.SpawnExpr() | tree.AgentsAtExpr() | tree.AgentDecl() if parent.name is name:
            return kinds
        case tree.FieldValue() if parent.name is name and isinstance(spawn := path[-3], tree.SpawnExpr):
            owner = found.owners.get(spawn.name.value)
            return _fields(owner.kind.fields) if owner else {}
        case tree.PlanClause(word="minimizing"):
            return {word: each for kind in found.outline.owners for word, each in _fields(kind.fields).items()}
        case tree.AttributeExpr() if parent.name is name:
            types = found.types_of(parent.holder) or [POINT, *map(agent_of, found.owners)]
            return {word: each for type in types for word, each in _after_dot(found, type).items()}
    if visits := found.visits.get(id(parent if getattr(parent, "callee", None) is name else name)):
        return _in_view(visits[-1].scope)
    return _plain([*NAMED_TYPES, *ITEM_COUNTS], "type") | kinds if is_in_type(path) else {}


def _in_view(scope: Scope) -> Words:
    """The outermost first, so that the inner ones hide them."""
    checker = scope.checker
    words = _plain(keywords(), "keyword") | _built_in(names.BUILT_IN_VALUES)
    words |= _plain((word for word in FUNCTIONS if not word.startswith(("restore", "allow_"))), "function")
    words |= {value: ("value", str(type)) for type in checker.enums(scope.module) for value in type.values}
    words |= _declared(node for node in reversed(scope.module.declared()) if not isinstance(node, tree.RuleDecl))
    words |= _members(checker.world) | _variables(checker.variables)
    if scope.owner:
        words |= _after_dot(checker, agent_of(scope.owner.kind.name)) | _plain(["Self"], "kind")
    if scope.part:
        words |= _declared(node for node in scope.part.node.members if isinstance(node, tree.LetStmt))
        words |= _declared(scope.part.parameters) | _variables(scope.part.constants)
    given = {each.name: each for each in (scope.here, scope.glyph) if each}
    return words | _plain(scope.closures, "function") | _variables(given | locals_of(scope))


def _after_dot(checker: Checker, type: Type) -> Words:
    words = _plain(METHODS.get(type.name, ()), "method")
    if type.kind:
        words |= _built_in(names.PLACE_WORDS) | _built_in(names.AGENT_VALUES, "agent.")
        return words | _members(checker.owners[type.kind])
    if type == POINT:
        return words | _built_in(owners.POINT_WORDS, "point.") | _fields(checker.outline.cells)
    return words | _built_in({"plan": names.PLAN_VALUES, "direction": ["x", "y"]}.get(type.name, ()), f"{type.name}.")


def _plain(words: Iterable[str], role: Role) -> Words:
    return dict.fromkeys(words, (role, ""))


def _built_in(words: Iterable[str], before: str = "") -> Words:
    return {word: ("built-in", "".join(str(row.result) for row in spelled(before + word)[:1])) for word in words}


def _declared(nodes: Iterable[tree.Declaration | tree.FieldDecl | tree.Parameter]) -> Words:
    return {node.name.value: (ROLES[type(node)], signature(node)) for node in nodes}


def _members(owner: Owner) -> Words:
    methods: Words = {name: ("method", signature(node)) for name, node in owner.methods.items()}
    return _declared(node for _, node in owner.members.values()) | methods | _fields(owner.kind.fields)


def _fields(fields: Mapping[str, Field]) -> Words:
    return {name: ("field", _shown(field.type)) for name, field in fields.items()}


def _variables(variables: Mapping[str, ir.Variable | None]) -> Words:
    return {name: ("variable", _shown(each.type) if each else "") for name, each in variables.items()}


def _shown(type: Type) -> str:
    return "" if type == UNKNOWN else str(type)
