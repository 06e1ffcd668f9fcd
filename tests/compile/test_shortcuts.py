"""What skips a list gives what the list would. A variable forces the list to be made."""

import random

import pytest
from support.running import finished, printed

from flatlang import FlatError

WORLDS = ["5 by 4", "5 by 4, wrap", "1 by 3", "5 by 4, hex", "2 by 2, wrap"]


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("items", ["cells", "here.around", "here.sides", "Flea", "3..tick + 9"])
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
