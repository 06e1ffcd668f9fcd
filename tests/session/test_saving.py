"""A saved script gives the same state, and goes on in the same way."""

import io

import pytest
from support.living import ANT, MEADOW, live, piped, said, state

import flatlang
from flatlang.base import limits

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


def test_a_missing_name_is_reported_and_the_work_still_saved(tmp_path):
    problem = live("world 2 by 2\nagent A:\n    on step: wander()").save(tmp_path / "a.flat")
    assert problem.title == "there is no function `wander`"
    assert "wander()" in (tmp_path / "a.flat").read_text()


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
    ],
)
def test_bad_tables_are_refused(entry):
    script = live("world 2 by 2: cell c: 0..3\nagent A: var n: 1..3\nspawn A at (0, 0)")
    with pytest.raises(flatlang.RunError):
        script.execute(entry)


@pytest.mark.parametrize(
    ("afterwards", "words"),
    [
        ("let far = ant.here", "run 1000000000000\n"),
        ('agent Ant follows color_flip("LRR"): cell depth = 5\nrun 9', "restore_highway("),
        (
            "for x in 0..199:\n    for y in 0..199: (middle + (x, y) - (99, 99)).color = 0\nrun 1e9",
            "run 1000000000\n",
        ),
    ],
)
def test_a_skipped_highway_stays_small(afterwards, words, tmp_path):
    original = live(ANT + "run 20 until tick == 7\n(3, 3).color = 0; run 1e12\nlet middle = (ant.x // 2, ant.y // 2)")
    original.execute(afterwards)
    original.save(path := tmp_path / "saved.flat")
    assert words in path.read_text() and path.stat().st_size < 100_000
    near = "[(p + (x, y)).color for p in [middle, middle + (300, -300), ant.here] for x in -30..30 for y in -30..30]"
    look = f"[tick, ant.x, ant.y, count(marked)] + {near}"
    assert flatlang.run(path).evaluate(look) == original.evaluate(look)


def test_what_cannot_be_given_again_is_reported(tmp_path):
    script = live("rule r: let k = random(1e9)\nworld 2 by 2\nagent A follows r\nagent B follows r")
    assert "a different value for each follower" in script.save(tmp_path / "a.flat").title
    (tmp_path / "lib.flat").write_text("def one(): return 1\ndef two(): return one() + 1")
    (tmp_path / "main.flat").write_text("use lib\ndef one(): return 100")
    assert flatlang.run(tmp_path / "main.flat").save(tmp_path / "a.flat").title == "`one` has two meanings"
