"""`flatlang check`."""

import sys
from pathlib import Path

import click

from flatlang.base.diagnostics import FlatError
from flatlang.cli import options
from flatlang.cli.main import SCRIPT_ERROR, print_error
from flatlang.session.preparing import prepare_file


@click.command("check")
@options.scripts
def command(scripts: list[Path]) -> None:
    """Report the mistakes in scripts without running them. A folder stands for every script in it."""
    failed = False
    for file in scripts:
        try:
            prepare_file(file)
        except FlatError as error:
            print_error(error)
            click.echo(err=True)
            failed = True
    sys.exit(SCRIPT_ERROR if failed else 0)
