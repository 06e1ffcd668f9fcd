"""Lists and tuples in fields, against Python's own lists, and through all that a session does to a world."""

import heapq
import io
import random

import pytest

from flatlang import FlatError, Interpreter
from tests.support.running import FACTOR, printed

ROOM = 5
# For each type, values that sort the same way in Python, and how a script writes them.
VALUES = {
    "int": {0: "0", -3: "-3", 7: "7"},
    "point": {(0, 0): "(0, 0)", (1, -2): "(1, -2)", (1, 5): "(1, 5)"},
    "(text, real)": {("a", 0.5): '("a", 0.5)', ("long", 0.0): '("long", 0.0)', ("", -1.5): '("", -1.5)'},
    "red | green | blue": {0: "red", 1: "green", 2: "blue"},
}


def written(items, spellings):
    return f"[{', '.join(spellings[item] for item in items)}]"


def random_edit(chance, items, spellings):
    """Makes it to `items`, and gives the line that does the same to `XS`."""
    value, at = chance.choice([*spellings]), chance.randrange(-len(items), len(items)) if items else 0
    word, others = spellings[value], chance.choices([*spellings], k=chance.randint(0, ROOM - len(items)))
    edits = ["assign", "extend", "copy"] + ["append", "insert", "push"] * (len(items) < ROOM)
    match chance.choice(edits + ["set", "pop", "pop at", "least", "swap"] * bool(items)):
        case "assign":
            items[:] = others
            return f"XS = {written(items, spellings)}"
        case "extend":
            items += others
            return f"XS.extend({written(others, spellings)})"
        case "copy":
            return f"if true:\n            let copy = XS\n            copy.append({word})"
        case "append":
            items.append(value)
            return f"XS.append({word})"
        case "insert":
            items.insert(at, value)
            return f"XS.insert({at}, {word})"
        case "push":
            heapq.heappush(items, value)
            return f"heap_push(XS, {word})"
        case "set":
            items[at] = value
            return f"XS[{at}] = {word}"
        case "pop":
            return f"expect XS.pop() == {spellings[items.pop()]}"
        case "pop at":
            return f"expect XS.pop({at}) == {spellings[items.pop(at)]}"
        case "least":
            return f"expect heap_pop(XS) == {spellings[heapq.heappop(items)]}"
    items[0], items[at] = items[at], items[0]
    return f"XS[0], XS[{at}] = XS[{at}], XS[0]"


@pytest.mark.parametrize("seed", range(4 * FACTOR))
def test_random_edits_do_as_in_python(seed, jit):
    chance, (type, spellings) = random.Random(seed), [*VALUES.items()][seed % len(VALUES)]
    lists, lines, first = {"own": [], "shared": [], "here.pile": []}, [], [*spellings.values()][1]
    for _ in range(24):
        name, items = chance.choice([*lists.items()])
        lines.append(random_edit(chance, items, spellings).replace("XS", name))
        value = chance.choice([*spellings])
        lines.append(f"print len({name}), {spellings[value]} in {name}  # {len(items)} {str(value in items).lower()}")
    lines += [f"print {name}  # {written(items, spellings)}" for name, items in lists.items()]
    body = "".join(f"        {line}\n" for line in lines)
    script = (
        f"param room = {ROOM}\nworld 2 by 2:\n    var shared: list[{type}, room]\n"
        f"    cell pile: list[{type}, room] = [{first}]\n    cell flag: bool\n"
        f"agent A:\n    var own: list[{type}, room]\n    var after = 9\n    on step:\n        here.pile.pop()\n{body}"
        "let a = spawn A at (1, 0)\nrun 1\nprint a.after, (0, 1).pile, count(marked) <= 1\n"
    )
    wanted = [line.partition("# ")[2] for line in lines if "# " in line]
    assert printed(script, jit=jit).splitlines() == [*wanted, f"9 [{first}] true"]


def test_on_cell_edits_the_old_list(jit):
    script = """
world 3 by 1, wrap:
    cell xs: list[int, 4]
    on cell:
        here.xs = [9, 9, 9, 9]
        here.xs = [here.x]
    then: here.xs.extend((here + east).xs)
    then: here.xs[0] += len((here + west).xs)
    then: here.xs.insert(0, 7)
run 2
print [p.xs for p in cells]
for p in cells: p.xs = []
print count(marked)
"""
    assert printed(script, jit=jit) == "[[7, 2, 1], [7, 3, 2], [7, 4, 0]]\n0\n"


@pytest.mark.parametrize("xs", ["own", "shared", "here.pile"])
def test_equal_lists_are_equal_states(xs, jit):
    script = f"""
world 1 by 1:
    var shared: list[int, 3]
    cell pile: list[int, 3]
agent A:
    var own: list[int, 3]
    on step:
        if len({xs}) == 0: {xs} = [1, 2]
        elif {xs}[0] == 1: {xs}[0] = 5
        elif len({xs}) == 2: {xs}.pop(0)
        else: {xs}.pop()
    on "a": if len({xs}) < 3: {xs}.append(1)
    on "b": if len({xs}) < 3: {xs}.insert(0, 2)
    on "c": if len({xs}) > 0: {xs}[-1] = 3
let a = spawn A at (0, 0)
run 20 until repeats
print tick, period
print plan a until {xs} == [2, 3, 1]
"""
    assert printed(script, jit=jit) == '4 4\n["a", "b", "c", "a"]\n'


def test_a_removed_agent_stays_in_a_list(jit):
    script = """
world 2 by 1:
    var born: list[A, 3]
    on tick:
        ask A: remove
        let a = spawn A at (0, 0)
        if len(born) < 3: born.append(a)
agent A
run 9
print born, any(a.alive for a in born)
"""
    assert printed(script, jit=jit) == "[A 1, A 2, A 3] false\n"


def test_shuffle_is_in_place_and_the_room_may_come_from_a_rule_or_the_map():
    script = """
rule deck(size):
    var cards: list[int, size] = 1..size
world from ["....", "...."] follows deck(width * height * 3)
shuffle(cards)
print sorted(cards) == list(1..24), cards == list(1..24)
reset
print cards == list(1..24)
"""
    assert printed(script) == "true false\ntrue\n"
    with pytest.raises(FlatError, match="`cards` has room for 24, and this would make 25"):
        printed(script + "cards.append(0)")


def declared(type, room):
    members = f"xs: list[{type}, {room}]\n    KIND pair: ({type}, text)\n    KIND friends: list[A, 1]\n"
    return f"agent A:\n    var {members.replace('KIND', 'var')}rule piles:\n    cell {members.replace('KIND', 'cell')}"


@pytest.fixture(params=["3 by 2", "unbounded"])
def live(request):
    live = Interpreter(output=io.StringIO())
    live.execute(f"{declared('int', 3)}world {request.param} follows piles\nlet a = spawn A(xs = [1, 2]) at (0, 0)")
    live.execute('(1, 1).xs = [3, 0]\na.pair = (4, "a b")\n(1, 1).pair = (5, "\\"")')
    live.execute("a.friends.append(spawn A at (0, 0))\n(1, 1).friends.append(spawn A at (0, 0))")
    live.execute("ask A: if number > 1: remove")
    return live


def contents(live):
    return live.evaluate('"{a.xs} {(1, 1).xs} {a.pair} {(1, 1).pair} {a.friends} {(1, 1).friends} {(0, 0).xs}"')


AT_FIRST = '[1, 2] [3, 0] (4, "a b") (5, "\\"") [A 2] [A 3] []'


def test_saving_and_supposing_keep_them(live, tmp_path):
    live.execute("suppose:\n    a.xs.pop()\n    (1, 1).xs.append(1)")
    live.save(tmp_path / "saved.flat")
    (loaded := Interpreter()).load(tmp_path / "saved.flat")
    assert contents(loaded) == contents(live) == AT_FIRST


def test_redefinition_keeps_what_fits(live):
    with pytest.raises(FlatError, match=r"cannot become `list\[int, 1\]`"):
        live.execute(declared("int", 1))
    with pytest.raises(FlatError, match="cannot become"):
        live.execute(declared("point", 3))
    live.execute(declared("real", 300))
    assert contents(live) == '[1.0, 2.0] [3.0, 0.0] (4.0, "a b") (5.0, "\\"") [A 2] [A 3] []'
    live.execute("repeat 298: a.xs.append(1); (1, 1).xs.append(1)")
    live.undo()
    live.undo()
    assert contents(live) == AT_FIRST


def test_python_gets_lists_and_tuples(live):
    assert live.agents()[0].fields == {"xs": [1, 2], "pair": (4, "a b"), "friends": ["A 2"]}
    assert [live.cells(name)[0, 1] for name in ("xs", "pair", "friends")] == [[3, 0], (5, '"'), ["A 3"]]
    assert [live.table("A")[name].tolist() for name in ("xs", "pair.0", "friends")] == [[[1, 2]], [4], [[2]]]
