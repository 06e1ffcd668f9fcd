"""Where rows go: to a listener in their order, or to a file that a later sweep can go on with."""

import hashlib
import os
from array import array
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Protocol

from flatlang.base.diagnostics import Diagnostic, FlatError, ParamError
from flatlang.formats.atomic import replacing
from flatlang.formats.saving import path_problem, writing
from flatlang.sweeps.design import SweepDesign
from flatlang.sweeps.dispatch import Finished
from flatlang.sweeps.jobs import Job, RunResult
from flatlang.sweeps.ledger import AFRESH, Ledger, ledger_of
from flatlang.sweeps.rows import FORMATS

DIGEST_BYTES = 12


class Store(Protocol):
    done: set[int]  # the jobs that it had before this sweep began

    def add(self, finished: Finished) -> None: ...

    def close(self) -> None: ...


class InOrder:
    """A row waits for those before it. If the sweep is stopped, it is passed on without them."""

    def __init__(self, listener: Callable[[Finished], object]) -> None:
        self.done: set[int] = set()
        self._listener, self._next = listener, 0
        self._waiting: dict[int, tuple[Job, RunResult]] = {}

    def add(self, finished: Finished) -> None:
        self._waiting |= {job.number: (job, replace(result, picture=None)) for job, result in finished}
        ready = []
        while self._next in self._waiting:
            ready.append(self._waiting.pop(self._next))
            self._next += 1
        self._listener(ready)

    def close(self) -> None:
        self._listener([self._waiting[number] for number in sorted(self._waiting)])


def _digest(row: bytes) -> bytes:
    return hashlib.blake2b(row, digest_size=DIGEST_BYTES).digest()


class RowFile:
    """Rows are added as they finish, and sorted when the last is in.

    The ledger learns the digests of a job's rows before the file gets them. So each whole row of the file can be traced
    to its job whenever the sweep is killed, and a job is done only if all its rows are there.
    """

    def __init__(self, path: Path, design: SweepDesign) -> None:
        if problem := path_problem(path, FORMATS):
            raise ParamError(Diagnostic(f"cannot write `{path}`: {problem}"))
        self._format = FORMATS[path.suffix.lower()](design)
        self._header, self._size = self._format.header.encode(), design.size
        self._path = path = path.resolve() if path.is_symlink() else path
        self._ledger = Ledger(ledger_of(path), path, path.exists(), design.identity())
        # The jobs in the file, and the offset of each place between two jobs' rows.
        self._numbers, self._offsets = array("q"), array("q", [len(self._header)])
        self.done: set[int] = set()
        try:
            if path.exists():
                self._read()
            self._file = path.open("ab")
            if self._file.tell() < len(self._header):
                self._append(self._header[self._file.tell() :])
        except BaseException:
            self._ledger.close()
            raise

    def _read(self) -> None:
        # Two jobs may have the same row: CSV writes both `=a` and `'=a` as the second.
        owners: dict[bytes, list[tuple[int, bytes]]] = {}
        for number, digests in self._ledger.notes():
            owners.setdefault(digests[:DIGEST_BYTES], []).append((number, digests))
        opening, candidates, seen, size = self._format.opening.encode(), list[tuple[int, bytes]](), 0, 0
        with self._path.open("rb") as file:
            if not self._header.startswith(file.read(len(self._header))):
                raise self._edited("the header")
            for count, (row, is_whole) in enumerate(self._format.records(file), 1):
                size += len(row)
                if not is_whole and opening.startswith(row[: len(opening)]):
                    break
                digest = _digest(row)
                candidates = candidates if seen else owners.get(digest, [])
                if not (candidates := [each for each in candidates if each[1].startswith(digest, seen)]):
                    raise self._edited(f"row {count}")
                seen += DIGEST_BYTES
                if whole := next((each for each in reversed(candidates) if len(each[1]) == seen), None):
                    owners[whole[1][:DIGEST_BYTES]].remove(whole)
                    self._note(whole[0], size)
                    seen = size = 0
        if size:
            os.truncate(self._path, self._offsets[-1])
        self.done = set(self._numbers)

    def _edited(self, part: str) -> FlatError:
        note = "a spreadsheet or an editor that saves the file may change its rows or its line endings"
        return FlatError(Diagnostic(f"{part} of {self._path} is not as the sweep wrote it", notes=[note], help=AFRESH))

    def _note(self, number: int, size: int) -> None:
        self._numbers.append(number)
        self._offsets.append(self._offsets[-1] + size)

    def _append(self, contents: bytes) -> None:
        with writing(self._path):
            self._file.write(contents)
            self._file.flush()

    def add(self, finished: Finished) -> None:
        rows = {
            job.number: [line.encode(errors="replace") for line in self._format.lines(job, result)]
            for job, result in finished
        }
        self._ledger.add((number, b"".join(map(_digest, lines))) for number, lines in rows.items())
        self._append(b"".join(line for lines in rows.values() for line in lines))
        for number, lines in rows.items():
            self._note(number, sum(map(len, lines)))

    def close(self) -> None:
        try:
            with writing(self._path):
                self._file.close()
                if len(self._numbers) == self._size and any(one > other for one, other in pairwise(self._numbers)):
                    self._sort()
        finally:
            self._ledger.close()

    def _sort(self) -> None:
        with replacing(self._path) as tidy, self._path.open("rb") as untidy:
            tidy.write(self._header)
            for place in sorted(range(self._size), key=self._numbers.__getitem__):
                untidy.seek(self._offsets[place])
                tidy.write(untidy.read(self._offsets[place + 1] - self._offsets[place]))
