"""`--plot`: takes a sweep's rows, from this run or earlier ones, and leaves a figure of their numbers."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from flatlang.base.diagnostics import Diagnostic, ParamError
from flatlang.formats.results import csv_cell
from flatlang.plots import figures
from flatlang.sweeps.design import SweepDesign
from flatlang.sweeps.dispatch import Finished
from flatlang.sweeps.rows import FORMATS, RowLayout

TRUTHS = {"false": 0.0, "true": 1.0}


class SweepPlot:
    """A run that failed is left out. A bool counts as 0 or 1, so its mean is the share of the seeds."""

    def __init__(self, path: Path, design: SweepDesign) -> None:
        figures.check_plot(path, design.input_files, design.numbers)
        if not design.settings.has_series and len(design.axes) not in (1, 2):
            title = f"`--plot` draws against one varied param or two, and this sweep has {len(design.axes)}"
            raise ParamError(Diagnostic(title, help="change the number of `--vary`, or add `--series` to draw ticks"))
        self._path, self._design, self._layout = path, design, RowLayout(design)
        self._runs: dict[tuple[str, ...], list[Mapping[str, object]]] = {}

    def add(self, finished: Finished) -> None:
        for job, result in finished:
            for row in self._layout.rows(job, result):
                self._add_row(row)

    def read(self, rows: Path) -> None:
        with rows.open(encoding="utf-8", newline="") as file:
            for row in FORMATS[rows.suffix.lower()](self._design).parsed(file):
                self._add_row(row)

    def _add_row(self, row: Mapping[str, object]) -> None:
        run = tuple(csv_cell(row[name]).removeprefix("'") for name in (*self._layout.varied, "seed"))
        self._runs.setdefault(run, []).append(row)

    def write(self) -> None:
        design, has_series = self._design, self._design.settings.has_series
        results = figures.Results({name: design.params[name].name in ("int", "real") for name in design.axes})
        for (*values, _), rows in self._runs.items():
            for row in () if rows[-1]["error"] else rows:
                key = (*values, str(row["tick"])) if has_series else (*values,)
                for name in design.numbers:
                    with suppress(ValueError):
                        cell = csv_cell(row[self._layout.reported[name]])
                        number = TRUTHS[cell] if cell in TRUTHS else float(cell.removeprefix("'"))
                        results.samples.setdefault(name, {}).setdefault(key, []).append(number)
        seeds = design.seeds.stop - design.seeds.start
        is_map = len(design.axes) == 2 and not has_series
        spread = f": mean{'' if is_map else ' and range'} of {seeds:,} seeds" if seeds > 1 else ""
        draw = figures.plot_series if has_series else figures.plot_heat_map if is_map else figures.plot_against_param
        draw(self._path, Path(design.settings.source.name).name + spread, results)
