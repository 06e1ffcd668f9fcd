"""Takes a span and leaves the tokens that the grammar reads: newlines become blocks, and comments go."""

from collections.abc import Iterator

from flatlang.base import limits
from flatlang.base.diagnostics import Diagnostic, ParseError, Span
from flatlang.syntax.tokens import BRACKETS, Token, scan


class Mismatch(Exception):
    """The parser met a token where only the `wanted` words, signs and terminals could stand."""

    def __init__(self, token: Token, wanted: set[str]) -> None:
        super().__init__(token, wanted)
        self.token, self.wanted = token, wanted


def too_deep(span: Span) -> Diagnostic:
    title = f"this is nested deeper than the limit of {limits.TREE_DEPTH} levels"
    return Diagnostic(title, span, help="name some of its parts with `let` or `def`")


def lay_out(span: Span, blocks: bool) -> Iterator[Token]:
    """Ends with $END twice, so that each token has one to follow it.

    Bad indentation comes as MIXED_INDENT or UNEVEN_INDENT, which no rule accepts.
    Newlines and dedents stand where the code before them ends, and so the spans of blocks end there too.
    """
    text = span.source.text
    indents = [""]
    depth, code_end, opens_line = 0, span.start, blocks
    for token in scan(text, span.start, span.end):
        if token.kind == "COMMENT":
            continue
        if token.kind == "_NL":
            if not depth and not opens_line:
                opens_line = blocks
                yield Token("_NL", "", code_end, code_end)
            continue
        if opens_line:
            opens_line = False
            line_start = max(span.start, text.rfind("\n", span.start, token.start) + 1)
            yield from _blocks(
                Token("_INDENT", text[line_start : token.start], line_start, token.start), indents, code_end
            )
        if token.text in BRACKETS:
            depth += 1
        elif depth and token.text in (")", "]", "}"):
            depth -= 1
        if depth + len(indents) > limits.TREE_DEPTH:
            raise ParseError(too_deep(Span(span.source, token.start, token.end)))
        if token.text != ";":
            code_end = token.end
        yield token
    if not opens_line:
        yield Token("_NL", "", code_end, code_end)
    for kind in [*["_DEDENT"] * (len(indents) - 1), "$END", "$END"]:
        yield Token(kind, "", code_end, code_end)


def _blocks(indent: Token, indents: list[str], code_end: int) -> Iterator[Token]:
    if indent.text in indents:
        while indent.text != indents[-1]:
            indents.pop()
            yield Token("_DEDENT", "", code_end, code_end)
    elif indent.text.startswith(indents[-1]):
        indents.append(indent.text)
        yield indent
    else:
        yield indent._replace(kind="UNEVEN_INDENT" if indents[-1].startswith(indent.text) else "MIXED_INDENT")
