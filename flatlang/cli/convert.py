"""`flatlang convert`."""

from pathlib import Path

import click

from flatlang.base.diagnostics import listing
from flatlang.cli import options
from flatlang.session.preparing import PATTERN_EXTENSIONS, is_pattern_file, read_script


@click.command("convert")
@click.argument("file", type=options.SCRIPT)
@click.option(
    "--set", "params", multiple=True, metavar="rule=RULE", callback=options.named_values, help="Use this rule."
)
@options.rules
def command(file: Path, params: dict[str, str], rules: Path | None) -> None:
    """Print the script that a Golly pattern stands for."""
    if not is_pattern_file(file):
        raise click.UsageError(f"`{file}` is not a pattern, whose name ends in {listing(PATTERN_EXTENSIONS, 'or')}")
    if params.keys() - {"rule"}:
        raise click.UsageError("only `rule` can be set here; set other params when you run the script")
    click.echo(read_script(file, params, rules).text, nl=False)
