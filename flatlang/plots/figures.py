"""Takes a run's curves or a sweep's results, and leaves a PNG or an SVG, by Matplotlib."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from math import inf
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from flatlang.base.diagnostics import Diagnostic, ParamError
from flatlang.base.subset import Fault
from flatlang.formats.atomic import write_whole
from flatlang.formats.inputs import InputFiles
from flatlang.formats.saving import path_problem, writing
from flatlang.plots.curves import HOW_TO_REPORT, LARGEST_PLOTTED, NO_NUMBERS, broken, outlined, panels
from flatlang.runtime.console import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

EXTENSIONS = (".png", ".svg")
POINTS = 8000
# A line of fewer points shows each.
FEW_POINTS = 40
MOST_LABELS, LONGEST_LABEL, LONGEST_LEGEND, MOST_PANELS = 30, 24, 12, 40
# In inches.
WIDTH, PANEL_HEIGHT, MARGIN = 8, 2.6, 1.4

Samples = dict[tuple[str, ...], list[float]]  # what the seeds gave, for each combination of values


@dataclass
class Results:
    """Of a sweep. The values of its varied params are as a row writes them."""

    varied: dict[str, bool]  # whether each is a number
    samples: dict[str, Samples] = field(default_factory=dict)  # for each report; a series has its tick as a last value


def check_plot(path: Path, inputs: InputFiles, numbers: Sequence[str]) -> None:
    """Before anything runs."""
    if problem := path_problem(path, EXTENSIONS, inputs):
        raise ParamError(Diagnostic(f"cannot write `{path}`: {problem}"))
    if not numbers:
        raise ParamError(Diagnostic(NO_NUMBERS, help=HOW_TO_REPORT))
    if not find_spec("matplotlib"):
        hint = "run `pip install matplotlib`, or `pip install '.[plot]'` in a checkout of flatlang"
        raise ParamError(Diagnostic("a plot needs Matplotlib, which is not installed", help=hint))


@contextmanager
def _figure(path: Path, title: str, count: int, height: float = PANEL_HEIGHT) -> Iterator[list[Axes]]:
    import matplotlib
    from matplotlib.figure import Figure

    with writing(path), warnings.catch_warnings(), matplotlib.rc_context():
        if not 0 < count <= MOST_PANELS:
            raise Fault(f"it would be more than {MOST_PANELS} plots" if count else "no run reported a number")
        # Such as of a character that the font lacks.
        warnings.simplefilter("ignore")
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("axes", grid=True, axisbelow=True)
        matplotlib.rc("grid", alpha=0.25)
        matplotlib.rc("text", parse_math=False)
        matplotlib.rc("svg", fonttype="none", hashsalt="flatlang")
        figure = Figure((WIDTH, MARGIN + height * count), 150, layout="constrained")
        figure.suptitle(title)
        yield [*figure.subplots(count, sharex=True, squeeze=False)[:, 0]]
        if any(LARGEST_PLOTTED < abs(end) < inf for axes in figure.axes for end in axes.dataLim.extents):
            raise Fault("a number is too large to plot\nreport its `log` instead")
        format = path.suffix[1:].lower()
        figure.savefig(file := io.BytesIO(), format=format, metadata={"Date": None} if format == "svg" else None)
        write_whole(path, file.getvalue())


def _legend(axes: Axes, names: list[str]) -> None:
    # The names are given again because Matplotlib leaves out a label that starts with an underscore.
    axes.legend(axes.lines[: len(names)], names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def plot_run(path: Path, title: str, curves: Mapping[str, Curve]) -> None:
    groups = panels(curves)
    with _figure(path, title, len(groups)) as stack:
        for axes, names in zip(stack, groups, strict=True):
            for name in names:
                ticks, values = broken(outlined(curves[name], POINTS))
                axes.plot(ticks, values, marker="o" if len({*curves[name].ticks}) < FEW_POINTS else "", markersize=4)
            _legend(axes, names)
        stack[-1].set_xlabel("tick")


def plot_against_param(path: Path, title: str, results: Results) -> None:
    """The mean over the seeds, with the least and the greatest."""
    ((name, is_number),) = results.varied.items()
    values = _values(results, 0)
    with _figure(path, title, len(results.samples)) as stack:
        for axes, (report, samples) in zip(stack, results.samples.items(), strict=True):
            places = {float(value) if is_number else at: samples.get((value,)) for at, value in enumerate(values)}
            _spread(axes, {place: each for place, each in places.items() if each}, is_number)
            axes.set_ylabel(report)
        if not is_number:
            _label(stack[-1].xaxis, values)
        stack[-1].set_xlabel(name)


def plot_series(path: Path, title: str, results: Results) -> None:
    """Against the tick, with a line for each combination of values."""
    with _figure(path, title, len(results.samples)) as stack:
        for axes, (report, samples) in zip(stack, results.samples.items(), strict=True):
            lines: dict[str, dict[float, list[float]]] = {}
            for (*values, tick), each in samples.items():
                words = ", ".join(
                    f"{name} = {_short(value)}" for name, value in zip(results.varied, values, strict=True)
                )
                lines.setdefault(words, {})[float(tick)] = each
            for line in lines.values():
                _spread(axes, dict(sorted(line.items())), True)
            axes.set_ylabel(report)
            if results.varied and len(lines) <= LONGEST_LEGEND:
                _legend(axes, [*lines])
        stack[-1].set_xlabel("tick")


def plot_heat_map(path: Path, title: str, results: Results) -> None:
    """The mean over the seeds, with the first param across."""
    across, up = _values(results, 0), _values(results, 1)
    with _figure(path, title, len(results.samples), 1.6 * PANEL_HEIGHT) as stack:
        for axes, (report, samples) in zip(stack, results.samples.items(), strict=True):
            means = [[fmean(samples.get((x, y), [float("nan")])) for x in across] for y in up]
            axes.figure.colorbar(
                axes.imshow(means, origin="lower", aspect="auto", interpolation="nearest"), label=report
            )
            axes.grid(False)
            _label(axes.yaxis, up)
            axes.set_ylabel([*results.varied][1])
        _label(stack[-1].xaxis, across)
        stack[-1].set_xlabel([*results.varied][0])


def _values(results: Results, axis: int) -> list[str]:
    values = dict.fromkeys(key[axis] for samples in results.samples.values() for key in samples)
    return sorted(values, key=float) if [*results.varied.values()][axis] else [*values]


def _spread(axes: Axes, samples: dict[float, list[float]], is_joined: bool) -> None:
    places = [*samples]
    means, lows, highs = ([measure(each) for each in samples.values()] for measure in (fmean, min, max))
    marker = "o" if len(places) < FEW_POINTS or not is_joined else ""
    (line,) = axes.plot(places, means, marker=marker, markersize=4, linestyle="-" if is_joined else "")
    if is_joined and len(places) > 1:
        axes.fill_between(places, lows, highs, color=line.get_color(), alpha=0.2, linewidth=0)
    else:
        axes.vlines(places, lows, highs, color=line.get_color(), alpha=0.4, linewidth=3)


def _short(value: str) -> str:
    return value if len(value) <= LONGEST_LABEL else value[: LONGEST_LABEL - 1] + "…"


def _label(axis: Axis, values: list[str]) -> None:
    places = range(0, len(values), -(-len(values) // MOST_LABELS))
    labels = [_short(values[at]) for at in places]
    is_tight = axis is axis.axes.xaxis and sum(len(label) + 2 for label in labels) > 10 * WIDTH
    axis.set_ticks(places, labels, rotation=90 * is_tight)
