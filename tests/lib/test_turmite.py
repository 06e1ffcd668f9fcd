"""The standard rule `turmite`, against a plain Python turmite."""

import re
from functools import cache
from random import Random

import pytest
from support import gallery_oracles as oracles
from support.running import script_of

from flatlang.api import Interpreter
from flatlang.base.diagnostics import FlatError

SCRIPT = """
use turmite
param table = ""
world unbounded{option}
agent Turmite follows turmite(table)
spawn Turmite at (0, 0)
run 30
report cells = [[p.x, p.y, p.color] for p in marked]
"""
WAYS = {"": oracles.SQUARE, ", hex": oracles.HEX}


@cache
def script(option):
    return script_of(SCRIPT.format(option=option))


def painted(table, option="", jit=True):
    interpreter = Interpreter(params={"table": table}, jit=jit)
    interpreter.run(script(option))
    return {(x, y): color for x, y, color in interpreter.reports["cells"]}


def random_table(random, sides, absolute):
    def turn():
        branches = random.sample(range(sides), random.choices([0, 1, 2, 3], [1, 12, 3, 1])[0])
        return "".join(oracles.LETTERS[sides][n] for n in branches) if absolute else sum(1 << n for n in branches)

    states, colors = random.randint(1, 4), random.randint(2, 4)
    return [
        [[random.randrange(colors), turn(), random.randrange(states)] for _ in range(colors)] for _ in range(states)
    ]


@pytest.mark.parametrize("absolute", [False, True], ids=["relative", "absolute"])
@pytest.mark.parametrize("option", WAYS, ids=["square", "hex"])
def test_random_tables_that_halt_and_split(option, absolute, jit):
    for seed in range(2 if jit else 15):
        table = random_table(Random(seed), len(WAYS[option]), absolute)
        written = str(table).replace("[", "{").replace("]", "}")
        assert painted(written, option, jit) == oracles.turmites(table, WAYS[option], 30), written


@pytest.mark.parametrize(
    ("table", "option", "turns"),
    [
        ("RL", "", [1, -1]),
        ("r, n, u, l", "", [1, 0, 2, -1]),
        ("R1 R2 N U L2 L1", ", hex", [1, 2, 0, 3, -2, -1]),
        ("L2R1", ", hex", [-2, 1]),
        (" { {\r\n{1, 2, 0},\t{0, 8, 0}\n} }\n", "", [1, -1]),
    ],
)
def test_ants(table, option, turns):
    assert painted(table, option) == oracles.ants(turns, WAYS[option], [(0, 0)], 30)[0]


@pytest.mark.parametrize("north", ["'N'", '"N"', "N", "'n'", "\u2018N\u2019"])
def test_any_quotes(north):
    assert painted("{{{1," + north + ",0},{1,'',0}}}") == {(0, y): 1 for y in range(30)}


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("", "the table is empty"),
        ("RX", '"X" is not a turn'),
        ("{{1,2,0},{0,8,0}}", "starts with {{{ and ends with }}}"),
        ("{{{1,2,0},{0,8,0}}", "starts with {{{ and ends with }}}"),
        ("{{{1,2},{0,8,0}}}", "the table has {1,2} in place of"),
        ("{{{1,2,0}{0,8,0}}}", "the table has {1,2,0}{0,8,0} in place of"),
        ("{{{1,2,0},{0,8,0}},{{1,2,0}}}", "2 for state 0, 1 for state 1"),
        ("{{{2,2,0},{0,8,0}}}", "the colour `2`, but its colours are 0 to 1"),
        ("{{{1,2,1},{0,8,0}}}", "the state `1`, but its states are 0 to 0"),
        ("{{{1,,0},{0,8,0}}}", "the turn ``"),
        ("{{{1,16,0},{0,8,0}}}", "a hex table needs `world unbounded, hex`"),
        ("{{{1,'A',0},{0,'D',0}}}", "a hex table needs `world unbounded, hex`"),
        ("{{{1,'N',0},{0,8,0}}}", "the turn `8`"),
    ],
)
def test_a_malformed_table(table, words):
    with pytest.raises(FlatError, match=re.escape(words)):
        painted(table)


@pytest.mark.parametrize("rule", ["color_flip", "turmite"])
@pytest.mark.parametrize(("turns", "counted", "doubled"), [("L2R2", "LLRR", "UU"), ("r1l2n", "RLLN", "RUN")])
def test_a_2_on_squares_is_refused_with_both_readings(rule, turns, counted, doubled):
    with pytest.raises(FlatError, match=f"may mean `{counted}` .* or `{doubled}`"):
        Interpreter().run(script_of(f'use {rule}\nworld 5 by 5\nagent Ant follows {rule}("{turns}")'))
