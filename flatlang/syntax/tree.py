"""The tree that the parser leaves. A node's kind is the name of its rule or token in the grammar."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from flatlang.base.diagnostics import Span


class Node(NamedTuple):
    """`children` follow the grammar, with None for an optional part left out. Literals have a `value`."""

    kind: str
    children: list[Any]
    span: Span
    value: Any = None

    @property
    def text(self) -> str:
        return self.span.text

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            if child is not None:
                yield from child.walk()
