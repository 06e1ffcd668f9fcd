"""`flatlang check`."""

import sys
from pathlib import Path

import click

from flatlang.cli import options
from flatlang.cli.main import SCRIPT_ERROR, complain
from flatlang.diagnostics import FlatError
from flatlang.interpreter import prepare_file


@click.command("check")
@click.argument("files", nargs=-1, required=True, type=options.SCRIPT, metavar="FILE...")
def command(files: tuple[Path, ...]) -> None:
    """Report the mistakes in scripts without running them."""
    failed = False
    for file in files:
        try:
            prepare_file(file)
        except FlatError as error:
            complain(error)
            click.echo(err=True)
            failed = True
    sys.exit(SCRIPT_ERROR if failed else 0)
