"""The files of `flatlang run -o`: checked before the run, and written when it has ended well."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import click

from flatlang.formats.atomic import replacing
from flatlang.formats.results import csv_line
from flatlang.formats.saving import STILL_EXTENSIONS, check_made, path_problem, save_world, writing
from flatlang.interpreter import Interpreter
from flatlang.runtime.console import Report

EXTENSIONS = (*STILL_EXTENSIONS, ".gif", ".csv")


def check_outputs(paths: Sequence[Path], script: Path, input: BinaryIO | None, reports: list[str]) -> None:
    read = {"the script": script.stat()}
    with suppress(OSError):
        if input and stat.S_ISREG((status := os.fstat(input.fileno())).st_mode):
            read["the script's input"] = status
    for path in paths:
        same = (
            f"it is {what}" for what, status in read.items() if path.exists() and os.path.samestat(path.stat(), status)
        )
        problem = path_problem(path, EXTENSIONS) or next(same, "")
        if path.suffix.lower() == ".csv" and not reports:
            problem = problem or "it has a row for each `report`, and the script has none"
        if problem:
            raise click.UsageError(f"cannot write `{path}`: {problem}")


@contextmanager
def outputs_written(paths: Sequence[Path], interpreter: Interpreter, reports: list[str]) -> Iterator[None]:
    """Around the run."""
    with ExitStack() as stack:
        for path in reversed(paths):
            match path.suffix.lower():
                case ".csv":
                    stack.enter_context(_series(path, interpreter, reports))
                case ".gif":
                    stack.enter_context(_animation(path, interpreter))
        yield
    for path in paths:
        if path.suffix.lower() in STILL_EXTENSIONS:
            save_world(interpreter.world, path)


@contextmanager
def _series(path: Path, interpreter: Interpreter, reports: list[str]) -> Iterator[None]:
    columns = [*dict.fromkeys(["tick", *reports])]

    def add_row(fresh: dict[str, Report]) -> None:
        row = {"tick": interpreter.world.tick} | {name: report.value for name, report in fresh.items()}
        file.write(csv_line(map(row.get, columns)).encode(errors="replace"))

    with replacing(path) as file:
        file.write(csv_line(columns).encode())
        interpreter.console.on_report.append(add_row)
        yield


@contextmanager
def _animation(path: Path, interpreter: Interpreter) -> Iterator[None]:
    from flatlang.pictures.animation import Recorder

    recorder = Recorder(interpreter)
    with recorder.following():
        yield
    with writing(path), replacing(path) as file:
        check_made(interpreter.world)
        file.write(recorder.gif_bytes())
