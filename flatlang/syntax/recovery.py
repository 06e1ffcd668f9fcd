"""Takes a script that does not parse, and leaves a diagnostic for each of its independent mistakes.

Each top-level statement is parsed by itself. After its first mistake, a line counts as wrong only if it fits in no
kind of block, so one mistake never shows as several.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from flatlang.base.diagnostics import Diagnostic, ParseError, Source, Span
from flatlang.syntax.cutting import Line, cut
from flatlang.syntax.layout import Mismatch
from flatlang.syntax.mistakes import explain

MOST_MISTAKES = 20
# What may stand before a line: nothing, or the start of a declaration, a `match` or an `if`.
SURROUNDINGS = ("", "agent A:\n ", "match a:\n ", "if a: b\n")

Attempt = Callable[[Span], object]
Failure = Mismatch | ParseError


def all_mistakes(source: Source, first: Failure, attempt: Attempt) -> list[Diagnostic]:
    found = list(islice(_mistakes(source, _position(first), attempt), MOST_MISTAKES))
    # A file in the wrong encoding is wrong on every line, for one reason.
    found = found[:1] if "\0" in source.text else found
    return found or [_diagnostic(first, Span(source, 0, len(source.text)))]


def _mistakes(source: Source, first_position: int, attempt: Attempt) -> Iterator[Diagnostic]:
    any_found = False
    for entry in cut(source.text):
        span = Span(source, entry.lines[0].start, entry.lines[0].start + len(entry.text))
        lines = [line for line in entry.lines if line.tokens]
        if (span.end < first_position and lines[-1].tokens[-1].text != ":" and not lines[-1].is_open) or (
            any_found and _closes_bracket(lines[0])
        ):
            continue
        if failure := _failure(attempt, span):
            any_found = True
            yield _diagnostic(failure, span)
            for line in lines:
                if line.start > _position(failure) and not _closes_bracket(line):
                    yield from _mistake_of_line(source, line, attempt)


def _closes_bracket(line: Line) -> bool:
    """Such a line ends a block in the manner of C or Logo, whose opening has been reported."""
    return line.tokens[0].text in (")", "]", "}")


def _mistake_of_line(source: Source, line: Line, attempt: Attempt) -> Iterator[Diagnostic]:
    start, end = line.tokens[0].start, line.tokens[-1].end
    failures = []
    for before in SURROUNDINGS:
        trial = Source(source.name, before + source.text[start:end])
        span = Span(trial, 0, len(trial.text))
        failure = _failure(attempt, span)
        if not failure or (isinstance(failure, Mismatch) and "_INDENT" in failure.wanted):
            return
        failures.append((_position(failure) - len(before), start - len(before), failure, span))
    _, shift, failure, span = max(failures, key=lambda attempted: attempted[0])
    diagnostic = _diagnostic(failure, span)
    if place := diagnostic.span:
        diagnostic.span = Span(source, max(start, place.start + shift), max(start, place.end + shift))
    yield diagnostic


def _failure(attempt: Attempt, span: Span) -> Failure | None:
    try:
        attempt(span)
    except (Mismatch, ParseError) as failure:
        return failure
    return None


def _position(failure: Failure) -> int:
    if isinstance(failure, Mismatch):
        return failure.token.start
    return failure.diagnostic.span.start if failure.diagnostic.span else 0


def _diagnostic(failure: Failure, within: Span) -> Diagnostic:
    return explain(failure, within) if isinstance(failure, Mismatch) else failure.diagnostic
