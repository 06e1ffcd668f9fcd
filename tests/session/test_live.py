"""Entries on a live world: redefinition, failure, Ctrl-C, undo and back."""

import pytest
from support.living import ANT, MEADOW, live, said, state

import flatlang
from flatlang.base import limits
from flatlang.native import programs
from flatlang.session import timeline

PEN = """
world 4 by 3:
    cell tile: floor | wall | door
    cell depth: -1..3 = 2
    var total = 7
agent Sheep:
    var energy: 0..9 = 5
    var mood: calm | cross
    var home = here
let a = spawn Sheep(mood = cross) at (1, 2) facing east
let b = spawn Sheep(energy = 9) at (3, 0)
"""


def walked(rules):
    """An ant that follows each of these turnings for so many steps: its place, and the cells that are not 0."""
    cells, (x, y), (dx, dy) = {}, (0, 0), (0, 1)
    for turns, steps in rules:
        for _ in range(steps):
            color = cells.get((x, y), 0)
            dx, dy = (dy, -dx) if turns[color] == "R" else (-dy, dx)
            cells[x, y] = (color + 1) % len(turns)
            x, y = x + dx, y + dy
    return (x, y), {place: color for place, color in cells.items() if color}


def test_a_new_rule_goes_on_from_the_same_cells(jit):
    script = live(ANT + "run 500", jit=jit)
    rules = [("LR", 500), ("RLR", 700), ("LLR" * 100, 900)]
    for turns, steps in rules[1:]:
        script.execute(f'agent Ant follows color_flip("{turns}")\nrun {steps}')
    found = zip(script.evaluate("marked"), script.evaluate("[p.color for p in marked]"), strict=True)
    assert (script.evaluate("ant.here"), dict(found)) == walked(rules)


def test_fields_are_kept_by_name_and_new_ones_get_first_values():
    script = live(PEN + "ask b: remove")
    script.execute("""
        agent Sheep:
            var age = here.x + 10
            var mood: sleepy | cross | calm
            var energy: real
    """)
    assert script.evaluate("a").fields == {"age": 11, "mood": "cross", "energy": 5.0}
    assert script.evaluate("b").fields == {"age": 0, "mood": "calm", "energy": 9.0}
    assert script.evaluate("total") == 7


def test_cells_survive_every_change_of_layout():
    script = live("rule ground:\n    cell tile: floor | wall\n    cell n: 0..3\nworld 3 by 2 follows ground")
    script.execute("(1, 1).tile = wall; (2, 0).n = 3")
    script.execute("rule ground:\n    cell far = (7, 8)\n    cell n: -5..1000 = 1\n    cell tile: wall | door | floor")
    assert script.cells("n").tolist() == [[0, 0, 0], [0, 0, 3]]
    assert script.evaluate("[p.tile for p in cells]") == ["floor", "wall", "floor", "floor", "floor", "floor"]
    assert script.evaluate("(1, 1).far") == (7, 8)


def test_the_index_of_occupants_comes_and_goes(jit):
    script = live(PEN, jit=jit)
    assert script.evaluate("count(Sheep at (1, 2))") == 1
    script.execute("ask b: jump (1, 2)")
    assert script.evaluate("[count(Sheep at p) for p in [(1, 2), (3, 0)]]") == [2, 0]


def test_a_name_is_needed_only_when_its_code_runs():
    script = live("world 9 by 9\nagent A:\n    on step: repeat pace(): move\nlet a = spawn A at (0, 0)")
    with pytest.raises(flatlang.RunError, match="no function `pace`"):
        script.execute("run 1")
    script.execute("def pace(): return 2\nrun 1")
    script.execute("def pace(): return 3\nrun 1")
    assert script.evaluate("a.y") == 5


def test_an_entry_tells_what_an_earlier_empty_dict_holds():
    script = live("let tally = {}")
    script.execute('for c in "aba":\n    if c in tally: tally[c] += 1\n    else: tally[c] = 1')
    assert script.evaluate("tally") == {"a": 2, "b": 1}


def test_a_used_files_constant_is_worked_out_once(tmp_path):
    (tmp_path / "dice.flat").write_text("let secret = random(1e15)\ndef tell(): return secret")
    (tmp_path / "main.flat").write_text("use dice")
    script = flatlang.run(tmp_path / "main.flat")
    assert script.evaluate("tell()") == script.evaluate("tell()")


def test_a_world_line_starts_anew_and_old_agents_can_be_read():
    script = live(PEN + "run 5")
    script.execute("world unbounded, hex")
    assert (script.tick, script.agents(), script.evaluate("[a.energy, a.x]")) == (0, [], [5, 1])


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("agent Sheep: var energy: 0..8", "a living `Sheep` holds 9"),
        ("agent Sheep: var mood: calm | glad", "holds `cross`"),
        ("agent Sheep: var home = 3", "a value of the type `point`"),
        ("agent Sheep: var fresh = 1 // (here.x - 3)", "zero"),
        ("agent Wolf: cell depth: 0..3", "two ranges"),
        ("agent Wolf: cell depth: bool", "two types"),
        ("world 0 by 3", "cannot be 0 by 3"),
        ('xs.append(random(9)); ys[0].pop(); let n = read_int(); (1, 1).tile = wall; run 2; fail("no")', "no"),
        ("ask a: remove\nspawn Sheep at (0, 0)\nreset 9 by 9\nreport total\nlet xs = 1 // 0", "zero"),
        ("def f(): return 1\nlet b = 1\nagent Wolf\nprint nothing", "not declared"),
        ("suppose: (0, 0).depth = 0; (0, 0).depth = 4", "4"),
    ],
)
def test_a_failed_entry_changes_nothing(entry, words):
    script = live(PEN + "let xs = [1, 2]\nlet ys = [xs]", input="41 42")
    before = state(script)
    with pytest.raises(flatlang.FlatError, match=words):
        script.execute(entry)
    assert (state(script), script.reports) == (before, {})
    script.execute("xs.append(read_int())")
    assert (script.evaluate("ys"), script.evaluate("b.energy")) == ([[1, 2, 41]], 9)
    script.execute("let f = 0; let Wolf = 0")


def test_cells_that_do_not_fit_refuse_a_change():
    script = live(ANT.replace("LR", "LRR") + "run 100")
    before = state(script)
    with pytest.raises(flatlang.RunError, match="`color` cannot become `0..1`: a cell holds 2"):
        script.execute('agent Ant follows color_flip("LR")')
    with pytest.raises(flatlang.RunError, match="default of `color` cannot change"):
        script.execute("agent Ant: cell color: 0..2 = 1")
    assert state(script) == before


def test_entries_that_declare_nothing_compile_nothing(eager, monkeypatch):
    script = live(MEADOW + 'agent Crier:\n    on step: if tick == 99: print "late", tick\nspawn Crier at (0, 0)\nrun 2')
    monkeypatch.setattr(programs, "translate", None)
    script.execute('print "one", tick; let n = 3')
    script.execute("run n")
    script.undo()
    script.execute("run 4")
    assert script.tick == 6


def test_a_rule_for_cells_is_compiled_once(monkeypatch):
    script = live('use life\nworld 900 by 900 follows life("B3/S23")\nstamp("###", (5, 5))\nrun 4')
    monkeypatch.setattr(programs, "translate", None)
    script.execute("run 5")
    assert script.evaluate("[(6, 6).live, (5, 5).live]") == [True, False]


def test_an_entry_that_only_reads_copies_nothing(monkeypatch):
    script = live(PEN + "let xs = [1]")
    monkeypatch.setattr("flatlang.session.checkpoints.Checkpoints.take", None)
    assert script.evaluate("count(Sheep at a.here) + len(marked) + sum(xs) + tick") == 2


def test_undo_retraces_every_entry(jit):
    entries = ["run 7", "let xs = [random(9)]", "agent Wolf: var a = random(9)", "spawn Wolf at (1, 1)", "run 3"]
    entries += ["xs.append(2)", "world 3 by 3: cell grass: 0..5", "let xs = 0.5"]
    script, states = live(MEADOW, jit=jit), []
    for entry in entries:
        states.append(state(script))
        script.execute(entry)
    for entry in reversed(entries):
        script.execute("print tick")
        assert (script.undo(), state(script)) == (entry, states.pop())
    script.execute("run 30")
    assert state(script) == state(live(MEADOW + "run 30", jit=False))


def test_undo_is_bounded(monkeypatch):
    monkeypatch.setattr(limits, "UNDO_BYTES", 2**20)
    script = live("world 1000 by 1000: cell n: int")
    for number in range(1, 9):
        script.execute(f"(5, 5).n = {number}")
    with pytest.raises(flatlang.RunError, match="nothing to undo"):
        for _ in range(8):
            script.undo()
    assert 2 <= script.evaluate("(5, 5).n") <= 6


@pytest.mark.parametrize("marking", [0, 1000], ids=["marks", "no marks"])
@pytest.mark.parametrize(
    "entries",
    [
        ["run 9", "spawn Sheep at (0, 0)", "run 1", "run 30"],
        ["repeat 8:\n    print tick; run 5\n    suppose: run 20\n    spawn Sheep at (random(5), 0)"],
        ["run 50; reset; spawn Sheep at (0, 0); run 40 until chance(0.0001)"],
    ],
)
def test_back_is_exact(entries, marking, monkeypatch):
    monkeypatch.setattr(timeline, "MARK_SECONDS", marking)
    monkeypatch.setattr(timeline, "MARKING_SHARE", 1e9)
    script = live(MEADOW, jit=False)
    for entry in entries:
        script.execute(entry)
    said(script)
    for tick in (39, 23, 6):
        script.back(script.tick - tick)
        # The same entries, cut short by hand.
        whole = "\n".join(entries)
        if "repeat" in whole:
            cut = whole.replace("repeat 8", f"repeat {tick // 5}") + f"\nrun {tick % 5}"
        elif "reset" in whole:
            cut = whole.replace("run 40", f"run {tick}")
        else:
            cut = whole.replace("run 30", f"run {tick - 10}") if tick > 9 else f"run {tick}"
        assert state(script) == state(live(MEADOW + cut, jit=False))
    assert said(script) == ""


def test_back_keeps_declarations_and_variables_and_can_be_undone():
    script = live(ANT + "run 300")
    script.execute('agent Ant follows color_flip("RLR")\nlet late = spawn Ant at (9, 9)\nlet seen = [tick]\nrun 20')
    before = state(script)
    assert script.back(120) == ["late"]
    script.execute("run 150")
    assert (script.evaluate("ant.here"), script.evaluate("seen")) == (walked([("LR", 200), ("RLR", 150)])[0], [300])
    script.undo()
    script.undo()
    assert (state(script), script.evaluate("late.alive")) == (before, True)
    with pytest.raises(flatlang.RunError, match="nothing before tick 0"):
        script.back(321)


def test_back_to_where_a_run_ended_early():
    script = live(ANT + "run until tick == 5; ask ant: jump (50, 50)\nrun 9")
    script.back(9)
    assert script.evaluate("ant.here") == (50, 50)


def test_back_along_a_skipped_highway():
    script = live(ANT + "run 1e12")
    script.back(10**12 - 11_000)
    assert script.evaluate("ant.here") == walked([("LR", 11_000)])[0]


def test_back_where_nothing_steps():
    script = live("world 2 by 2\nrun 1000")
    script.back(10)
    assert script.tick == 990


def test_a_stopped_run_keeps_its_ticks_and_no_half_of_one():
    script = live("world 99 by 1\nagent A:\n    on step:\n        move east\n        while here.x == 6: report tick")
    script.execute("let a = spawn A at (0, 0)")
    script.console.on_report.append(lambda _: script.stop())
    with pytest.raises(flatlang.Interrupted):
        script.execute("run 50; let late = 1")
    assert (script.tick, script.evaluate("a.x")) == (5, 5)
    with pytest.raises(flatlang.CheckError, match="`late` is not declared"):
        script.evaluate("late")


def test_a_stopped_declaration_changes_nothing():
    script = live(PEN + "def forever() -> int:\n    while true: pass\n    return 0")
    before = state(script)
    with pytest.raises(flatlang.Interrupted):
        script.execute("agent Sheep: var n = forever()", timeout=0.2)
    assert state(script) == before
