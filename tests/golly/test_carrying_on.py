"""What is written, Golly carries on from, and so does flatlang. Spaceships have their published speeds."""

import pytest
from support.bgolly import golly_populations, needs_golly, opened, sample, soup
from support.running import EXAMPLES, finished, printed

from flatlang.base.diagnostics import FlatError

OWN_RULE = """
world {}:
    cell heat: -1..1
    cell wet: bool
    on cell:
        here.wet = count((here + way).heat == 1 for way in [(0, 1), (1, 0), (0, -1)]) == 1
        here.heat = 1 if (here + west).wet else -1 if here.heat == 1 else 0
for n in 1..40: (random(7), random(6)).heat = 1
run 2
"""


def assert_carried_on(world, file):
    world.picture(file)
    world.execute("run 5")
    populations = golly_populations(file, 5 + read_generation(file))
    assert populations[max(populations)] == world.evaluate("count(marked)") == opened(file, 5).reports["population"] > 0


def read_generation(file):
    return int(file.read_text().partition("Gen=")[2].partition("\n")[0] or 0)


@needs_golly
@pytest.mark.parametrize(
    ("rule", "name"),
    sample(
        [
            ("B013568/S01:T15,12", "a.rle"),
            ("B2/S34H:P16,13", "a.mc"),
            ("345/2/4:T15,12", "a.mc"),
            ("B03/S238", "a.mc"),
            ("R2,C3,M1,S4..9,B4..6,NM", "a.rle"),
        ],
        5,
    ),
)
def test_a_standard_rule(tmp_path, rule, name):
    assert_carried_on(opened(soup(tmp_path / "soup.rle", rule), 3), tmp_path / name)


@needs_golly
@pytest.mark.parametrize(("shape", "name"), [("9 by 8, wrap, hex", "a.mc"), ("9 by 8", "a.rle")])
def test_a_rule_of_ones_own(tmp_path, shape, name):
    world = finished(OWN_RULE.format(shape))
    world.picture(tmp_path / "Own.rule")
    assert_carried_on(world, tmp_path / name)


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("chance(0.5) and here.live", "goes by chance"),
        ("(here + (2, 0)).live", "more than one cell away"),
        ("not here.live", "changes empty space"),
        ("here.live and count(not p.live for p in here.around) == 8", "treats the world's edge otherwise"),
    ],
)
def test_a_rule_that_golly_cannot_have(tmp_path, value, words):
    world = finished(f"world 5 by 5:\n    cell live: bool\n    on cell: here.live = {value}")
    with pytest.raises(FlatError, match=words):
        world.picture(tmp_path / "Own.rule")


def test_b0_that_golly_takes_otherwise(tmp_path):
    with pytest.raises(FlatError, match="follow `life_with_b0`"):
        finished('use life\nworld 5 by 5, wrap follows life("B03/S238")').picture(tmp_path / "a.rle")


def test_a_table_written_by_hand_is_not_replaced(tmp_path):
    (tmp_path / "Own.rule").write_text("@RULE Own\n")
    with pytest.raises(FlatError, match="did not write"):
        finished(OWN_RULE.format("9 by 8")).picture(tmp_path / "Own.rule")


@pytest.mark.parametrize(
    ("shape", "cells", "found"),
    [
        ("unbounded from", "bo2bo$o$o3bo$4o!", "4 (-2, 0) 0"),  # the lightweight spaceship
        ("unbounded from", "2o$o!", "1 (0, 0) 1"),  # it becomes a block
        ("from", "x = 5, y = 5\n2$b3o!", "2 (0, 0) 0"),
    ],
)
def test_highway_finds_spaceships_and_oscillators(shape, cells, found):
    script = f'use life\nworld {shape} read_pattern() follows life("B3/S23")\n'
    script += "run 9 until highway\nprint period, drift, onset"
    assert printed(script, input=cells) == found + "\n"


@needs_golly
def test_a_soup_lives_until_its_population_repeats(tmp_path):
    finished(EXAMPLES / "soup_search.flat", params={"side": 6, "limit": 0}).picture(tmp_path / "soup.rle")
    found, populations = (
        finished(EXAMPLES / "soup_search.flat", params={"side": 6}),
        golly_populations(tmp_path / "soup.rle", 3000),
    )
    unsettled = [tick for tick in range(2900) if populations[tick] != populations[tick + 12]]
    assert found.reports == {"lifespan": max(unsettled) + 1, "population": populations[found.tick], "settled": True}
