"""Takes a name or a keyword, and leaves what to show of it: its declaration with its types, and its help."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from flatlang.base.diagnostics import Source, Span
from flatlang.check.scopes import Scope
from flatlang.editing.help import help_for, written_topics
from flatlang.editing.resolving import Definition, Mention, Resolver
from flatlang.editing.roles import signature
from flatlang.editing.survey import Survey
from flatlang.editing.tokens import lexical_tokens
from flatlang.language.types import NOTHING, UNKNOWN, Type
from flatlang.syntax import tree


class Hover(NamedTuple):
    """`code` is flatlang, and `help` is plain text whose lines and spaces count."""

    span: Span
    code: str
    help: str


def hover_on_keyword(source: Source, at: int) -> Hover | None:
    token = next((each for each in lexical_tokens(source.text) if each.end > at), None)
    if token and token.role == "keyword" and token.start <= at:
        span = Span(source, token.start, token.end)
        return Hover(span, "", written_topics()[span.text]) if span.text in written_topics() else None
    return None


def hover_on_name(mention: Mention, resolver: Resolver) -> Hover | None:
    survey, word = resolver.survey, mention.span.text
    if mention.declarations:
        lines = [line for each in mention.declarations for line in _described(each, survey)]
        comments = (_comment(each) for each in mention.declarations)
        return Hover(mention.span, "\n".join(dict.fromkeys(lines)), "\n".join(filter(None, dict.fromkeys(comments))))
    node, parent = mention.path[-1], mention.path[-2]
    holders = []
    if isinstance(parent, tree.AttributeExpr) and parent.name is node:
        node, holders = parent, survey.types_of(parent.holder)
    if getattr(caller := mention.path[mention.path.index(node) - 1], "callee", None) is node:
        node = caller
    types = _either(survey.types_of(node))
    code = f"{word}(...) -> {types}" if isinstance(node, tree.CallExpr) else f"{word}: {types}"
    is_known = mention.role not in ("variable", "field")
    help = help_for(word, holders[0].name if holders else "") if is_known else ""
    return Hover(mention.span, code if types else "", help) if types or help else None


def _either(types: Iterable[Type]) -> str:
    return " or ".join(dict.fromkeys(str(type) for type in types if type not in (UNKNOWN, NOTHING)))


def _described(declared: Definition, survey: Survey) -> Iterator[str]:
    word, node = declared.span.text, declared.node
    if isinstance(node, tree.FunctionDecl):
        # A line for each list of types that it is called with.
        versions = [each for (_, span), made in survey.versions.items() if span == node.span for each in made.values()]
        for function in versions:
            given = {each.name: f": {each.type}" for each in function.parameters if each.type != UNKNOWN}
            written = [each.text if each.type else each.text + given.get(each.text, "") for each in node.parameters]
            result = node.result.text if node.result else _either([function.result])
            yield f"def {word}({', '.join(written)})" + f" -> {result}" * bool(result)
        yield from () if versions else [f"def {word}{signature(node)}"]
    elif isinstance(node, tree.RuleDecl):
        yield f"rule {word}{signature(node)}"
    elif isinstance(node, tree.AgentDecl):
        yield f"agent {word}"
        fields = survey.owners[word].kind.fields.values() if word in survey.owners else ()
        yield from (f"    {'hidden' if each.hidden else 'var'} {each.name}: {each.type}" for each in fields)
    elif declared.role == "file":
        yield f"use {Path(declared.span.source.name).stem}"
    elif declared.role == "value":
        types = [type for module in survey.script.visible() for type in survey.enums(module) if word in type.values]
        yield f"{word}: {_either(types)}"
    else:
        written_type = getattr(node, "type", None)
        shown = written_type.text if isinstance(written_type, tree.RangeExpr) else _either(_types(declared, survey))
        keyword = f"{node.rule} " * isinstance(node, tree.Binding | tree.FieldDecl)
        yield keyword + word + f": {shown}" * bool(shown)


def _types(declared: Definition, survey: Survey) -> list[Type]:
    """Of a variable or a field, each time that it was checked."""
    word, scopes = declared.span.text, dict[Scope, None]()
    for visits in survey.visits.values():
        for visit in visits:
            scope: Scope | None = visit.scope
            while scope and scope not in scopes:
                scopes[scope], scope = None, scope.parent
    held = [survey.variables.get(word), *survey.used_constants.values()]
    held += [*(each.names.get(word) for each in scopes), *(part.constants.get(word) for part in survey.parts)]
    types = [each.type for each in held if each and each.span in (declared.span, declared.node.span)]
    return types + [field.type for field in survey.field_nodes if field.span == declared.span]


def _comment(declared: Definition) -> str:
    """The lines of comment above a declaration that opens its line, or at the top of a file."""
    text = declared.span.source.text
    if declared.role == "file":
        rows = list(takewhile(_is_comment, text.split("\n")))
    else:
        *above, before = text[: declared.node.span.start].split("\n")
        rows = [] if before.strip() else list(takewhile(_is_comment, reversed(above)))[::-1]
    return "\n".join(re.sub(r"^\s*# ?", "", row) for row in rows)


def _is_comment(row: str) -> bool:
    return row.lstrip().startswith("#")
