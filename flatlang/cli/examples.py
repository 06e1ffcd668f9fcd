"""`flatlang examples`."""

from importlib import resources
from importlib.resources.abc import Traversable

import click

from flatlang.base.diagnostics import did_you_mean


def shipped() -> dict[str, Traversable]:
    files = resources.files("flatlang.examples").iterdir()
    return {file.name: file for file in files if file.name.endswith((".flat", ".in"))}


@click.command("examples")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the shipped examples, or print one. NAME.in prints its input."""
    files = shipped()
    scripts = sorted(file.removesuffix(".flat") for file in files if file.endswith(".flat"))
    if name is None:
        for script in scripts:
            summary = files[f"{script}.flat"].read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")
            click.echo(f"{script:{max(map(len, scripts))}}  {summary}")
    elif file := files.get(name) or files.get(f"{name}.flat"):
        click.echo(file.read_text(encoding="utf-8"), nl=False)
    else:
        hint = did_you_mean(name, scripts) or "`flatlang examples` lists them"
        raise click.UsageError(f"there is no example `{name}`; {hint}")
