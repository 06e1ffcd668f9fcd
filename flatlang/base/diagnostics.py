"""Errors as data: where in which source, what went wrong and what to try. Drawn in one place."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

# A longer line is cut around the place that is pointed at.
QUOTED_WIDTH = 120


@dataclass(frozen=True)
class Source:
    """A named text. `standard` marks the rules that ship with flatlang."""

    name: str
    text: str = field(repr=False)
    standard: bool = False
    table_file: str = ""  # the rule table that has gone into a pattern's script


class Span(NamedTuple):
    """The characters from `start` up to `end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


@dataclass
class Diagnostic:
    title: str
    span: Span | None = None
    label: str = ""
    notes: list[str] = field(default_factory=list)
    help: str = ""

    def render(self) -> str:
        lines = [f"error: {self.title}"]
        margin = " " * (len(str(self.span.line)) if self.span else 1)
        if self.span:
            quoted, carets = _quote(self.span)
            lines += [
                f"{margin}--> {self.span}",
                f"{margin} |",
                f"{self.span.line} | {quoted}".rstrip(),
                f"{margin} | {carets} {self.label}".rstrip(),
            ]
            if self.notes or self.help:
                lines.append(f"{margin} |")
        lines += [f"{margin} = note: {note}" for note in self.notes]
        if self.help:
            lines.append(f"{margin} = help: {self.help}")
        return "\n".join(lines)


def _quote(span: Span) -> tuple[str, str]:
    """The span's first line, and the carets that go under it."""
    text = span.source.text
    line_start = span.start - span.column + 1
    line_end = text.find("\n", span.start) % (len(text) + 1)
    start = max(line_start, span.start - QUOTED_WIDTH // 2) if line_end - line_start > QUOTED_WIDTH else line_start
    end = min(line_end, start + QUOTED_WIDTH)
    marked_end = max(span.start, min(span.end, end))
    before = ("..." if start > line_start else "") + printable(text[start : span.start])
    marked = printable(text[span.start : marked_end])
    after = printable(text[marked_end:end]) + ("..." if end < line_end else "")
    return before + marked + after, " " * _width(before) + "^" * max(1, _width(marked))


def printable(text: str) -> str:
    """The text without characters that a terminal would obey or hide."""
    return "".join(c if c.isprintable() else "    " if c == "\t" else "\ufffd" for c in text)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


class FlatError(Exception):
    """Anything wrong with a script or its input. `diagnostics` holds one entry for each mistake."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    @property
    def diagnostic(self) -> Diagnostic:
        return self.diagnostics[0]

    def __str__(self) -> str:
        return "\n\n".join(diagnostic.render() for diagnostic in self.diagnostics)

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return str(self).split("\n")


class ParseError(FlatError):
    """The text is not flatlang."""


class CheckError(FlatError):
    """A name, a type or an effect is wrong. Nothing has run."""


class ParamError(FlatError):
    """A value given for a `param` does not suit the script. Nothing has run."""


class RunError(FlatError):
    """The script went wrong as it ran."""


class Interrupted(RunError):
    """Ctrl-C or a time limit stopped the script."""


class PlatformError(RunError):
    """The system will not let flatlang run the script, through no fault of the script's."""


def own_fault(error: Exception, evidence: str) -> RunError:
    """For an edge that goes on, since the user's work must outlive a fault of ours."""
    title = f"flatlang itself went wrong ({type(error).__name__}: {error})"
    return RunError(Diagnostic(title, help=f"please report this, with the {evidence}"))


def listing(words: Iterable[str], last: str = "and") -> str:
    """`a`, `b` and `c`."""
    *others, final = [f"`{word}`" for word in words] or ["none"]
    return f"{', '.join(others)} {last} {final}" if others else final


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.7)
    return f"did you mean `{by_lower_case[close[0]]}`?" if close else ""
