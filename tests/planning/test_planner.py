"""The planner against brute force, over worlds modelled again here in plain Python."""

import io
import random
from functools import cache
from itertools import count, product

import pytest
from support.running import finished, printed, script_of

from flatlang.api import Interpreter
from flatlang.base import limits
from flatlang.base.diagnostics import Interrupted, RunError
from flatlang.planning.planner import Search

STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}

WORKSHOP = """
use arrows
world from read_all():
    cell tile: floor "." | wall "#" | mud "~" | free "_" | trap "*" | lever "/" | gate "|" | finish "F"
    cell cracked: bool
    var open: bool
    on glyph "%": here.cracked = true
agent Coin "o"
agent Box "$" follows arrows:
    on move:
        if there.tile == wall or any(Box at there): cancel
    on enter:
        if here.tile == trap:
            spawn Coin at here - way
            remove
agent Player "@" follows arrows:
    var effort = 0
    on move:
        if there.tile == wall or (there.tile == gate and not open): cancel
        ask Box at there: move way
        if any(Box at there): cancel
    on enter:
        if (here - way).cracked: (here - way).tile = wall
        if here.tile == trap: remove
        if here.tile == lever: open = not open
        ask Coin at here: remove
        effort += 4 if here.tile == mud else 0 if here.tile == free else 1
let route = plan first(Player) until here.tile == finish and count(Coin) == 0{}
if route.found: print route.cost, join(route, "")
else: print "none"
"""


def random_grid(seed, height, width, filling, placed):
    chance = random.Random(seed)
    marks = [*placed, *chance.choices(filling, k=height * width - len(placed))]
    chance.shuffle(marks)
    return dict(zip(product(range(height), range(width)), marks, strict=True))


def drawn(grid):
    return "".join("\n" * (column == 0 < row) + mark for (row, column), mark in grid.items())


def places(grid, mark):
    return frozenset(place for place in grid if grid[place] == mark)


def beside(place, key):
    return place[0] + STEPS[key][0], place[1] + STEPS[key][1]


def workshop_move(grid, state, key):
    """The next state and the effort, or None if the player is lost or stays."""
    player, boxes, coins, fallen, is_open = state
    to = beside(player, key)
    past = beside(to, key)
    if grid.get(to, "#") in "#*" or to in fallen or (grid[to] == "|" and not is_open):
        return None
    if to in boxes:
        if grid.get(past, "#") == "#" or past in fallen | boxes:
            return None
        boxes = boxes - {to} if grid[past] == "*" else boxes - {to} | {past}
    fallen |= {player} if grid[player] == "%" else set()
    return (to, boxes, coins - {to}, fallen, is_open != (grid[to] == "/")), {"~": 4, "_": 0}.get(grid[to], 1)


def best_in_workshop(grid, is_weighted):
    """Relaxes until nothing improves: by cost, then length, then the order of the commands."""
    start = (*places(grid, "@"), places(grid, "$"), places(grid, "o"), frozenset(), False)
    best, changed = {start: (0, 0, ())}, [start]
    for state in changed:
        cost, length, route = best[state]
        for rank, key in enumerate(STEPS):
            if moved := workshop_move(grid, state, key):
                offer = (cost + (moved[1] if is_weighted else 1), length + 1, (*route, rank))
                if moved[0] not in best or offer < best[moved[0]]:
                    best[moved[0]] = offer
                    changed.append(moved[0])
    wins = [offer for state, offer in best.items() if grid[state[0]] == "F" and not state[2]]
    return f"{min(wins)[0]} {''.join('UDLR'[rank] for rank in min(wins)[2])}" if wins else "none"


def output(script, jit, **settings):
    interpreter = Interpreter(output=io.StringIO(), jit=jit, **settings)
    interpreter.run(script)
    return interpreter.console.output.getvalue()


@pytest.mark.parametrize("is_weighted", [False, True])
def test_plans_are_those_of_brute_force(is_weighted, jit):
    text = WORKSHOP.format(" minimizing effort" if is_weighted else "")
    script, answers = script_of(text if is_weighted else text.replace("effort +=", "let unused =")), []
    for seed in range(40 if jit else 12):
        grid = random_grid(seed, 3, 5, "....~~__#*%|/", "@F$$o")
        answers.append(best_in_workshop(grid, is_weighted))
        assert output(script, jit, input=drawn(grid)).strip() == answers[-1], drawn(grid)
    assert "none" in answers and len(set(answers)) > 5


# The agent is never told `turned`, which a tile flips, nor `soft`, which shows only in its effort.
FOG = """
use arrows
param true_soft = false
param true_swapped = false
param true_turned = false
world from read_block():
    cell tile: floor "." | wall "#" | trap "*" | flip "/" | mud "~" | sand ":" | finish "F"
    on glyph "@": pass
    hidden soft: bool = true_soft
agent Player follows arrows:
    hidden swapped: bool
    hidden turned: bool
    var effort = 0
    on command:
        if swapped and key in "LR": key = "L" if key == "R" else "R"
        if turned and key in "UD": key = "U" if key == "D" else "D"
        EFFORT
    on move:
        if there.tile == wall: cancel
    on enter:
        if here.tile == trap: remove
        if here.tile == flip: turned = not turned
let player = spawn Player(swapped = true_swapped, turned = true_turned) at find("@")
while player.here.tile != finish:
    let route = plan player until here.tile == finish MINIMIZING
    if not route.found: break
    print route.cost, join(route, "")
    send route to player
"""
EFFORT = "effort += 3 if here.tile == (mud if soft else sand) else 1"
OPPOSITE = dict(zip("UDLR", "DURL", strict=True))


class Fog:
    """A state is the place and the three hidden values."""

    def __init__(self, grid, is_weighted):
        self.grid, self.is_weighted = grid, is_weighted
        self.wins_within = cache(self._wins_within)

    def move(self, state, key):
        place, soft, swapped, turned = state
        effort = 3 if self.is_weighted and self.grid[place] == "~:"[not soft] else 1
        to = beside(place, OPPOSITE[key] if (swapped if key in "LR" else turned) else key)
        if self.grid.get(to, "#") == "#":
            return state, effort
        return (to, soft, swapped, turned != (self.grid[to] == "/")), effort

    def outcomes(self, belief, key):
        """A belief holds each state with what it may yet spend."""
        groups = {}
        for state, left in belief:
            after, effort = self.move(state, key)
            groups.setdefault(after[0], set()).add((after, left - effort))
        return [frozenset(group) for group in groups.values()]

    def _wins_within(self, belief):
        tile = self.grid[next(iter(belief))[0][0]]
        if tile == "*" or min(left for _, left in belief) < 0:
            return False
        return tile == "F" or any(all(map(self.wins_within, self.outcomes(belief, key))) for key in STEPS)

    def worst_cost(self, states):
        most = 30 if self.is_weighted else 16
        budgets = (budget for budget in range(most) if self.wins_within(frozenset(product(states, [budget]))))
        return next(budgets, None)

    def check(self, truth, lines):
        """Each plan has the lowest worst case, keeps to it, and ends where the settings part or the goal is met."""
        states = {(truth[0], *values) for values in product([False, True], repeat=3)}
        for line in lines:
            cost, route = line.split()
            assert int(cost) == self.worst_cost(states)
            belief = frozenset(product(states, [int(cost)]))
            for done, key in zip(count(1), route):
                outcomes, truth = self.outcomes(belief, key), self.move(truth, key)[0]
                assert all(map(self.wins_within, outcomes))
                assert (len(outcomes) > 1 or self.grid[truth[0]] == "F") == (done == len(route))
                belief = next(group for group in outcomes if any(state == truth for state, _ in group))
            states = {state for state, _ in belief}
        assert self.grid[truth[0]] == "F" if lines else self.worst_cost(states) is None


@pytest.mark.parametrize("is_weighted", [False, True])
def test_strategies_for_hidden_fields_are_those_of_brute_force(is_weighted, jit):
    text = FOG.replace("EFFORT", EFFORT if is_weighted else "pass")
    script, won = script_of(text.replace("MINIMIZING", "minimizing effort" * is_weighted)), []
    for seed in range(16):
        grid = random_grid(seed, 3, 4, ".#***/~:", "@F")
        values = random.Random(seed).choices([False, True], k=3)
        params = dict(zip(["true_soft", "true_swapped", "true_turned"], values, strict=True))
        lines = output(script, jit, input=drawn(grid), params=params).splitlines()
        Fog(grid, is_weighted).check((*places(grid, "@"), *values), lines)
        won.append(bool(lines))
    assert any(won) and not all(won)


LITTERER = """
world unbounded:
    cell paint: 0..3
    var total = 0
agent Litter
agent Walker:
    on "F":
        print "walking"
        here.paint = 2
        spawn Litter at here
        total += 1
        jump here + north * 50
        TROUBLE
let walker = spawn Walker at (0, 0)
spawn Litter at (5, 5)
print random(100)
"""


def world_of(interpreter):
    names, world = interpreter.world.names, interpreter.world
    agents = [[(agent, names["place_of"](agent)) for agent in names["agents_of"](kind)] for kind in (1, 2)]
    total = world.read(world.outline.world.fields["total"], 0)
    return agents, total, names["marked"](), names["cell_total"](), world.tick, names["random_bits"]()


@pytest.mark.parametrize(
    ("trouble", "goal", "error", "words"),
    [
        ("pass", "total == 9", None, ""),
        ("if total == 9: here.paint = total", "false", RunError, "while planning"),
        ("while total == 9: pass", "false", Interrupted, "time limit"),
        ("pass", "false", RunError, "limit of 40 states"),
    ],
)
def test_a_plan_leaves_no_trace(trouble, goal, error, words, jit, monkeypatch):
    monkeypatch.setattr(limits, "PLAN_STATES", 40)
    text, interpreter = LITTERER.replace("TROUBLE", trouble), Interpreter(output=io.StringIO(), jit=jit)
    script = script_of(f"{text}let route = plan walker until {goal}")
    if error:
        with pytest.raises(error) as caught:
            interpreter.run(script, timeout=0.5 if error is Interrupted else None)
        assert words in caught.value.diagnostics[0].render()
    else:
        interpreter.run(script)
    untouched = finished(text, jit=jit)
    assert world_of(interpreter) == world_of(untouched)
    assert interpreter.console.output.getvalue() == untouched.console.output.getvalue()
    assert not interpreter.console.muted


def test_alike_agents_are_one_state(jit, monkeypatch):
    """A keeper and four boxes have 5 * 4 * 3 * 2 arrangements on a ring of five, and just 5 if boxes are alike."""
    monkeypatch.setattr(limits, "PLAN_STATES", 5)
    text = """
world 5 by 1, wrap
agent Box
agent Keeper:
    on "swap":
        let spot = here
        ask Box at here + east: jump spot
        move east
let keeper = spawn Keeper at (0, 0)
for x in 1..4: spawn Box at (x, 0)
print (plan keeper until all(box.x == 9 for box in Box)).found
"""
    assert printed(text, jit=jit) == "false\n"


def test_an_endless_search_is_refused(eager):
    text = 'world unbounded\nagent Runner:\n    on "F": move\nspawn Runner at (0, 0)\n'
    with pytest.raises(RunError, match="new cells"):
        printed(text + "print plan first(Runner) until here.x == 1")


@pytest.mark.parametrize(
    ("script", "path"),
    [(WORKSHOP.format(" minimizing effort"), "best_route"), (FOG.replace("EFFORT", "pass"), "best_strategy")],
    ids=["route", "strategy"],
)
def test_the_searches_are_machine_code(script, path, eager, monkeypatch):
    obstacles, search = {}, Search._search

    def examined(self, plain, *arguments):
        obstacles[plain.__name__] = self._world.tiers.machine.obstacles(plain.__name__, *arguments)
        return search(self, plain, *arguments)

    monkeypatch.setattr(Search, "_search", examined)
    printed(script.replace("MINIMIZING", ""), input="@.F")
    assert obstacles[path] == []
