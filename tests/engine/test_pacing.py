"""Which loops go to machine code."""

import math
from itertools import count

from support.running import printed, script_of

from flatlang.engine import pacing
from flatlang.kernel.shared import DEPTH

ORDERINGS = """
let known = {}
def orderings(taken: int) -> int:
    if taken not in known:
        let total = int(taken == 2 ** 16 - 1)
        for item in 0..15: if taken >> item & 1 == 0: total += orderings(taken | 1 << item)
        known[taken] = total
    return known[taken]
print orderings(0)
"""


def test_a_recursion_that_fills_a_dict_is_handed_over_ever_further_out(monkeypatch):
    depths, hand_over = [], pacing.Pacer.hand_over

    def noted(pacer, *arguments):
        depths.append(pacer._kernel.registers[DEPTH])
        return hand_over(pacer, *arguments)

    noted.__name__ = "hand_over"
    monkeypatch.setattr(pacing.Pacer, "hand_over", noted)
    monkeypatch.setattr(pacing, "thread_time", count(step=5e-5).__next__)
    assert printed(ORDERINGS) == f"{math.factorial(16)}\n"
    assert depths[-1] == 1 and len(depths) <= 16


def test_a_loop_waits_for_an_outer_one_only_if_there_is_one():
    source = "def once(n): return sum(i for i in 1..n)\ndef often(n): return sum(i for i in 1..n)\n"
    loops = script_of(source + "print once(3)\nrepeat 2: print often(3)\n").code.loops
    assert [symbol.rpartition("_")[2] for symbol, loop in loops.items() if loop.is_inner] == ["often"]


def test_a_loop_that_is_too_short_to_time_stops_asking(monkeypatch):
    asks, pace = count(), pacing.Pacer.pace

    def counted(pacer, symbol, *arguments):
        if "digits" in symbol:
            next(asks)
        return pace(pacer, symbol, *arguments)

    counted.__name__ = "pace"
    monkeypatch.setattr(pacing.Pacer, "pace", counted)
    source = "def digits(n): return [text(n * k) for k in 1..3]\nprint sum(len(digits(n)) for n in 1..3000)"
    assert printed(source, jit=False) == "9000\n" and next(asks) < 300
