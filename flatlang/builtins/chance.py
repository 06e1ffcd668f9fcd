"""Random numbers and choices, all from the one stream."""

from __future__ import annotations

from typing import TypeVar

from flatlang.base.subset import Fault, add, floor_real, square_root, subtract, unsigned_shift
from flatlang.builtins.collections import copied, range_items
from flatlang.builtins.numbers import finite, range_length, truncated
from flatlang.builtins.places import around, sides
from flatlang.kernel.elementary import QUARTER_HIGH, exp_of, log_of, near_angle, sine_of
from flatlang.kernel.geometry import beside, inside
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
from flatlang.language.types import Point

Item = TypeVar("Item")

FULL_TURN = 4.0 * QUARTER_HIGH
# Below this mean, it is quickest to add up the chances of 0, 1, 2 and so on.
SMALL_MEAN = 30.0
NEGATIVE = "the {} is {}\ngive one that is 0 or more"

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


@primitive(DRAWING, "uniform({low: real}, {high: real}) -> real")
def random_uniform(low: float, high: float) -> float:
    """uniform(low, high) is a real between the two, all equally likely."""
    return finite(uniform_of(random_real(), low, high))


def uniform_of(share: float, low: float, high: float) -> float:
    return low + (high - low) * share


@primitive(DRAWING, "normal({mean: real}, {deviation: real}) -> real")
def random_normal(mean: float, deviation: float) -> float:
    """normal(mean, deviation) is a real from the bell curve."""
    if deviation < 0.0:
        raise Fault(NEGATIVE, "deviation", deviation)
    return finite(normal_of(random_real(), random_real(), mean, deviation))


def normal_of(share: float, turn: float, mean: float, deviation: float) -> float:
    """By Box and Muller's method."""
    return mean + deviation * (square_root(exponential_of(share, 2.0)) * sine_of(near_angle(FULL_TURN * turn), 1))


@primitive(DRAWING, "exponential({mean: real}) -> real")
def random_exponential(mean: float) -> float:
    """exponential(mean) is a waiting time, as a real."""
    if mean < 0.0:
        raise Fault(NEGATIVE, "mean", mean)
    return finite(exponential_of(random_real(), mean))


def exponential_of(share: float, mean: float) -> float:
    return 0.0 - mean * log_of(1.0 - share)


@primitive(DRAWING, "poisson({mean: real}) -> int")
def random_poisson(mean: float) -> int:
    """poisson(mean) is a count of rare events, as an int."""
    if mean < 0.0:
        raise Fault(NEGATIVE, "mean", mean)
    return poisson_of(random_real(), mean) if mean < SMALL_MEAN else large_poisson(mean)


def poisson_of(share: float, mean: float) -> int:
    count, likelihood = 0, exp_of(-mean)
    # Rounding may leave a crumb of the share that no count takes.
    while share >= likelihood and likelihood > REAL_STEP * REAL_STEP:
        share -= likelihood
        count += 1
        likelihood *= mean / float(count)
    return count


def large_poisson(mean: float) -> int:
    """By Hörmann's transformed rejection (1993), with its constants, and Stirling's series for the factorial."""
    b = 0.931 + 2.53 * square_root(mean)
    a = -0.059 + 0.02483 * b
    while True:
        u, v = random_real() - 0.5, 1.0 - random_real()
        edge = max(0.5 - abs(u), REAL_STEP)
        count = floor_real((2.0 * a / edge + b) * u + mean + 0.43)
        if edge >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2.0):
            return truncated(count)
        if count >= 1.0:
            hat = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b) * square_root(FULL_TURN * count)
            series = (1 / 12 - 1 / 360 / (count * count)) / count
            if log_of(hat) <= count * log_of(mean / count) + (count - mean) - series:
                return truncated(count)


@primitive(DRAWING_ITEMS, "choose({list[T]}) -> T")
def choose(items: list[Item]) -> Item:
    """One item, at random."""
    return items[chosen_rank(len(items))]


def chosen_rank(count: int) -> int:
    if count == 0:
        raise Fault("there is nothing to choose from")
    return draw_below(count)


# ---- These draw as `choose` would from a list, and make none.


def choose_around(p: Point) -> Point:
    return beside(p, AROUND[draw_below(6 if HEX else 8)]) if is_clear_of_edges(p) else choose(around(p))


def choose_side(p: Point) -> Point:
    return beside(p, SIDES[draw_below(6 if HEX else 4)]) if is_clear_of_edges(p) else choose(sides(p))


def is_clear_of_edges(p: Point) -> bool:
    return inside((subtract(p[0], 1), subtract(p[1], 1))) and inside((add(p[0], 1), add(p[1], 1)))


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


def shuffled_ranks(count: int) -> list[int]:
    return shuffled(range_items((0, count - 1)))
