"""The methods for loops and notebooks. A few lines of Python say where the robot must be."""

import io
from random import Random

import numpy
import pytest

import flatlang
from flatlang.session import history, routines, series

YARD = """
world 7 by 5, wrap:
    cell dirt: 0..9 = 2
    cell shade: dark | light
    cell heat: real
    cell note: text
    cell goal: point

agent Robot:
    var steps = 0
    var home = (1, 2)
    var mood: calm | wild
    var share = 0.5
    var name = "robo"
    on "R": turn right
    on "X": steps += 1000; fail("no such luck")
    on "Q": remove
    on step:
        move; steps += 1
        if steps == limit: fail("too far")

let limit = -1
let log = [0]
let robot = spawn Robot at (0, 0)
"""
WAYS = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def started(script=YARD, **options):
    live = flatlang.Interpreter(**options)
    live.execute(script)
    return live


def seen(live):
    (robot,) = live.agents()
    return robot.x, robot.y, live.tick, robot.fields["steps"], len(live.evaluate("log"))


@pytest.mark.parametrize("sharing", [0, 100])
def test_calls_fail_whole_and_are_undone_one_by_one(monkeypatch, sharing):
    monkeypatch.setattr(history, "SHARING_SECONDS", sharing)
    monkeypatch.setattr(history, "SHARING_FACTOR", 0)
    live, draws = started(jit=False), Random(1)
    states = [(0, 0, 0, 0, 1)]
    for _ in range(80):
        x, y, tick, way, length = states[-1]
        match draws.randrange(7):
            case 0 | 1:
                live.step() if draws.random() < 0.5 else live.execute("run 1")
                states.append(((x + WAYS[way][0]) % 7, (y + WAYS[way][1]) % 5, tick + 1, way, length))
            case 2:
                live.send("R", draws.choice(["robot", "Robot", live.agents()[0]]))
                states.append((x, y, tick, (way + 1) % 4, length))
            case 3:
                live.execute("log.append(1)")
                states.append((x, y, tick, way, length + 1))
            case 4:
                with pytest.raises(flatlang.RunError, match="no such luck"):
                    live.send("RX", "robot")
            case 5 if len(states) > 1:
                live.undo()
                states.pop()
        x, y, tick, _, length = states[-1]
        assert seen(live) == (x, y, tick, tick, length)


def test_back_goes_across_many_calls_and_prints_nothing_again():
    live = started(output=(output := io.StringIO()))
    for tick in range(300):
        if tick == 100:
            live.send(["R"], "robot")
        live.step()
        live.execute('print "."')
    live.back(197)
    assert (seen(live), output.getvalue()) == ((3, 0, 103, 103, 1), ".\n" * 300)
    live.undo()
    assert (live.undo(), live.tick) == ("run 1", 299)


def test_a_step_that_fails_changes_nothing_and_one_that_is_stopped_keeps_whole_ticks():
    live = started(YARD.replace("-1", "9"))
    live.step(3), live.step(3)
    with pytest.raises(flatlang.RunError, match="too far"):
        live.step(5)
    assert seen(live) == (0, 1, 6, 6, 1)
    live.execute("limit = -1")
    live.step()
    with pytest.raises(flatlang.Interrupted):
        live.step(10**15, timeout=0.05)
    assert seen(live) == (0, live.tick % 5, live.tick, live.tick, 1)
    live.undo()
    assert live.tick == 7


def test_a_text_seen_before_is_not_compiled_again_until_its_meaning_may_change(monkeypatch):
    live = started("let n = 1\ndef f() -> int: return 1")
    texts = ["let n = n + f()", "n += 1"]
    for text in texts * 3:
        live.execute(text)
    assert [live.evaluate("n") for _ in range(3)] == [7] * 3
    with monkeypatch.context() as patch:
        patch.setattr(routines, "check", None)
        patch.setattr("flatlang.session.stages.check", None)
        for text in texts:
            live.execute(text)
        assert live.evaluate("n") == 9
    live.execute("def f() -> int: return 10")
    live.execute(texts[0])
    assert live.evaluate("n") == 19
    live.execute('let n = "a"')
    assert live.evaluate("n") == "a"
    with pytest.raises(flatlang.CheckError):
        live.execute(texts[1])
    live.undo()
    live.execute(texts[1])
    assert live.evaluate("n") == 20


def test_send_refuses_what_is_no_agent_and_a_removed_one_ignores_it():
    live = started()
    (robot,) = live.agents()
    for commands, to, words in [
        ("R", "robt", "did you mean"),
        ("R", "limit", "holds `int`"),
        ("RZ", robot, "not a command"),
    ]:
        with pytest.raises(flatlang.RunError, match=words):
            live.send(commands, to)
    assert live.agents() == [robot]
    live.send("QX", robot)
    live.send("X", robot)
    assert live.agents() == []


@pytest.mark.parametrize(("stop", "ticks"), [(0, 10), (10**9, 10), (10**9, 6001)])
def test_series(monkeypatch, stop, ticks):
    monkeypatch.setattr(series, "WORTH_A_STOP", stop)
    live = started()
    live.step(2)
    wanted = {"n": "robot.steps / 2", "at": "robot.here", "word": "robot.name", "all": "sum(c.dirt for c in cells)"}
    columns = {name: list(column) for name, column in live.series(wanted, ticks, 3).items()}
    times = [*range(2, ticks + 3, 3)]
    assert columns == {
        "tick": times,
        "n": [tick / 2 for tick in times],
        "at.x": [0] * len(times),
        "at.y": [tick % 5 for tick in times],
        "word": ["robo"] * len(times),
        "all": [70] * len(times),
    }
    live.back(4)
    assert seen(live)[2:4] == (ticks - 2, ticks - 2)
    live.send("Q", "robot")
    assert list(live.series({"t": "tick"}, 4, 2)["t"]) == [ticks - 2, ticks, ticks + 2]


@pytest.mark.parametrize("text", ["random(3)", "log", "robot.stpes", "run 1", "10 // (3 - tick)"])
def test_a_series_that_fails_changes_nothing(text):
    live = started()
    with pytest.raises(flatlang.FlatError):
        live.series({"value": text}, 5)
    assert live.tick == 0


def test_table_is_in_spawn_order_though_records_are_used_again():
    live = started(YARD + "agent Rock\nrepeat 3: spawn Robot at (2, 3)\nspawn Rock at (0, 0)")
    live.execute("ask Robot: if x == 2 and random(1) == 0 and len(Robot) > 2: remove\nrun 1")
    live.execute('ask spawn Robot at (6, 4) facing west: mood = wild; name = "b"')
    assert {name: list(column) for name, column in live.table("Robot").items()} == {
        **{"number": [1, 4, 6], "x": [0, 2, 6], "y": [1, 4, 4], "heading": ["north", "north", "west"]},
        **{"steps": [1, 1, 0], "home.x": [1] * 3, "home.y": [2] * 3, "mood": ["calm", "calm", "wild"]},
        **{"share": [0.5] * 3, "name": ["robo", "robo", "b"]},
    }
    live.execute("ask Robot: remove")
    assert {len(column) for column in live.table("Robot").values()} == {0}


def test_set_cells_takes_what_cells_gives():
    live, counts = started(), numpy.arange(35).reshape(5, 7)
    given = {"dirt": counts % 10, "shade": counts % 2, "heat": counts / -4, "note": counts.astype(str)}
    for field, array in (given | {"goal": numpy.stack([counts, -counts], axis=-1)}).items():
        live.set_cells(array, field)
        assert (live.cells(field) == array).all()
    assert live.evaluate("((1, 3).dirt, (1, 3).shade, (1, 3).heat, (1, 3).note, (1, 3).goal)") == (
        8,
        "dark",
        -2,
        "8",
        (8, -8),
    )
    live.set_cells([["light"] * 7] * 5, "shade")
    assert live.cells("shade").all()
    live.undo()
    for field, wrong in [
        *(("dirt", each) for each in (counts, counts.T % 10, counts / 10, -counts, given["note"], counts * numpy.nan)),
        *[("shade", counts % 3), ("shade", given["note"]), ("heat", counts + numpy.inf), ("note", counts)],
    ]:
        with pytest.raises(ValueError, match=field):
            live.set_cells(wrong, field)
        assert (live.cells(field) == given[field]).all()


def test_set_cells_covers_the_box_of_an_unbounded_world():
    live = started("world unbounded:\n    cell on: bool\n(-70, -1).on = true; (66, 1).on = true")
    array = numpy.zeros((3, 137), bool)
    array[0, 0] = array[2, 71] = True
    live.set_cells(array)
    assert sorted(live.evaluate("marked")) == [(-70, 1), (1, -1)]


def test_set_cells_takes_tuples_and_lists():
    live = started('world 2 by 1:\n    cell pile: list[int, 2]\n    cell pair = (1, "a")')
    piles, pairs = live.cells("pile"), live.cells("pair")
    piles[0, 1], pairs[0, 0] = [4, 5], (7, "b")
    live.set_cells(piles), live.set_cells(pairs.tolist(), "pair")
    piles[0, 0] = [1, 2, 3]
    with pytest.raises(ValueError, match="at most 2 items"):
        live.set_cells(piles)
    assert live.evaluate("[(c.pile, c.pair) for c in cells]") == [([], (7, "b")), ([4, 5], (1, "a"))]
