"""`flatlang examples`."""

import click

from flatlang.base.diagnostics import did_you_mean
from flatlang.base.examples import shipped, summaries


@click.command("examples")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the shipped examples, or print one. NAME.in prints its input."""
    files, scripts = shipped(), summaries()
    if name is None:
        for script, summary in scripts.items():
            click.echo(f"{script:{max(map(len, scripts))}}  {summary}")
    elif file := files.get(name) or files.get(f"{name}.flat"):
        click.echo(file.read_text(encoding="utf-8"), nl=False)
    else:
        hint = did_you_mean(name, scripts) or "`flatlang examples` lists them"
        raise click.UsageError(f"there is no example `{name}`; {hint}")
