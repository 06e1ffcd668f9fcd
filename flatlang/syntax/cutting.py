"""Takes lines of text, right or wrong, and leaves them joined into lines of code and top-level statements."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from flatlang.syntax.tokens import BRACKETS, RESERVED, Token, scan

EXPRESSION_WORDS = {"and", "or", "not", "in", "if", "else", "for", "true", "false", "self", "until"}
STATEMENT_WORDS = RESERVED - EXPRESSION_WORDS - {"plan", "move", "spawn"}


@dataclass
class Line:
    """One row of the text, or several if a bracket or a raw text stays open. Offsets count from the text's start."""

    number: int
    start: int
    rows: list[str] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    open_brackets: list[Token] = field(default_factory=list)
    in_raw_text: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.rows)

    @property
    def indent(self) -> str:
        return self.rows[0].removesuffix(self.rows[0].lstrip(" \t"))

    @property
    def is_open(self) -> bool:
        return self.in_raw_text or bool(self.open_brackets)

    @property
    def continues_statement(self) -> bool:
        return bool(self.indent) or self.tokens[0].text in ("elif", "else")

    def add(self, row: str, offset: int) -> None:
        self.rows.append(row)
        start = 0
        if self.in_raw_text:
            if '"""' not in row:
                return
            start, self.in_raw_text = row.index('"""') + 3, False
            self.tokens[-1] = self.tokens[-1]._replace(kind="RAW_TEXT", end=offset + start)
        for kind, text, token_start, token_end in scan(row, start, len(row)):
            token = Token(kind, text, token_start + offset, token_end + offset)
            if kind != "COMMENT":
                self.tokens.append(token)
            if text in BRACKETS:
                self.open_brackets.append(token)
            elif self.open_brackets and text in (")", "]", "}"):
                self.open_brackets.pop()
            elif kind == "OPEN_TEXT":
                # It has swallowed whatever closed them.
                self.open_brackets.clear()
            self.in_raw_text = kind == "OPEN_RAW_TEXT"

    def takes(self, row: str) -> bool:
        """A bracket that was never closed must not swallow the rest of the script."""
        first = None if self.in_raw_text else next(scan(row, 0, len(row)), None)
        if first and row.startswith(":"):
            return self.open_brackets[-1].text == "{"
        return not first or first.text not in STATEMENT_WORDS


class Entry(NamedTuple):
    """A top-level statement. It starts on line `line` of the text, counted from 1."""

    lines: list[Line]

    @property
    def line(self) -> int:
        return self.lines[0].number

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


def lines_of(rows: Iterable[str], offset: int = 0) -> Iterator[Line]:
    """Each line comes as soon as its last row is read."""
    line = None
    for number, ended_row in enumerate(rows, 1):
        row = ended_row.rstrip("\r\n")
        if line and not line.takes(row):
            yield line
            line = None
        line = line or Line(number, offset)
        line.add(row, offset)
        offset += len(row) + 1
        if not line.is_open or (row.startswith(":") and len(line.rows) == 1):
            yield line
            line = None
    if line:
        yield line


def group(lines: Iterable[Line], stands_alone: Callable[[Line], bool]) -> Iterator[Entry]:
    """Blank lines and comments belong to an entry only if more of its code follows."""
    held: list[Line] = []
    blanks: list[Line] = []
    for line in lines:
        if not line.tokens:
            blanks.append(line)
            continue
        if held and line.continues_statement:
            held += [*blanks, line]
        else:
            if held:
                yield Entry(held)
            held = [line]
            if stands_alone(line):
                yield Entry(held)
                held = []
        blanks = []
    if held:
        yield Entry(held)


def cut(text: str) -> Iterator[Entry]:
    """The top-level statements of a whole script."""
    return group(lines_of(text.split("\n")), lambda line: False)
