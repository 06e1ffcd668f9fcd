"""Takes curves and the size of a window, and leaves their plots as text."""

from collections.abc import Mapping

from uniplot import plot_to_string

from flatlang.plots.curves import broken, lines_among, outlined, panels
from flatlang.runtime.console import Curve

COLORS = ("cyan", "yellow", "magenta", "green", "red", "blue")
# Beside and around the plot itself, for its frame and labels.
MARGIN_COLUMNS, MARGIN_ROWS = 14, 5
LOWEST, TALLEST, WIDEST = 6, 16, 100


def plots_text(curves: Mapping[str, Curve], columns: int, rows: int, is_colored: bool) -> str:
    """Without colour, each curve has a plot of its own."""
    every, curves = curves, lines_among(curves)
    told = [f"{name} = {c.values[-1]:.15g}, at tick {c.ticks[-1]}" for name, c in every.items() if name not in curves]
    groups = panels(curves) if is_colored else [[name] for name in curves]
    width = min(max(columns - MARGIN_COLUMNS, 10), WIDEST)
    height = min(max(rows // (len(groups) or 1) - MARGIN_ROWS, LOWEST), TALLEST)
    plots = []
    for names in groups:
        xs, ys = zip(*(broken(outlined(curves[name], 20 * width)) for name in names), strict=True)
        legend = {"legend_labels": names, "color": [*COLORS[: len(names)]]} if len(names) > 1 else {"title": names[0]}
        look = {
            "lines": True,
            "character_set": "braille",
            "x_gridlines": [],
            "y_gridlines": [],
        }
        plots.append(plot_to_string([*ys], [*xs], width=width, height=height, **look, **legend))
    return "\n".join(plots + told)
