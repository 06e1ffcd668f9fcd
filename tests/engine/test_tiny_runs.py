"""A world makes its fast paths only once it has been asked for enough."""

import pytest

from flatlang.api import Interpreter
from flatlang.base.subset import LARGEST
from flatlang.stencils.driver import Stencils

ANT = """
world unbounded:
    cell n: 0..1
agent Ant:
    on step: here.n = 1; move
spawn Ant at (0, 0)
"""
COUNTER = "let gain = 1\nworld 1 by 1:\n    cell n: int\n    on cell: here.n += gain\n"


@pytest.fixture
def early_paths():
    """The default stands here."""


@pytest.mark.parametrize(
    ("world", "runs", "has_paths"),
    [
        (ANT, "run 100", False),
        (ANT, "run 5000", True),
        (COUNTER, "run 100", False),
        (COUNTER, "repeat 50: run 100", True),
    ],
)
@pytest.mark.parametrize("warm_up", [0, LARGEST])
def test_fast_paths_are_made_once_they_may_pay_whenever_compiling_is_due(world, runs, has_paths, warm_up):
    interpreter = Interpreter()
    interpreter.world.tiers.warm_up = warm_up
    interpreter.execute(world + runs)
    assert ("paths" in vars(interpreter.runner)) == has_paths
    assert interpreter.evaluate("sum(p.n for p in marked) == tick")


def test_a_tiny_run_between_long_ones_keeps_the_walker_right():
    interpreter = Interpreter()
    interpreter.execute(ANT + "run 200000; run 3; run 200000; run 1")
    assert interpreter.evaluate("(count(marked), first(Ant).y)") == (400004, 400004)


def test_a_tiny_run_does_not_keep_a_stencil_that_no_longer_fits(monkeypatch):
    monkeypatch.setattr(Stencils, "worth", {True: 0})
    interpreter = Interpreter()
    interpreter.execute(COUNTER + "run 2 until stable")
    assert interpreter.world.kernel.STENCILLED
    interpreter.execute("gain = 5; run 1")
    assert interpreter.evaluate("(0, 0).n") == 7
