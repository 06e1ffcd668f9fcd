"""A world makes its fast paths only once it has been asked for enough."""

import pytest

from flatlang.api import Interpreter
from flatlang.base.subset import LARGEST

ANT = """
world unbounded:
    cell lit: bool
agent Ant:
    on step: here.lit = not here.lit; move
spawn Ant at (0, 0)
"""


@pytest.fixture
def early_paths():
    """The default stands here."""


@pytest.mark.parametrize(
    ("runs", "has_paths"), [("run 100", False), ("run 5000", True), ("for i in 1..50: run 100", True)]
)
@pytest.mark.parametrize("warm_up", [0, LARGEST])
def test_tiny_runs_add_up_whenever_compiling_is_due(runs, has_paths, warm_up):
    interpreter = Interpreter()
    interpreter.world.tiers.warm_up = warm_up
    interpreter.execute(ANT + runs)
    assert ("paths" in vars(interpreter.runner)) == has_paths
    assert interpreter.evaluate("count(marked) == tick")
