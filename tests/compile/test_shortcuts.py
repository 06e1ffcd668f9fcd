"""What skips a list gives what the list would. A variable forces the list to be made."""

import ast
import random

import pytest
from support.running import finished, printed, script_of

from flatlang import FlatError

WORLDS = ["5 by 4", "5 by 4, wrap", "1 by 3", "5 by 4, hex", "2 by 2, wrap"]


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize(
    "items", ["cells", "here.around", "here.sides", "Flea", "3..tick + 9", "Flea at here", "here.within(2)"]
)
def test_a_choice_draws_as_it_would_from_the_list(world, items):
    script = f"""
world {world}
agent Flea:
    on step:
        let items = {items}
        print choose(SOURCE)
        jump (random(width), random(height))
repeat 12: spawn Flea at (0, 0)
run 4
"""
    assert printed(script.replace("SOURCE", items)) == printed(script.replace("SOURCE", "list(items)"))


def test_the_nth_of_a_kind_is_right_as_agents_come_and_go(jit):
    chance, living, expected, lines = random.Random(1), {"A": [], "B": []}, [], []
    for number in range(1, 1500):
        kind = chance.choice("AAB")
        living[kind].append(number)
        gone, asked = chance.randrange(len(living[kind])), chance.randrange(len(living[kind]))
        expected.append(living[kind][asked])
        gone = gone if chance.random() < 0.7 and number > 60 else -1
        if gone >= 0:
            del living[kind][gone]
        lines.append((int(kind == "B"), asked, gone))
    script = f"""
let jobs = {lines}
world 3 by 3:
    on tick:
        let is_b, asked, gone = jobs[tick]
        if is_b == 1:
            spawn B at (0, 0)
            print B[asked].number
            if gone >= 0: ask B[gone]: remove
        else:
            spawn A at (0, 0)
            print A[asked].number
            if gone >= 0: ask A[gone]: remove
agent A
agent B
run len(jobs)
"""
    assert printed(script, jit=jit).split() == [*map(str, expected)]


def test_the_nth_of_a_kind_follows_what_is_taken_back():
    world = finished('world 3 by 3\nagent A:\n    on "x": ask A[12]: remove\nrepeat 30: spawn A at (0, 0)')
    assert world.evaluate("A[20].number") == 21
    world.execute("suppose:\n    ask A[10]: remove\n    print A[20].number\nprint A[20].number")
    world.execute("print len(plan A[0] until len(A) == 28), A[20].number")
    world.execute("ask A[15]: remove\nprint A[20].number")
    world.undo()
    assert world.console.output.getvalue().split() == ["22", "21", "2", "21", "22"]
    assert world.evaluate("A[20].number") == 21


def test_a_cell_tells_kinds_apart_as_they_mix_and_part(jit):
    chance, places, moves, expected = random.Random(2), [0] * 6, [], []
    for _ in range(300):
        moves.append((who := chance.randrange(6), where := chance.randrange(4)))
        places[who] = where
        for x in range(4):
            found = [number + 1 for number in range(3) if places[number] == x]
            expected.append(f"{found} {len(found)} {str(x in places[3:]).lower()}")
    script = f"""
let moves = {moves}
world 4 by 1:
    on tick:
        let who, x = moves[tick]
        if who < 3: ask A[who]: jump (x, 0)
        else: ask B[who - 3]: jump (x, 0)
        for p in cells: print [a.number for a in [a for a in A at p]], count(A at p), any(B at p)
agent A
agent B
repeat 3: spawn A at (0, 0)
repeat 3: spawn B at (0, 0)
run len(moves)
"""
    assert printed(script, jit=jit).splitlines() == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("for n in evens(3): total += n", 12),
        ("for n in evens(2): for m in evens(n): total += m", 26),
        ("for n in evens(3):\n            if n == 4: continue\n            total += n", 8),
        ("for n in evens(3):\n            if n == 4: break\n            total += n", 2),
        ("for n in [total + k for k in 1..3]: total += n", 6),
        ("let xs = [1, 2]\n        for n in [x for x in xs]: xs.append(n)\n        total = sum(xs)", 6),
        ("let k = 1\n        for n in [k + j for j in 1..3]: k += n\n        total = k", 10),
    ],
)
def test_a_loop_over_a_comprehension_sees_it_as_made_beforehand(jit, body, expected):
    script = f"""
def evens(count: int) -> list[int]: return [2 * n for n in 1..count]
world 1 by 1:
    var total = 0
    on tick:
        {body}
run 1
print total
"""
    assert printed(script, jit=jit) == f"{expected}\n"


def test_a_search_that_ends_early_does_not_hide_an_error():
    with pytest.raises(FlatError, match="index 2 is out of range"):
        printed("world 1 by 1:\n    on tick: print any(n == 5 for n in [[5, 6][at] for at in 0..2])\nrun 1")


QUESTIONS = """
world {world}:
    cell seen: bool
agent Flea:
    on step:
        if number > 3: return
        let spot, other = (random(9) - 2, random(8) - 2), Flea[tick]
        let items = list({items})
        if len(items) > 0:
            let at = random(2 * len(items)) - len(items)
            expect ({items})[at] == items[at] and first({items}) == items[0] and choose({items}) in items
        expect ({member} in ({items})) == ({member} in items)
        here.seen = not here.seen
        jump (random(2), random(height))
repeat 30: spawn Flea at (0, random(2))
run 20
print count(vacant) == len([p for p in cells if len(Flea at p) == 0])
"""
AREAS = ["spot.around(tick % 4)", "here.within(tick % 7 / 2)", "here.around(1)"]
WHOLES = [("cells", "here"), ("marked", "here"), ("Flea at here", "other"), ("Flea", "other")]


@pytest.mark.parametrize("world", ["5 by 4", "7 by 6, wrap", "3 by 2, wrap", "6 by 5, wrap y, hex", "7 by 4, wrap x"])
def test_an_item_is_that_of_the_list(world):
    for items, member in [*((area, "spot") for area in AREAS), *WHOLES]:
        script = QUESTIONS.format(world=world, items=items, member=member)
        assert printed(script, jit=False) == "true\n"


def test_the_marked_cells_and_a_crowd_are_ranked_as_they_change(jit):
    chance, marks, places, jobs, expected = random.Random(3), set(), [0] * 40, [], []
    for _ in range(150):
        marks ^= {spot := (chance.randrange(5), chance.randrange(4))}
        places[who := chance.randrange(1, 40)] = chance.randrange(2)
        rows = sorted(marks | {(5, 2)}, key=lambda p: (-p[1], p[0]))
        crowd = [number + 1 for number, x in enumerate(places) if x == 0]
        jobs.append((spot, who, places[who], at := chance.randrange(len(rows)), rank := chance.randrange(len(crowd))))
        expected.append(f"{rows[at]} {rows[0]} {crowd[rank]} {crowd} {24 - len({*places})}")
    script = f"""
let jobs = {jobs}
world 6 by 4:
    cell seen: bool
    on tick:
        let spot, who, x, at, rank = jobs[tick]
        spot.seen = not spot.seen
        ask A[who]: jump (x, 0)
        print marked[at], first(marked), (A at (0, 0))[rank].number, [a.number for a in A at (0, 0)], count(vacant)
agent A
(5, 2).seen = true
repeat 40: spawn A at (0, 0)
run len(jobs)
"""
    assert printed(script, jit=jit).splitlines() == expected


def test_the_count_of_vacant_cells_follows_what_is_taken_back():
    live = finished('world 3 by 1\nagent A:\n    on "R": move east\nrepeat 3: spawn A at (0, 0)')
    live.execute('print count(vacant)\nsuppose:\n    send "R" to A[0]\n    print count(vacant)')
    live.execute("print len(plan A[1] until count(vacant) == 1), count(vacant)")
    live.execute("ask A: remove\nprint count(vacant)")
    live.undo()
    live.execute("print count(vacant)\nreset 4 by 1\nprint count(vacant)")
    assert live.console.output.getvalue().split() == ["2", "1", "1", "2", "3", "2", "4"]


def test_the_nth_member_of_a_set_that_loses_some(jit):
    members, expected = list(range(300)), []
    for lap in range(280):
        expected.append(members.pop(lap * 7 % len(members)) + members[0])
        members += [1000 + lap] * (lap % 5 == 0)
    script = """
world 1 by 1:
    on tick:
        let members = {k: 0 for k in 0..299}
        for lap in 0..279:
            let gone = members.keys()[lap * 7 % len(members.keys())]
            members.pop(gone)
            expect gone not in members.keys()
            print gone + first(members)
            if lap % 5 == 0: members[1000 + lap] = 0
run 1
"""
    assert printed(script, jit=jit).split() == [*map(str, expected)]


@pytest.mark.parametrize("items", ["cells", "A", "3..30"])
def test_a_sample_is_the_start_of_a_shuffle_of_the_list(items):
    start = f"world 5 by 4\nagent A\nrepeat 20: spawn A at (0, 0)\nlet xs = list({items})\n"
    by_hand = "for a in 0..11: let b = a + random(len(xs) - a); xs[a], xs[b] = xs[b], xs[a]\nprint xs[0..11]"
    assert len({printed(start + rest) for rest in (f"print sample({items}, 12)", "print sample(xs, 12)", by_hand)}) == 1


def test_a_long_list_is_shuffled_alike_by_a_script_and_a_handler(jit):
    body = "let xs = list(1..99); shuffle(xs); print xs, shuffle(xs)"
    assert printed(body, jit=jit) == printed(f"world 1 by 1:\n    on tick: {body}\nrun 1", jit=jit)


def test_a_rare_kind_is_found_in_a_crowd(jit):
    script = """
world 3 by 1:
    on tick:
        for p in cells: print any(Nest at p), count(Nest at p), [n.number for n in Nest at p], count(Ant at p)
        ask Nest[tick]: jump (1, 0)
agent Nest
agent Ant
for x in [0, 2, 0]: spawn Nest at (x, 0)
for x in 0..59: spawn Ant at (x % 2, 0)
run 2
"""
    first, second = ["true 2 [1, 3] 30", "false 0 [] 30"], ["true 1 [3] 30", "true 1 [1] 30"]
    assert printed(script, jit=jit).splitlines() == [*first, "true 1 [2] 0", *second, "true 1 [2] 0"]


def test_a_loop_of_the_script_keeps_count_of_what_it_marks(jit):
    script = """
world 7 by 5:
    cell seen: bool
repeat 2:
    let steps = 0
    while count(marked) < 20:
        (steps % 7, steps % 5).seen = true
        if steps % 3 == 0: marked[-1].seen = steps == 0
        steps += 1
    print steps, first(marked)
    reset
"""
    marks, steps = set(), 0
    while len(marks) < 20:
        marks.add((steps % 7, steps % 5))
        marks -= {max(marks, key=lambda p: (-p[1], p[0]))} if steps % 3 == 0 and steps else set()
        steps += 1
    live = finished(script, jit=jit)
    assert live.console.output.getvalue() == f"{steps} {min(marks, key=lambda p: (-p[1], p[0]))}\n" * 2
    assert live.world.outline.keeps_count


@pytest.mark.parametrize("place", ["{}", "def f():\n    {}\nf()", "world 1 by 1:\n    on tick:\n        {}\nrun 1"])
@pytest.mark.parametrize(
    ("body", "expected", "is_in_place"),
    [
        ("xs += [2]; xs = xs + xs; print xs, sum(x for x in xs)", "[1, 2, 1, 2] 6", True),
        ("let ys = xs; xs += [2]; print ys", "[1]", False),
        ("let ys = [xs]; xs += [2]; print ys", "[[1]]", False),
        ("let ys = [[0]]; ys.append(xs); xs += [2]; print ys", "[[0], [1]]", False),
        ("let ys = [5]; xs = ys; xs += [2]; print ys", "[5]", False),
        ("let ys = first(xs for _ in 1..2); xs += [2]; print ys", "[1]", False),
        ("for x in xs: xs += [x]; print xs", "[1, 1]", False),
    ],
)
def test_a_list_grows_in_place_only_if_nothing_else_holds_it(place, body, expected, is_in_place):
    script = script_of(place.format("let xs = [1]; " + body))
    assert printed(script) == expected + "\n"
    assert any("extend" in ast.unparse(each) for each in script.code.definitions.values()) == is_in_place


def test_a_list_of_an_earlier_entry_is_not_grown_in_place():
    live = finished("let xs = [1]\nlet ys = xs")
    live.execute("xs += [2]")
    live.execute("ys = xs")
    live.execute("if len(xs) > 5: xs = []\nxs += [3]")
    assert live.evaluate("(xs, ys)") == ([1, 2, 3], [1, 2])


@pytest.mark.parametrize("place", ["{}", "def f():\n    {}\nf()", "world 1 by 1:\n    on tick:\n        {}\nrun 1"])
@pytest.mark.parametrize(
    ("body", "expected", "is_in_place"),
    [
        ("s |= {5, 1, 4}; s -= {2}; s |= s; print s, sum(x for x in s)", "{1, 5, 4} 10", True),
        ("s |= {x + 1 for x in s}; let t = s & s; s -= s; print s, t", "set() {1, 2, 3}", True),
        ("for x in s: s |= {x + 2}; print s", "{1, 2, 3}\n{1, 2, 3, 4}", True),
        ("let t = s; s |= {3}; print t", "{1, 2}", False),
        ("let ts = [s]; s -= {1}; print ts", "[{1, 2}]", False),
        ("let ts = [{7}]; s = first(t for t in ts); s |= {3}; print ts", "[{7}]", False),
    ],
)
def test_a_set_changes_in_place_only_if_nothing_else_holds_it(place, body, expected, is_in_place, jit):
    script = script_of(place.format("let s = set(1..2); " + body))
    assert printed(script, jit=jit) == expected + "\n"
    assert any("for member" in ast.unparse(each) for each in script.code.definitions.values()) == is_in_place
