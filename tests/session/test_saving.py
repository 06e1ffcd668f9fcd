"""A saved script gives the same state, and goes on in the same way."""

import io
from pathlib import Path

import pytest
from support.living import ANT, MEADOW, live, piped, said, state
from support.running import ROOT

import flatlang
from flatlang.base import limits
from flatlang.check.functions import FUNCTIONS
from flatlang.runtime.restoring import Restorer

AWKWARD = r"""
let nasty = "\"\"\" {{x}} \\ \n# |" + chr(13) + chr(0) + chr(27) + "é"
world from "a|\"\n\"\"\"":
    cell mark: text
    cell weight = 0.5
    cell goal = (1, 1)
    cell way: direction
    cell owner: Cat
    var motto = ""
    var boss: Cat
agent Cat:
    var name = nasty
    var friend: Cat
    var removed = true
    on spawn: print "born"; here.weight += 1.0e22
let gone = spawn Cat at (0, 0)
ask spawn Cat at (0, 0): remove
let kept = spawn Cat(name = "", friend = gone) at (2, 1) facing southwest
let hidden_away = spawn Cat at (1, 1)
gone.friend = hidden_away; boss = kept; motto = nasty; (1, 0).owner = kept
ask [gone, hidden_away]: remove
hidden_away = kept
(0, 1).mark = nasty; (2, 0).goal = (-9, 1); (1, 1).way = west
let row = [1, 2]
let grid = [row, row, []]
let twice = [[0.1e-6, 1e3]]
twice.append(twice[0])
let many = [n * n for n in 1..300]
let by_name = {nasty: [kept, gone]}
let few: 1..3 = 2
let shade: dark | pale = pale
let none: list[Cat] = []
let west = [east]
let smallest = -9223372036854775808..5
"""
THEN = "\n# then\n"
CASES = {
    "random": (MEADOW + "run 25", "run 20"),
    "redefined": (
        ANT + 'let turns = "RLR"\nrun 900' + THEN + 'agent Ant follows color_flip(turns): var n = 1\nturns = "L"',
        "run 300",
    ),
    "leftover fields": (
        'rule r: cell t: a "x" "#123" | b = b\nworld 3 by 3\nagent A follows r\n(1, 1).t = a' + THEN + "agent A",
        "show",
    ),
    "drawn constants": (
        "let top = 4\nrule r(n: int):\n    let k = random(999)\n    cell c: 0..top = top\n    on step: print n, k\n"
        "world 2 by 2\nagent A follows r(random(999))\nspawn A at (0, 0)\ntop = 9",
        "run 1; print (0, 0).c",
    ),
    "hex": ("world unbounded, hex: cell n: int\nagent A\nspawn A at (-70, 1e12)\n(1e15, -3).n = -12", "print A"),
    "map": (
        'world unbounded from "S.#\\n.>.":\n    cell wall: bool\n    on glyph "S": print "S"\n'
        'agent G "^>v<"\nask G: move',
        'print find("S"), width; reset; print G',
    ),
    "plan": (
        "use arrows\nworld 3 by 3\nagent A follows arrows\nlet a = spawn A at (0, 0)\n"
        "let p = plan a until here == (2, 0)\nlet q = plan a until false",
        "print p, p.cost, q.found",
    ),
    "no world": ("def f(n): return n + 1\nlet x = random(9)", "print f(x)"),
    "awkward": (
        AWKWARD,
        "row.append(3); twice[0].pop(); print nasty, grid, twice, many, by_name, few, shade, none, west, smallest\n"
        "print gone.friend, gone.friend.alive, gone.name, boss, (1, 0).owner, spawn Cat at (0, 0)",
    ),
}


def seen(script):
    """`state` would read a cell's agent where it has none."""
    if "owner" not in script.world.outline.cells:
        return state(script)
    fields = script.evaluate('["{p.mark} {p.weight} {p.goal} {p.way}" for p in cells]')
    return script.agents(), fields, script.evaluate("motto")


@pytest.mark.parametrize("case", CASES)
def test_the_same_state_and_future(case, tmp_path):
    (source, future), path = CASES[case], tmp_path / "saved.flat"
    original = live(jit=False)
    for entry in source.split(THEN):
        original.execute(entry)
    assert original.save(path) is None
    said(original)
    loaded = flatlang.run(path, output=io.StringIO(), seed=5)
    assert (said(loaded), seen(loaded)) == ("", seen(original))
    for script in (original, loaded):
        script.execute(future)
    assert (said(loaded), seen(loaded)) == (said(original), seen(original))


def test_it_stands_alone_and_loads_over_another_world(tmp_path):
    (tmp_path / "lib.flat").write_text("let pace = 1 + random(5)\nagent W:\n    on step: repeat pace: move")
    (tmp_path / "main.flat").write_text("use lib\nworld unbounded\nspawn W at (0, 0)\nrun 2")
    original = flatlang.run(tmp_path / "main.flat")
    (tmp_path / "lib.flat").unlink()
    original.save(tmp_path / "saved.flat")
    other = live(MEADOW + "let kept = 1; let sheep = first(Sheep); run 2")
    other.load(tmp_path / "saved.flat")
    for script in (original, other):
        script.execute("run 3")
    assert (state(other), other.evaluate("kept")) == (state(original), 1)


ARROWS = "use arrows, mirrored\nworld 1 by 5\nagent P follows arrows, mirrored\n"
ARROWS += "let p = spawn P(swap_lr = false, swap_ud = true) at (0, 2)\n"
HIDING = "".join(f"def {name}(a): return 0\ndef {name}_(a): return 0\n" for name in FUNCTIONS if name != "len")
LIBRARY = {
    "lib": "use deep\nlet xs = [read_int()]\ndef one(): return 1\ndef two(): return one() + len(xs) + width\n"
    'def quote(): return """a ""\\" \n# b""" + ""\ndef first_x(): return xs[0] + roll\n',
    "deep": "let roll = random(1)\nparam pace = 2\nagent W: cell first: 0..9 = 4\nagent V: var n = 1\n",
}
# Entries before the save, entries after it, and what those print.
PRINTED = {
    "a constant of the world's size": (
        "world 6 by 6:\n    let corner = (width - 1, height - 1)",
        "print corner\nreset 3 by 2\nprint corner",
        "(5, 5)\n(2, 1)",
    ),
    "a range of the world's size": (
        "world 6 by 6\nagent A: var n: 0..width = width\nlet a = spawn A at (0, 0)\nreset 2 by 2",
        "reset 9 by 9\nlet b = spawn A at (0, 0)\nprint a.n, b.n",
        "6 9",
    ),
    "a constant of a variable that has changed": (
        "let k = 3\nworld 2 by 2:\n    let twice = 2 * k\n    cell c: 0..k = k\nk = 5",
        "print twice, (0, 0).c\nreset\nprint twice\nreset 1 by 1\nprint twice, (0, 0).c",
        "6 3\n6\n10 5",
    ),
    "a constant that would now never be worked out": (
        "let k = 0\ndef slow():\n    while k > 0: pass\n    return 7\nworld 1 by 1: let n = slow()\nk = 1",
        "print n",
        "7",
    ),
    "a constant of the map": (
        'world from "S.": cell c: text\nagent A: let start = find("S") + (width, 0)\nlet a = spawn A at (0, 0)',
        "print a.start",
        "(2, 0)",
    ),
    "arguments that differ between followers": (
        "let xs = [1, 2, 3]\nrule r(n):\n    let k = n\n    on step: print k\nworld 1 by 1\n"
        "agent A follows r(xs.pop()), r(xs.pop())\nagent B follows r(xs.pop())\nspawn A at (0, 0); spawn B at (0, 0)",
        "run 1",
        "3\n2\n1",
    ),
    "arguments that are a variable's list and agent": (
        "let xs = [1]\nworld 3 by 1\nagent B\nlet b = spawn B at (2, 0)\nrule r(ys, it):\n    on step: print ys, it.x\n"
        "agent A follows r(xs, b)\nspawn A at (0, 0)",
        "xs.append(2)\nrun 1",
        "[1, 2] 2",
    ),
    "a constant whose function has changed its type": (
        "def f(): return 1\nworld 1 by 1: let n = f()\ndef f(): return [2]",
        "print n",
        "[2]",
    ),
    "a variable whose name a field has taken": (
        "let n = 5\nrule r: pass\nworld 2 by 2 follows r\nrule r: var n = 1",
        "print n",
        "1",
    ),
    "a default that is an agent": (
        "world 2 by 1\nagent A\nspawn A at (0, 0)\nlet a = spawn A at (1, 0)\nagent B: cell owner: A = a\n"
        "ask a: remove\na = first(A)\n(1, 0).owner = a",
        "print (0, 0).owner, (1, 0).owner, marked",
        "A 2 A 1 [(1, 0)]",
    ),
    "first values that read and print": (
        'def said():\n    print "made"\n    return 1\nworld 1 by 1:\n    var a = read_int(); var b = said()\n'
        "    let more = has_input()",
        "print a, b, more\nreset 1 by 1\nprint a",
        "11 1 true\nmade\n11",
    ),
    "every function hidden": (
        'use arrows\nworld from "#.": cell wall: bool\nagent A follows arrows\nlet a = spawn A at (0, 0)\nrun 2\n'
        f"let p = plan a until x == 1\nlet xs = [n * n for n in 1..500]\nlet t = chr(7)\n{HIDING}",
        "print a, p, xs[-1], len(t), tick, marked",
        'A 1 ["R"] 250000 1 2 [(0, 0)]',
    ),
    "functions hidden by the world's": (
        "rule r:\n    def restore_tick(n): print n\nworld 1 by 1 follows r:\n    def numbered(a, b): return 0\n"
        "agent A\nlet a = spawn A at (0, 0)\nrun 3",
        "print a, tick",
        "A 1 3",
    ),
    "values shared between enums": (
        "world 2 by 2:\n    cell door: shut | open\n    cell lid: open | closed\nlet states = [(0, 0).lid]\n"
        "let by_state = {(0, 0).lid: (0, 0).door}",
        "print states, by_state, states[0] == (1, 1).lid",
        "[open] {open: shut} true",
    ),
    "values and types hidden": (
        "world 1 by 1: cell c: on | off\nlet on = (0, 0).c\nlet kept = on\non = off\nlet d = north\nlet north = 1\n"
        "let e = d\nlet ns = [1]\nagent int",
        "print on, kept, e, ns",
        "off on north [1]",
    ),
    "a direction that this world lacks": ("let d = [north]\nworld 1 by 1, hex", "print d", "[north]"),
    "lists that are empty, or in many places": (
        "let a = [[[0] * 3000] * 3000] * 3000\nlet e = []\nlet both = [[]] * 2",
        'a[0][0][0] = 5\ne.append("x")\nboth[0].append(0.5)\nprint a[9][9][0], e, both',
        '5 ["x"] [[0.5], [0.5]]',
    ),
    "a name that is not declared yet": (
        "world 2 by 2\nagent A:\n    on step: wander()\ndef f(b: Bee): return b.x\nspawn A at (0, 0)",
        'def wander(): print "off"\nrun 1',
        "off",
    ),
    "a field that nothing declares": (
        'world 2 by 1\nagent A: cell t: a "x" | b "y" = b; cell n: 2..5\n(1, 0).t = a\nagent A\nlet d = east',
        "show\nprint (0, 0).n, (0, 0).t == b, a",
        "yx\n2 true a",
    ),
    "used files, with names that the script has too": (
        "world 3 by 1\nuse lib\nagent A: cell second: bool\nagent V\ndef one(): return 100\ndef len(n): return 0\n"
        "let width = 50\nlet roll = 9\nlet n = first_x() + pace",
        "print one(), two(), quote(), first_x(), pace\nshow",
        '100 5 a ""\\" \n# b 11 2\n444',
    ),
    "tabs in one entry and spaces in another": (
        "def f():\n\treturn 1\n# f\ndef g():\n  return f() + 1",
        "print g()",
        "2",
    ),
    "what plan has learned": (ARROWS + 'send "U" to p', "print plan p until y == 4", '["D", "D", "D"]'),
    "what plan has not learned": (ARROWS, "print plan p until y == 4", '["U"]'),
    "what plan cannot see": (
        "world unbounded: cell lit: text\nagent P:\n    hidden left: bool\n"
        '    on "s": (-70 if left else 70, 0).lit = "on"\n'
        '    on "a": if (70, 0).lit == "on": jump (1, 0)\n    on "b": if left: jump (1, 0)\n'
        'let p = spawn P(left = true) at (0, 0)\nsend "s" to p',
        'print (plan p until x == 1).cost\nsend "a" to p\nprint plan p until x == 1',
        '2\n["b"]',
    ),
    "an agent that may have been spawned": (
        'world 3 by 1\nagent Rock: var name = "flint"; var home = (2, 0)\nagent P:\n    hidden drops: bool\n'
        '    on "s": if drops: spawn Rock at (2, 0)\n    on "a": if any(r.name == "flint" for r in Rock): jump (1, 0)\n'
        '    on "b": if not drops: jump (1, 0)\nlet p = spawn P(drops = false) at (0, 0)\nsend "s" to p',
        'print (plan p until x == 1).cost\nsend "b" to p seen at (0, 0)\nprint plan p until x == 1, first(Rock).home',
        '2\n["a"] (2, 0)',
    ),
    "a cycle that was found": (
        "world 5 by 1, wrap\nagent A:\n    on step: move east\nspawn A at (0, 0)\nrun until repeats",
        "print repeats, period, onset, stable",
        "true 5 0 false",
    ),
    "a highway that was found": (ANT + "run until highway", "print highway, period, abs(drift.x)", "true 104 2"),
    "a highway that was not found": (ANT + "run 9 until highway", "print highway", "false"),
}


@pytest.mark.parametrize("case", PRINTED)
def test_the_session_and_its_save_print_the_same(case, tmp_path, monkeypatch):
    before, after, printed = PRINTED[case]
    monkeypatch.chdir(tmp_path)
    for name, text in LIBRARY.items():
        Path(f"{name}.flat").write_text(text)
    output, errors = piped(f'{before}\nprint "saving"\n:save saved.flat\n{after}', input="11 11")
    assert (output.partition("saving\n")[2], errors) == (printed + "\n", [])
    for name in LIBRARY:
        Path(f"{name}.flat").write_text("changed")
    saved = Path("saved.flat").read_text()
    assert piped(f":load saved.flat\n:save saved.flat\n{after}", input="11", seed=3) == (printed + "\n", [])
    assert Path("saved.flat").read_text() == saved
    Path("longer.flat").write_text(saved + after)
    assert said(flatlang.run("longer.flat", input="11", output=io.StringIO())) == printed + "\n"


@pytest.mark.parametrize("seed", range(4))
def test_a_drawn_constant_is_kept_even_if_it_might_be_drawn_again(seed, tmp_path):
    original = live("rule r: let k = random(2)\nworld 1 by 1 follows r: let n = random(2)", seed=seed)
    original.save(path := tmp_path / "a.flat")
    assert {flatlang.run(path, seed=other).evaluate("n") for other in range(6)} == {original.evaluate("n")}


def test_a_variable_cannot_change_the_type_of_a_fixed_constant():
    printed, errors = piped('let k = 1\nworld 1 by 1: let n = k\nlet k = "a"\nlet k = 2\nprint n, k')
    assert (printed, errors) == ("1 2\n", ["`n` of the world is fixed as `int`, and would become `text`"])


def test_a_file_beside_it_does_not_take_a_standard_rules_place(tmp_path):
    (tmp_path / "color_flip.flat").write_text("rule color_flip(turns): pass")
    assert live(ANT).save(tmp_path / "a.flat") is None
    assert piped(f":load {tmp_path / 'a.flat'}\nrun 3\nprint count(marked)") == ("3\n", [])


def test_a_simple_session_gives_the_script_in_the_manual(tmp_path):
    manual = (ROOT / "docs" / "repl.md").read_text().partition("### Saving")[2]
    script = live(ANT.replace('"LR")', '"LR"):\n    var energy = 5') + "run 3; ant.energy = 3")
    script.save(tmp_path / "a.flat")
    assert (tmp_path / "a.flat").read_text().partition("\n\n")[2] in manual


def test_a_script_that_is_not_a_true_copy_replaces_nothing(tmp_path, monkeypatch):
    script, path = live(ANT), tmp_path / "a.flat"
    script.save(path)
    earlier = path.read_text()
    script.execute("run 5")
    monkeypatch.setattr(Restorer, "restore_tick", lambda self, tick: None)
    with pytest.raises(flatlang.RunError, match=r"left as it was.*restore_tick\(5\)"):
        script.save(path, replace=True)
    assert path.read_text() == earlier
    assert "restore_tick(5)" in script.save(tmp_path / "b.flat").title
    assert "restore_tick(5)" in (tmp_path / "b.flat").read_text()


def test_only_an_untouched_save_is_replaced_unasked(tmp_path):
    path, script = tmp_path / "a.flat", live(ANT)
    path.touch()
    for _ in range(2):
        script.execute("run 5")
        script.save(path)
    for work in (path.read_bytes() + b"print ant.x\n", b"print 1\n", "print 1\n".encode("utf-16")):
        path.write_bytes(work)
        assert "by hand" in piped(f":save {path}")[1][0]
        assert path.read_bytes() == work
    assert piped(f"let n = 7\n:save! {path}") == ("", [])
    assert flatlang.run(path).evaluate("n") == 7


def test_a_failure_leaves_the_old_file(tmp_path, monkeypatch):
    (path := tmp_path / "a.flat").write_text("old")
    script = live(ANT + "run 500")
    monkeypatch.setattr(limits, "SOURCE_CHARACTERS", 300)
    with pytest.raises(flatlang.FlatError, match="limit of 300"):
        script.save(path, replace=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "entry",
    [
        'restore_agents("Wolf 1 (0, 0) north", 1)',
        'restore_agents("A 1 (0, 0) north n=1", 1)',
        'restore_agents("A 2 (5, 0) north n=1", 2)',
        'restore_agents("A 2 (0, 0) north n=7", 2)',
        'restore_agents("A 2 (0, 0) north", 2)',
        'restore_agents("A", 2)',
        'restore_cells("c", "(0, 0) |012|")',
        'restore_cells("c", "(0, 0) 4")',
        'restore_cells("c", "(0, 0) |x|")',
        'restore_cells("c", "0 0")',
        'restore_cells("d", "")',
        'restore_map("..")',
        "restore_tick(-1)",
        "print numbered(A, 2)",
        'print restored("list[int]", "[0.5]")',
        'print restored("list[int]", "{{}}")',
        'print restored("agent A", "2")',
        'restore_world("")',
        'restore_world("cell.c range=0..3 default=4\\nA.n range=1..3")',
        'restore_knowledge("maybe 2 n=1")',
        'restore_knowledge("maybe (0, 0) c=9")',
        'restore_knowledge("maybe 1 self=(A 7 7 north)")',
    ],
)
def test_bad_tables_are_refused(entry):
    script = live("world 2 by 2: cell c: 0..3\nagent A: var n: 1..3\nspawn A at (0, 0)")
    with pytest.raises(flatlang.RunError):
        script.execute(entry)


@pytest.mark.parametrize(
    "afterwards",
    [
        "let far = ant.here",
        'agent Ant follows color_flip("LRR"): cell depth = 5\nrun 9',
        "for x in 0..199:\n    for y in 0..199: (middle + (x, y) - (99, 99)).color = 0\nrun 1e9",
    ],
)
def test_a_skipped_highway_stays_small(afterwards, tmp_path):
    original = live(ANT + "run 20 until tick == 7\n(3, 3).color = 0; run 1e12\nlet middle = (ant.x // 2, ant.y // 2)")
    original.execute(afterwards)
    assert original.save(path := tmp_path / "saved.flat") is None
    assert path.stat().st_size < 100_000
    near = "[(p + (x, y)).color for p in [middle, middle + (300, -300), ant.here] for x in -30..30 for y in -30..30]"
    look = f"[tick, ant.x, ant.y, count(marked)] + {near}"
    assert flatlang.run(path).evaluate(look) == original.evaluate(look)


@pytest.mark.parametrize(
    "entry",
    [
        'print restored("list[agent B]", "[]")',
        'print restored("dict[list[int], int]", "[]")',
        'print restored("in" + "t", "1")',
        'restore_constant("world k", 1)',
        'restore_field("c", "set[int]")',
        'restore_world("")',
        "if true: allow_undeclared()",
        'use lib from """other.flat"""',
    ],
)
def test_bad_calls_are_refused(entry):
    with pytest.raises(flatlang.CheckError):
        live(entry)
