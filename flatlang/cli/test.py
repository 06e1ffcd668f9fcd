"""`flatlang test`."""

import sys
from pathlib import Path

import click

from flatlang.base.diagnostics import FlatError
from flatlang.cli import options
from flatlang.cli.main import SCRIPT_ERROR, print_error
from flatlang.testing import failures


@click.command("test")
@options.scripts
@options.jit
def command(scripts: list[Path], jit: bool) -> None:
    """Run scripts that carry their own answers.

    A script passes if each `expect` holds, its output is its `# prints:` comments (or NAME.out), and its errors are
    its `# error:` comments. NAME.in is its input. A folder stands for every script in it.
    """
    failed = 0
    for script in scripts:
        found = failures(script, jit)
        click.echo(f"{'FAIL' if found else 'ok  '} {script}")
        if found:
            failed += 1
            print_error(FlatError(*found))
    click.echo(f"{len(scripts) - failed} passed, {failed} failed")
    sys.exit(SCRIPT_ERROR if failed else 0)
