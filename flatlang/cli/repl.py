"""`flatlang repl`, which is also what `flatlang` alone starts."""

import io
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

import click

from flatlang.api import Interpreter
from flatlang.base import limits
from flatlang.base.diagnostics import Diagnostic, ParamError, ParseError, listing
from flatlang.builtins.input import UNDECODED
from flatlang.cli import options
from flatlang.cli.main import SCRIPT_ERROR, print_error
from flatlang.formats.inputs import SCRIPT
from flatlang.repl.shell import Shell
from flatlang.syntax.sources import source_of


def _piped_rows() -> Iterator[str]:
    piped = io.TextIOWrapper(sys.stdin.buffer, "utf-8", "surrogateescape")
    for number, row in enumerate(iter(partial(piped.readline, limits.SOURCE_CHARACTERS + 1), ""), 1):
        name = f"line {number} of <stdin>"
        if UNDECODED.search(row):
            raise ParseError(Diagnostic(f"{name} is not UTF-8 text", help="save it with the encoding UTF-8"))
        yield source_of(row, name).text


@click.command("repl")
@click.argument("file", type=options.SCRIPT, required=False)
@options.settings
@options.seed
@options.input_file
@options.rules
@options.jit
@options.max_memory
@options.threads
def command(
    file: Path | None,
    params: dict[str, str],
    seed: int,
    input: BinaryIO | None,
    rules: Path | None,
    jit: bool,
    max_memory: int | None,
    threads: int | None,
) -> None:
    """Explore a world at a prompt, after running FILE if one is given. Entries may also be piped in."""
    is_typed = sys.stdin.isatty() and sys.stdout.isatty()
    interpreter = Interpreter(
        input=input or b"", params=params, seed=seed, jit=jit, max_memory=max_memory, threads=threads, rules=rules
    )
    interpreter.console.is_terminal = is_typed
    shell = Shell(interpreter, partial(print_error, is_plain=not is_typed), is_typed)
    if is_typed and sys.stderr.isatty():
        from flatlang.cli.progress import ProgressLine

        ProgressLine(interpreter)
    if file:
        shell.attempt(partial(interpreter.load, file))
    if is_typed:
        from flatlang.repl.prompt import prompt_loop

        if file and interpreter.unused_params:
            shell.commands.tell(f"{file} has no param {listing(interpreter.unused_params, 'or')}")
        prompt_loop(shell)
        return
    interpreter.input_files.add_open(sys.stdin, SCRIPT)
    shell.feed(_piped_rows(), "<stdin>")
    if shell.has_failed:
        sys.exit(SCRIPT_ERROR)
    if interpreter.unused_params:
        raise ParamError(Diagnostic(f"no entry has the param {listing(interpreter.unused_params, 'or')}"))
