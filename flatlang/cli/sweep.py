"""`flatlang sweep`."""

import logging
import sys
from pathlib import Path
from typing import BinaryIO

import click

from flatlang.cli import options
from flatlang.cli.main import INTERRUPTED
from flatlang.cli.outputs import Heedless
from flatlang.runtime.console import Output
from flatlang.sweeps.design import SweepDesign
from flatlang.sweeps.dispatch import Finished
from flatlang.sweeps.rows import Csv
from flatlang.sweeps.sweeping import run_sweep

AT_LEAST_ONE = click.IntRange(min=1)


def _varied(context: click.Context, option: click.Parameter, written: tuple[str, ...]) -> dict[str, str]:
    varied = options.named_values(context, option, written)
    if len(varied) < len(written):
        raise click.BadParameter("a name is given twice; put all its values in one list, as in a,b,c")
    return varied


class RowPrinter:
    """The header comes with the first rows, so that a sweep that is refused prints nothing."""

    def __init__(self, design: SweepDesign, output: Output) -> None:
        self._csv, self._output = Csv(design), output
        self._header = self._csv.header

    def __call__(self, finished: Finished) -> None:
        if finished:
            lines = (line for job, result in finished for line in self._csv.lines(job, result))
            self._output.write(self._header + "".join(lines))
            self._output.flush()
            self._header = ""


@click.command("sweep")
@click.argument("file", type=options.SCRIPT)
@options.extra_arguments
@click.option("--vary", multiple=True, metavar="NAME=VALUES", callback=_varied, help="Try each value of a `param`.")
@click.option("--seeds", type=AT_LEAST_ONE, default=1, metavar="N", help="Run each variant with N seeds in a row.")
@options.seed
@options.settings
@options.input_file
@options.rules
@options.timeout
@click.option("-j", "--jobs", type=AT_LEAST_ONE, metavar="N", help="Make N runs at once (default: one for each core).")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write a .csv or .jsonl file.")
@click.option("--pictures", type=click.Path(file_okay=False, path_type=Path), help="Save each final world here.")
@click.option("--series", is_flag=True, help="Keep a row for each `report` as it runs, with its tick.")
@options.plot(help="Draw the results against the varied params (.png, .svg).")
@click.option("--cluster", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@options.jit
@options.max_memory
def command(
    file: Path,
    vary: dict[str, str],
    seeds: int,
    seed: int,
    params: dict[str, str],
    input: BinaryIO | None,
    rules: Path | None,
    timeout: float | None,
    jobs: int | None,
    output: Path | None,
    pictures: Path | None,
    series: bool,
    plot: Path | None,
    cluster: str | None,
    jit: bool,
    max_memory: int | None,
) -> None:
    """Run many variants of a script, with one row of results for each.

    VALUES is a list (a,b,c), a range (1..9, 0.1..0.9, '0..100 by 5'), a .csv or a file of lines (@FILE), or a
    pattern ('[LR]{2,8}'). Several --vary give every combination. With -o, the same command resumes a stopped sweep.
    """
    # Dask logs a traceback for each failure that the sweep then explains.
    logging.disable(logging.ERROR)
    given = input.read() if input else None
    design = SweepDesign(
        file,
        vary,
        params,
        range(seed, seed + seeds),
        given,
        timeout,
        max_memory,
        jit,
        pictures is not None,
        series,
        rules,
    )
    design.input_files.add_open(input)
    if design.reads_input and not input:
        click.echo("note: the script reads input, and a sweep has none without `--input FILE`", err=True)
    rows = output or RowPrinter(design, Heedless(sys.stdout) if plot else sys.stdout)
    try:
        counts = run_sweep(design, rows, pictures, jobs, cluster, sys.stderr.isatty(), plot)
    except KeyboardInterrupt:
        click.echo(f"stopped by Ctrl-C{'; the same command resumes the sweep' if output else ''}", err=True)
        sys.exit(INTERRUPTED)
    if counts.earlier:
        click.echo(f"{counts.earlier:,} of {design.size:,} runs were done before", err=True)
    if counts.failed:
        click.echo(f"{counts.failed:,} of {counts.made:,} runs failed; the column `error` says why", err=True)
