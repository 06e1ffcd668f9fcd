"""The gallery. Every expected value comes from plain Python or from reasoning."""

import re
import runpy
import textwrap
from io import StringIO

import pytest
from support import gallery_oracles as oracles
from support.gallery_oracles import ARROWS, SQUARE, plus
from support.running import EXAMPLES, finished

from benchmarks.task_inputs import MAKERS
from benchmarks.tasks import TASKS, script_for
from flatlang.testing import failures, scripts_in


def source(name):
    return (EXAMPLES / f"{name}.flat").read_text()


def reports(name, also="", **params):
    return finished(source(name) + also, params=params).reports


def cells(name, field, **params):
    found = reports(name, f"report painted = [[p.x, p.y, int(p.{field})] for p in marked]\n", **params)
    return {(x, y): value for x, y, value in found["painted"]}, found


def drawing(name):
    return textwrap.dedent(source(name).split('"""')[1])


@pytest.mark.parametrize("path", scripts_in([EXAMPLES]), ids=lambda path: path.stem)
def test_it_passes_as_shipped(path):
    assert "\n\n".join(diagnostic.render() for diagnostic in failures(path)) == ""
    assert re.match(r"# \S.{10,}\n", path.read_text())


@pytest.mark.parametrize("task", [task for task in MAKERS if script_for(task).parent == EXAMPLES])
def test_a_shipped_answer_is_the_oracles(task, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", StringIO(script_for(task).with_suffix(".in").read_text()))
    runpy.run_path(str(TASKS / task / "oracle.py"))
    assert script_for(task).with_suffix(".out").read_text() == capsys.readouterr().out


@pytest.mark.parametrize("lasts", [0, 3, 9, 1000])
def test_fading_scent(lasts):
    width, height, scent, robots = 13, 6, {}, []
    for n in range(1, 201):
        robots.append(((7 * n % width, 5 * n % height), SQUARE[n % 4]))
        walking, robots = robots, []
        for place, (dx, dy) in walking:
            x, y = plus(place, (dx, dy))
            if 0 <= x < width and 0 <= y < height:
                robots.append(((x, y), (dx, dy)))
            elif place in scent:
                robots.append((place, (-dx, -dy)))
            elif lasts:
                scent[place] = lasts
        scent = {place: left - 1 for place, left in scent.items() if left > 1}
    painted, found = cells("fading_scent", "scent", lasts=lasts, robots=200)
    assert (painted, found["lost"]) == (scent, 200 - len(robots))


def test_edge_scent_loses_a_robot_for_each_edge_of_a_corner():
    lines = finished(source("edge_scent"), params={"orders": "F F RF RF FRFRF"}).console.output.getvalue().splitlines()
    assert lines[:5] == [
        "F is lost from (4, 2) facing north",
        "F is safe at (4, 2) facing north",
        "RF is lost from (4, 2) facing east",
        "RF is safe at (4, 2) facing east",
        "FRFRF is safe at (4, 1) facing south",
    ]


@pytest.mark.parametrize(("second", "steps"), [((7, 2), 1500), ((7, 2), 3066), ((0, 0), 500)])
def test_two_ants(second, steps):
    grid, places = oracles.ants([1, -1], SQUARE, [(0, 0), second], steps)
    painted, found = cells("two_ants", "color", second=second, steps=steps)
    assert (painted, [*map(tuple, found["places"])]) == (grid, places)


def test_hex_ant():
    grid, _ = oracles.ants([-1, -2, 0, 3, -2, -1, 2], oracles.HEX, [(0, 0)], 2000)
    assert cells("hex_ant", "color", steps=2000)[0] == grid


def test_a_hex_highway_drifts_as_reported():
    found = reports("hex_ant", table="R2R1R1", steps=10_000)
    start, end = (oracles.ants([2, 1, 1], oracles.HEX, [(0, 0)], 5000 + n * found["period"])[1][0] for n in (0, 100))
    assert start != end == plus(start, [100 * part for part in found["drift"]])


@pytest.mark.parametrize("table", ["RL", "{{{1,2,0},{0,8,0}}}"])
def test_turmite_finds_langtons_highway(table):
    found = reports("turmite", table=table)
    assert (found["period"], found["onset"], [*map(abs, found["drift"])]) == (104, 9977, [2, 2])


def test_turmite_without_a_highway():
    found = reports("turmite", table="LLRR", steps=3000)
    assert found["population"] == len(oracles.ants([-1, -1, 1, 1], SQUARE, [(0, 0)], 3000)[0])
    assert (found["period"], found["onset"], tuple(found["drift"])) == (0, 0, (0, 0))


def test_ant_on_life():
    def wrap(place):
        return place[0] % 78, place[1] % 44

    live, place, heading = set(), (39, 22), 0
    for _ in range(200):
        for _ in range(20):
            heading = (heading + (-1 if place in live else 1)) % 4
            live ^= {place}
            place = wrap(plus(place, SQUARE[heading]))
        live = oracles.generation(live, wrap)
    painted, found = cells("ant_on_life", "live", generations=200)
    assert (set(painted), tuple(found["place"])) == (live, place)


def test_the_gun_adds_a_glider_every_30_generations():
    assert [reports("life", generations=30 * n)["population"] for n in (0, 1, 4)] == [36, 41, 56]


def test_life_takes_another_pattern():
    live = {(1, 2), (2, 2), (0, 1), (1, 1), (1, 0)}
    for _ in range(100):
        live = oracles.generation(live)
    assert set(cells("life", "live", rle="b2o$2o$bo!", generations=100)[0]) == live


@pytest.mark.parametrize("twist", range(4))
def test_rotated_controls_lead_out_and_into_no_trap(twist):
    tiles = oracles.tiles_of(drawing("rotated_controls"))
    place = next(place for place, glyph in tiles.items() if glyph == "@")
    shortest = oracles.distances(place, lambda p: [q for s in SQUARE if tiles.get(q := plus(p, s), "*") != "*"])
    presses = reports("rotated_controls", twist=twist)["presses"]
    for press in presses:
        ahead = plus(place, SQUARE[("URDL".index(press) + twist) % 4])
        place = ahead if ahead in tiles else place
        assert tiles[place] != "*"
    assert tiles[place] == "F"
    assert len(presses) <= shortest[place] + 2


def walk(tiles, place, key):
    ahead = plus(place, ARROWS[key])
    return place if tiles.get(ahead, "#") == "#" else ahead


def press_on_mirrors(tiles, place, swapped, key):
    other = {"L": "R", "R": "L", "U": "D", "D": "U"}[key]
    ahead = walk(tiles, place, other if ("M" if key in "LR" else "W") in swapped else key)
    return ahead, swapped ^ ({tiles[ahead]} & {"M", "W"}) if ahead != place else swapped


def press_on_ice(tiles, place, nothing, key):
    while (ahead := walk(tiles, place, key)) != place:
        place = ahead
    return place, nothing


def press_on_portals(tiles, place, nothing, key):
    ahead = walk(tiles, place, key)
    if ahead != place and tiles[ahead].islower():
        (ahead,) = (other for other, glyph in tiles.items() if glyph == tiles[ahead] and other != ahead)
    return ahead, nothing


def press_on_doors(tiles, place, keys, key):
    glyph = tiles[ahead := walk(tiles, place, key)]
    if glyph.isupper() and glyph.lower() not in keys:
        return place, keys
    return ahead, keys | {glyph} if glyph.islower() else keys


@pytest.mark.parametrize(
    ("name", "press", "goal"),
    [
        ("mirror_tiles", press_on_mirrors, "F"),
        ("ice", press_on_ice, "F"),
        ("portals", press_on_portals, "$"),
        ("keys_and_doors", press_on_doors, "$"),
    ],
)
def test_a_maze_is_solved_in_the_fewest_presses(name, press, goal):
    tiles = oracles.tiles_of(drawing(name))
    state = (next(place for place, glyph in tiles.items() if glyph == "@"), frozenset())
    reached = oracles.distances(state, lambda state: [press(tiles, *state, key) for key in ARROWS])
    presses = reports(name)["presses"]
    for key in presses:
        state = press(tiles, *state, key)
    assert tiles[state[0]] == goal
    assert len(presses) == min(length for (place, _), length in reached.items() if tiles[place] == goal)


def test_termites_pile_up_their_chips_and_lose_none():
    painted, found = cells("termites", "ground")
    assert found["chips"] - 60 <= len(painted) <= found["chips"]
    buried = [(x, y) for x, y in painted if all(((x + dx) % 78, (y + dy) % 44) in painted for dx, dy in SQUARE)]
    # Scattered at a density of 0.2, one chip in 625 has a chip on each side.
    assert found["buried_after"] == len(buried) > len(painted) / 4


def test_a_fire_spreads_by_one_side_a_tick():
    still = {"growth": 0.0, "lightning": 0.0, "density": 0.7, "size": (30, 20)}
    forest, _ = cells("forest_fire", "land", steps=0, **still)
    reach = oracles.distances((15, 10), lambda place: [plus(place, s) for s in SQUARE if plus(place, s) in forest])
    tree, fire, embers = 1, 2, 3
    wanted = {place: {9: fire, 8: embers}.get(reach.get(place), tree) for place in forest if reach.get(place, 99) >= 8}
    assert fire in wanted.values()
    assert cells("forest_fire", "land", steps=9, **still)[0] == wanted


def test_trees_grow_at_their_rate():
    found = reports("forest_fire", density=0.0, lightning=0.0, growth=0.1, steps=5, size=(100, 100))
    assert found["trees"] == pytest.approx(10_000 * (1 - 0.9**5), abs=250)  # five standard deviations


def test_schelling_keeps_its_people_and_sorts_them():
    before, after = cells("schelling", "home", steps=0)[0], cells("schelling", "home")[0]
    assert sorted(before.values()) == sorted(after.values())

    def shares(homes):
        for (x, y), color in homes.items():
            near = [homes.get(((x + dx) % 78, (y + dy) % 44)) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
            yield near.count(color) / (8 - near.count(None)) if any(near) else 1

    assert sum(shares(before)) / len(before) == pytest.approx(0.5, abs=0.03)
    assert min(shares(after)) >= 0.4
    assert sum(shares(after)) / len(after) > 0.7
