"""`flatlang run`."""

import sys
from pathlib import Path
from typing import BinaryIO

import click

from flatlang.cli import options
from flatlang.interpreter import Interpreter, prepare_file


@click.command("run")
@click.argument("file", type=options.SCRIPT)
@options.settings
@options.seed
@options.input_file
@click.option("--json", "as_json", is_flag=True, help="Print the reports as one JSON object, on the last line.")
@options.jit
@options.max_memory
def command(
    file: Path,
    params: dict[str, str],
    seed: int,
    input: BinaryIO | None,
    as_json: bool,
    jit: bool,
    max_memory: int | None,
) -> None:
    """Run a script. It reads standard input, unless --input is given."""
    script = prepare_file(file)
    interpreter = Interpreter(
        input=input or (sys.stdin.buffer if sys.stdin else b""),
        params=params,
        seed=seed,
        jit=jit,
        max_memory=max_memory,
    )
    interpreter.console.prints_reports = not as_json
    interpreter.run(script)
    if as_json:
        from flatlang.formats.results import json_line

        click.echo(json_line(interpreter.reports))
