"""The gallery's models, against what is published of them, or against plain Python."""

from itertools import pairwise, product
from math import exp
from statistics import correlation, mean

import pytest
from support import gallery_oracles as oracles
from support.gallery_oracles import SQUARE, plus
from support.running import EXAMPLES, finished


def source(name):
    return (EXAMPLES / f"{name}.flat").read_text()


def reports(name, also="", **params):
    return finished(source(name) + also, params=params).reports


def test_wolves_and_sheep_cycle_with_the_wolves_behind():
    """As in Lotka and Volterra's equations. In NetLogo's model, grass lets both last."""
    census = "let counts = []\nrepeat 300: run 4; counts.append([count(Sheep), count(Wolf)])\nreport counts\n"
    sheep, wolves = zip(*reports("grazing", census)["counts"], strict=True)
    assert 0 < min(wolves) < mean(wolves) < mean(sheep)
    lag = 8
    assert correlation(sheep[:-lag], wolves[lag:]) > 0.3 > -0.3 > correlation(wolves[:-lag], sheep[lag:])


def test_ants_use_up_the_nearest_food_first_and_lose_none():
    """As NetLogo's do."""
    found = reports("foraging_ants", "report carried = count(ant.carrying for ant in Ant)\n")
    near, middle, far = found["left_in_piles"]
    assert near < middle < far
    pile = 4 * sum(x * x + y * y <= 16 for x, y in product(range(-4, 5), repeat=2))
    assert near + middle + far + found["carried"] + found["delivered"] == 3 * pile
    assert found["delivered"] > 1.2 * reports("foraging_ants", drop=0.0)["delivered"]


def test_sugarscape_grows_unequal():
    """In Growing Artificial Societies, chapter 2, the Gini coefficient goes from about 0.23 to about 0.5."""
    found = reports("sugarscape", "report wealths = [forager.wealth for forager in Forager]\n")
    wealths = found["wealths"]
    gini = mean(abs(a - b) for a, b in product(wealths, repeat=2)) / (2 * mean(wealths))
    assert found["gini_before"] == pytest.approx(0.23, abs=0.03)
    assert found["gini_after"] == round(gini, 3) == pytest.approx(0.5, abs=0.06)


def test_a_flock_forms_only_below_a_level_of_noise():
    """Vicsek and others, 1995. The mean of 400 random unit vectors is about 1 / 20 long."""
    calm, noisy = (reports("flocking", noise=noise)["alignment_after"] for noise in (0.1, 0.9))
    assert noisy < 3 / 20 < 0.8 < calm


@pytest.mark.parametrize("contagion", [0.02, 0.1])
def test_an_epidemic_among_travellers_has_kermack_and_mckendricks_final_size(contagion):
    people, first_cases = 1000, 20
    reproduction = contagion * 6 * 9 * people / (50 * 50)  # for 6 days, on 9 cells
    spared = 0
    for _ in range(100):
        spared = (people - first_cases) * exp(-reproduction * (1 - spared / people))
    settings = {"people": people, "first_cases": first_cases, "size": (50, 50), "travel": 1.0, "steps": 1000}
    assert reports("epidemic", contagion=contagion, **settings)["spared"] == pytest.approx(spared, abs=50)


def test_gray_scott_follows_its_equations():
    width, height, steps = 24, 16, 40
    places = [(x, y) for y in reversed(range(height)) for x in range(width)]
    v = {(x, y): 0.25 * any((x - a) ** 2 + (y - b) ** 2 <= 16 for a, b in [(8, 8), (13, 11)]) for x, y in places}
    u = {place: 1 - 2 * v[place] for place in places}

    def laplacian(field, x, y):
        return sum(field[(x + dx) % width, (y + dy) % height] for dx, dy in SQUARE) - 4 * field[x, y]

    for _ in range(steps):
        u, v = (
            {p: u[p] + 0.16 * laplacian(u, *p) - u[p] * v[p] ** 2 + 0.035 * (1 - u[p]) for p in places},
            {p: v[p] + 0.08 * laplacian(v, *p) + u[p] * v[p] ** 2 - (0.035 + 0.065) * v[p] for p in places},
        )
    found = reports("gray_scott", "report v = [p.v for p in cells]\n", size=(width, height), steps=steps)
    assert found["v"] == pytest.approx([*v.values()], abs=1e-12)


def test_gray_scotts_spots_divide():
    """Pearson, 1993, has self-replicating spots at this feed and kill."""
    found = reports("gray_scott")
    assert found["spots_before"] == 1 < 8 < found["spots_after"]


def test_an_evacuation_goes_downhill_and_is_held_up_by_its_doors():
    tiles = oracles.tiles_of(source("evacuation").split('"""')[1])
    fields = [
        oracles.distances(door, lambda p: [plus(p, step) for step in SQUARE if tiles.get(plus(p, step), "#") != "#"])
        for door in tiles
        if tiles[door] == "E"
    ]
    film = "let film = []\nwhile any(Person): film.append([(each.number, each.here) for each in Person]); run 1\n"
    film = reports("evacuation", film + "report film\n", steps=0, people=100)["film"]
    frames = [{number: tuple(place) for number, place in frame} for frame in film]
    for before, after in pairwise(frames):
        assert len({*after.values()}) == len(after)
        for number, place in before.items():
            here, there = (min(field[each] for field in fields) for each in (place, after.get(number, place)))
            assert here - there in (0, 1)
            assert (number not in after) == (here == 0)
    # A door lets out at most one a tick, and one in two ticks while there is a queue.
    assert 100 / 2 <= len(frames) <= 2 * 100
