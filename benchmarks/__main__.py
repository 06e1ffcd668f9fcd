"""Runs each row beside its rival, checks that their answers agree, and prints the ratio and peak memory."""

import pkgutil
import sys
from importlib import import_module

import click

from benchmarks.measure import FOLDER, ROWS, Result, Unavailable

for module in pkgutil.iter_modules([str(FOLDER)]):
    if module.name != "__main__":
        import_module(f"benchmarks.{module.name}")


def line(result: Result) -> str:
    ours, rival = result.ours, result.rival
    ratio = rival.seconds / ours.seconds
    verdict = "ANSWERS DIFFER" if ours.answer != rival.answer else "met" if ratio >= result.target else "missed"
    peaks = " / ".join(f"{side.peak / 2**20:.0f}" if side.peak else "-" for side in (ours, rival))
    times = f"{ours.seconds:.4g} | {rival.seconds:.4g}"
    return (
        f"| {result.work} | {result.rival_name} | {times} | {ratio:.2f} | {result.target:.3g} | {peaks} | {verdict} |"
    )


@click.command(help=__doc__)
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)))
def main(rows: tuple[str, ...]) -> None:
    click.echo("| work | rival | ours, s | rival's, s | ratio | target | peak MB | |\n" + "| --- " * 8 + "|")
    agree = True
    for name in rows or ROWS:
        try:
            for result in ROWS[name]():
                click.echo(line(result))
                agree &= result.ours.answer == result.rival.answer
        except Unavailable as missing:
            click.echo(f"{name} is skipped: it needs {missing}", err=True)
    sys.exit(0 if agree else 1)


if __name__ == "__main__":
    main()
