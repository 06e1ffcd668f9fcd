"""The VALUES of `--vary`. Python's `re` is the oracle for patterns."""

import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.running import script_of

from flatlang.base.diagnostics import FlatError, ParamError
from flatlang.sweeps.patterns import TextPattern
from flatlang.sweeps.values import axis_of

SCRIPT = script_of('param n = 1\nparam r = 0.5\nparam t = "a"\nparam p = (0, 0)\nparam xs = [1]\nparam d = north\n')
TABLES = script_of('param ant = "RL"\nparam n = 1\nparam r = "RL"\n')
TURMITE = "{{{1,2,0},{0,8,0}}}"


def values(name, written):
    axis = axis_of(SCRIPT, name, written)
    found = [*axis.values()]
    assert axis.size == len(found)
    return found


@pytest.mark.parametrize(
    ("name", "written", "expected"),
    [
        ("n", "3, 1,2", [3, 1, 2]),
        ("n", "10,500", [10, 500]),
        ("n", "100,0,250,500", [100, 0, 250, 500]),
        ("n", "08,09,010", [8, 9, 10]),
        ("r", "1,0.05,0", [1, 0.05, 0]),
        ("t", "111,000", ["111", "000"]),
        ("n", "-1..2", [-1, 0, 1, 2]),
        ("n", "1e3,1000,1_000", [1000]),
        ("n", "1..3,2..4,9", [1, 2, 3, 4, 9]),
        ("n", "1e6..3e6 by 1e6", [1_000_000, 2_000_000, 3_000_000]),
        ("n", "9..1 by -3", [9, 6, 3]),
        ("n", "0?[12]0", [10, 20]),
        ("n", range(5, 0, -2), [5, 3, 1]),
        ("r", "0.1..0.9", [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]),
        ("r", "0..1 by 0.25", [0, 0.25, 0.5, 0.75, 1]),
        ("r", (0.5, 1e-7, 2), [0.5, 1e-7, 2]),
        ("t", "[RL]{1,2}", ["R", "L", "RR", "RL", "LR", "LL"]),
        ("t", "L{1,2}L?,LL,R", ["L", "LL", "LLL", "R"]),
        ("t", "B3/S2[3-4]", ["B3/S23", "B3/S24"]),
        ("t", f"{TURMITE},RL", [TURMITE, "RL"]),
        ("t", "{{{1, 2, 0}, {0, 8, 0}}}", ["{{{1, 2, 0}, {0, 8, 0}}}"]),
        ("t", "{{{1,[28],0},{0,8,0}}}", [TURMITE, "{{{1,8,0},{0,8,0}}}"]),
        ("t", r'"a,b","","[x]?","say \"hi\""', ["a,b", "", "[x]?", 'say "hi"']),
        ("t", "(1, 2),=1+1", ["(1, 2)", "=1+1"]),
        ("t", ["a,b", "[LR]"], ["a,b", "[LR]"]),
        ("p", "(1, 2),(3,4)", [(1, 2), (3, 4)]),
        ("xs", "[1,2],[3]", [[1, 2], [3]]),
        ("d", "north,EAST", ["north", "east"]),
    ],
)
def test_values(name, written, expected):
    assert values(name, written) == expected


def test_a_file_has_one_plain_value_to_a_line(tmp_path):
    (tmp_path / "v.txt").write_bytes(f"\ufeffRL\r\n\r\n {TURMITE}\t\r\n[LR]\nRL".encode())
    assert values("t", f"@{tmp_path / 'v.txt'}") == ["RL", TURMITE, "[LR]"]
    with pytest.raises(FlatError, match="cannot read"):
        values("t", f"@{tmp_path / 'absent.txt'}")


@pytest.mark.parametrize(
    ("name", "written", "words"),
    [
        ("m", "1", "no param `m`"),
        ("n", "1,2,x", "not `x`"),
        *(("n", written, "`000` looks like part") for written in ("1,000", "1,500,000", "1..2,000", "5, -1, 000..9")),
        ("n", "1,00,000", "`00` looks like part"),
        ("n", "2,050", "`050` looks like part"),
        ("r", "0,05", "`05` looks like part"),
        ("n", "500,1.000", "separator"),
        ("xs", "[1,000],[2]", "`000` looks like part"),
        ("p", ["1,000"], "`000` looks like part"),
        ("n", "", "no values"),
        ("n", 3, "a list of values"),
        ("n", "9..1", "never gets"),
        ("n", "1..9 by 0", "never gets"),
        ("n", "1..9 by 0.5", "not `1.5`"),
        ("n", "1..1e30", "whole number"),
        ("n", "1..1e12,0", "a list holds up to"),
        ("t", "[LR]+", "without end"),
        ("t", "[LR]{2,}", "without end"),
        ("t", "[LR]{3,2}", "greater count first"),
        ("t", "[LR", "not closed"),
        ("t", "a|b)", "no partner"),
        ("t", "[^L]", "not understood"),
        ("t", r"\d{2}", "not understood"),
        ("t", "[z-a]", "reversed"),
        ("t", "[LR]{999999999}", "too long"),
        ("t", "[LR]{0,40}L[LR]{40}", "too intricate"),
    ],
)
def test_refusals(name, written, words):
    with pytest.raises(ParamError, match=re.escape(words)):
        axis_of(SCRIPT, name, written)


def from_table(folder, name, text, file="v.csv"):
    (folder / file).write_bytes(text.encode())
    return [*axis_of(TABLES, name, f"@{folder / file}").values()]


@pytest.mark.parametrize(
    "text",
    [
        'RL\n"T"\n',
        '\ufeff"ant"\r\n"RL"\r\n\r\n"T"\r\n',
        "Ant\rRL\rT",
        'RL,"T"',
        'ant, "RL", "T",,\n,,,,\n',
        "RL;T\n",
        "RL\tT\n",
        "sep=;\nant;note\nRL;a, b\n;none\nT;\n",
        'My ants\n\n,note,ant\n0,a; b,RL\n1,"two\nlines","T"\n',
        ',RL,\n,"T",\n',
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    assert from_table(tmp_path, "ant", text.replace("T", TURMITE), "V.CSV") == ["RL", TURMITE]


def test_a_header_of_one_letter(tmp_path):
    assert from_table(tmp_path, "n", "N\n10\n500\n") == from_table(tmp_path, "n", "10,500") == [10, 500]
    assert from_table(tmp_path, "r", "R\nL\n") == from_table(tmp_path, "r", "r\nR\nL\n") == ["R", "L"]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("ant", "RL,1\nLR,2\n", "line 1 .* second column"),
        ("ant", "ant\nRL,1\n", "line 2 .* more cells"),
        ("ant", "Title\nant\nRL\n", "line 2 .* header"),
        ("ant", "ant,ant\nRL,LR\n", "more than one column"),
        ("ant", 'RL\n"LR\n', "quotes"),
        ("ant", f"RL,{TURMITE}", "inside a bracket"),
        ("ant", "ant\n", "no values"),
        ("ant", "", "no values"),
        ("n", "1,000\n", "separator"),
        ("n", 'n\n5\n"1,500"\n', "line 3 .* not `1,500`"),
    ],
)
def test_a_table_that_is_in_doubt(tmp_path, name, text, words):
    with pytest.raises(ParamError, match=words):
        from_table(tmp_path, name, text)


def test_huge_axes_are_counted_without_being_listed():
    axis = axis_of(SCRIPT, "t", "[LR]{100,200}")
    assert (axis.size, next(axis.values())) == (2**201 - 2**100, "L" * 100)
    assert axis_of(SCRIPT, "n", "1..1e18").size == 10**18


ATOMS = st.sampled_from(["a", "b", "[ab]", "[ba]", "[aa]"])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("({}|{})".format, inner, inner)
        | st.builds("({}){}".format, inner, st.sampled_from(["?", "{2}", "{0,2}", "{1,2}", "{0}"]))
    ),
    max_leaves=4,
)
SHORT_TEXTS = ["".join(letters) for length in range(7) for letters in itertools.product("ab", repeat=length)]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(PATTERNS)
def test_a_pattern_gives_each_match_once(written):
    pattern = TextPattern(written)
    short = [*itertools.takewhile(lambda text: len(text) < 7, pattern)]
    assert sorted(short) == sorted(text for text in SHORT_TEXTS if re.fullmatch(written, text))
    if pattern.count < 1000:
        assert len({*pattern}) == pattern.count
