"""Random numbers and choices, all from the one stream."""

from __future__ import annotations

from typing import TypeVar

from flatlang.base.subset import Fault, unsigned_shift
from flatlang.builtins.collections import copied
from flatlang.builtins.numbers import range_length
from flatlang.kernel.shared import *
from flatlang.kernel.stream import (
    REAL_STEP,
    chance_bar,
    draw_below,
    next_draw,
    random_bits,
    real_of_draws,
    shuffle_stretch,
)
from flatlang.language.primitives import Changes, Facts, Places, Reads, primitive

Item = TypeVar("Item")

DRAWING = Facts(reads=[Reads.RANDOM], changes=(), fails=True, places=Places.SEES)
DRAWING_ITEMS = Facts(reads=[Reads.RANDOM], changes=(), fails=True, places=Places.CARRIES)


@primitive(DRAWING, "random() -> real")
def random_real() -> float:
    """random(n) is from 0 to n - 1, and random() a real below 1. See `--seed`."""
    if UPDATES_AT_RANDOM and registers[UPDATING] != 0:
        return real_of_draws(next_draw(), next_draw())
    return float(unsigned_shift(random_bits(), 11)) * REAL_STEP


@primitive(DRAWING, "random({int}) -> int")
def random_below(count: int) -> int:
    if count <= 0:
        raise Fault("`random({})` has no number to choose from", count)
    return draw_below(count)


@primitive(DRAWING)
def random_between(low: int, high: int) -> int:
    return low + random_below(range_length((low, high)))


@primitive(Facts(reads=[Reads.RANDOM, Reads.SHAPE], changes=(), fails=True, places=Places.SEES))
def random_direction() -> int:
    return AROUND[random_below(6 if HEX else 8)]


@primitive(DRAWING, "chance({real}) -> bool")
def chance(probability: float) -> bool:
    """True with this probability."""
    if UPDATES_AT_RANDOM and registers[UPDATING] != 0:
        return next_draw() <= chance_bar(probability, registers[ROW_KEY])
    return random_real() < probability


@primitive(DRAWING_ITEMS, "choose({list[T]}) -> T")
def choose(items: list[Item]) -> Item:
    """One item, at random."""
    if len(items) == 0:
        raise Fault("there is nothing to choose from")
    return items[random_below(len(items))]


@primitive(Facts(reads=[Reads.RANDOM], changes=[Changes.ARGUMENT], fails=True, places=Places.SEES))
def shuffle(items: list[Item]) -> None:
    edited(items)
    shuffle_stretch(items, 0, len(items))


@primitive(DRAWING_ITEMS, "shuffle({list[T]}) -> list[T]")
def shuffled(items: list[Item]) -> list[Item]:
    """The items in random order. As a statement, it shuffles in place."""
    result = copied(items)
    shuffle_stretch(result, 0, len(result))
    return result
