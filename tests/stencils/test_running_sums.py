"""Sums over many neighbours, against NumPy."""

import io

import numpy
import pytest
from support.running import script_of

from flatlang.api import Interpreter
from flatlang.stencils.driver import Stencils
from flatlang.stencils.holding import BitSlices

LOOPS = "let n = 0\n        for y in -20..20:\n            for x in -3..3: n += ((here + (x, y)).v - 1) * 500"
# For each: the lines that give `n`, how far they look, which steps they take, and what they add for a cell.
SUMS = {
    "count": ("let n = count(p.v == 1 for p in here.around(9))", 9, lambda x, y: x or y, lambda v: v == 1),
    "sum": ("let n = sum(p.v for p in here.around(12))", 12, lambda x, y: x or y, lambda v: v),
    "loops": (LOOPS + "\n        n = (n + 143500) // 500", 20, lambda x, y: abs(x) <= 3, lambda v: v),
}


@pytest.mark.parametrize(
    ("name", "shape", "size"),
    [("count", "unbounded", (30, 20)), ("sum", "{} by {}", (1030, 70)), ("loops", "{} by {}, wrap", (70, 66))],
)
def test_a_wide_sum(name, shape, size, monkeypatch, eager):
    monkeypatch.setattr(Stencils, "worth", {True: 0})
    monkeypatch.setattr(BitSlices, "least_ticks", 10**9)
    (lines, reach, is_taken, added), ticks = SUMS[name], 3
    grid = numpy.random.default_rng(1).integers(3, size=size[::-1])
    flat = Interpreter(output=io.StringIO(), input=" ".join(map(str, grid.flat)))
    source = f"world {shape.format(*size)}:\n    cell v: 0..2\n    on cell:\n        {lines}\n        here.v = n % 3\n"
    source += f"for y in 0..{size[1] - 1}:\n    for x in 0..{size[0] - 1}: (x, y).v = read_int()\nrun {ticks}\n"
    flat.run(script_of(source))
    assert "totals_0_0" in flat.world.names

    grid = numpy.pad(grid, margin := ticks * reach * (shape == "unbounded"))
    steps = [(x, y) for x in range(-reach, reach + 1) for y in range(-reach, reach + 1) if is_taken(x, y)]
    for _ in range(ticks):
        padded = numpy.pad(added(grid).astype(int), reach, "wrap" if "wrap" in shape else "constant")
        grid = sum(padded[reach + y :, reach + x :][: len(grid), : len(grid[0])] for x, y in steps) % 3
    expected = {(x - margin, y - margin, grid[y, x]) for y, x in numpy.argwhere(grid).tolist()}
    assert set(flat.evaluate("[(p.x, p.y, p.v) for p in marked]")) == expected
