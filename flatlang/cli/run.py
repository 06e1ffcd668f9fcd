"""`flatlang run`."""

import io
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from select import select
from time import monotonic
from typing import BinaryIO

import click

from flatlang.analysis.streams import check_input
from flatlang.api import Interpreter
from flatlang.base.diagnostics import Interrupted
from flatlang.base.subset import Fault
from flatlang.cli import options
from flatlang.cli.main import TIMED_OUT, print_error
from flatlang.compile.compiler import Script
from flatlang.session.preparing import is_pattern_file, prepare, read_script

POLL_SECONDS = 0.1
WATCHED_GENERATIONS = "1e9"


class _Keyboard(io.BytesIO):
    """Stands for standard input while the viewer has the keys."""

    def read1(self, size: int | None = -1) -> bytes:
        raise Fault("the script cannot read the keyboard under `--watch`\ngive it its input with `--input FILE`")


class _PolledInput(io.BytesIO):
    """Stands for input that may be slow to come, so that the time limit is heard during the wait."""

    def __init__(self, file: BinaryIO, poll: Callable[[], None]) -> None:
        self._descriptor, self._poll = file.fileno(), poll

    def read1(self, size: int | None = -1) -> bytes:
        while not select([self._descriptor], [], [], POLL_SECONDS)[0]:
            self._poll()
        return os.read(self._descriptor, size or 0)


def _frame_rate(context: click.Context, option: click.Parameter, rate: float | None) -> float | None:
    """A browser slows down a GIF that asks for more."""
    if rate is not None and not 0.01 <= rate <= 50:
        raise click.BadParameter("it must be from 0.01 to 50")
    return rate


@click.command("run")
@click.argument("file", type=options.SCRIPT)
@options.extra_arguments
@options.settings
@options.seed
@options.input_file
@options.rules
@options.timeout
@click.option("--json", "as_json", is_flag=True, help="Print the reports as one JSON object, on the last line.")
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write the final world (.png, .txt, .rle, .mc, .cells), its rule (.rule), the run (.gif, .html) "
    "or the reports (.csv).",
)
@click.option("--every", type=click.IntRange(min=1), metavar="N", help="Take a frame every N ticks or commands.")
@click.option("--fps", type=float, callback=_frame_rate, metavar="N", help="Play N frames a second, up to 50.")
@click.option("--scale", type=click.IntRange(1, 256), metavar="N", help="Give a cell N by N pixels.")
@options.plot(help="Draw each reported number against the tick (.png, .svg).")
@click.option("--watch", is_flag=True, help="Animate the run in the terminal.")
@options.jit
@options.max_memory
@options.threads
def command(
    file: Path,
    params: dict[str, str],
    seed: int,
    input: BinaryIO | None,
    rules: Path | None,
    timeout: float | None,
    as_json: bool,
    outputs: tuple[Path, ...],
    every: int | None,
    fps: float | None,
    scale: int | None,
    plot: Path | None,
    watch: bool,
    jit: bool,
    max_memory: int | None,
    threads: int | None,
) -> None:
    """Run a script. It reads standard input, unless --input is given."""
    if watch and not sys.stderr.isatty() and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError("`--watch` needs a terminal; `-o run.gif` writes an animation instead")
    if watch and is_pattern_file(file):
        params.setdefault("generations", WATCHED_GENERATIONS)
    source = read_script(file, params, rules)
    script = prepare(source, file.parent, is_kept=True)
    reads_input = check_input(script.program.functions, input is not None)
    input = input or sys.stdin.buffer
    interpreter = Interpreter(input=input, params=params, seed=seed, jit=jit, max_memory=max_memory, threads=threads)
    if watch and input.isatty():
        interpreter.set_input(_Keyboard())
    # Windows can `select` only sockets.
    elif timeout and not input.seekable() and sys.platform != "win32":
        interpreter.set_input(_PolledInput(input, interpreter.world.watchdog.poll))
    if reads_input and input.isatty() and not watch:
        ending = "Ctrl-Z and Enter end" if sys.platform == "win32" else "Ctrl-D ends"
        click.echo(f"note: the script reads what you type; {ending} its input", err=True)
    interpreter.console.prints_reports = not as_json
    started = monotonic()
    try:
        with ExitStack() as stack:
            if outputs or plot or every or fps or scale:
                from flatlang.cli.outputs import Outputs, check_outputs, outputs_written

                wanted = Outputs(outputs, plot, every, fps, scale, timeout)
                check_outputs(wanted, file, source, input, script, watch)
                stack.enter_context(outputs_written(wanted, interpreter, script, source))
            if watch:
                _watch(interpreter, script, timeout, fps, every)
            else:
                _run(interpreter, script, timeout)
    except Interrupted as stop:
        if timeout is None or monotonic() - started < timeout:
            raise
        print_error(stop)
        sys.exit(TIMED_OUT)
    if as_json:
        from flatlang.formats.results import json_line

        click.echo(json_line(interpreter.reports))


def _run(interpreter: Interpreter, script: Script, timeout: float | None) -> None:
    if sys.stderr.isatty():
        from flatlang.cli.progress import ProgressLine

        ProgressLine(interpreter)
    interpreter.run(script, timeout)


def _watch(
    interpreter: Interpreter, script: Script, timeout: float | None, fps: float | None, every: int | None
) -> None:
    from flatlang.watching.viewer import Viewer

    viewer = Viewer(interpreter)
    if fps or every:
        viewer.set_pace(fps, every)
    with viewer.opened():
        interpreter.run(script, timeout)
        viewer.wait_for_quit()
