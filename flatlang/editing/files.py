"""The scripts of a folder as an editor sees them: a text that is not yet saved hides its file."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from flatlang.base.diagnostics import Diagnostic, ParseError, Source
from flatlang.syntax.sources import read_source, source_of


class ScriptFolder(Mapping[str, Source]):
    """By the names that `use` gives them. One that cannot be read is absent, and `failures` says why."""

    def __init__(self, path: Path, unsaved: Mapping[Path, str]) -> None:
        self._path, self._unsaved = path, unsaved
        self.failures: dict[str, Diagnostic] = {}

    def __getitem__(self, name: str) -> Source:
        path = self._path / f"{name}.flat"
        try:
            if path in self._unsaved:
                return source_of(self._unsaved[path], str(path))
            if os.path.isfile(path):
                return read_source(path)
        except ParseError as error:
            self.failures[name] = error.diagnostic
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        paths = {*self._path.glob("*.flat"), *(path for path in self._unsaved if path.parent == self._path)}
        return iter(sorted(path.stem for path in paths if path.suffix == ".flat"))

    def __len__(self) -> int:
        return sum(1 for _ in self)
