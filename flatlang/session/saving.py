"""`:save`: finds the plainest script that gives a live script's state again, by loading it, and writes it to a file."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from flatlang.base.diagnostics import CheckError, Diagnostic, FlatError, ParseError, RunError, printable
from flatlang.base.subset import Fault
from flatlang.formats.atomic import write_whole
from flatlang.formats.saving import path_problem, writing
from flatlang.kernel.shared import RANDOM
from flatlang.session.preparing import prepare
from flatlang.session.saved_script import SaveWriter
from flatlang.session.state import Session
from flatlang.syntax.sources import read_source, seal, source_of

FORMAT = 2
# If the declarations take longer to work out again, what they came to is saved.
SET_UP_SECONDS = 2
QUOTED_LENGTH = 80


def save(session: Session, path: Path, replace: bool) -> Diagnostic | None:
    """A script that is not a true copy is still better than none, so it may go in a new file. This gives its flaw."""
    is_work = _holds_work(path)
    if problem := path_problem(path, [".flat"], session.input_files if is_work else None):
        raise RunError(Diagnostic(f"cannot write `{path}`: {problem}"))
    if is_work and not replace:
        hint = "choose another name, or replace it with `:save!` (from Python, `replace=True`)"
        raise RunError(Diagnostic(f"`{path}` is already there, and was written or changed by hand", help=hint))
    session.begin()
    with session.guarding():
        with session.explaining():
            text, flaw = _Trials(session, path).best()
            source = source_of(
                f"# Saved at tick {session.world.tick} in format {FORMAT}{seal(text)}\n{text}", str(path)
            )
        if flaw and path.exists():
            title = f"`{path}` is left as it was, since the new script would not give this world again: {flaw.title}"
            raise RunError(Diagnostic(title, help="give a new name to save it all the same"))
        with writing(path):
            write_whole(path, source.text)
    return flaw


def _holds_work(path: Path) -> bool:
    """Whether a person wrote any of the file: it is there, and neither empty nor just as it was saved."""
    if not path.is_file():
        return False
    with suppress(ParseError):
        heading, _, text = read_source(path).text.partition("\n")
        return bool(heading or text) and not heading.endswith(seal(text))
    return True


class _Sealed(io.BytesIO):
    """The input and the output of a script on trial."""

    def read1(self, *_: object) -> bytes:
        raise Fault("it reads input")

    def write(self, *_: object) -> int:
        raise Fault("it prints")


class _Trials:
    def __init__(self, session: Session, path: Path) -> None:
        self._session, self._path, self._writer = session, path, SaveWriter(session, path)
        self._wanted = self._writer.parts(is_fixed=True, is_plain=False)
        self._allowance = f"\n{self._writer.call('allow_undeclared')}\n"

    def _forms(self) -> Iterator[tuple[str, str]]:
        plain = self._writer.parts(is_fixed=False, is_plain=True)
        if self._is_harmless(plain[0]):
            yield plain
        yield self._writer.parts(is_fixed=True, is_plain=True)
        yield self._wanted

    def best(self) -> tuple[str, Diagnostic | None]:
        for declarations, state in self._forms():
            text = source_of(f"\n{declarations}\n{state}", str(self._path)).text
            try:
                try:
                    copy = self._loaded(text)
                except CheckError:
                    copy = self._loaded(text := self._allowance + text)
                flaw = self._difference(copy)
            except FlatError as error:
                flaw = error.diagnostic
            self._session.world.watchdog.check()
            if flaw is None:
                break
        return text, flaw

    def _is_harmless(self, declarations: str) -> bool:
        """Whether they come to the same, and soon, on any input and with any seed."""
        with suppress(FlatError):
            text = f"{self._allowance}{self._writer.call('restore_random', 0)}\n{declarations}"
            return self._loaded(text, SET_UP_SECONDS).world.registers[RANDOM] == 0
        return False

    def _loaded(self, text: str, timeout: float | None = None) -> Session:
        world = self._session.world
        copy = Session(input=_Sealed(), output=_Sealed(), jit=False, max_memory=world.budget.limit)
        copy.world.watchdog.listener = world.watchdog.check
        copy.run(prepare(source_of(text, str(self._path)), self._path.parent), timeout)
        return copy

    def _difference(self, copy: Session) -> Diagnostic | None:
        with copy.explaining():
            given = SaveWriter(copy, self._path).parts(is_fixed=True, is_plain=False)
        for lines in zip_longest("".join(given).split("\n"), "".join(self._wanted).split("\n"), fillvalue=""):
            if lines[0] != lines[1]:
                wrong, right = (printable(line.strip()[:QUOTED_LENGTH]) for line in lines)
                return Diagnostic(f"it gives `{wrong}` in place of `{right}`")
        return None
