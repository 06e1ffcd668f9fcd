"""What every plot does with reported numbers: it chooses which share an axis, and thins those that are long."""

from collections.abc import Mapping
from math import nan

from flatlang.check.checker import Program
from flatlang.language import ir
from flatlang.language.types import Type
from flatlang.runtime.console import Curve

# A curve that reaches no higher than this share of another would lie flat beside it.
LEAST_SHARE = 1 / 12
CURVES_IN_A_PANEL = 6
# Plotting libraries overflow a little beyond this.
LARGEST_PLOTTED = 1e300
NO_NUMBERS = "a plot shows reported numbers, and the script reports none"
HOW_TO_REPORT = "write such as `on tick: report alive = count(marked)` in the world's block"


def reported_as(program: Program, *types: str) -> list[str]:
    """The names that the script may report with a value of one of these types."""
    found, forms = [], program.forms
    for piece in ir.walk_bodies(program.functions):
        match piece:
            case ir.Primitive(name="report", arguments=[ir.Constant(value=int(number)), *_]):
                pairs = zip(forms[number][::2], forms[number][1::2], strict=True)
                found += [str(name) for name, type in pairs if isinstance(type, Type) and type.name in types]
    return [*dict.fromkeys(found)]


def lines_among(curves: Mapping[str, Curve]) -> dict[str, Curve]:
    """Of any other, the last number is told instead."""
    return {
        name: curve
        for name, curve in curves.items()
        if len(curve.values) > 1 and max(map(abs, curve.values)) <= LARGEST_PLOTTED
    }


def panels(curves: Mapping[str, Curve]) -> list[list[str]]:
    """Curves of like size share one. Those that have only one number come last, together."""
    reach = {name: max(map(abs, curve.values)) for name, curve in curves.items()}
    found: list[list[str]] = []
    for name in sorted(curves, key=lambda name: len(curves[name].values) == 1):
        for panel in found:
            reaches = [reach[each] for each in (*panel, name)]
            is_alike = min(reaches) >= LEAST_SHARE * max(reaches)
            is_as_long = (len(curves[name].values) == 1) == (len(curves[panel[0]].values) == 1)
            if is_alike and is_as_long and len(panel) < CURVES_IN_A_PANEL:
                panel.append(name)
                break
        else:
            found.append([name])
    return found


def outlined(curve: Curve, most: int) -> Curve:
    """With about so many points at most. The lowest and highest of each stretch stay, so no peak is lost."""
    count, values = len(curve.values), curve.values
    if count <= most:
        return curve
    length, kept = -(-2 * count // most), {0, count - 1}
    for start in range(0, count, length):
        stretch = values[start : start + length]
        kept |= {start + stretch.index(min(stretch)), start + stretch.index(max(stretch))}
    return Curve([curve.ticks[at] for at in sorted(kept)], [values[at] for at in sorted(kept)])


def broken(curve: Curve) -> tuple[list[float], list[float]]:
    """Its ticks and values, with a gap wherever time has gone back, as after `reset`."""
    points: list[tuple[float, float]] = []
    for tick, value in zip(curve.ticks, curve.values, strict=True):
        points += [(nan, nan)] * bool(points and float(tick) < points[-1][0]) + [(float(tick), value)]
    return [tick for tick, _ in points], [value for _, value in points]
