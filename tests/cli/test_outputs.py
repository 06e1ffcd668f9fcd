"""The files that `flatlang run -o` writes. Golly is the oracle for patterns."""

import csv
import re
import shutil
import subprocess

import pytest
from click.testing import CliRunner
from PIL import Image
from support.running import CASES, finished, needs_cases, printed

from flatlang.base.diagnostics import RunError
from flatlang.cli.run import command
from flatlang.formats.atomic import replacing
from flatlang.formats.saving import save_world

CORNER = "world 5 by 2:\n    cell b: bool\n(4, 1).b = true\nreport n = count(marked)\n"
# From the table in the cases' README.
POPULATIONS = {
    "blinkerpuffer2.rle": 79, "blinkerpuffer2.cells": 79, "gosperglidergun.cells": 36, "pinwheel.cells": 35,
    "ship.cells": 6, "hacksaw.rle": 687, "line-puffer-unstable.rle": 422, "cell-coders-demo.rle": 500, "torus.rle": 5,
    "torus-with-shift.rle": 9, "Klein-bottle.rle": 14, "Langtons-Ant.rle": 1, "LangtonsAnt_LLRR.rle": 1,
    "FibonacciSpiral.rle": 1, "TriangularAnt_period92.rle": 7,
}  # fmt: skip


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(script, *arguments, name="script.flat"):
        (tmp_path / name).write_text(script)
        return CliRunner().invoke(command, [name, *arguments])

    return invoke


def test_each_extension_keeps_x_and_y(run, tmp_path):
    names = ["a.txt", "a.rle", "a.cells", "a.csv", "a.PNG", "a.gif"]
    assert run(CORNER, *(f"-o{name}" for name in names)).output == "n = 1\n"
    assert [(tmp_path / name).read_text() for name in names[:4]] == [
        "....#\n.....\n",
        "x = 5, y = 2\n4bo!\n",
        "!5 by 2\n....O\n.....\n",
        "tick,n\n0,1\n",
    ]
    for name in names[4:]:
        with Image.open(name) as image:
            assert image.width * 2 == image.height * 5
    assert len([*tmp_path.iterdir()]) == len(names) + 1


def test_a_series_keeps_text_as_text_and_numbers_as_numbers(run):
    script = 'world 1 by 1\nreport a = -3, t = "=1+1"\nrun 4\nreport a = 2, r = -0.5\n'
    script += 'report t = "-x,\\"\\n", p = (1, 2), b = true'
    run(script, "-o", "a.csv")
    with open("a.csv", newline="") as file:
        assert [*csv.reader(file)] == [
            ["tick", "a", "t", "r", "p", "b"],
            ["0", "-3", "'=1+1", "", "", ""],
            ["4", "2", "", "-0.5", "", ""],
            ["4", "", "'-x,\"\n", "", "(1, 2)", "true"],
        ]


def test_tuples_are_written_as_in_a_script(run):
    result = run('report t = ("a", true, (1, 2)), d = {("b", false): 1}', "--json", "-o", "a.csv")
    assert result.output == '{"t": ["a", true, [1, 2]], "d": {"(\\"b\\", false)": 1}}\n'
    with open("a.csv", newline="") as file:
        assert [*csv.reader(file)][1][1] == '("a", true, (1, 2))'


def test_a_report_that_nothing_calls_makes_no_series(run):
    assert "has none" in run("def unused(): report n = 1\n", "-o", "a.csv").output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-o", "a.jpg"], "must end in"),
        (["-o", "missing/a.png"], "no folder"),
        (["-o", "folder.png"], "is a folder"),
        (["-o", "script.txt"], "is the script"),
        (["--input", "in.txt", "-o", "link.txt"], "the script's input"),
        (["-o", "a.csv"], "`report`"),
        (["-o", "swept.txt"], "rows of a sweep"),
        (["in.txt"], "did you mean `--input in.txt`?"),
        (["n=1"], "did you mean `--set n=1`?"),
        (["--watch"], "needs a terminal"),
    ],
)
def test_refusals_come_before_the_run(run, tmp_path, arguments, words):
    (tmp_path / "folder.png").mkdir()
    for name in ("in.txt", "swept.txt", "swept.txt.sweep"):
        (tmp_path / name).write_text("1")
    (tmp_path / "link.txt").symlink_to("in.txt")
    result = run('print "ran", has_input()', *arguments, name="script.txt")
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


@pytest.mark.parametrize(
    ("script", "name", "words"),
    [
        (CORNER + "expect false", "a.csv", "expect"),
        (CORNER + "expect false", "a.gif", "expect"),
        ("print 1", "a.png", "no world"),
        ("print 1", "a.gif", "no world"),
        ("world 1 by 1:\n    cell n: 0..2\n(0, 0).n = 2", "a.cells", "only states 0 and 1"),
        ("world 1 by 1:\n    cell n: int\n(0, 0).n = 256", "a.rle", "0 to 255"),
        ("world 1 by 1:\n    cell r: real", "a.rle", "real"),
        *[
            ("world unbounded:\n    cell b: bool\n(0, 0).b = true; (1e12, 9).b = true", name, "limit")
            for name in ("a.txt", "a.cells", "a.rle")
        ],
    ],
)
def test_a_failure_leaves_the_old_file(run, tmp_path, script, name, words):
    (tmp_path / name).write_text("old")
    error = run(script, "-o", name).exception
    assert isinstance(error, RunError) and words in str(error)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "old", "script.flat": script}


def test_one_refused_file_does_not_cost_the_others(run, tmp_path):
    assert "a.rle" in str(run("world 2 by 1:\n    cell r: real", "-o", "a.rle", "-o", "a.txt").exception)
    assert (tmp_path / "a.txt").read_text() == "..\n"


def test_a_full_disk_names_the_file_and_spares_the_others(run, tmp_path, monkeypatch):
    def write(path, contents):
        if path.suffix == ".rle":
            raise OSError(28, "No space left on device")
        path.write_text(contents)

    monkeypatch.setattr("flatlang.formats.saving.write_whole", write)
    assert "cannot write `a.rle`: No space" in str(run(CORNER, "-oa.rle", "-oa.txt").exception)
    assert (tmp_path / "a.txt").read_text() == "....#\n.....\n"


def test_stamping_a_pattern_clears_its_long_gaps():
    script = "world 42 by 1:\n    cell b: bool\nfor p in cells: p.b = true\nstamp(read_pattern(), (0, 0))\nprint marked"
    assert printed(script, input="o40bo!") == "[(0, 0), (41, 0)]\n"


def test_replacing_keeps_links_and_permissions(tmp_path):
    (target := tmp_path / "target").touch(0o600)
    (tmp_path / "link").symlink_to(target)
    with replacing(tmp_path / "link") as file:
        file.write(b"new")
        assert target.read_bytes() == b""
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.parametrize(
    ("declared", "values"),
    [
        ("bool", "true"),
        ("bool = true", "false"),
        ("0..255", "random(256)"),
        ("-4..4", "random(9) - 4"),
        ("a | b | c = b", "choose([a, c])"),
        ("text", 'choose(["#", "é", "."])'),
        ("direction", "choose(directions)"),
    ],
)
def test_rle_reads_back(tmp_path, declared, values):
    field, listed = f":\n    cell v: {declared}\n", "print width, height, [p.v for p in cells]"
    first = finished(f"world 70 by 9{field}repeat 60: (random(68), 1 + random(7)).v = {values}\n{listed}")
    save_world(first.world, path := tmp_path / "a.rle")
    assert (
        printed(f"world from read_pattern(){field}{listed}", input=path.read_text()) == first.console.output.getvalue()
    )


def test_a_sparse_wide_world_reads_back(tmp_path):
    field = ":\n    cell v: 0..2\n"
    save_world(finished(f"world unbounded{field}(-9000, -7).v = 1; (21000, 50000).v = 2").world, tmp_path / "a.rle")
    script = f"world unbounded from read_pattern(){field}print marked, [p.v for p in marked]"
    assert printed(script, input=(tmp_path / "a.rle").read_text()) == "[(30000, 50007), (0, 0)] [2, 1]\n"


@needs_cases
@pytest.mark.parametrize(("name", "population"), POPULATIONS.items())
def test_published_patterns(name, population):
    script = 'world unbounded from read_pattern(""):\n    cell state: 0..255\nprint count(marked)'
    assert printed(script, input=(CASES / "patterns" / name).read_bytes()) == f"{population}\n"


@pytest.mark.skipif(not shutil.which("bgolly"), reason="Golly is not installed")
@pytest.mark.parametrize(
    ("shape", "spec", "rule"),
    [
        ("13 by 8, wrap", "B3/S23", "B3/S23:T13,8"),
        ("13 by 8", "23/36", "B36/S23:P13,8"),
        ("14 by 9", "s23b3", "B3/S23:P14,9"),
        ("11 by 7", "B3/S23", "B3/S23:P11,7"),
        ("unbounded", "B3/S23", "B3/S23"),
        ("14 by 9, wrap, hex", "B2/S34", "B2/S34H:T14,9"),
    ],
)
def test_golly_evolves_life_to_the_same_population(tmp_path, shape, spec, rule):
    script = f'use life\nworld {shape} follows life("{spec}"):\n    cell first: int\n'
    script += "repeat 50: (random(11), random(7)).live = true\n"
    save_world(finished(script).world, path := tmp_path / "a.rle")
    assert path.read_text().splitlines()[0].endswith(f"rule = {rule}")
    golly = subprocess.run(["bgolly", "-m", "25", "-i", "1", path], capture_output=True, text=True, check=True).stdout
    ours = printed(script + "repeat 26:\n    print count(marked)\n    run 1", jit=False)
    assert ours.split() == re.findall(r"(?m)^\d+: (\d+)$", golly)
