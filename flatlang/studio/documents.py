"""The script that is open, and its file if it has one. It is saved whole, and never unasked over another's change."""

from __future__ import annotations

import hashlib
import re
from codecs import BOM_UTF8
from dataclasses import dataclass, field
from pathlib import Path

from flatlang.base.diagnostics import Diagnostic, RunError
from flatlang.formats.atomic import write_whole
from flatlang.formats.saving import path_problem, writing
from flatlang.syntax.sources import read_source

ABSENT = "absent"


class ChangedElsewhere(Exception):
    pass


@dataclass
class OpenScript:
    key: str  # under which the browser keeps a draft
    name: str
    folder: Path  # where `use` looks, and where it is saved
    text: str  # as it was opened, if there is no file to read
    has_file: bool = False
    input: bytes = b""
    params: dict[str, str] = field(default_factory=dict)
    seed: int = 0

    @property
    def path(self) -> Path:
        return self.folder / self.name

    def stored(self, known: str = "") -> dict[str, str]:
        """A version that tells whether the file has changed, and its text unless that version is `known`."""
        with writing(self.path):
            version = _version(_contents(self.path) if self.has_file else None)
        if version == known:
            return {"version": version}
        return {"text": self.text if version == ABSENT else read_source(self.path).text, "version": version}

    def save(self, text: str, version: str) -> str:
        """`version` is that which the user has seen, and it gives the new one. Line endings and a BOM are kept."""
        with writing(self.path):
            before = _contents(self.path)
            if _version(before) != version and before is not None:
                raise ChangedElsewhere
            _refuse(self.path, path_problem(self.path, [self.path.suffix.lower()]))
            ending = re.search(rb"\r\n?|\n", before or b"")
            contents = text.encode(errors="replace").replace(b"\n", ending[0] if ending else b"\n")
            contents = BOM_UTF8 * (before or b"").startswith(BOM_UTF8) + contents
            write_whole(self.path, contents)
        return _version(contents)

    def saved_as(self, name: str, text: str) -> tuple[OpenScript, str]:
        """A new file in its folder, and its version. It replaces none."""
        path = self.folder / f"{name.strip().removesuffix('.flat')}.flat"
        if not re.fullmatch(r"\w[\w .-]*", name.strip()):
            _refuse(Path(name), "a name has only letters, digits, spaces, `_`, `-` and `.`")
        with writing(path):
            _refuse(path, "there is such a file already" * (path.exists() or path.is_symlink()))
        document = of_file(path, text)
        return document, document.save(text, ABSENT)


def of_file(path: Path, text: str) -> OpenScript:
    return OpenScript(f"file {path.absolute()}", path.name, path.parent, text, has_file=True)


def _refuse(path: Path, problem: str) -> None:
    if problem:
        raise RunError(Diagnostic(f"cannot write `{path}`: {problem}"))


def _contents(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _version(contents: bytes | None) -> str:
    return ABSENT if contents is None else hashlib.sha256(contents).hexdigest()
