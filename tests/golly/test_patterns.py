"""Golly's pattern files, against published populations and against `bgolly`."""

import shutil
import subprocess
from pathlib import Path

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.damage import damaged

from flatlang.base.subset import FIRST_STATE, Fault
from flatlang.golly.reading import read_pattern
from flatlang.golly.rle import plaintext, rle_text

PATTERNS = Path(__file__).parents[3] / "shared/cases/patterns"
# The box of the live cells, and the population that `bgolly` gives.
PUBLISHED = {
    "blinkerpuffer2.rle": (17, 25, 79),
    "blinkerpuffer2.cells": (17, 25, 79),
    "gosperglidergun.cells": (36, 9, 36),
    "pinwheel.cells": (12, 12, 35),
    "ship.cells": (3, 3, 6),
    "hacksaw.rle": (199, 102, 687),
    "line-puffer-unstable.rle": (17, 99, 422),
    "cell-coders-demo.rle": (60, 66, 500),
    "torus.rle": (3, 3, 5),
    "torus-with-shift.rle": (4, 5, 9),
    "Klein-bottle.rle": (20, 6, 14),
    "Langtons-Ant.rle": (1, 1, 1),
    "LangtonsAnt_LLRR.rle": (1, 1, 1),
    "FibonacciSpiral.rle": (1, 1, 1),
    "TriangularAnt_period92.rle": (5, 5, 7),
}
GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]


def states_of(text):
    rows = read_pattern(text).rows()
    width = max(map(len, rows), default=0)
    return [[ord(cell) - FIRST_STATE for cell in row] + [0] * (width - len(row)) for row in rows]


@pytest.mark.skipif(not PATTERNS.exists(), reason="the published patterns are absent")
@pytest.mark.parametrize("name", PUBLISHED)
def test_published_pattern(name):
    rows, columns = numpy.nonzero(states_of((PATTERNS / name).read_bytes().decode(errors="replace")))
    assert (numpy.ptp(columns) + 1, numpy.ptp(rows) + 1, len(rows)) == PUBLISHED[name]


@pytest.mark.parametrize(
    "text",
    [
        "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
        "\ufeff#N Glider\r\n\r\nX=3,Y=3\r\n#C late\r\nbo$2b\r\no$3o$!more 9o",
        "x = 1, y = 9\nbo$2bo$3o!",
        "x = 0, y = 0\nbo$2bo$3o!",
        "bo$2bo$3o",
        " .A $ 2.A $ 3\nA !",
        "!Name: 2 gliders, $5\n.O\n..O\nOOO\n\n",
        "\n.*. \r\n..*\r\n! 3 more\r\n***",
    ],
)
def test_spellings_of_a_glider(text):
    assert states_of(text) == GLIDER


def test_an_honest_header_gives_the_size():
    assert states_of("x = 3, y = 2\no!") == [[1, 0, 0], [0, 0, 0]]


def test_letters_of_many_states():
    assert states_of("AXpA2pXqAyO!") == [[1, 24, 25, 48, 48, 49, 255]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the input has ended"),
        ("x = 3, y = 1\n2o?!", "line 2, column 3 of the pattern: `?` is not a state"),
        ("2oyP!", "line 1, column 3 of the pattern: `yP` is not a state"),
        ("!\n.O\n.{", "line 3, column 2 of the pattern: `{` is not a cell"),
        ("#C\nx = three, y = 1\no!", "line 2, column 1 of the pattern: expected a header"),
        pytest.param("x = 1" + " " * 1_000_000 + "z", "expected a header", id="long header"),
        ("o$0o!", "line 1, column 3 of the pattern: a count starts from 1"),
        ("o$12", "line 1, column 3 of the pattern: the pattern ends after a count"),
        pytest.param("9" * 10_000 + "o!", "line 1, column 1 of the pattern: it reaches further", id="long count"),
        ("300000000o!", "limit of 50,000,000"),
        ("o999999999999$o!", "limit of 1,000,000,000"),
        ("99999o99999$o!", "limit of 2,147,483,647"),
        ("x = 99999, y = 99999\no!", "limit of 2,147,483,647"),
    ],
)
def test_bad_pattern(text, message):
    with pytest.raises(Fault) as caught:
        read_pattern(text).rows()
    assert message in caught.value.template.format(*caught.value.values)


def test_written_glider():
    assert rle_text(numpy.array(GLIDER), "B3/S23") == "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    assert plaintext(numpy.array(GLIDER)) == "!3 by 3\n.O.\n..O\nOOO\n"


@pytest.mark.parametrize("last_state", [1, 3, 255])
@pytest.mark.parametrize("density", [0, 0.02, 0.5, 1])
@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (30, 1), (40, 150)])
def test_written_patterns_read_back(shape, density, last_state):
    draw = numpy.random.default_rng(1)
    states = (draw.integers(1, last_state + 1, shape) * (draw.random(shape) < density)).astype(numpy.uint8)
    assert states_of(rle_text(states)) == states.tolist()
    assert max(map(len, rle_text(states).splitlines())) <= 70
    assert states_of(plaintext(states > 0)) == (states > 0).tolist()


@pytest.mark.parametrize(("write", "state"), [(rle_text, 256), (rle_text, -1), (plaintext, 2)])
def test_a_state_that_the_format_lacks(write, state):
    with pytest.raises(Fault):
        write(numpy.array([[state]]))


@pytest.mark.skipif(not shutil.which("bgolly"), reason="Golly is not installed")
@pytest.mark.parametrize(
    ("name", "write", "last_state", "algorithm"),
    [
        ("life.rle", lambda states: rle_text(states, "B3/S23:T90,40"), 1, "QuickLife"),
        ("many.rle", lambda states: rle_text(states, "23/3/256"), 255, "Generations"),
        ("life.cells", plaintext, 1, "QuickLife"),
    ],
)
def test_golly_reads_what_is_written(tmp_path, name, write, last_state, algorithm):
    states = numpy.random.default_rng(2).integers(0, last_state + 1, (40, 90))
    (tmp_path / name).write_text(write(states))
    command = ["bgolly", "-a", algorithm, "-m", "0", "-o", "copy.rle", name]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=20)
    assert states_of((tmp_path / "copy.rle").read_text()) == states.tolist()


SAMPLES = ["#C a\nx = 4, y = 3, rule = B3/S23\nbo$2bpA$3o!", "!a\n.O\n\nOOO\n", "2.A$3A"]
DEBRIS = "019bo$!#.OAXpy=,x{} \t\r\n\0²\ufffd"


@settings(max_examples=400, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(SAMPLES).flatmap(lambda sample: damaged(sample, DEBRIS)))
def test_damaged_patterns_give_rows_or_a_fault(text):
    try:
        assert all(0 <= ord(cell) - FIRST_STATE <= 255 for cell in set("".join(read_pattern(text).rows())))
    except Fault as fault:
        assert "pattern" in fault.template.format(*fault.values)
