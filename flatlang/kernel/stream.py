"""The random stream: SplitMix64, whose whole state is one register."""

from __future__ import annotations

from typing import TypeVar

from flatlang.base.subset import (
    DRAW_BITS,
    LARGEST,
    half_add,
    half_multiply,
    half_shift,
    half_xor,
    unsigned_shift,
    wrapping_add,
    wrapping_multiply,
)
from flatlang.kernel.polling import charge
from flatlang.kernel.shared import *

Item = TypeVar("Item")

GOLDEN = 0x9E3779B97F4A7C15 - 2**64
MIX_FIRST = 0xBF58476D1CE4E5B9 - 2**64
MIX_SECOND = 0x94D049BB133111EB - 2**64
REAL_STEP = 2.0**-53


def mix(bits: int) -> int:
    bits = wrapping_multiply(bits ^ unsigned_shift(bits, 30), MIX_FIRST)
    bits = wrapping_multiply(bits ^ unsigned_shift(bits, 27), MIX_SECOND)
    return bits ^ unsigned_shift(bits, 31)


def random_bits() -> int:
    state = wrapping_add(registers[RANDOM], GOLDEN)
    registers[RANDOM] = state
    return mix(state)


def row_key(seed: int, y: int) -> int:
    return mix(wrapping_add(seed, wrapping_multiply(y, GOLDEN)))


def cell_draw(key: int, x: int, along: int, number: int) -> int:
    """A draw of `on cell`, in the column `x + along`. It works on 32 bits, which vector lanes can multiply."""
    bits = half_add(along, half_add(half_add(key, x), half_multiply(number, 0x9E3779B9)))
    bits = half_xor(half_multiply(half_xor(bits, half_shift(bits, 16)), 0x21F0AAAD), unsigned_shift(key, 32))
    return half_shift(half_multiply(half_xor(bits, half_shift(bits, 15)), 0x735A2D97), 32 - DRAW_BITS)


def next_draw() -> int:
    registers[DRAWS] += 1
    return cell_draw(registers[ROW_KEY], registers[UPDATING_X], 0, registers[DRAWS] - 1)


def real_of_draws(high: int, low: int) -> float:
    return (float(high) * 2.0 ** (53 - DRAW_BITS) + float(low >> (2 * DRAW_BITS - 53))) * REAL_STEP


def below_of_draws(high: int, low: int, count: int) -> int:
    return (high * count + (low * count >> DRAW_BITS)) >> DRAW_BITS


def chance_bar(probability: float, key: int) -> int:
    """The highest draw that succeeds. Each row's key rounds it up or down, so that even a tiny chance is exact."""
    scaled = (min(probability, 1.0) if probability > 0.0 else 0.0) * 2.0**DRAW_BITS
    return int(scaled) - int(scaled - float(int(scaled)) <= float(unsigned_shift(mix(key), 11)) * REAL_STEP)


def draw_below(count: int) -> int:
    if UPDATES_AT_RANDOM and registers[UPDATING] != 0 and count <= 1 << DRAW_BITS:
        return below_of_draws(next_draw(), next_draw(), count)
    while True:
        bits = unsigned_shift(random_bits(), 1)
        drawn = bits % count
        # The last, partial round of `count` would favour small numbers.
        if bits - drawn <= LARGEST - (count - 1):
            return drawn


def shuffle_stretch(items: list[Item] | memoryview, start: int, count: int) -> None:
    for last in range(start + count - 1, start, -1):
        other = start + draw_below(last - start + 1)
        held = items[last]
        items[last] = items[other]  # type: ignore[assignment]
        items[other] = held  # type: ignore[assignment]
        if last & POLL_MASK == POLL_MASK:
            charge(POLL_MASK)
