"""Takes a world and a path, and writes the file that the path's extension asks for."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from flatlang.base.diagnostics import Diagnostic, RunError, listing
from flatlang.base.subset import Fault
from flatlang.engine.watchdog import Stopped
from flatlang.engine.world import World
from flatlang.formats.atomic import write_whole
from flatlang.formats.inputs import InputFiles
from flatlang.native.frames import frames_of

STILL_EXTENSIONS = (".png", ".txt", ".rle", ".cells")


def save_world(world: World, path: Path, inputs: InputFiles | None = None, scale: int | None = None) -> None:
    """The file is replaced whole or not at all. What cannot be written is a RunError."""
    with writing(path):
        if problem := path_problem(path, STILL_EXTENSIONS, inputs):
            raise Fault("{}", problem)
        check_made(world)
        write_whole(path, _contents(world, path.suffix.lower(), scale))


def path_problem(path: Path, extensions: Collection[str], inputs: InputFiles | None = None) -> str:
    """Why nothing could be written there, as far as that is known beforehand."""
    if path.suffix.lower() not in extensions:
        return f"its name must end in {listing(extensions, 'or')}"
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


def _contents(world: World, extension: str, scale: int | None) -> str | bytes:
    if extension == ".png":
        from flatlang.pictures.image import png_bytes

        return png_bytes(world, scale=scale)
    if extension == ".txt":
        from flatlang.pictures.plain import plain_text

        return plain_text(world)
    from flatlang.formats.golly_files import plaintext_of, rle_of

    return rle_of(world) if extension == ".rle" else plaintext_of(world)
