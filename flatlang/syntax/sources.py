"""Files and typed text to sources, whose lines all end in a bare newline."""

import re
import zlib
from functools import cache
from importlib import resources
from pathlib import Path

from flatlang.base import limits
from flatlang.base.diagnostics import Diagnostic, ParseError, Source

LIBRARY = "_functions"


def source_of(text: str, name: str = "<script>", standard: bool = False) -> Source:
    if len(text) > limits.SOURCE_CHARACTERS:
        raise ParseError(Diagnostic(f"{name} is longer than the limit of {limits.SOURCE_CHARACTERS:,} characters"))
    return Source(name, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), standard)


def read_source(path: Path) -> Source:
    try:
        with path.open(encoding="utf-8") as file:
            return source_of(file.read(limits.SOURCE_CHARACTERS + 1), str(path))
    except OSError as error:
        raise ParseError(Diagnostic(f"cannot read {path}: {error.strerror}")) from None
    except UnicodeDecodeError as error:
        cause = "UTF-16 text, not UTF-8" if error.object[:2] in (b"\xff\xfe", b"\xfe\xff") else "not UTF-8 text"
        raise ParseError(Diagnostic(f"{path} is {cause}", help="save it with the encoding UTF-8")) from None


def standard_rules() -> list[str]:
    files = resources.files("flatlang.lib").iterdir()
    return sorted(
        file.name.removesuffix(".flat") for file in files if file.name.endswith(".flat") and file.name[0] != "_"
    )


def standard_source(name: str) -> Source:
    text = resources.files("flatlang.lib").joinpath(f"{name}.flat").read_text(encoding="utf-8")
    return source_of(text, f"<standard>/{name}.flat", standard=True)


def file_of(source: Source) -> Path:
    return Path(str(resources.files("flatlang.lib")), Path(source.name).name) if source.standard else Path(source.name)


@cache
def library_source() -> Source:
    """Of the built-in functions that are written in flatlang."""
    return standard_source(LIBRARY)


def library_help() -> dict[str, str]:
    """Its public functions, each with the comment above it."""
    return {
        name: comment for comment, name in re.findall(r"^# (.*)\ndef ([a-z]\w*)", library_source().text, re.MULTILINE)
    }


def seal(text: str) -> str:
    """How the first line of a saved script ends, given the rest."""
    return f", with the checksum {zlib.crc32(text.encode(errors='replace')):08x}."


def is_as_saved(source: Source) -> bool:
    """Then it was sound by the rules of its day, and no later check keeps it from opening."""
    heading, _, text = source.text.partition("\n")
    return heading.startswith("# Saved") and heading.endswith(seal(text))
