"""Reported numbers as curves: of a run, of a sweep, and in the REPL."""

import io
import sys

import pytest
from matplotlib.figure import Figure
from support.running import finished

import flatlang
from flatlang.plots.curves import outlined
from flatlang.repl.commands import Commands
from flatlang.runtime.console import Curve

GROWTH = """
param rate = 1
param start = 0
world 1 by 1:
    var n = start
    on tick: report n, word = "$a"; n += rate
"""


@pytest.fixture
def figures(monkeypatch):
    """Those that are saved. Nothing is rendered."""
    saved = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: saved.append(figure))
    return saved


def growing(ticks):
    live = flatlang.Interpreter(output=io.StringIO(), params={"rate": 3})
    live.execute(GROWTH)
    live.execute(f"run {ticks}")
    return live


def test_reports_in_a_tick_make_a_series(jit):
    assert finished(GROWTH + "run 3", jit=jit).curves == {"n": [(0, 0), (1, 1), (2, 2)]}


def test_going_back_takes_numbers_away_and_undo_returns_them():
    live = growing(4)
    before = live.curves
    live.back(3)
    live.execute("n = 50; run 1")
    assert live.curves == {"n": [(0, 0), (1, 50)]}
    live.undo()
    live.undo()
    assert live.curves == before == {"n": [(0, 0), (1, 3), (2, 6), (3, 9)]}


def test_a_thinned_curve_keeps_its_peaks():
    values = [0.0] * 10_000
    values[1234], values[7777] = 5, -5
    thin = outlined(Curve([*range(10_000)], values), 100)
    assert len(thin.ticks) <= 102 and {(1234, 5), (7777, -5)} <= {*zip(thin.ticks, thin.values, strict=True)}


def test_a_run_is_drawn_as_svg(tmp_path):
    growing(4).plot(tmp_path / "n.svg")
    assert ">tick</text>" in (svg := (tmp_path / "n.svg").read_text("utf-8")) and ">n</text>" in svg


def test_without_matplotlib_the_error_names_the_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(flatlang.FlatError, match=r"pip install '.\[plot\]'"):
        growing(4).plot(tmp_path / "n.png")


def test_the_repl_plots_a_rising_line():
    live = growing(50)
    live.console.output = output = io.StringIO()
    Commands(live, False).obey(":plot n")
    rows = [line.split("│")[1] for line in output.getvalue().splitlines() if "│" in line]
    starts = [len(row) - len(row.lstrip(" \u2800")) for row in rows]
    assert len(rows) > 5 and starts == sorted(set(starts), reverse=True)


@pytest.fixture
def script(tmp_path):
    (path := tmp_path / "growth.flat").write_text(GROWTH + 'run 3\nif rate == 0: fail("no growth")')
    return path


@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl"])
def test_a_series_resumes_after_half_a_run_and_plots_all_its_rows(script, tmp_path, figures, name):
    settings = {"vary": {"rate": [0, 2, -5]}, "output": (rows := tmp_path / name), "workers": 1, "jit": False}
    flatlang.sweep(script, series=True, **settings)
    whole = rows.read_bytes()
    if name == "rows.csv":
        lines = [f"{rate},0,{tick},{rate * tick},$a," for rate in (0, 2, -5) for tick in range(3)]
        lines.insert(3, "0,0,,,,no growth (growth.flat:8)")
        assert whole.decode().splitlines() == ["rate,seed,tick,n,word,error", *lines]
    rows.write_bytes(whole[: whole.rindex(b"\n", 0, -1) - 3])
    flatlang.sweep(script, series=True, plot=tmp_path / "n.png", **settings)
    assert rows.read_bytes() == whole
    assert [line.get_ydata().tolist() for line in figures[0].axes[0].lines] == [[0, 2, 4], [0, -5, -10]]
    with pytest.raises(flatlang.FlatError, match="different --series"):
        flatlang.sweep(script, **settings)


def test_a_sweep_plots_the_mean_and_spread_of_its_seeds(tmp_path, figures):
    (script := tmp_path / "dice.flat").write_text("param sides = 1\nreport roll = random(sides)")
    rows = flatlang.sweep(script, {"sides": [100, 6]}, seeds=5, plot=tmp_path / "roll.png", workers=1)
    rolls = {sides: [row["roll"] for row in rows if row["sides"] == sides] for sides in (6, 100)}
    (axes,) = figures[0].axes
    assert axes.lines[0].get_xydata().tolist() == [[sides, sum(each) / 5] for sides, each in rolls.items()]
    corners = {*map(tuple, axes.collections[0].get_paths()[0].vertices)}
    assert corners == {(sides, end(each)) for sides, each in rolls.items() for end in (min, max)}


def test_two_params_make_a_heat_map_and_none_is_refused(script, tmp_path, figures):
    flatlang.sweep(script, {"rate": [2, 1], "start": [10, 20, 30]}, plot=tmp_path / "n.png", workers=1, jit=False)
    assert figures[0].axes[0].images[0].get_array().tolist() == [[12, 14], [22, 24], [32, 34]]
    with pytest.raises(flatlang.FlatError, match="one varied param or two"):
        flatlang.sweep(script, plot=tmp_path / "n.png")
