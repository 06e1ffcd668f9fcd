"""`flatlang explain`."""

from pathlib import Path

import click

from flatlang.base.diagnostics import Span, printable
from flatlang.cli import options
from flatlang.explaining import paths
from flatlang.session.preparing import prepare_file


@click.command("explain")
@click.argument("file", type=options.SCRIPT)
@options.rules
def command(file: Path, rules: Path | None) -> None:
    """Say which path each handler takes, and what keeps it off a faster one."""
    found = list(paths(prepare_file(file, rules)))
    for handler, taken, missed, requests in found:
        follower = (
            f" for `{handler.agent.type}`" if handler.agent and f"`{handler.agent.type}`" not in handler.title else ""
        )
        click.echo(f"{handler.span}: {handler.title}{follower}: {taken}")
        for title, (span, reason) in missed.items():
            click.echo(f"    not {title}, because {reason}\n    {_quoted(span)}")
        if requests:
            click.echo(
                "\n    ".join(["    it may call on CPython, for about a microsecond, at", *map(_quoted, requests)])
            )
    if not found:
        click.echo("the script has no handlers")


def _quoted(span: Span) -> str:
    line = span.source.text[span.start - span.column + 1 :].partition("\n")[0]
    return f"{span}: {printable(line.strip())}"
