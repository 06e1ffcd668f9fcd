"""Takes a world and a path, and writes the file that the path's extension asks for."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from flatlang.base.diagnostics import Diagnostic, RunError, listing
from flatlang.base.subset import Fault
from flatlang.engine.watchdog import Stopped
from flatlang.engine.world import World
from flatlang.formats.atomic import write_whole
from flatlang.formats.inputs import InputFiles
from flatlang.native.frames import frames_of

STILL_EXTENSIONS = (".png", ".txt", ".rle", ".cells", ".mc", ".rule")


def save_world(
    world: World, path: Path, inputs: InputFiles | None = None, scale: int | None = None, tables: Sequence[Path] = ()
) -> None:
    """The file is replaced whole or not at all. What cannot be written is a RunError.

    A pattern names the world's own rule if that has been written beside it, or to one of the `tables`.
    """
    with writing(path):
        if problem := path_problem(path, STILL_EXTENSIONS, inputs):
            raise Fault("{}", problem)
        check_made(world)
        write_whole(path, _contents(world, path, scale, tables))


def path_problem(path: Path, extensions: Collection[str], inputs: InputFiles | None = None) -> str:
    """Why nothing could be written there, as far as that is known beforehand."""
    if path.suffix.lower() not in extensions:
        return f"its name must end in {listing(extensions, 'or')}"
    if path.suffix.lower() == ".rule" and (problem := _table_problem(path)):
        return problem
    if not path.parent.is_dir():
        return f"there is no folder `{path.parent}`"
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        return "you have no permission to write there"
    if path.exists() and not path.is_file():
        return "it is a folder" if path.is_dir() else "it is not a plain file"
    return inputs.problem(path) if inputs else ""


def check_made(world: World) -> None:
    if world.shape is None:
        raise Fault("there is no world\nmake one, as in `world 10 by 10`")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a refusal, ours or the system's, into an error that names the file."""
    try:
        yield
    except Fault as fault:
        if isinstance(fault, Stopped) or frames_of(fault):  # such as in `on draw`: the caller can say where
            raise
        title, _, hint = fault.template.partition("\n")
        raise RunError(Diagnostic(f"cannot write `{path}`: {title.format(*fault.values)}", help=hint)) from None
    except OSError as error:
        raise RunError(Diagnostic(f"cannot write `{path}`: {error.strerror}")) from None


def _contents(world: World, path: Path, scale: int | None, tables: Sequence[Path]) -> str | bytes:
    extension = path.suffix.lower()
    if extension == ".png":
        from flatlang.pictures.image import png_bytes

        return png_bytes(world, scale=scale)
    if extension == ".txt":
        from flatlang.pictures.plain import plain_text

        return plain_text(world)
    if extension == ".rule":
        from flatlang.formats.golly_trees import rule_file_of

        return rule_file_of(world, path.stem)
    from flatlang.formats.golly_files import macrocell_of, plaintext_of, rle_of

    if extension == ".cells":
        return plaintext_of(world)
    table = next((file.stem for file in [*tables, *sorted(path.parent.glob("*.rule"))] if _has_rule(file, world)), "")
    return rle_of(world, table) if extension == ".rle" else macrocell_of(world, table)


def _has_rule(file: Path, world: World) -> bool:
    from flatlang.formats.golly_trees import HEADING, rule_file_of

    with suppress(OSError, ValueError), file.open(encoding="utf-8") as opened:
        heading = HEADING.format(file.stem)
        try:
            return opened.read(len(heading)) == heading and heading + opened.read() == rule_file_of(world, file.stem)
        except Stopped:
            raise
        except Fault:
            pass
    return False


def _table_problem(path: Path) -> str:
    from flatlang.golly.rules import is_table_name

    if path.suffix != ".rule" or not re.fullmatch(r"[A-Za-z0-9_-]+", path.stem):
        return "Golly wants letters, digits, `-` and `_` in a rule's name, and then `.rule`"
    if path.is_file() and b"Written by flatlang" not in path.read_bytes():
        return "it holds a rule that flatlang did not write; choose another name, or delete it"
    return "" if is_table_name(path.stem) else f"`{path.stem}` is the name of a standard rule; choose another"
