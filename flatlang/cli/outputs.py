"""The files of `flatlang run -o`: checked before the run, and written when it has ended well."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO, NamedTuple

import click

from flatlang.analysis.streams import makes_reports
from flatlang.api import Interpreter
from flatlang.base.diagnostics import Diagnostic, Interrupted, RunError, Source, listing
from flatlang.compile.compiler import Script
from flatlang.formats.atomic import replacing, write_whole
from flatlang.formats.inputs import InputFiles
from flatlang.formats.saving import STILL_EXTENSIONS, check_made, path_problem, save_world, writing
from flatlang.recording.rows import gather_rows
from flatlang.runtime.console import Output
from flatlang.sweeps.ledger import ledger_of

if TYPE_CHECKING:
    from flatlang.recording.animation import Animation
    from flatlang.recording.page import Page

EXTENSIONS = (*STILL_EXTENSIONS, ".gif", ".html", ".csv")
# The files that each option has a say in.
SHAPED = {"every": (".gif", ".html"), "fps": (".gif", ".html"), "scale": (".png", ".gif")}


class Outputs(NamedTuple):
    paths: Sequence[Path]
    plot: Path | None
    every: int | None
    fps: float | None
    scale: int | None
    timeout: float | None


def check_outputs(outputs: Outputs, file: Path, source: Source, input: BinaryIO, script: Script, watch: bool) -> None:
    inputs = InputFiles()
    inputs.add_script(file, source)
    inputs.add_used(script.program.declarations.script.sources().values())
    inputs.add_open(input)
    for option, extensions in SHAPED.items():
        is_used = any(path.suffix.lower() in extensions for path in outputs.paths) or (watch and option != "scale")
        if getattr(outputs, option) and not is_used:
            raise click.UsageError(f"`--{option}` is for a {listing(extensions, 'or')} file; name one with `-o`")
    if plot := outputs.plot:
        from flatlang.plots import curves, figures

        figures.check_plot(plot, inputs, curves.reported_as(script.program, "int", "real"))
        if plot.resolve() in map(Path.resolve, outputs.paths):
            raise click.UsageError(f"`{plot}` is named by both `-o` and `--plot`")
    for path in outputs.paths:
        problem = path_problem(path, EXTENSIONS, inputs)
        if path.suffix.lower() == ".csv" and not makes_reports(script.program.functions):
            problem = problem or "it has a row for each `report`, and the script has none"
        if path.exists() and ledger_of(path).exists():
            problem = problem or "it holds the rows of a sweep; choose another name, or delete it"
        if problem:
            raise click.UsageError(f"cannot write `{path}`: {problem}")


class Heedless:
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
def outputs_written(outputs: Outputs, interpreter: Interpreter, script: Script, source: Source) -> Iterator[None]:
    """Around the run. One file that cannot be written does not cost the others."""
    refusals: list[Diagnostic] = []
    interpreter.console.output = Heedless(interpreter.console.output)
    with ExitStack() as stack:
        # A pattern names a rule that has been written.
        paths = sorted(outputs.paths, key=lambda path: path.suffix != ".rule")
        writers = [_writer(path, outputs, interpreter, script, source, stack) for path in paths]
        writers += [partial(_write_plot, outputs.plot, interpreter, source)] if outputs.plot else []
        yield
        # Only a long loop in `on draw` could keep a file from ever being written.
        timeout = None if script.code.heavy.isdisjoint(["draw_cell", "draw_agent"]) else outputs.timeout
        for write in writers:
            try:
                with interpreter.guarding(timeout), interpreter.explaining():
                    write()
            except Interrupted:
                raise
            except RunError as error:
                refusals += error.diagnostics
    if refusals:
        raise RunError(*refusals)


def _writer(
    path: Path, outputs: Outputs, interpreter: Interpreter, script: Script, source: Source, stack: ExitStack
) -> Callable[[], None]:
    """Starts to gather what the file needs from the run, and gives the function that writes it."""
    recording: Animation | Page
    match path.suffix.lower():
        case ".csv":
            rows = stack.enter_context(tempfile.TemporaryFile(dir=path.parent))  # noqa: SIM115
            gather_rows(rows, interpreter, script.program.reports)
            return partial(_write_series, path, rows)
        case ".gif":
            from flatlang.recording import animation

            recording = animation.Animation(interpreter, outputs.every, outputs.fps, outputs.scale)
        case ".html":
            from flatlang.recording import page

            recording = page.Page(interpreter, Path(source.name).name, source.text, outputs.every, outputs.fps)
        case _:
            return partial(_write_still, path, interpreter, outputs)
    stack.enter_context(recording.recorder.following())
    return partial(_write_recording, path, recording)


def _write_still(path: Path, interpreter: Interpreter, outputs: Outputs) -> None:
    world, tables = interpreter.world, [each for each in outputs.paths if each.suffix == ".rule"]
    save_world(world, path, scale=outputs.scale, tables=tables)
    if path.suffix.lower() in (".rle", ".mc") and world.outline.phases and not tables:
        with path.open() as file:
            if not re.search("rule =|#R ", file.read(200)):
                click.echo(f"note: `{path}` names no rule; for Golly to carry on from it, add `-o NAME.rule`", err=True)


def _write_series(path: Path, rows: IO[bytes]) -> None:
    rows.seek(0)
    with writing(path), replacing(path) as file:
        shutil.copyfileobj(rows, file)


def _write_recording(path: Path, recording: "Animation | Page") -> None:
    recorder = recording.recorder
    with writing(path):
        check_made(recorder.world)
        write_whole(path, recording.contents())
    if recorder.every and recorder.interval > recorder.every:
        click.echo(f"note: `{path}` has a frame every {recorder.interval:,} ticks, as more would not fit", err=True)


def _write_plot(path: Path, interpreter: Interpreter, source: Source) -> None:
    from flatlang.plots.figures import plot_run

    plot_run(path, Path(source.name).name, interpreter.console.curves())
