"""A large `on cell` gives the same cells on any number of threads."""

import io

import numpy
import pytest

from flatlang import Interpreter, RunError

SIDE = 384


def after(declarations, ticks, threads):
    interpreter = Interpreter(output=io.StringIO(), threads=threads)
    interpreter.execute(f"world {SIDE} by {SIDE}, wrap:\n    {declarations}\nfor n in 0..{SIDE - 1}: (n, n * n).v = 1")
    interpreter.execute(f"run {ticks}")
    return interpreter.cells("v")


def test_sums_that_spread():
    expected = numpy.zeros((SIDE, SIDE), int)
    expected[[SIDE - 1 - n * n % SIDE for n in range(SIDE)], range(SIDE)] = 1
    for _ in range(40):
        expected = sum(numpy.roll(expected, (y, x), (0, 1)) for x in (-1, 0, 1) for y in (-1, 0, 1)) % 101
    rule = "cell v: 0..100\n    on cell: here.v = (here.v + sum(p.v for p in here.around)) % 101"
    assert (after(rule, 40, threads=3) == expected).all()


def test_random_draws():
    rule = "cell v: 0..1\n    on cell: if chance(0.3): here.v = (here + north).v"
    alone = after(rule, 30, threads=1)
    assert alone.any() and (after(rule, 30, threads=3) == alone).all()


def test_an_error_in_any_block_is_reported():
    with pytest.raises(RunError, match=r"holds 0\.\.30"):
        after("cell v: 0..30\n    on cell: if here.v > 0: here.v += 1", 40, threads=3)


def test_there_is_at_least_one():
    with pytest.raises(ValueError, match="at least 1"):
        Interpreter(threads=0)
