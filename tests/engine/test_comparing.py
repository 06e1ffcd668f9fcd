"""Comparing, searching and sorting give Python's own answers, on both paths and however they are cut into pieces."""

import json
import random

import pytest

from flatlang.base import comparing
from tests.support.running import printed


@pytest.fixture(params=["whole", "in pieces"])
def pieces(request, monkeypatch):
    if request.param == "in pieces":
        sizes = {"AT_ONCE": 6, "ROWS_AT_ONCE": 2, "FEW_ROWS": 2, "RUN": 8, "SMALL_ITEM": 2, "SAMPLE_STRIDE": 4}
        for name, size in sizes.items():
            monkeypatch.setattr(comparing, name, size)


def drawn(shape, draws):
    """Few values, so that many are equal."""
    if not shape:
        return draws.choice([0.0, -0.0, 0.0, 1.0])
    count = draws.choice([0, 1, 2, 2, 2, 9])
    if shape == "t":
        return "a" * count
    items = [drawn(shape[1:], draws) for _ in range(count)]
    return items if shape[0] == "l" else dict(draws.sample([*enumerate(items)], count))


@pytest.mark.parametrize("shape", ["", "t", "l", "lt", "ll", "llt", "lll", "dl", "ld", "ldt"])
def test_the_answers_are_pythons(shape, pieces):
    draws = random.Random(shape)
    items = [drawn(shape, draws) for _ in range(60)]
    for wanted in (drawn(shape, draws) for _ in range(60)):
        assert comparing.first_index(items, wanted) == (items.index(wanted) if wanted in items else -1)
        assert comparing.nested_in(wanted, items) == (wanted in items)
        for other in items if len(shape) > 1 else ():
            assert comparing.nested_equal(wanted, other) == (wanted == other)
            assert "d" in shape or comparing.nested_order(wanted, other) == (wanted > other) - (wanted < other)
    assert "d" in shape or repr(comparing.stable_sort(items)) == repr(sorted(items))


def in_a_handler(declarations, statement, jit):
    return printed(
        f"{declarations}\nworld 1 by 1\nagent A:\n    on step: {statement}\nspawn A at (0, 0)\nrun 1", jit=jit
    )


@pytest.mark.parametrize("count", [1, 2, 8, 9, 17, 300])
@pytest.mark.parametrize("is_nested", [False, True])
def test_sorted_keeps_equal_items_in_their_order(count, is_nested, jit):
    numbers = random.Random(count).choices([0.0, -0.0, 0.0, -0.0, 1.5, -2.0], k=count)
    items = [[0.0, each] for each in numbers] if is_nested else numbers
    declarations = f"let xs = {json.dumps(items)}\nprint sorted(xs)"
    assert in_a_handler(declarations, "print sorted(xs)", jit) == f"{sorted(items)}\n" * 2


@pytest.mark.parametrize("zeros", [[0.0, -0.0], [-0.0, 0.0]])
def test_min_and_max_give_the_first_of_equal_items(zeros, jit):
    statement = "print [min(xs), max(xs), min(xs[0], xs[1]), max(xs[0], xs[1])]"
    assert in_a_handler(f"let xs = {zeros}\n{statement}", statement, jit) == f"{zeros[:1] * 4}\n" * 2
