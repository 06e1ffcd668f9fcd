"""Takes a part of a source through Lark, and leaves its tree, with literals read and interpolations parsed."""

import io
import sys
import textwrap
from collections.abc import Container
from functools import cache
from itertools import pairwise
from typing import Any

import lark

from flatlang.base import limits
from flatlang.base.cache import cached
from flatlang.base.diagnostics import Diagnostic, ParseError, Span
from flatlang.syntax import tree
from flatlang.syntax.layout import Mismatch, lay_out, too_deep
from flatlang.syntax.tokens import RESERVED, TEXT_PART, Token, declares, grammar

ESCAPES = {"{{": "{", "}}": "}", "\\\\": "\\", '\\"': '"', "\\n": "\n"}
# The rules that stand in the tree as plain lists.
LISTS = {"script", "fragment", "options", "parameters", "members", "block", "patterns", "field_values", "arguments"}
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
def terminals() -> dict[str, str]:
    """Lark's name for each keyword and sign."""
    return {terminal.pattern.value: terminal.name for terminal in _parser().terminals}


def parse_expression(span: Span, depth: int = 0) -> tree.Expr:
    try:
        expression: tree.Expr = read_span(span, "fragment", depth)[0]
    except Mismatch as mismatch:
        from flatlang.syntax.mistakes import explain

        raise ParseError(explain(mismatch, span)) from None
    return expression


def read_span(span: Span, start: str = "script", depth: int = 0) -> list[Any]:
    reader = TokenReader(start)
    for token, following in pairwise(lay_out(span, blocks=start == "script")):
        if not reader.takes(token, following):
            raise Mismatch(token, reader.wanted())
    return reader.nodes(span, depth)


class TokenReader:
    """The parser, a token at a time."""

    def __init__(self, start: str = "script") -> None:
        self._parser: Any = _parser().parse_interactive("", start)
        self._parsed = None
        self.previous = ""  # the terminal last taken

    def takes(self, token: Token, following: Token) -> bool:
        # `then:` may also open an arm of a `match`, which only the slower, exact test tells apart.
        choices = self._parser.accepts() if token.text == "then" else self._parser.choices()
        return self.takes_as(_terminal(self.previous, token, following, choices), token)

    def takes_as(self, terminal: str, token: Token) -> bool:
        try:
            self._parsed = self._parser.feed_token(lark.Token(terminal, token.text, token.start, end_pos=token.end))
        except lark.UnexpectedToken:
            return False
        self.previous = terminal
        return True

    def wanted(self) -> set[str]:
        accepted: set[str] = self._parser.accepts()
        return {word for word, name in terminals().items() if name in accepted} | accepted

    def nodes(self, span: Span, depth: int = 0) -> list[Any]:
        """Once it has taken $END."""
        nodes: list[Any] = _node(self._parsed, span, depth)
        return nodes


def _terminal(previous: str, token: Token, following: Token, choices: Container[str]) -> str:
    """What the token is to the grammar, given what could come next."""
    if token.kind == "SIGN":
        return terminals().get(token.text, "STRAY")
    if token.kind in ("TEXT", "GLYPHS"):
        return "GLYPHS" if "GLYPHS" in choices and token.text != '""' else "TEXT"
    # `on move` and `on spawn` name events.
    if token.kind != "NAME" or (previous == "ON" and token.text != "glyph"):
        return token.kind
    keyword = terminals().get(token.text, "NAME")
    if token.text in RESERVED:
        return keyword
    if keyword in choices and ("NAME" not in choices or previous == "NAME" or declares(token, following)):
        return keyword
    return "NAME"


def _node(parsed: Any, parent: Span, depth: int) -> Any:
    source = parent.source
    if isinstance(parsed, lark.Token):
        return _token(parsed.type, Span(source, parsed.start_pos or 0, parsed.end_pos or 0), depth)
    span = parent if parsed.meta.empty else Span(source, parsed.meta.start_pos, parsed.meta.end_pos)
    if depth > limits.TREE_DEPTH:
        raise ParseError(too_deep(span))
    if parsed.data.endswith(("_operator", "_word")):
        return " ".join(parsed.children)
    # A comprehension would take a second frame of the stack for each level.
    parts: list[Any] = []
    for child in parsed.children:
        parts.append(None if child is None else _node(child, span, depth + 1))
    match parsed.data:
        case "if" | "short_if":
            pairs = zip(parts[::2], parts[1::2], strict=False)
            branches = [tree.Branch(test.span._replace(end=body[-1].span.end), test, body) for test, body in pairs]
            return tree.IfStmt(span, branches, (parsed.data == "if" and parts[-1]) or [])
        case "comparison":
            return tree.ComparisonExpr(span, parts[::2], parts[1::2])
        case "conditional":
            return _conditional(span, *parts)
    return parts if parsed.data in LISTS else _filled(parsed.data, [span, *parts])


def _filled(rule: str, parts: list[Any]) -> object:
    """The rule's node, with the parts dealt out to its fields."""
    fields = tree.CLASSES[rule].fields
    for at, annotation in enumerate(fields.values()):
        if annotation.startswith("Repeated"):
            end = at + 1 + len(parts) - len(fields)
            parts[at:end] = [parts[at:end]]
        elif annotation.startswith("list"):
            parts[at] = parts[at] or []
    return tree.CLASSES[rule](*parts)


def _conditional(span: Span, then: tree.Expr, condition: tree.Expr, otherwise: tree.Expr) -> tree.Expr:
    """`move east if c else west` is one move, though the grammar must read it as it reads `... else move west`."""
    if isinstance(then, tree.MoveExpr) and (way := then.direction):
        moves = any(isinstance(inner, tree.MoveExpr) for inner in otherwise.walk())
        if not (moves or isinstance(otherwise, tree.TrueExpr | tree.FalseExpr)):
            choice = tree.ConditionalExpr(span._replace(start=way.span.start), way, condition, otherwise)
            return tree.MoveExpr(span, choice)
    return tree.ConditionalExpr(span, then, condition, otherwise)


def _token(kind: str, span: Span, depth: int) -> tree.Node:
    text = span.text
    match kind:
        case "INT":
            return tree.IntLiteral(span, _whole_number(span))
        case "REAL":
            if (real := float(text.replace("_", ""))) == float("inf"):
                raise ParseError(Diagnostic("this number is too large", span, help="reals go up to about 1.8e308"))
            return tree.RealLiteral(span, real)
        case "GLYPHS":
            return tree.Glyphs(span, text[1:-1])
        case "RAW_TEXT":
            return tree.TextLiteral(span, textwrap.dedent(text[3:-3].removeprefix("\n")))
        case "TEXT":
            return _text(span, depth)
    return tree.Name(span, text)


def _whole_number(span: Span) -> int:
    digits, _, exponent = span.text.replace("_", "").lower().partition("e")
    if len(digits) < 40 and len(exponent) < 4:
        value: int = int(digits) * 10 ** int(exponent or 0)
        # One more than the largest, so that the checker can let the smallest be written.
        if value <= 2**63:
            return value
    raise ParseError(Diagnostic("this number is too large", span, help=f"whole numbers go up to {2**63 - 1}"))


def _text(span: Span, depth: int) -> tree.Node:
    parts: list[tree.Expr] = []
    texts: list[str] = []
    for found in TEXT_PART.finditer(span.source.text, span.start + 1, span.end - 1):
        part, place = found.group(), Span(span.source, *found.span())
        if part in ESCAPES or part[0] not in "{\\":
            texts.append(ESCAPES.get(part, part))
            parts.append(tree.TextLiteral(place, texts[-1]))
        elif part[0] == "\\":
            hint = 'write `\\\\` for a backslash; the other escapes are `\\"` and `\\n`'
            raise ParseError(Diagnostic(f"`{part}` is not an escape", place, help=hint))
        elif part == "{":
            raise ParseError(Diagnostic("this `{` is never closed", place, help=RAW_HINT))
        elif not part[1:-1].strip():
            raise ParseError(Diagnostic(f"this `{part}` holds no expression", place, help=RAW_HINT))
        else:
            try:
                parts.append(parse_expression(Span(span.source, place.start + 1, place.end - 1), depth + 1))
            except ParseError as error:
                error.diagnostic.notes = [f"`{{...}}` in a text holds one expression; {RAW_HINT}"]
                raise
    return tree.TextLiteral(span, "".join(texts)) if len(texts) == len(parts) else tree.InterpolationExpr(span, parts)
