"""The files in version_1/ are just as flatlang 0.1.0 wrote them. They must open, whole."""

import io
import shutil
from pathlib import Path

import pytest
from support.living import live, said

import flatlang

FOLDER = Path(__file__).parent / "version_1"
SAVES = {
    "everything.flat": {
        "tick, width, height, motto": '7 3 2 a "b"',
        'find("S"), marked, (2, 1).wall, (1, 0).weight, (1, 1).tint': "(0, 1) [(1, 1), (2, 1), (1, 0)] true 2.25 red",
        "Cat, cat.here, cat.heading, cat.lives, cat.friend == gone, gone.alive": "[Cat 2] (0, 0) west 3 true false",
        "route, route.cost, none.found": '["R", "R"] 2 false',
        "sum(squares), grid, row.pop(), grid[1]": f"{201 * 202 * 403 // 6} [[1], [1]] 2 [1]",
    },
    "highway_as_rays.flat": {
        "tick, paver.here, count(marked)": f"{10**12} ({10**12}, 0) {10**12 - 1}",
        "(0, 0).paved, (1, 0).paved, (5e11, 0).paved, (5e11, 1).paved": "true false true false",
    },
}


@pytest.mark.parametrize("again", [False, True])
@pytest.mark.parametrize("name", SAVES)
def test_a_save_opens_and_may_be_saved_over(name, again, tmp_path):
    path = shutil.copy(FOLDER / name, tmp_path)
    if again:
        assert flatlang.run(path).save(path) is None
    script = flatlang.run(path, output=io.StringIO())
    for values, printed in SAVES[name].items():
        script.execute(f"print {values}")
        assert said(script) == printed + "\n"


def test_a_save_opens_though_its_script_would_now_be_refused():
    """It has a lost write, and `L2` on squares. The ant turns back on colour 0 and right on colour 1."""
    place, way, colors = 2 + 2j, 1j, {}
    for _ in range(7):
        way *= -1j if colors.get(place) else -1
        colors[place] = 1 - colors.get(place, 0)
        place += way
    script = flatlang.run(FOLDER / "refused_since.flat")
    script.execute("run 4")
    assert script.evaluate("first(Ant).here, (0, 0).heat".join("()")) == ((place.real, place.imag), 7)


def test_a_save_that_ends_in_a_run():
    """From tick 10,000 on, Langton's ant marks 12 more cells every 104 ticks."""
    periods, rest = divmod(10**12 - 10_000, 104)
    black, place, way = set(), 0, 1j
    for _ in range(10_000 + rest):
        way *= -1j if place in black else 1j
        black ^= {place}
        place += way
    script = flatlang.run(FOLDER / "highway_as_a_run.flat")
    assert (script.tick, script.evaluate("count(marked)")) == (10**12, len(black) + 12 * periods)


@pytest.mark.parametrize(
    ("name", "read", "values"),
    [
        ("glider.rle", "read_pattern()", [[0, 1, 0, 0], [0, 0, 1, 0], [1, 1, 1, 0]]),
        ("glider.cells", "read_pattern()", [[0, 1, 0, 0], [0, 0, 1, 0], [1, 1, 1, 0]]),
        ("glider.txt", "read_block()", [[0, 1, 0, 0], [0, 0, 1, 0], [1, 1, 1, 0]]),
        ("states.rle", "read_pattern()", [[2, 0, 30]]),
    ],
)
def test_a_pattern_opens(name, read, values):
    type = "bool" if name.startswith("glider") else "0..30"
    assert live(f"world from {read}: cell n: {type}", input=(FOLDER / name).read_bytes()).cells().tolist() == values


@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl"])
def test_a_sweep_resumes(name, tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "copy")
    rows, pictures = folder / name, folder / "pictures"
    rows.write_bytes(rows.read_bytes()[:-5])
    (pictures / "3-3.png").unlink()
    kept = (pictures / "1-1.png").stat()
    flatlang.sweep(folder / "squares.flat", {"n": "1..3"}, output=rows, pictures=pictures, workers=1)
    assert rows.read_bytes() == (FOLDER / name).read_bytes()
    assert (pictures / "3-3.png").exists() and (pictures / "1-1.png").stat().st_ino == kept.st_ino
    assert (pictures / "index.html").read_text().count("<figure>") == 3
