"""The file beside a sweep's results. It says which sweep they are from, and holds a note for each finished run.

It is an SQLite database, which gives it a lock that dies with its process, and writes that survive a kill.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from flatlang.base.diagnostics import Diagnostic, FlatError

APPLICATION = int.from_bytes(b"flat")
AFRESH = "choose another name, or delete it to start afresh"
# This part of an identity is there only when the option is given.
SERIES = "--series"


def ledger_of(results: Path) -> Path:
    real = results.resolve() if results.is_symlink() else results
    return real.with_name(f"{real.name}.sweep")


def not_ours(path: Path) -> FlatError:
    return FlatError(Diagnostic(f"{path} is already there, and is not from a sweep", help=AFRESH))


class Ledger:
    """Keeps the account of `results`, or refuses to. If there are no results, an old account is wiped."""

    def __init__(self, path: Path, results: Path, has_results: bool, identity: dict[str, str]) -> None:
        self._path, self._results = path, results
        if has_results and not path.exists():
            raise not_ours(results)
        with self._explaining():
            self._database = sqlite3.connect(path, timeout=0)
            try:
                self._take_over(has_results, identity)
            except BaseException:
                self.close()
                raise

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if error.sqlite_errorname == "SQLITE_NOTADB":
                raise not_ours(self._path) from None
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise FlatError(Diagnostic(f"another sweep is writing {self._results}")) from None
            raise FlatError(Diagnostic(f"cannot use {self._path}: {error}")) from None

    def _take_over(self, has_results: bool, identity: dict[str, str]) -> None:
        execute = self._database.execute
        execute("PRAGMA locking_mode = EXCLUSIVE")
        execute("BEGIN EXCLUSIVE")
        # SQLite takes a file of one byte for an empty one.
        is_new = not self._path.stat().st_size
        if execute("PRAGMA application_id").fetchone() != (APPLICATION,):
            if has_results or not is_new:
                raise not_ours(self._results if is_new else self._path)
            execute(f"PRAGMA application_id = {APPLICATION}")
            execute("CREATE TABLE identity (part TEXT PRIMARY KEY, digest TEXT)")
            execute("CREATE TABLE notes (number INTEGER PRIMARY KEY, note BLOB)")
        if not has_results:
            execute("DELETE FROM notes")
            execute("DELETE FROM identity")
            self._database.executemany("INSERT INTO identity VALUES (?, ?)", identity.items())
        known = dict(execute("SELECT part, digest FROM identity"))
        if changed := [part for part in {**identity, SERIES: ""} if known.get(part) != identity.get(part)]:
            title = f"{self._results} is from a sweep with a different {' and '.join(changed)}"
            raise FlatError(Diagnostic(title, help=AFRESH))
        self._database.commit()

    def add(self, notes: Iterable[tuple[int, bytes]]) -> None:
        with self._explaining(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?)", notes)

    def notes(self) -> Iterator[tuple[int, bytes]]:
        with self._explaining():
            yield from self._database.execute("SELECT number, note FROM notes ORDER BY number").fetchall()

    def close(self) -> None:
        self._database.close()
