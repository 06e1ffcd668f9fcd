"""Takes a source and leaves its tree, with literals read and interpolations parsed."""

import io
import re
import sys
import textwrap
from functools import cache
from importlib import resources
from typing import Any

import lark

from flatlang import limits
from flatlang.cache import cached
from flatlang.diagnostics import Diagnostic, ParseError, Source, Span
from flatlang.syntax.layout import Layout, LayoutError
from flatlang.syntax.mistakes import explain_layout, explain_unexpected
from flatlang.syntax.tree import Node

ESCAPES = {"{{": "{", "}}": "}", "\\\\": "\\", '\\"': '"', "\\n": "\n"}
TEXT_PART = re.compile(r'\{\{|\}\}|\\.|\{(?>[^{}"]+|"(?>[^"\\]|\\.)*+")*+\}|[{}]|[^{}\\]+')
RAW_HINT = 'write `{{` and `}}` for braces, or put the text in `"""`, which takes it as it stands'


def grammar() -> str:
    return resources.files("flatlang.grammar").joinpath("flatlang.lark").read_text(encoding="utf-8")


def build_parser(strict: bool = False) -> lark.Lark:
    starts = ["script", "fragment"]
    return lark.Lark(grammar(), parser="lalr", start=starts, postlex=Layout(), propagate_positions=True, strict=strict)


@cache
def _parser() -> lark.Lark:
    def build() -> bytes:
        stored = io.BytesIO()
        build_parser().save(stored)
        return stored.getvalue()

    stored = cached(f"parser {lark.__version__} {sys.version} {grammar()}", build)
    return lark.Lark.load(io.BytesIO(stored))


def parse(source: Source) -> list[Node]:
    """The top-level statements of a script."""
    return _parse(Span(source, 0, len(source.text)), "script", 0).children


def parse_expression(span: Span, depth: int = 0) -> Node:
    expression: Node = _parse(span, "fragment", depth).children[0]
    return expression


def _parse(span: Span, start: str, depth: int) -> Node:
    # The newline in front makes an indented first line an indent like any other.
    lead = "\n" if start == "script" else " "
    offset = span.start - 1
    try:
        tree = _parser().parse(lead + span.text + "\n", start)
    except LayoutError as error:
        raise ParseError(explain_layout(error, span.source, offset)) from None
    except lark.UnexpectedInput as error:
        raise ParseError(explain_unexpected(error, span, offset)) from None
    return _node(tree, span, offset, depth)


def _node(tree: Any, parent: Span, offset: int, depth: int) -> Node:
    source = parent.source
    if isinstance(tree, lark.Token):
        return _token(tree.type, Span(source, (tree.start_pos or 0) + offset, (tree.end_pos or 0) + offset), depth)
    span = parent if tree.meta.empty else Span(source, tree.meta.start_pos + offset, tree.meta.end_pos + offset)
    if depth > limits.TREE_DEPTH:
        title = f"this is nested deeper than the limit of {limits.TREE_DEPTH} levels"
        raise ParseError(Diagnostic(title, span, help="name some of its parts with `let`"))
    children = [None if child is None else _node(child, span, offset, depth + 1) for child in tree.children]
    return Node(str(tree.data), children, span)


def _token(kind: str, span: Span, depth: int) -> Node:
    text = span.text
    match kind:
        case "INT":
            return Node(kind, [], span, _whole_number(span))
        case "REAL":
            if (real := float(text.replace("_", ""))) == float("inf"):
                raise ParseError(Diagnostic("this number is too large for a real", span))
            return Node(kind, [], span, real)
        case "GLYPHS":
            return Node(kind, [], span, text[1:-1])
        case "RAW_TEXT":
            return Node("TEXT", [], span, textwrap.dedent(text[3:-3].removeprefix("\n")))
        case "TEXT":
            return _text(span, depth)
    return Node(kind, [], span, text)


def _whole_number(span: Span) -> int:
    digits, _, exponent = span.text.replace("_", "").lower().partition("e")
    if len(digits) < 40 and len(exponent) < 4:
        value: int = int(digits) * 10 ** int(exponent or 0)
        # One more than the largest, so that the checker can let the smallest be written.
        if value <= 2**63:
            return value
    raise ParseError(Diagnostic("this number is too large", span, help=f"whole numbers go up to {2**63 - 1}"))


def _text(span: Span, depth: int) -> Node:
    parts: list[Node] = []
    interpolates = False
    for found in TEXT_PART.finditer(span.source.text, span.start + 1, span.end - 1):
        part, place = found.group(), Span(span.source, *found.span())
        if part in ESCAPES or part[0] not in "{}\\":
            parts.append(Node("TEXT", [], place, ESCAPES.get(part, part)))
        elif part[0] == "\\":
            hint = 'write `\\\\` for a backslash; the other escapes are `\\"` and `\\n`'
            raise ParseError(Diagnostic(f"`{part}` is not an escape", place, help=hint))
        elif not part[1:-1].strip():
            raise ParseError(Diagnostic(f"this `{part}` holds no expression", place, help=RAW_HINT))
        else:
            interpolates = True
            try:
                parts.append(parse_expression(Span(span.source, place.start + 1, place.end - 1), depth + 1))
            except ParseError as error:
                error.diagnostic.help = f"`{{...}}` in a text holds one expression; {RAW_HINT}"
                raise
    if interpolates:
        return Node("interpolation", parts, span)
    return Node("TEXT", [], span, "".join(part.value for part in parts))
