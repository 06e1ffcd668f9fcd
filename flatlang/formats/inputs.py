"""The files that a script, a session or a sweep has read. No output may replace one."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from flatlang.base.diagnostics import Source

SCRIPT, USED_FILE, INPUT = "the script", "a file that the script uses", "the script's input"


class InputFiles:
    """A file is known by its path, since an editor saves by putting a new file there. A redirected one has none."""

    def __init__(self) -> None:
        self._roles: dict[Path | os.stat_result, str] = {}

    def add(self, path: str | Path, role: str) -> None:
        self._roles.setdefault(Path(path).absolute(), role)

    def add_script(self, path: Path, source: Source) -> None:
        self.add(path, SCRIPT)
        if source.table_file:
            self.add(source.table_file, USED_FILE)

    def add_used(self, sources: Iterable[Source]) -> None:
        for source in sources:
            if not source.standard:
                self.add(source.name, USED_FILE)

    def add_open(self, file: Any, role: str = INPUT) -> None:
        with suppress(AttributeError, OSError, ValueError):
            if os.path.isfile(str(file.name)):
                self.add(str(file.name), role)
            else:
                self._roles.setdefault(os.fstat(file.fileno()), role)

    def problem(self, output: Path) -> str:
        """Why it may not be written, under whatever name or link it goes."""
        for file, role in self._roles.items():
            with suppress(OSError):
                if os.path.samestat(output.stat(), file.stat() if isinstance(file, Path) else file):
                    return f"it is {role}"
        return ""
