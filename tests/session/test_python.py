"""flatlang from Python."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from support.living import ANT, MEADOW, live, state
from support.running import EXAMPLES

import flatlang


def test_run_gives_a_live_interpreter():
    script = flatlang.run(str(EXAMPLES / "langtons_ant.flat"), params={"steps": 4}, output=io.StringIO())
    # Four turns the same way blacken a square, and lead home.
    assert (script.tick, script.reports) == (4, {"black_cells": 4, "x": 0, "y": 0})
    script.execute("run 1")
    assert script.agents("Ant") == [flatlang.Agent("Ant", 1, -1, 0, "west", True, {})]
    assert (script.cells("color").tolist(), script.box) == ([[0, 0, 1], [0, 1, 1]], (-1, -1, 3, 2))


def test_values_are_pythons_own():
    script = live("let shade: dark | pale = pale", input="7 x")
    expressions = ["read_int() / 2", "(1, 2) + north", "[north]", "{1: shade}", "1 < 2", "1..3"]
    assert [*map(script.evaluate, expressions)] == [3.5, (1, 3), ["north"], {1: "pale"}, True, [1, 3]]


def test_cells_are_a_copy_with_the_top_row_first():
    script = live('world from "ab\\ncd":\n    cell letter: text\n    cell wet: bool\n(0, 1).wet = true')
    assert script.cells().tolist() == [["a", "b"], ["c", "d"]]
    script.cells("wet")[:] = False
    assert script.cells("wet").tolist() == [[True, False], [False, False]]


def test_pictures(tmp_path):
    script = live(ANT + "run 100")
    script.picture(tmp_path / "ant.png")
    assert Image.open(tmp_path / "ant.png").format == Image.open(io.BytesIO(script._repr_png_())).format == "PNG"
    empty = flatlang.Interpreter()
    assert (empty._repr_png_(), empty.agents(), empty.tick, empty.reports) == (None, [], 0, {})


@pytest.mark.parametrize(
    ("action", "error", "words"),
    [
        (lambda _: flatlang.run("absent.flat"), flatlang.FlatError, "cannot read absent.flat"),
        (lambda _: flatlang.run(3), TypeError, "`path` must be str or PathLike, not int"),
        (lambda _: flatlang.run(EXAMPLES / "langtons_ant.flat", params={"step": 1}), flatlang.ParamError, "`steps`"),
        (lambda _: flatlang.Interpreter(seed="1"), TypeError, "`seed` must be int, not str"),
        (lambda _: flatlang.Interpreter().execute("1", timeout=""), TypeError, "`timeout` must be float or int"),
        (lambda _: flatlang.Interpreter(input=["1"]), TypeError, "`input` must be"),
        (lambda _: flatlang.Interpreter(params=["a"]), TypeError, "`params` must be"),
        (lambda _: flatlang.Interpreter(output="out.txt"), TypeError, "`output` must be"),
        (lambda _: flatlang.Interpreter().cells(), flatlang.RunError, "no world"),
        (lambda script: script.execute(b"run 1"), TypeError, "`source` must be str"),
        (lambda script: script.execute("run +"), flatlang.ParseError, "expected a value"),
        (lambda script: script.evaluate("run 1"), flatlang.ParseError, "not one expression"),
        (lambda script: script.evaluate("ant.z"), flatlang.CheckError, "no field `z`"),
        (lambda script: script.agents("ant"), flatlang.RunError, "did you mean `Ant`"),
        (lambda script: script.cells("colour"), flatlang.RunError, "did you mean `color`"),
        (lambda script: script.picture("a.jpg"), flatlang.RunError, "must end in"),
        (lambda script: script.back(0), ValueError, "1 or more"),
        (lambda script: script.execute("(1e9, 1e9).color = 1") or script.cells(), flatlang.RunError, "memory"),
    ],
)
def test_clear_errors(action, error, words):
    with pytest.raises(error, match=words):
        action(live(ANT))


def test_interpreters_in_threads_are_independent():
    deep = "def depth(n: int) -> int: return 0 if n == 0 else 1 + depth(n - 1)\n"

    def outcome(seed):
        script = live(MEADOW + deep, seed=seed % 2, jit=seed < 2)
        for _ in range(3):
            script.execute("run 10; expect depth(3000) == 3000")
        return state(script)

    limit = sys.getrecursionlimit()
    with ThreadPoolExecutor(4) as pool:
        first, second, third, fourth = pool.map(outcome, range(4))
    assert first == third != second == fourth
    assert sys.getrecursionlimit() == limit


def test_importing_loads_nothing_more():
    code = "import flatlang, sys; print([name for name in sys.modules if name.startswith(('flatlang.', 'lark'))])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
    assert all(getattr(flatlang, name) for name in flatlang.__all__)


def test_going_back_takes_back_reports():
    script = flatlang.Interpreter(output=io.StringIO())
    script.execute("world 2 by 2:\n    on tick:\n        report t = tick\n        if tick == 7: report late = 1")
    script.step(10)
    script.back(5)
    assert script.reports == {"t": 4}
    script.step(2)
    assert script.curves["t"] == [(tick, tick) for tick in range(7)]


def test_ranges_as_keys_and_an_empty_set_as_a_param():
    script = flatlang.Interpreter(params={"s": "set()"})
    script.execute("param s = {1, 2}")
    assert script.evaluate("({1..2: 3}, {(1..2, true): 4}, s)") == ({(1, 2): 3}, {((1, 2), True): 4}, [])
