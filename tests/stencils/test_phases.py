"""Phases of `on cell`, on the plain engine and on vector rows."""

import pytest
from support.running import finished

from flatlang.stencils.driver import Stencils

SCRIPT = """use life
world {shape} follows life("B3/S23"):
    on cell: pass
    then: here.live = (here + west).live
    then: here.live = count(p.live for p in here.around) in (2..3 if here.live else 3..3)
for p in {cells}: p.live = true
run {ticks}
print sorted(marked)
"""
GLIDER = {(1, 2), (2, 1), (0, 0), (1, 0), (2, 0)}


def life(cells, place):
    near = [place(x + a, y + b) for x, y in cells for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]
    return {p for p in near if near.count(p) == 3 or (near.count(p) == 2 and p in cells)}


@pytest.mark.parametrize("shape", ["unbounded", "20 by 9, wrap"])
def test_each_phase_sees_the_one_before(shape, jit, monkeypatch):
    monkeypatch.setattr(Stencils, "worth", {True: 0, False: 0})
    place = (lambda x, y: (x, y)) if shape == "unbounded" else (lambda x, y: (x % 20, y % 9))
    cells, ticks = GLIDER, 60 if jit else 2
    for _ in range(ticks):
        cells = life({place(x + 1, y) for x, y in life(cells, place)}, place)
    run = finished(SCRIPT.format(shape=shape, cells=sorted(GLIDER), ticks=ticks), jit=jit)
    assert (run.console.output.getvalue(), run.world.kernel.STENCILLED) == (f"{sorted(cells)}\n", jit)


def test_a_cycle_is_of_whole_ticks(jit, monkeypatch):
    monkeypatch.setattr(Stencils, "worth", {True: 0, False: 0})
    script = """world 6 by 1, wrap:
    cell live: bool
    on cell: here.live = (here + west).live
    then: here.live = (here + west).live
(0, 0).live = true
run until repeats
print period, onset
run 1000
print marked
"""
    assert finished(script, jit=jit).console.output.getvalue() == "3 0\n[(2, 0)]\n"
