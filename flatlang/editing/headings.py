"""Takes a tree and leaves its table of contents: declarations, with their members and handlers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from flatlang.base.diagnostics import Span
from flatlang.editing.roles import ROLES, Role, signature
from flatlang.syntax import tree


class Heading(NamedTuple):
    """`head` is the name or the first words, within `span`."""

    title: str
    role: Role
    detail: str
    span: Span
    head: Span
    children: list[Heading]


def headings(nodes: Iterable[tree.Node], is_top: bool = True) -> list[Heading]:
    found = []
    for node in nodes:
        role: Role
        if isinstance(node, tree.Handler):
            last = node.event if isinstance(node, tree.OnEvent) else node.keys[-1]
            heads, role = [node.span._replace(end=last.span.end)], "event"
        elif isinstance(node, tree.WorldDecl):
            heads, role = [node.span._replace(end=node.span.start + len("world"))], "kind"
        elif isinstance(node, tree.UnpackStmt):
            heads, role = [each.span for each in node.names.walk() if isinstance(each, tree.Name)], "variable"
        elif isinstance(node, tree.Declaration | tree.FieldDecl):
            heads, role = [node.name.span], ROLES[type(node)]
        else:
            continue
        role = "method" if role == "function" and not is_top else role
        detail = written.text if (written := getattr(node, "type", None)) else signature(node)
        children = headings(getattr(node, "members", ()), is_top=False)
        found += [Heading(head.text, role, detail, node.span, head, children) for head in heads if head.text]
    return found
