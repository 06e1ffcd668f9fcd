"""Takes rows of text, from a keyboard or a pipe, and carries out each entry on a live interpreter."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from flatlang.api import Interpreter
from flatlang.base.diagnostics import Diagnostic, FlatError, Interrupted, RunError, Source, own_fault
from flatlang.language.types import NOTHING
from flatlang.repl.commands import Commands
from flatlang.session.stages import type_of
from flatlang.syntax.cutting import Entry
from flatlang.syntax.entries import entries
from flatlang.syntax.sources import source_of
from flatlang.syntax.tokens import declares

# What people type at other prompts. Unless the script has such a name, it is the command.
HABITS = ("help", "quit", "exit")


def _words(entry: Entry) -> list[str]:
    return [token.text for token in entry.lines[0].tokens]


def _is_declaration(entry: Entry) -> bool:
    first, *rest = entry.lines[0].tokens
    return first.text in ("world", "def") or (bool(rest) and first.text != "param" and declares(first, rest[0]))


def _may_be_needed(entry: Entry) -> bool:
    """By a declaration above it. In a saved script, a rule's argument may be an agent that is restored below."""
    return _is_declaration(entry) or _words(entry)[0].startswith("restore_")


def _may_join(entry: Entry) -> bool:
    return _may_be_needed(entry) or _words(entry)[0] in ("let", "param")


def _source(run: list[Entry], name: str) -> Source:
    """Each entry stands on the line where it was written, so that an error names that line."""
    text = ""
    for entry in run:
        text += "\n" * (entry.line - 1 - text.count("\n")) + entry.text
    return source_of(text, name)


class Shell:
    """`complain` shows an error. `is_typed` says whether there is a person, and a terminal, to talk to."""

    def __init__(self, interpreter: Interpreter, complain: Callable[[FlatError], None], is_typed: bool) -> None:
        interpreter.begin()
        self.interpreter, self._complain, self._is_typed = interpreter, complain, is_typed
        self.commands = Commands(interpreter, is_typed)
        self.has_failed = False

    def feed(self, rows: Iterable[str], name: str) -> None:
        """Piped entries go on after an error. Pasted ones stop, since the user can mend it first."""
        coming, waiting = entries(rows), deque[Entry]()
        while not self.commands.has_quit and (entry := waiting.popleft() if waiting else next(coming, None)):
            if not self.attempt(lambda: self._take(entry, waiting, coming, name)) and self._is_typed:
                if following := waiting[0] if waiting else next(coming, None):
                    self.commands.tell(f"the rest, from line {following.line}, was not run")
                return

    def attempt(self, action: Callable[[], object]) -> bool:
        try:
            action()
        except Interrupted as error:
            if not self._is_typed:
                raise
            self.commands.tell("\r" + "; ".join([error.diagnostic.title, *error.diagnostic.notes[:1]]))
        except FlatError as error:
            self._fail(error)
        except BrokenPipeError:
            raise
        except OSError as error:
            self._fail(RunError(Diagnostic(f"{error.strerror}{f': {error.filename}' if error.filename else ''}")))
        except Exception as error:
            self._fail(own_fault(error, "entry"))
        else:
            return True
        return False

    def _fail(self, error: FlatError) -> None:
        self.has_failed = True
        if self.interpreter.input.position[0] == 0 and error.diagnostic.title.startswith("the input ended"):
            error.diagnostic.help = "give the script its input with `:input FILE`, or `--input FILE`"
        self._complain(error)

    def _take(self, entry: Entry, waiting: deque[Entry], coming: Iterator[Entry], name: str) -> None:
        if _words(entry)[0] == ":":
            self.commands.obey(entry.text.strip())
            return
        word = entry.text.strip().removesuffix("()")
        if word in HABITS and type_of(entry.text, self.interpreter.script) is None:
            self.commands.obey(f":{word}")
            return
        # A `text` field would take in the glyphs of agents that are declared below, where any other refuses them.
        if re.match(r"(?s)world\b.*\bfrom\b.*\btext\b", entry.text) and self._join(entry, waiting, coming, name):
            return
        try:
            self._enter([entry], name)
        except Interrupted:
            raise
        except FlatError:
            if not (_is_declaration(entry) and self._join(entry, waiting, coming, name)):
                raise

    def _join(self, entry: Entry, waiting: deque[Entry], coming: Iterator[Entry], name: str) -> bool:
        """Whether a declaration succeeds together with those that follow it. Their order is free in a file."""
        while all(map(_may_join, waiting)) and (following := next(coming, None)):
            waiting.append(following)
        joining = enumerate(takewhile(_may_join, waiting), 1)
        count = max((number for number, each in joining if _may_be_needed(each)), default=0)
        if count == 0:
            return False
        try:
            self._enter([entry, *list(waiting)[:count]], name)
        except Interrupted:
            raise
        except FlatError:
            return False
        for _ in range(count):
            waiting.popleft()
        return True

    def _enter(self, run: list[Entry], name: str) -> None:
        source = _source(run, name)
        value, type = self.interpreter.enter(source)
        for awaited in self.interpreter.script.program.awaited:
            if awaited.span and awaited.span.source is source:
                self.commands.tell(f"note: {awaited.title}, so this cannot run yet; {awaited.help}")
        # A `spawn` by itself is there for what it does.
        if type != NOTHING and _words(run[-1])[0] != "spawn":
            with self.interpreter.guarding(), self.interpreter.explaining():
                self.interpreter.console.output.write(self.interpreter.console.text_of(value, type) + "\n")
