"""Arithmetic with flatlang's meaning: where Python would grow a number or give infinity, it is an error."""

from __future__ import annotations

from flatlang.base.subset import (
    OVERFLOW,
    SMALLEST,
    Fault,
    add,
    floor_real,
    multiply,
    nearest_real,
    square_root,
    subtract,
    wrapping_shift,
)

BY_ZERO = "division by zero\ntest the divisor first"
LARGEST_REAL = 1.7976931348623157e308
WHOLE_REALS = 9223372036854775808.0


def floor_divide(a: int, b: int) -> int:
    if b == 0:
        raise Fault(BY_ZERO)
    if b == -1 and a == SMALLEST:
        raise Fault(OVERFLOW)
    return a // b


def modulo(a: int, b: int) -> int:
    if b > 0:
        return a % b
    if b == 0:
        raise Fault(BY_ZERO)
    return 0 if b == -1 else a % b


def power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise Fault("a whole number cannot be raised to {}; write the base as a real, as in `2.0`", exponent)
    result = 1
    while exponent > 0:
        if exponent & 1:
            result = multiply(result, base)
        exponent >>= 1
        if exponent > 0:
            base = multiply(base, base)
    return result


def shift_left(a: int, places: int) -> int:
    if a == 0 or places < 0:
        return shift_right(a, places)
    if places > 63 or wrapping_shift(a, places) >> places != a:
        raise Fault(OVERFLOW)
    return wrapping_shift(a, places)


def shift_right(a: int, places: int) -> int:
    if places < 0:
        raise Fault("cannot shift by {} places", places)
    return a >> min(places, 63)


def absolute(a: int) -> int:
    return subtract(0, a) if a < 0 else a


def sign(a: float) -> int:
    return int(a > 0) - int(a < 0)


def finite(real: float) -> float:
    if abs(real) > LARGEST_REAL:
        raise Fault("the result is too large for a real")
    return real


def divide(a: float, b: float) -> float:
    if b == 0.0:
        raise Fault(BY_ZERO)
    return finite(a / b)


def real_quotient(a: float, b: float) -> float:
    divide(a, b)
    return a // b


def real_remainder(a: float, b: float) -> float:
    if b == 0.0:
        raise Fault(BY_ZERO)
    return a % b


def root(real: float) -> float:
    if real < 0.0:
        raise Fault("{} is negative, so it has no square root", real)
    return square_root(real)


def truncated(real: float) -> int:
    if not -WHOLE_REALS <= real < WHOLE_REALS:
        raise Fault(OVERFLOW)
    return int(real)


def rounded(real: float) -> int:
    return truncated(nearest_real(real))


def rounded_down(real: float) -> int:
    return truncated(floor_real(real))


def rounded_up(real: float) -> int:
    return truncated(-floor_real(-real))


def in_range(value: float, bounds: tuple[int, int]) -> bool:
    return bounds[0] <= value <= bounds[1]


def range_length(bounds: tuple[int, int]) -> int:
    return 0 if bounds[1] < bounds[0] else add(subtract(bounds[1], bounds[0]), 1)


def within(value: int, low: int, high: int, name: str) -> int:
    if value < low or value > high:
        raise Fault(
            "`{}` holds {}..{}, so it cannot be {}\nwiden its range, or keep the value in it with `%`",
            name,
            low,
            high,
            value,
        )
    return value


def usual_in_range(low: int, high: int) -> int:
    return 0 if low <= 0 <= high else low
