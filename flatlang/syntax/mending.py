"""Takes statements that do not parse, and leaves the nearest tree, for editors.

A line is kept up to its first mistake, and finished with tokens of no width. So a name that is missing is empty.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from flatlang.base import limits
from flatlang.base.diagnostics import ParseError, Span
from flatlang.syntax import tree
from flatlang.syntax.cutting import Line, lines_of
from flatlang.syntax.reader import TokenReader, parse_expression, terminals
from flatlang.syntax.tokens import Token

# Those that end something come before those that would prolong it.
FILLERS = ") ] } : pass else to by until order _NL = in at NAME ( , for | GLYPHS RAW_TEXT".split()  # noqa: SIM905
LITERALS = ("TEXT", "INT", "REAL", "OPEN_TEXT", "OPEN_RAW_TEXT")


def mended(span: Span) -> list[tree.Stmt]:
    """It gives nothing for what is past mending, such as brackets nested too deep."""
    with suppress(ParseError):
        return _Mender(span).statements()
    return []


def _lines(span: Span) -> Iterator[Line]:
    """Those with code. A bracket that is never closed holds only the rest of its own row."""
    rows, start = span.text.split("\n"), span.start
    while rows:
        line = next(lines_of(rows, start))
        if line.open_brackets:
            kept = 1 + span.source.text.count("\n", start, line.open_brackets[0].end)
            line = next(lines_of(rows[:kept], start))
        rows, start = rows[len(line.rows) :], start + len(line.text) + 1
        if line.tokens:
            yield line


class _Mender:
    def __init__(self, span: Span) -> None:
        self._span, self._reader, self._end = span, TokenReader(), span.start

    def statements(self) -> list[tree.Stmt]:
        lines, indents = list(_lines(self._span)), [0]
        depths = [len(line.indent) for line in lines] + [0]
        for line, (depth, next_depth) in zip(lines, pairwise(depths), strict=True):
            if self._read(line):
                if next_depth > depth and self._reader.previous != "COLON":
                    self._reach(":", "_NL")
                if self._reader.previous != "_NL":
                    self._reach("_NL")
                if self._add("_INDENT"):
                    indents.append(depth + 1)
            while indents[-1] > next_depth:
                indents.pop()
                self._reach("_DEDENT")
        self._reach("$END")
        return self._reader.nodes(self._span)

    def _read(self, line: Line) -> bool:
        """Whether any of it fits."""
        for token, following in pairwise([*line.tokens, Token("_NL", "", 0, 0)]):
            if not self._takes(token, following):
                if token is line.tokens[0]:
                    return False
                if not (self._add("NAME") and self._takes(token, following)):
                    break
            self._end = token.end
        return True

    def _takes(self, token: Token, following: Token) -> bool:
        if token.kind in LITERALS:
            try:
                parse_expression(Span(self._span.source, token.start, token.end))
            except ParseError:
                return self._add("NAME")
        return self._reader.takes(token, following)

    def _add(self, word: str) -> bool:
        """A keyword, a sign or a terminal."""
        return self._reader.takes_as(terminals().get(word, word), Token("", word, self._end, self._end))

    def _reach(self, *words: str) -> None:
        """Fills in until one of them is taken."""
        for _ in range(limits.TREE_DEPTH):
            if any(map(self._add, words)):
                return
            any(map(self._add, FILLERS))
        raise ParseError
