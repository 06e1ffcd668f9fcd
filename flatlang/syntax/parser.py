"""Takes a source and leaves its tree, with literals read and interpolations parsed."""

import io
import re
import sys
import textwrap
from collections.abc import Container
from functools import cache
from itertools import pairwise
from typing import Any

import lark

from flatlang.base import limits
from flatlang.base.cache import cached
from flatlang.base.diagnostics import Diagnostic, ParseError, Source, Span
from flatlang.syntax.layout import Stumble, lay_out, too_deep
from flatlang.syntax.tokens import RESERVED, Token, declares, grammar
from flatlang.syntax.tree import Node

ESCAPES = {"{{": "{", "}}": "}", "\\\\": "\\", '\\"': '"', "\\n": "\n"}
TEXT_PART = re.compile(r'\{\{|\}\}|\\.|\{(?>[^{}"\\]+|"(?>[^"\\]|\\.)*+")*+\}|[{}]|[^{}\\]+')
RAW_HINT = 'write `{{` and `}}` for braces, or put the text in `"""`, which takes it as it stands'


def build_parser(strict: bool = False) -> lark.Lark:
    starts = ["script", "fragment"]
    return lark.Lark(grammar(), parser="lalr", lexer="basic", start=starts, propagate_positions=True, strict=strict)


@cache
def _parser() -> lark.Lark:
    def build() -> bytes:
        stored = io.BytesIO()
        build_parser().save(stored)
        return stored.getvalue()

    stored = cached(f"tables {lark.__version__} {sys.version} {grammar()}", build)
    return lark.Lark.load(io.BytesIO(stored))


@cache
def _terminals() -> dict[str, str]:
    """Lark's name for each keyword and sign."""
    return {terminal.pattern.value: terminal.name for terminal in _parser().terminals}


def parse(source: Source) -> list[Node]:
    """The top-level statements of a script."""
    try:
        return _parse(Span(source, 0, len(source.text))).children
    except (Stumble, ParseError) as first:
        from flatlang.syntax.recovery import all_mistakes

        raise ParseError(*all_mistakes(source, first, _parse)) from None


def parse_expression(span: Span, depth: int = 0) -> Node:
    try:
        expression: Node = _parse(span, "fragment", depth).children[0]
    except Stumble as stumble:
        from flatlang.syntax.mistakes import explain

        raise ParseError(explain(stumble, span)) from None
    return expression


def _parse(span: Span, start: str = "script", depth: int = 0) -> Node:
    parser: Any = _parser().parse_interactive("", start)
    previous, tree = "", None
    for token, following in pairwise(lay_out(span, blocks=start == "script")):
        terminal = _terminal(previous, token, following, parser.choices())
        try:
            tree = parser.feed_token(lark.Token(terminal, token.text, token.start, end_pos=token.end))
        except lark.UnexpectedToken:
            accepted = parser.accepts()
            wanted = {word for word, name in _terminals().items() if name in accepted}
            raise Stumble(token, wanted | accepted) from None
        previous = terminal
    return _node(tree, span, depth)


def _terminal(previous: str, token: Token, following: Token, choices: Container[str]) -> str:
    """What the token is to the grammar, given what could come next."""
    if token.kind == "SIGN":
        return _terminals().get(token.text, "STRAY")
    if token.kind in ("TEXT", "GLYPHS"):
        return "GLYPHS" if "GLYPHS" in choices and token.text != '""' else "TEXT"
    # `on move` and `on spawn` name events.
    if token.kind != "NAME" or (previous == "ON" and token.text != "glyph"):
        return token.kind
    keyword = _terminals().get(token.text, "NAME")
    if token.text in RESERVED:
        return keyword
    if keyword in choices and ("NAME" not in choices or declares(token, following)):
        return keyword
    return "NAME"


def _node(tree: Any, parent: Span, depth: int) -> Node:
    source = parent.source
    if isinstance(tree, lark.Token):
        return _token(tree.type, Span(source, tree.start_pos or 0, tree.end_pos or 0), depth)
    span = parent if tree.meta.empty else Span(source, tree.meta.start_pos, tree.meta.end_pos)
    if depth > limits.TREE_DEPTH:
        raise ParseError(too_deep(span))
    # A comprehension would take a second frame of the stack for each level.
    children: list[Node | None] = []
    for child in tree.children:
        children.append(None if child is None else _node(child, span, depth + 1))
    if tree.data == "short_if":
        return Node("if", [*children, None], span)
    node = Node(str(tree.data), children, span)
    return _choice_of_way(node) if node.kind == "conditional" else node


def _choice_of_way(conditional: Node) -> Node:
    """`move east if c else west` is one move, though the grammar must read it as it reads `... else move west`."""
    then, condition, otherwise = conditional.children
    is_truth = any(inner.kind == "move" for inner in otherwise.walk()) or otherwise.kind in ("true", "false")
    if then.kind != "move" or then.children[0] is None or is_truth:
        return conditional
    way = then.children[0]
    choice = Node("conditional", [way, condition, otherwise], conditional.span._replace(start=way.span.start))
    return Node("move", [choice], conditional.span)


def _token(kind: str, span: Span, depth: int) -> Node:
    text = span.text
    match kind:
        case "INT":
            return Node(kind, [], span, _whole_number(span))
        case "REAL":
            if (real := float(text.replace("_", ""))) == float("inf"):
                raise ParseError(Diagnostic("this number is too large", span, help="reals go up to about 1.8e308"))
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
        if part in ESCAPES or part[0] not in "{\\":
            parts.append(Node("TEXT", [], place, ESCAPES.get(part, part)))
        elif part[0] == "\\":
            hint = 'write `\\\\` for a backslash; the other escapes are `\\"` and `\\n`'
            raise ParseError(Diagnostic(f"`{part}` is not an escape", place, help=hint))
        elif part == "{":
            raise ParseError(Diagnostic("this `{` is never closed", place, help=RAW_HINT))
        elif not part[1:-1].strip():
            raise ParseError(Diagnostic(f"this `{part}` holds no expression", place, help=RAW_HINT))
        else:
            interpolates = True
            try:
                parts.append(parse_expression(Span(span.source, place.start + 1, place.end - 1), depth + 1))
            except ParseError as error:
                error.diagnostic.notes = [f"`{{...}}` in a text holds one expression; {RAW_HINT}"]
                raise
    if interpolates:
        return Node("interpolation", parts, span)
    return Node("TEXT", [], span, "".join(part.value for part in parts))
