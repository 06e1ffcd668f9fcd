"""Every clause of `plan` against a search written here, on random puzzles, and replayed on the plain engine."""

import random
from heapq import heappop, heappush
from pathlib import Path

import pytest
from support.running import FACTOR, printed, script_of

from flatlang.testing import failures, scripts_in

STEPS = {"U": (0, 1), "D": (0, -1), "L": (-1, 0), "R": (1, 0), "W": (0, 0)}
WIDTH, HEIGHT = 4, 3

# A hero pushes a crate to the flag. A dog paces its row when ticks run, and a gate is shut at every third tick.
YARD = """
use arrows
param route = ""
world from read_all():
    cell tile: floor "." | wall "#" | mud "~" | slide "_" | fire "!" | gate "|" | flag "F"
    cell crate: bool
    var beat = 0
    on tick: beat = (beat + 1) % 3
    on glyph "$": here.crate = true
agent Dog "d":
    on spawn: face east
    on step:
        if ahead.inside and ahead.tile != wall: move
        else: turn back
agent Hero "@" follows arrows:
    var paid = UNIT * 3
    on "W": paid += UNIT
    on move:
        if there.tile == wall or (there.tile == gate and beat == 0): cancel
        if there.crate:
            if not (there + way).inside or (there + way).tile == wall: cancel
            there.crate = false
            (there + way).crate = true
    on enter: paid += UNIT * (3 if here.tile == mud else 0 if here.tile == slide else 1)
let hero = first(Hero)
let target = find("F")
def is_rough(column): return all(p.tile != slide for p in cells if p.x == column)
def is_hurt(): return hero.here.tile == fire or any(Dog at hero.here)
def is_done(): return hero.here == target and not (0, 0).crate
if route == "":
    let found = plan hero until here == target and not (0, 0).crate CLAUSES
    if found.found: print found.cost, "-" + join(found, "")
else:
    for key in route[1..]:
        send key to hero
        TICK
        expect SAFE
    expect is_done()
    print COST
"""
GUESS = "estimating UNIT * count(c != x and is_rough(c) for c in min(x, target.x)..max(x, target.x))"


def random_map(seed, placed, filling):
    """As a text, and as the mark at each place."""
    chance = random.Random(seed)
    marks = [*placed, *chance.choices(filling, k=WIDTH * HEIGHT - len(placed))]
    chance.shuffle(marks)
    text = "\n".join("".join(marks[row * WIDTH :][:WIDTH]) for row in range(HEIGHT))
    return text, dict(zip(((x, y) for y in reversed(range(HEIGHT)) for x in range(WIDTH)), marks, strict=True))


class Yard:
    def __init__(self, seed, clauses):
        self.text, self.grid = random_map(seed, "@F$d", "....#~~_!|")
        self.at, self.clauses = {mark: place for place, mark in self.grid.items()}, clauses

    def step(self, state, key):
        hero, crate, dog, way, tick = state
        to = (hero[0] + STEPS[key][0], hero[1] + STEPS[key][1])
        past, paid = (to[0] + STEPS[key][0], to[1] + STEPS[key][1]), int(key == "W")
        is_open = self.grid.get(to, "#") != "#" and (self.grid[to] != "|" or tick % 3 != 0)
        if key != "W" and is_open and (to != crate or self.grid.get(past, "#") != "#"):
            hero, crate, paid = to, past if to == crate else crate, {"~": 3, "_": 0}.get(self.grid[to], 1)
        if "ticking" in self.clauses:
            is_free = self.grid.get((dog[0] + way, dog[1]), "#") != "#"
            dog, way, tick = (dog[0] + way * is_free, dog[1]), way if is_free else -way, (tick + 1) % 3
        if "avoiding" in self.clauses and (self.grid[hero] == "!" or hero == dog):
            return None
        return (hero, crate, dog, way, tick), paid if "minimizing" in self.clauses else 1

    def best(self):
        """The cost and the commands, by cost, then length, then the order of the commands."""
        waiting, done = [(0, 0, (), (self.at["@"], self.at["$"], self.at["d"], 1, 0))], set()
        while waiting:
            cost, length, route, state = heappop(waiting)
            if state[0] == self.at["F"] and state[1] != (0, 0):
                return cost, "".join("UDLRW"[rank] for rank in route)
            if state not in done:
                done.add(state)
                for rank, key in enumerate(STEPS):
                    if moved := self.step(state, key):
                        heappush(waiting, (cost + moved[1], length + 1, (*route, rank), moved[0]))
        return None


MIXES = [
    ("avoiding is_hurt()", 1),
    ("minimizing paid", 0.25),
    ("within UNIT * 4 minimizing paid avoiding is_hurt()", 0.25),
    (f"{GUESS} avoiding is_hurt() within 4", 1),
    (f"minimizing paid {GUESS}", 1),
    (f"minimizing paid {GUESS} within UNIT * 4", 0.25),
    ("quickly", 1),
    ("quickly minimizing paid within 4 estimating -x", 1),
    ("ticking avoiding is_hurt() within 9", 1),
    (f"ticking within 7 minimizing paid avoiding is_hurt() {GUESS}", 1),
]


@pytest.mark.parametrize(("clauses", "unit"), MIXES)
def test_clauses(clauses, unit, eager):
    parts = {
        "CLAUSES": clauses,
        "TICK": "run 1" if "ticking" in clauses else "pass",
        "SAFE": "not is_hurt()" if "avoiding" in clauses else "true",
        "COST": "hero.paid - UNIT * 3" if "minimizing" in clauses else "len(route) - 1",
        "UNIT": str(unit),
    }
    text = YARD
    for word, part in parts.items():
        text = text.replace(word, part)
    script, outcomes = script_of(text), set()
    most = int(clauses.replace("UNIT * ", "").partition("within ")[2][:1] or 99)
    for seed in range(14 * FACTOR):
        yard = Yard(seed, clauses)
        best, lines = yard.best(), printed(script, input=yard.text, jit=FACTOR > 1 or "ticking within" in clauses)
        outcomes.add(bool(lines))
        assert bool(lines) == bool(best and best[0] <= most), yard.text
        if lines:
            cost, route = lines.split()
            assert printed(script, input=yard.text, jit=False, params={"route": route}) == cost + "\n"
            assert float(cost) <= most * unit if "quickly" in clauses else float(cost) == best[0] * unit
            assert "quickly" in clauses or "estimating" in clauses or route[1:] == best[1], yard.text
    assert outcomes == {False, True}


# Rovers block one another, and fall down pits. One that reaches a nest leaves a rover that takes no commands.
ROVERS = """
use arrows
param route = ""
world from read_all():
    cell tile: floor "." | wall "#" | mud "~" | pit "!" | nest "%" | dock "F"
    var fuel = 0
agent Rover "@" follows arrows:
    on move: if there.tile == wall or any(Rover at there): cancel
    on enter:
        fuel += 3 if here.tile == mud else 1
        if here.tile == nest:
            here.tile = floor
            spawn Rover at here - way
        if here.tile == pit: remove
let crew = list(Rover)
def is_done(): return count(rover.here.tile == dock for rover in Rover) == 2
if route == "":
    let found = plan Rover until is_done() CLAUSES
    if found.found: print found.cost, "-" + join(["{rover.number}{key}" for rover, key in found], "")
else:
    for at in 1..len(route) // 2: send route[2 * at] to crew[int(route[2 * at - 1]) - 1]
    expect is_done()
    print COST
"""


def best_for_rovers(grid, is_weighted):
    waiting, done = [(0, 0, (), tuple(place for place in grid if grid[place] == "@"), ())], set()
    while waiting:
        cost, length, route, crew, left = heappop(waiting)
        if sum(grid.get(place) == "F" for place in crew + left) == 2:
            return f"{cost} -" + "".join(f"{rover + 1}{'UDLR'[rank]}" for rover, rank in route)
        for rover, place in enumerate(crew) if (crew, left) not in done else ():
            for rank, key in enumerate("UDLR"):
                to = (place[0] + STEPS[key][0], place[1] + STEPS[key][1])
                if grid.get(to, "#") != "#" and to not in crew + left:
                    after = (*crew[:rover], (9, 9) if grid[to] == "!" else to, *crew[rover + 1 :])
                    paid = 3 if is_weighted and grid[to] == "~" else 1
                    hatched = (place,) if grid[to] == "%" and not left else left
                    heappush(waiting, (cost + paid, length + 1, (*route, (rover, rank)), after, hatched))
        done.add((crew, left))
    return ""


@pytest.mark.parametrize("clauses", ["", "minimizing fuel"])
def test_several_agents(clauses, eager):
    script = script_of(ROVERS.replace("CLAUSES", clauses).replace("COST", "fuel" if clauses else "len(route) // 2"))
    answers = set()
    for seed in range(10 * FACTOR):
        text, grid = random_map(seed, "@@@FF%", ".###~~!")
        answers.add(best := best_for_rovers(grid, bool(clauses)))
        assert printed(script, input=text, jit=FACTOR > 1 or bool(clauses)).strip() == best, text
        if best:
            cost, route = best.split()
            assert printed(script, input=text, jit=False, params={"route": route}) == cost + "\n"
    assert len(answers) > 5


@pytest.mark.parametrize("path", scripts_in([Path(__file__).parent / "corners"]), ids=lambda path: path.stem)
def test_corners(path, eager):
    assert [diagnostic.render() for diagnostic in failures(path, jit=FACTOR > 1)] == []
