"""The files of `flatlang run -o`: checked before the run, and written when it has ended well."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, BinaryIO

import click

from flatlang.api import Interpreter
from flatlang.base.diagnostics import Diagnostic, RunError
from flatlang.compile.compiler import Script
from flatlang.formats.atomic import replacing, write_whole
from flatlang.formats.inputs import SCRIPT, InputFiles
from flatlang.formats.results import csv_line
from flatlang.formats.saving import STILL_EXTENSIONS, check_made, path_problem, save_world, writing
from flatlang.runtime.console import Output, Report
from flatlang.sweeps.ledger import ledger_of

EXTENSIONS = (*STILL_EXTENSIONS, ".gif", ".csv")


def check_outputs(paths: Sequence[Path], file: Path, input: BinaryIO, script: Script) -> None:
    inputs, reports = InputFiles(), script.program.reports
    inputs.add(file, SCRIPT)
    inputs.add_used(script.program.declarations.script.sources().values())
    inputs.add_open(input)
    for path in paths:
        problem = path_problem(path, EXTENSIONS, inputs)
        if path.suffix.lower() == ".csv" and not reports:
            problem = problem or "it has a row for each `report`, and the script has none"
        if path.exists() and ledger_of(path).exists():
            problem = problem or "it holds the rows of a sweep; choose another name, or delete it"
        if problem:
            raise click.UsageError(f"cannot write `{path}`: {problem}")


class _Heedless:
    """Stands before standard output, so that the files are still written when its reader has left, as `head` does."""

    def __init__(self, output: Output) -> None:
        self._output = output

    def write(self, text: str) -> None:
        with suppress(BrokenPipeError):
            self._output.write(text)

    def flush(self) -> None:
        try:
            self._output.flush()
        except BrokenPipeError:
            # What is left in the buffer needs somewhere to go.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def outputs_written(paths: Sequence[Path], interpreter: Interpreter, reports: list[str]) -> Iterator[None]:
    """Around the run. One file that cannot be written does not cost the others."""
    refusals: list[Diagnostic] = []
    interpreter.console.output = _Heedless(interpreter.console.output)
    with ExitStack() as stack:
        writers = [_writer(path, interpreter, reports, stack) for path in paths]
        yield
        for write in writers:
            try:
                with interpreter.guarding(), interpreter.explaining():
                    write()
            except RunError as error:
                refusals += error.diagnostics
    if refusals:
        raise RunError(*refusals)


def _writer(path: Path, interpreter: Interpreter, reports: list[str], stack: ExitStack) -> Callable[[], None]:
    """Starts to gather what the file needs from the run, and gives the function that writes it."""
    match path.suffix.lower():
        case ".csv":
            rows = stack.enter_context(tempfile.TemporaryFile(dir=path.parent))  # noqa: SIM115
            _gather_rows(rows, interpreter, reports)
            return partial(_write_series, path, rows)
        case ".gif":
            from flatlang.watching.animation import Recorder

            recorder = Recorder(interpreter)
            stack.enter_context(recorder.following())
            return partial(_write_animation, path, interpreter, recorder.gif_bytes)
    return partial(save_world, interpreter.world, path)


def _gather_rows(rows: IO[bytes], interpreter: Interpreter, reports: list[str]) -> None:
    columns = [*dict.fromkeys(["tick", *reports])]

    def add_row(fresh: dict[str, Report]) -> None:
        row = {"tick": interpreter.world.tick} | {name: report.value for name, report in fresh.items()}
        rows.write(csv_line(map(row.get, columns)).encode(errors="replace"))

    rows.write(csv_line(columns).encode())
    interpreter.console.on_report.append(add_row)


def _write_series(path: Path, rows: IO[bytes]) -> None:
    rows.seek(0)
    with writing(path), replacing(path) as file:
        shutil.copyfileobj(rows, file)


def _write_animation(path: Path, interpreter: Interpreter, gif_bytes: Callable[[], bytes]) -> None:
    with writing(path):
        check_made(interpreter.world)
        write_whole(path, gif_bytes())
