"""`flatlang run`."""

import io
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import click

from flatlang.analysis import effects
from flatlang.api import Interpreter
from flatlang.base.subset import Fault
from flatlang.cli import options
from flatlang.compile.compiler import Script
from flatlang.session.preparing import prepare_file


class _Keyboard(io.BytesIO):
    """Stands for standard input while the viewer has the keys."""

    def read1(self, size: int | None = -1) -> bytes:
        raise Fault("the script cannot read the keyboard under `--watch`\ngive it its input with `--input FILE`")


@click.command("run")
@click.argument("file", type=options.SCRIPT)
@options.extra_arguments
@options.settings
@options.seed
@options.input_file
@click.option("--json", "as_json", is_flag=True, help="Print the reports as one JSON object, on the last line.")
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write the final world (.png, .txt, .rle, .cells), the run (.gif) or the reports (.csv). May be repeated.",
)
@click.option("--watch", is_flag=True, help="Animate the run in the terminal.")
@options.jit
@options.max_memory
def command(
    file: Path,
    params: dict[str, str],
    seed: int,
    input: BinaryIO | None,
    as_json: bool,
    outputs: tuple[Path, ...],
    watch: bool,
    jit: bool,
    max_memory: int | None,
) -> None:
    """Run a script. It reads standard input, unless --input is given."""
    if watch and not sys.stderr.isatty() and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError("`--watch` needs a terminal; `-o run.gif` writes an animation instead")
    script = prepare_file(file)
    input = input or sys.stdin.buffer
    interpreter = Interpreter(
        input=_Keyboard() if watch and input.isatty() else input,
        params=params,
        seed=seed,
        jit=jit,
        max_memory=max_memory,
    )
    interpreter.console.prints_reports = not as_json
    with ExitStack() as stack:
        if outputs:
            from flatlang.cli.outputs import check_outputs, outputs_written

            check_outputs(outputs, file, input, script)
            stack.enter_context(outputs_written(outputs, interpreter, script.program.reports))
        if watch:
            _watch(interpreter, script)
        else:
            if input.isatty() and effects.INPUT in script.program.functions[0].effects:
                click.echo("note: the script reads what you type; Ctrl-D ends its input", err=True)
            _run(interpreter, script)
    if as_json:
        from flatlang.formats.results import json_line

        click.echo(json_line(interpreter.reports))


def _run(interpreter: Interpreter, script: Script) -> None:
    if sys.stderr.isatty():
        from flatlang.cli.progress import ProgressLine

        console = interpreter.console
        console.output = progress = ProgressLine(interpreter.world, console.output, console.is_terminal)
        interpreter.runner.observers.append(progress)
    interpreter.run(script)


def _watch(interpreter: Interpreter, script: Script) -> None:
    from flatlang.watching.viewer import Viewer

    viewer = Viewer(interpreter)
    with viewer.opened():
        interpreter.run(script)
        viewer.wait_for_quit()
