"""Every fast path against the plain engine, on handlers drawn from the registry. FUZZ_FACTOR=300 takes 20 minutes."""

from copy import deepcopy
from itertools import islice
from random import Random

import pytest
from support.differential import compare
from support.handlers import Handlers, forms, handler_primitives
from support.running import FACTOR, IS_LONG, script_of

from flatlang import CheckError
from flatlang.analysis import places
from flatlang.engine.world import Shape
from flatlang.hashing.analysis import hashing_obstacle
from flatlang.language.primitives import PRIMITIVES, spellings_of
from flatlang.walkers import driver, probing


@pytest.mark.parametrize("first", [0, 1_000_000])
def test_on_cpython(first):
    assert sum(bool(compare(seed)) for seed in range(first, first + 30 * FACTOR)) >= 3 * FACTOR


def test_in_machine_code():
    assert sum(bool(compare(seed, jit=True)) for seed in range(2_000_000, 2_000_000 + 12 * FACTOR))


def is_hashable(seed):
    try:
        return not hashing_obstacle(script_of(Handlers(Random(seed), None, ["deserted"]).script()).code)
    except CheckError:
        return False


def test_hashing():
    seeds = islice(filter(is_hashable, range(3_000_000, 3_000_000 + 200 * FACTOR)), 4 * FACTOR)
    assert sum(bool(compare(seed, modes=["deserted"])) for seed in seeds) >= FACTOR


def test_every_spelling_is_drawn_on():
    drawn = {name for name, *_ in forms()}
    left_out = [name for name in handler_primitives() if spellings_of(name) and name not in drawn]
    assert all(each.parameters[0].name == "plan" for name in left_out for each in spellings_of(name))


def forget_what_is_read(name):
    def plant(monkeypatch):
        monkeypatch.setitem(PRIMITIVES, name, PRIMITIVES[name]._replace(effects=()))

    return plant


def ignore_variables(monkeypatch):
    monkeypatch.setattr(driver, "exact_form", len)


def take_equal_for_the_same(monkeypatch):
    monkeypatch.setattr(driver, "exact_form", deepcopy)


def ignore_the_map(monkeypatch):
    monkeypatch.setattr(Shape, "__eq__", lambda self, other: True)


def probe_in_another_world(monkeypatch):
    stand_ins = probing.Probe._stand_ins
    monkeypatch.setattr(probing.Probe, "_stand_ins", lambda self: stand_ins(self) | {"width": 2001, "height": 2001})


def let_counters_overflow(monkeypatch):
    monkeypatch.setattr(probing, "WALKER_COUNT", 2**70)


LONGER_TO_FIND = [
    ("distance", probe_in_another_world),
    ("cell_total", probe_in_another_world),
    ("find", ignore_the_map),
    ("in_order", take_equal_for_the_same),
    ("look_up_or", take_equal_for_the_same),
    ("add", let_counters_overflow),
]


def take_fixed_places_for_offsets(monkeypatch):
    monkeypatch.setattr(places.Anchoring, "obstacles", lambda self: iter(()))


@pytest.mark.parametrize(
    ("focus", "plant"),
    [
        ("formatted", forget_what_is_read("formatted")),
        ("look_up_or", ignore_variables),
        ("row_of", take_fixed_places_for_offsets),
        *(LONGER_TO_FIND if IS_LONG else []),
    ],
)
def test_a_planted_fault_is_found(focus, plant, monkeypatch):
    plant(monkeypatch)
    with pytest.raises((AssertionError, ValueError), match="seed|invalid value"):
        for seed in range(1500):
            compare(seed, focus, modes=["walker"])
