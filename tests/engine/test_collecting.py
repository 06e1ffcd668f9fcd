"""A removed agent keeps its fields for as long as anything holds it, and no longer takes up memory after that."""

import pytest
from support.running import finished

from flatlang.kernel.shared import RECORDS

SCRIPT = """
world 4 by 4:
    cell owner: Fly
    cell guests: list[Fly, 2]
    var first: Fly
    var pair: (int, Fly)
    var some: list[Fly, 3]
    var latest: Fly
agent Fly:
    var born = tick
    var mate: Self
    on step:
        mate = self
        latest = self
        here.owner = self
        if born == 5 and x_is_zero():
            {keeping}
        spawn Fly at here
        remove
    def x_is_zero() -> bool: return here.x == 0
for x in 0..3: repeat 5: spawn Fly at (x, 0)
run 10
{between}
run 400
"""


@pytest.mark.parametrize(
    ("keeping", "between", "kept", "born"),
    [
        ("first = self", "", "first", 5),
        ("pair = (1, self)", "", "pair[1]", 5),
        ("some = [self]", "", "some[0]", 5),
        ("(0, 3).owner = self", "", "(0, 3).owner", 5),
        ("(0, 3).guests = [self]", "", "(0, 3).guests[0]", 5),
        ("first = self", "let held = latest", "held", 8),
        ("some = [self]", "let held = some[0]\nsome = []", "held", 5),
        ("first = self", "latest.mate = first\nfirst = latest", "first.mate", 5),
    ],
)
def test_what_is_held_is_kept_and_the_rest_is_freed(eager, keeping, between, kept, born):
    world = finished(SCRIPT.format(keeping=keeping, between=between))
    assert world.evaluate(f"({kept}.born, {kept}.alive)") == (born, False)
    assert world.world.kernel.roster[RECORDS] < 2000
