"""A pattern as a script, in each format, and what is refused."""

import gzip
import io
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.bgolly import opened
from support.damage import damaged
from support.running import FACTOR, command, printed

import flatlang
from flatlang.base.diagnostics import FlatError
from flatlang.base.subset import Fault
from flatlang.golly.reading import read_pattern
from flatlang.golly.rule_files import read_colors
from flatlang.golly.scripts import script_of

GLIDERS = {
    "a.rle": b"#C caf\xe9\r\n#CXRLE Pos=-3,2\r\nx = 3, y = 3, rule = 23/3\r\nbo$2bo$3o!",
    "a.cells": b"!Name\n.O\n..O\nOOO\n",
    "a.mc": b"[M2] (golly)\n#R B3/S23\n$$..*$...*$.***$$$$\n4 0 1 0 0\n",
    "states.mc": b"[M2]\n#R 23/3/2\n1 0 1 0 0\n1 0 0 1 0\n1 1 1 0 0\n1 1 0 0 0\n2 1 2 3 4\n",
    "blocks.lif": b"#Life 1.05\n#N\n#P -1 -1\n.*\n#P -1 0\n..*\n***\n",
    "places.lif": b"#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
    "a.mcl": b"#MCell 4.00\n#GAME Life\n#RULE 23/3\n#BOARD 9x9\n#WRAP 1\n#L .A$..\n#L A$3A\n",
}
TABLE = "@RULE A\n@TABLE\nn_states:3\nneighborhood:Moore\nsymmetries:rotate4\n"
TABLE += "var a={1,2}\n0,a,0,0,0,0,0,0,0,a\n@COLORS\n1 9 8 7\n"
TREE = "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n"
SEEDS_ON_A_TORUS = "x = 3, y = 1, rule = B2/S:T8,8\n3o!"


@pytest.mark.parametrize("name", GLIDERS)
def test_each_format_holds_a_glider(tmp_path, name):
    (file := tmp_path / f"{name}.gz").write_bytes(gzip.compress(GLIDERS[name]))
    assert opened(file, 5).reports == {"population": 5}
    assert [row.count("\ue001") for row in read_pattern(GLIDERS[name].decode("latin-1")).rows()] == [1, 1, 3]


def test_a_pattern_lies_where_it_says(tmp_path):
    (tmp_path / "a.rle").write_text("#CXRLE Pos=-3,2\nx = 0, y = 0\no900000000bo500000000$o!")
    assert opened(tmp_path / "a.rle").evaluate("marked") == [(-3, -2), (899_999_998, -2), (-3, -500_000_002)]


def test_the_converted_script_does_the_same(tmp_path):
    (tmp_path / "a.rle").write_text(SEEDS_ON_A_TORUS)
    script = command("convert", tmp_path / "a.rle").stdout
    assert printed(script, params={"generations": 30}) == "population = 0\n"
    assert opened(tmp_path / "a.rle", 30, rule="B3/S23").cells().sum(axis=1).tolist() == [0, 0, 0, 0, 3, 0, 0, 0]


def test_a_sweep_varies_the_rule(tmp_path):
    (tmp_path / "a.rle").write_text("3o!")
    rows = flatlang.sweep(tmp_path / "a.rle", {"rule": ["B3/S23", "B2a/S"]}, params={"generations": 1}, workers=1)
    assert [row["population"] for row in rows] == [3, 4]


def test_the_rule_changes_and_the_cells_stay(tmp_path):
    (tmp_path / "a.rle").write_text("#CXRLE Pos=5,5\n2o!")
    typed = ":rule /2/3\nprint marked\nrun 1\n:rule /2/4:T20,20\nprint tick, count(marked), width\n"
    assert command("repl", tmp_path / "a.rle", input=typed).stdout == "population = 2\n[(5, -5), (6, -5)]\n1 6 20\n"


@pytest.mark.parametrize(
    ("world", "words"),
    [
        ('unbounded from read_pattern() follows life("B3/S23")', "rule `B2/S:T8,8`, and the world follows `B3/S23`"),
        ('from list(read_pattern()), wrap follows life("s/b2")', "edges `:T8,8`, and the world has `:T3,1`"),
        ("9 by 9:\n    cell live: bool\nstamp(read_pattern(), (0, 0))", "edges `:T8,8`, and the world has `:P9,9`"),
    ],
)
def test_a_header_that_says_otherwise(world, words):
    with pytest.raises(FlatError) as caught:
        printed(f"use life\nworld {world}", input=SEEDS_ON_A_TORUS)
    assert words in str(caught.value) and 'read_pattern("")' in str(caught.value)


def test_a_script_may_say_which_is_meant():
    script = 'use life\nworld unbounded from read_pattern("") follows life("B3/S23")\nrun 30\nprint count(marked)'
    assert printed(script, input=gzip.compress(SEEDS_ON_A_TORUS.encode())) == "3\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x = 1, y = 1, rule = JvN29\no!", "`JvN29` is one of Golly's JvN rules"),
        ("x = 1, y = 1, rule = B3/S23:K4*,4\no!", "a Klein bottle"),
        ("x = 1, y = 1, rule = B3/S23:T4+1,4\no!", "a torus with a shift"),
        ("x = 1, y = 1, rule = R33,C0,M1,S1..2,B1..2,NM\no!", "past the limit of 32"),
        ("x = 1, y = 1, rule = Unheard\no!", "there is no table `Unheard.rule`"),
        ('x = 1, y = 1, rule = "{1}"\no!', "is not the name of a rule"),
        ("x = 1, y = 1, rule = B2z/S\no!", "no shape of 2 neighbours"),
        ("x = 9, y = 1, rule = B3/S23:P4,4\n9o!", "cells outside its world"),
        ("x = 1, y = 1\nB!", "the pattern has state 2"),
        (
            "[M2]\n#R B3/S23:P9,9\n*$\n" + "".join(f"{n + 3}{f' {n}' * 4}\n" for n in range(1, 25)),
            "limit of 50,000,000 cells",
        ),
        ("[M2]\n*$\n" + "".join(f"{n + 3} {n} 0 0 0\n" for n in range(1, 9999)), "a level goes up to"),
        ("[M2]\n4 1 1 1 1\n", "line 2, column 1 of the pattern: a node's quarters"),
        (gzip.compress(bytes(10**6)) * 10**4, "unpacks to more than the limit"),
        (gzip.compress(b"3o!")[:-9], "compressed file is damaged"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else "gz",
)
def test_what_is_refused(tmp_path, text, words):
    (tmp_path / "a.rle").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(FlatError) as caught:
        flatlang.run(tmp_path / "a.rle", output=io.StringIO())
    assert words in str(caught.value)


def test_colours():
    assert read_colors(TABLE) == ["", "#090807", ""]
    assert read_colors(TABLE + "0 0 255  255 0 0 blue to red") == ["", "#0000ff", "#ff0000"]


SAMPLES = [*(each.decode("latin-1") for each in GLIDERS.values()), TABLE, TREE]
DEBRIS = [*"0129aAbo$!#.*-=,:/{}@ \n\0²", "9" * 30, "#P", "#L "]


@settings(max_examples=100 * FACTOR, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(SAMPLES).flatmap(lambda sample: damaged(sample, DEBRIS)))
def test_a_damaged_file_is_read_or_refused(text):
    with suppress(Fault):
        assert 2 <= len(read_colors(text)) <= 256
    with suppress(Fault):
        pattern = read_pattern(text)
        assert len(pattern.cells()[0]) == pattern.population
        assert "place_pattern" in script_of(pattern, None, []).world


def test_a_cylinder_keeps_its_ends_under_a_new_rule_and_is_not_given_to_golly(tmp_path):
    typed = 'use life\nworld 3 by 2, wrap x follows life("B3/S23")\n(0, 0).live = true\n'
    typed += ":rule B1/S\nrun 1\nprint count(marked)\n"
    ran = command("repl", input=typed + f":picture {tmp_path / 'a.rle'}\n")
    # On a torus, the other row would see the cell twice.
    assert ran.stdout == "5\n" and "Golly has no cylinder" in ran.stderr and not (tmp_path / "a.rle").exists()


def test_no_output_replaces_a_patterns_table(tmp_path):
    text = "@RULE Mine\n# my notes\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,0\n"
    (table := tmp_path / "Mine.rule").write_text(text)
    (pattern := tmp_path / "mine.rle").write_text("x = 2, y = 1, rule = Mine\n2o!")
    (link := tmp_path / "link.png").symlink_to(table)
    for ran in (
        command("run", pattern, "-o", link),
        command("sweep", pattern, "--vary", "generations=1,2", "--plot", link),
        command("repl", pattern, input=":picture link.png\n", cwd=tmp_path),
        command("repl", input="world 3 by 3\n:rule Mine\n:picture link.png\n", cwd=tmp_path),
    ):
        assert "a file that the script uses" in ran.stderr and table.read_text() == text


def test_b0_of_larger_than_life_is_refused_by_name_on_the_open_plane(tmp_path):
    (tmp_path / "a.rle").write_text("x = 3, y = 1, rule = R1,C0,M1,S2..3,B0..3,NM\n3o!")
    assert "has B0, which needs edges" in command("run", tmp_path / "a.rle").stderr


def test_a_tree_too_large_to_lay_out_gives_a_series_and_refuses_a_highway(tmp_path):
    gun = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!"
    (tmp_path / "a.rle").write_text(gun)
    world = flatlang.run(tmp_path / "a.rle", params={"generations": 30 * 10**9}, output=io.StringIO())
    # Gosper's gun has 36 cells, and adds a glider of 5 in each 30 ticks.
    assert world.series({"n": "count(marked)"}, 30)["n"][::30].tolist() == [5 * 10**9 + 36, 5 * 10**9 + 41]
    with pytest.raises(flatlang.RunError, match="too large to write out"):
        world.execute("run 5 until highway")
