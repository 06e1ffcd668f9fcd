"""Runs a script that carries its own answers, and says what differs from them.

The answers are `expect` statements, `# prints:` and `# error:` comments, and a `NAME.out` file. `NAME.in` is the input.
"""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

from flatlang.api import Interpreter
from flatlang.base.diagnostics import Diagnostic, FlatError, Interrupted, Source, Span
from flatlang.session.preparing import prepare
from flatlang.syntax.sources import read_source
from flatlang.syntax.tokens import scan

ANSWER = re.compile(r"#[ \t]*(prints|error):[ ]?(.*)")


def scripts_in(paths: Iterable[Path]) -> list[Path]:
    return [file for path in paths for file in (sorted(path.rglob("*.flat")) if path.is_dir() else [path])]


def failures(path: Path, jit: bool = True) -> list[Diagnostic]:
    """None if the script passes."""
    output, raised = io.StringIO(), []
    given, printed = path.with_suffix(".in"), path.with_suffix(".out")
    try:
        source = read_source(path)
    except FlatError as error:
        return [*error.diagnostics]
    try:
        input = given.read_bytes() if given.is_file() else b""
        Interpreter(input=input, output=output, jit=jit).run(prepare(source, path.parent))
    except Interrupted:
        raise
    except FlatError as error:
        raised = [*error.diagnostics]
    answers = [*_answers(source)]
    found = [*_wrong_errors([(words, span) for kind, words, span in answers if kind == "error"], raised)]
    lines: list[tuple[str, Span | None]] = [(words, span) for kind, words, span in answers if kind == "prints"]
    said = output.getvalue()
    if printed.is_file() and not lines:
        try:
            expected = read_source(printed).text
        except FlatError as error:
            return [*error.diagnostics]
        # Editors add and drop blank lines at a file's end.
        lines, said = [(line.rstrip(), None) for line in expected.rstrip().splitlines()], said.rstrip()
    if (lines or printed.is_file()) and not found:
        found += _wrong_output(lines, said.splitlines())
    return found


def _answers(source: Source) -> Iterator[tuple[str, str, Span]]:
    for token in scan(source.text, 0, len(source.text)):
        if token.kind in ("COMMENT", "_NL"):
            for comment in re.finditer("#.*", token.text):
                if found := ANSWER.match(comment.group()):
                    span = Span(source, token.start + comment.start(), token.start + comment.end())
                    yield found[1], found[2].rstrip(), span


def _wrong_errors(wanted: list[tuple[str, Span]], raised: list[Diagnostic]) -> Iterator[Diagnostic]:
    unexpected = list(raised)
    for words, span in wanted:
        if matching := [diagnostic for diagnostic in raised if _is_meant(diagnostic, words.strip(), span)]:
            unexpected = [diagnostic for diagnostic in unexpected if diagnostic not in matching]
        else:
            yield Diagnostic("this error did not come", span)
    yield from unexpected


def _is_meant(diagnostic: Diagnostic, words: str, comment: Span) -> bool:
    """An error inside a rule or a function may be expected on any line of its chain."""
    places = " ".join([str(diagnostic.span), *diagnostic.notes])
    said = "\n".join([diagnostic.title, diagnostic.label, *diagnostic.notes, diagnostic.help])
    return f"{comment.source.name}:{comment.line}:" in places and words in said


def _wrong_output(wanted: list[tuple[str, Span | None]], printed: list[str]) -> list[Diagnostic]:
    for number, (answer, line) in enumerate(zip_longest(wanted, printed), 1):
        if answer is None:
            return [Diagnostic(f"line {number} of the output is one too many", notes=[f"printed:  {line}"])]
        if line is None or line.rstrip() != answer[0]:
            notes = [f"expected: {answer[0]}", "nothing more was printed" if line is None else f"printed:  {line}"]
            return [Diagnostic(f"line {number} of the output is not as expected", answer[1], notes=notes)]
    return []
