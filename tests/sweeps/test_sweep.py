"""Sweeps on this machine: their rows, their pictures, and what they refuse."""

import csv
import io
import json
import re

import pytest
from PIL import Image
from support.running import CASES, EXAMPLES, command, needs_cases
from support.sweeping import SQUARES, squares, started_sweep

import flatlang
from flatlang.base.diagnostics import ParamError


@pytest.fixture
def script(tmp_path):
    def write(text):
        (tmp_path / "s.flat").write_text(text)
        return tmp_path / "s.flat"

    return write


@pytest.mark.parametrize("workers", [1, 3])
def test_rows_come_in_order_and_alone(script, workers):
    done = command("sweep", script(SQUARES), "--vary", "n=1..500", "--set", "turns=1e1", "-j", workers)
    assert (done.returncode, done.stdout, done.stderr) == (0, squares(range(1, 501), 10), "")


def test_every_combination_and_seed_with_its_input_and_used_file(script, tmp_path):
    (tmp_path / "tools.flat").write_text("def double(n: int) -> int: return 2 * n\n")
    file = script('use tools\nparam a = 0\nparam b = ""\nreport c = double(a) + read_int(), luck = random(1e9)\n')
    rows = flatlang.sweep(file, {"a": [1, 2], "b": "[xy]"}, seeds=2, seed=5, input="100", workers=1)
    lucks = [row.pop("luck") for row in rows]
    assert rows == [
        {"a": a, "b": b, "seed": seed, "c": 2 * a + 100, "error": None} for a in (1, 2) for b in "xy" for seed in (5, 6)
    ]
    assert lucks == lucks[:2] * 4 and lucks[0] != lucks[1]
    assert f"luck = {lucks[1]}\n" in command("run", file, "--seed", 6, input="100").stdout


def test_failures_and_timeouts_are_rows(script):
    file = script("param n = 1\nreport early = n\nwhile n < 0: pass\nreport late = 6 // n\n")
    rows = flatlang.sweep(file, {"n": [1, 2, 3, 4, -1, 0, 6]}, timeout=0.3, workers=1, jit=False)
    assert [row["late"] for row in rows] == [6, 3, 2, 1, None, None, 1]
    assert (rows[4]["early"], rows[4]["error"]) == (None, "stopped at the time limit of 0.3 s")
    assert rows[5]["early"] == 0 and re.fullmatch(r".*zero.* \(s\.flat:4\)", rows[5]["error"])


def test_a_run_that_outgrows_its_share_of_memory_gets_it_all(script):
    file = script("param side = 1\nworld side by side:\n    cell on: bool\nreport cells = width * height\n")
    rows = flatlang.sweep(file, {"side": [15_000, 30_000, 2]}, workers=2, max_memory=400 * 2**20)
    assert [row["cells"] for row in rows] == [15_000**2, None, 4]
    assert rows[1]["error"] == "this needs more memory than the limit of 400 MB"


def test_names_that_clash_lose_nothing(script):
    file = script("param n = 1\nparam seed = 1\nreport n = n + 1, seed = seed + 1, error = 9, at = (1, 2)\n")
    assert flatlang.sweep(file, {"n": [3]}, params={"seed": 7}) == [
        {"n": 3, "param.seed": 7, "seed": 0, "report.n": 4, "report.seed": 8, "report.error": 9}
        | {"at": (1, 2), "error": None}
    ]


def test_text_stays_text_in_a_spreadsheet(script):
    file = script('param t = ""\nreport same = t, number = -1\n')
    done = command("sweep", file, "--vary", 't==1+1,@a,-2+3,"a,\\"b",plain', "-j", 1)
    rows = [*csv.DictReader(io.StringIO(done.stdout))]
    assert [row["t"] for row in rows] == ["'=1+1", "'@a", "'-2+3", 'a,"b', "plain"]
    assert all(row["same"] == row["t"] and row["number"] == "-1" for row in rows)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"vary": {"n": "1,x"}}, "not `x`"),
        ({"params": {"turn": 1}}, "did you mean `turns`"),
        ({"vary": {"n": "1"}, "params": {"n": 1}}, "both set and varied"),
        ({"timeout": float("nan")}, "timeout"),
        ({"input": "7"}, "never reads"),
        ({"seeds": 0}, "seeds"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(script, tmp_path, settings, words):
    with pytest.raises(ParamError, match=words):
        flatlang.sweep(script(SQUARES), **settings, output=tmp_path / "out.csv", pictures=tmp_path / "pictures")
    assert [path.name for path in tmp_path.iterdir()] == ["s.flat"]


TOOLS = "def tell(n: int): report twice = 2 * n\ndef ask_for() -> int: return read_int()\n"


@pytest.mark.parametrize("text", ["print n", "use tools\nprint n", "def unused(): report n\nprint n"])
def test_a_script_that_runs_no_report_is_refused(script, tmp_path, text):
    (tmp_path / "tools.flat").write_text(TOOLS)
    done = command("sweep", script(f"param n = 1\n{text}\n"), "--vary", "n=1,2", "-o", tmp_path / "out.csv")
    assert (done.returncode, done.stdout) == (2, "") and "no `report`" in done.stderr
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "text",
    [
        "use tools\ntell(ask_for())",
        "world 1 by 1:\n    var n = read_int()\n    on tick: report twice = 2 * n\nrun 1",
        "world 1 by 1\nagent A:\n    on spawn: report twice = 2 * n\nlet n = read_int()\nspawn A at (0, 0)",
    ],
)
def test_a_report_and_a_read_count_wherever_they_stand(script, tmp_path, text):
    (tmp_path / "tools.flat").write_text(TOOLS)
    assert flatlang.sweep(script(text), input="21") == [{"seed": 0, "twice": 42, "error": None}]


@pytest.mark.parametrize("name", ["run", "sweep"])
@pytest.mark.parametrize("given", ["", "7"])
def test_input_that_nothing_reads_is_refused(script, tmp_path, name, given):
    (tmp_path / "tools.flat").write_text(TOOLS)
    (tmp_path / "in.txt").write_text(given)
    done = command(name, script("use tools\ntell(1)\n"), "--input", tmp_path / "in.txt")
    assert (done.returncode, done.stdout) == (2, "") and "never reads" in done.stderr and "`read_int()`" in done.stderr


def test_a_sweep_without_end_stops_quietly_when_nobody_reads_it(script):
    with started_sweep(script(SQUARES), "--vary", "n=1..1e18", "--vary", "turns=0..1e18", "-j", 1) as sweep:
        assert [sweep.stdout.readline() for _ in range(2)] == squares([1], 0).splitlines(keepends=True)
        sweep.stdout.close()
        assert sweep.stderr.read() == ""
        sweep.wait(30)


def test_pictures_and_their_sheet(script, tmp_path):
    file = script('param t = ""\nworld 4 by 2:\n    cell on: bool\n(0, 0).on = len(t) > 1\nexpect t != "bad"\n')
    texts, folder = ["a", "A", "../../<script>&", "x" * 999, "bad"], tmp_path / "pictures"
    settings = {"pictures": folder, "output": tmp_path / "out.jsonl", "workers": 1}
    flatlang.sweep(file, {"t": texts}, **settings)
    page = (folder / "index.html").read_text()
    names = re.findall('<img src="([^"]*)"', page)
    assert names == sorted(path.name for path in folder.glob("*.png")) and len({*map(str.lower, names)}) == 4
    assert "<script>" not in page and "&lt;script&gt;&amp;" in page and "t = bad" in page
    pixels = [Image.open(io.BytesIO((folder / name).read_bytes())).convert("RGB").tobytes() for name in names]
    assert pixels[0] == pixels[1] != pixels[2] == pixels[3]

    (folder / names[2]).unlink()
    flatlang.sweep(file, {"t": texts}, **settings)
    assert (folder / names[2]).exists() and (folder / "index.html").read_text() == page
    assert [json.loads(line)["t"] for line in settings["output"].read_text().splitlines()] == texts


@needs_cases
def test_published_highways():
    published = {
        case["spec"]: case["expected"]["period"] if case["steps"] <= 2e6 else 0
        for case in json.loads((CASES / "published_ants.json").read_text())
        if re.fullmatch("[LR]{2,7}", str(case.get("spec"))) and case["lattice"] == "square"
        if "period" in case["expected"]
    }
    rows = flatlang.sweep(EXAMPLES / "turmite.flat", {"table": [*published]}, params={"steps": "4e6"}, workers=1)
    assert {row["table"]: row["period"] for row in rows} == published and len(published) > 10


@pytest.mark.parametrize("settings", [{"vary": ["steps"]}, {"seeds": range(3)}, {"timeout": "1"}, {"workers": 1.5}])
def test_an_argument_of_the_wrong_type_is_named(settings):
    with pytest.raises(TypeError, match=f"`{next(iter(settings))}` must be"):
        flatlang.sweep("unread.flat", **settings)
