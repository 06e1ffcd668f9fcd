"""Takes a source, right or wrong, and leaves its tree. Only the top-level statements that are new are parsed."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from flatlang.base.diagnostics import Diagnostic, ParseError, Source, Span
from flatlang.syntax import tree
from flatlang.syntax.cutting import cut
from flatlang.syntax.layout import Mismatch
from flatlang.syntax.mending import mended
from flatlang.syntax.parser import parse_part
from flatlang.syntax.recovery import all_mistakes

# Where a top-level statement seems to start. It may yet be inside brackets or a raw text.
STATEMENT_START = re.compile(r"\n(?=[^\s#)\]}])(?!(?:elif|else)\b)|\Z")
KEPT_STATEMENTS = 4000


def tree_of(source: Source) -> list[tree.Stmt]:
    """What does not parse is mended."""
    return [
        node
        for span, nodes in pieces(source)
        for node in (mended(span) if nodes is None else [_moved(each, source, span.start) for each in nodes])
    ]


def syntax_mistakes(source: Source) -> list[Diagnostic]:
    def attempt(span: Span) -> None:
        if _parsed(span.text) is None:
            parse_part(span)

    for span, nodes in pieces(source):
        if nodes is None:
            try:
                parse_part(span._replace(end=len(source.text)))
            except (Mismatch, ParseError) as first:
                return all_mistakes(source, first, attempt)
    return []


def pieces(source: Source) -> Iterator[tuple[Span, list[tree.Stmt] | None]]:
    """Each with its tree, if it parses by itself."""
    text, start = source.text, 0
    for boundary in STATEMENT_START.finditer(text):
        if (end := boundary.start()) > start:
            if _parsed(text[start:end]) is None and (entry := next(cut(text[start:]), None)):
                end = max(end, start + entry.lines[0].start + len(entry.text))
            yield Span(source, start, end), _parsed(text[start:end])
            start = end


@lru_cache(KEPT_STATEMENTS)
def _parsed(text: str) -> list[tree.Stmt] | None:
    try:
        return parse_part(Span(Source("", text), 0, len(text)))
    except (Mismatch, ParseError):
        return None


def _moved(node: tree.Node, source: Source, shift: int) -> Any:
    copy = object.__new__(type(node))
    copy.__dict__ = fields = node.__dict__.copy()
    fields["span"] = Span(source, node.span.start + shift, node.span.end + shift)
    for name, part in fields.items() if type(node) is not tree.Name else ():
        if type(part) is list:
            fields[name] = [each if type(each) is str else _moved(each, source, shift) for each in part]
        elif isinstance(part, tree.Node):
            fields[name] = _moved(part, source, shift)
    return copy
