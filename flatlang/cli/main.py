"""The `flatlang` command. Each subcommand has a module of its own, which is imported only when it is used."""

import atexit
import errno
import gc
import os
import sys
from importlib import import_module

import click

from flatlang.base.diagnostics import FlatError, Interrupted, ParamError, did_you_mean, listing
from flatlang.base.version import VERSION

COMMANDS = ("run", "repl", "studio", "sweep", "check", "test", "explain", "convert", "examples", "lsp")
OWN_OPTIONS = ("-h", "--help", "--version")

SCRIPT_ERROR, WRONG_USAGE, TIMED_OUT, INTERRUPTED = 1, 2, 124, 130


class CommandGroup(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        if arguments[:1] == ["help"]:
            arguments = [*arguments[1:2], "--help"]
        is_for_repl = not arguments or (arguments[0].startswith("-") and arguments[0] not in OWN_OPTIONS)
        return super().parse_args(context, ["repl", *arguments] if is_for_repl else arguments)

    def invoke(self, context: click.Context) -> object:
        """Outside a run, Ctrl-C would otherwise be left to click, which exits as for a script's error."""
        try:
            return super().invoke(context)
        except KeyboardInterrupt:
            click.echo("error: stopped by Ctrl-C", err=True)
            # What is left of the output may be waiting for a reader that never comes.
            os._exit(INTERRUPTED)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name.endswith((".flat", ".rle", ".mc")):
            context.fail(f"to run a script, write `flatlang run {name}`")
        if name not in COMMANDS:
            hint = did_you_mean(name, COMMANDS) or f"there are {listing(COMMANDS)}"
            context.fail(f"there is no command `{name}`; {hint}")
        command: click.Command = import_module(f"flatlang.cli.{name}").command
        return command


@click.group(cls=CommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="flatlang")
def commands() -> None:
    """A small language for grid worlds, their agents and the rules they follow. With no command, it starts `repl`."""


def print_error(error: FlatError, is_plain: bool = False) -> None:
    """In colour on a terminal."""
    first, _, rest = str(error).partition(":")
    click.echo(
        f"{click.style(first, fg='red', bold=True)}:{rest}",
        err=True,
        color=False if is_plain or os.environ.get("NO_COLOR") else None,
    )


def main() -> None:
    # Looking for cycles among what start-up makes, then again at exit, is a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Python gives None for a stream that the caller has closed.
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        commands(prog_name="flatlang")
    except FlatError as error:
        print_error(error)
        sys.exit({ParamError: WRONG_USAGE, Interrupted: INTERRUPTED}.get(type(error), SCRIPT_ERROR))
    except OSError as error:
        subject = error.filename or "cannot write the output" * (error.errno in (errno.ENOSPC, errno.EFBIG))
        click.echo(f"error: {f'{subject}: ' if subject else ''}{error.strerror}", err=True)
        # Python would otherwise try the same write again as it exits.
        os._exit(SCRIPT_ERROR)
    except MemoryError:
        click.echo("error: the machine has no more memory for this", err=True)
        sys.exit(SCRIPT_ERROR)
    except Exception as error:
        if os.environ.get("FLATLANG_TRACEBACK"):
            raise
        click.echo(f"error: flatlang itself went wrong ({type(error).__name__}: {error})", err=True)
        click.echo("  = help: please report this with the script; FLATLANG_TRACEBACK=1 shows where", err=True)
        sys.exit(SCRIPT_ERROR)
