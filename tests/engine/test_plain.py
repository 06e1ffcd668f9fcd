"""`--no-jit` is the plain engine, and the engine runs with no fast path at all."""

import io

from support.running import finished, script_of

from flatlang import Interpreter

ANT = """
use color_flip
world unbounded
agent Ant follows color_flip("RL")
spawn Ant at (0, 0)
"""
LIFE = 'use life\nworld 40 by 40, wrap follows life("B3/S23")\nstamp("###", (5, 5))\nrun 9'


def test_without_jit_there_are_no_tables_and_no_stencils():
    assert "moves" not in finished(ANT + "run 60000", jit=False).world.names
    assert not finished(LIFE, jit=False).world.kernel.STENCILLED


def test_without_jit_a_highway_is_still_found():
    assert finished(ANT + "run 20000 until highway; report period, onset", jit=False).reports == {
        "period": 104,
        "onset": 9977,
    }


def test_the_engine_needs_no_fast_path():
    interpreter = Interpreter(output=io.StringIO())
    interpreter.runner.paths = []
    interpreter.run(script_of(ANT + "run 11000; report black = count(marked)"))
    assert interpreter.reports == {"black": 834}
