"""Arithmetic with flatlang's meaning: where Python would grow a number or give infinity, it is an error."""

from __future__ import annotations

import math
import re

from flatlang.base.subset import (
    LARGEST,
    OVERFLOW,
    SMALLEST,
    Fault,
    add,
    bits_of_real,
    floor_real,
    library_power,
    multiply,
    nearest_real,
    square_root,
    subtract,
    truncated_remainder,
    wrapping_shift,
)
from flatlang.kernel.elementary import wide_product
from flatlang.language.primitives import FALLIBLE, PURE, hosted, primitive

BY_ZERO = "division by zero\ntest the divisor first"
LARGEST_REAL = 1.7976931348623157e308
WHOLE_REALS = 9223372036854775808.0
EXACT_TENS = tuple(float(10**digits) for digits in range(23))

# The translator has an instruction for each of these.
primitive(FALLIBLE, "{int} + {int} -> int")(add)
primitive(FALLIBLE, "{int} - {int} -> int")(subtract)
primitive(FALLIBLE, "{int} * {int} -> int")(multiply)
primitive(
    PURE,
    "int({int}) -> int",
    "int({bool}) -> int",
    "int({enum}) -> int",
    *(f"{word}({{int}}) -> int" for word in ("round", "floor", "ceil")),
)(int)
primitive(PURE, "real({real}) -> real")(float)
primitive(PURE)(min)
primitive(PURE)(max)


@primitive(FALLIBLE, "{int} // {int} -> int")
def floor_divide(a: int, b: int) -> int:
    if b == 0:
        raise Fault(BY_ZERO)
    if b == -1 and a == SMALLEST:
        raise Fault(OVERFLOW)
    return a // b


@primitive(FALLIBLE, "{int} % {int} -> int")
def modulo(a: int, b: int) -> int:
    if b > 0:
        return a % b
    if b == 0:
        raise Fault(BY_ZERO)
    return 0 if b == -1 else a % b


@primitive(FALLIBLE, "{int} ** {int} -> int")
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


@primitive(FALLIBLE, "{int} << {int} -> int")
def shift_left(a: int, places: int) -> int:
    if a == 0 or places < 0:
        return shift_right(a, places)
    if places > 63 or wrapping_shift(a, places) >> places != a:
        raise Fault(OVERFLOW)
    return wrapping_shift(a, places)


@primitive(FALLIBLE, "{int} >> {int} -> int")
def shift_right(a: int, places: int) -> int:
    if places < 0:
        raise Fault("cannot shift by {} places", places)
    return a >> min(places, 63)


@primitive(FALLIBLE, "abs({int}) -> int")
def absolute(a: int) -> int:
    """The size of a number."""
    subtract(0, a)  # for the one that has no opposite
    return abs(a)


primitive(PURE, "abs({real}) -> real")(abs)


@primitive(PURE, "sign({int}) -> int", "sign({real}) -> int")
def sign(a: float) -> int:
    """-1, 0 or 1."""
    return int(a > 0) - int(a < 0)


@primitive(FALLIBLE)
def finite(real: float) -> float:
    if abs(real) > LARGEST_REAL:
        raise Fault("the result is too large for a real")
    return real


@primitive(FALLIBLE, "{real} / {real} -> real")
def divide(a: float, b: float) -> float:
    if b == 0.0:
        raise Fault(BY_ZERO)
    return finite(a / b)


@primitive(FALLIBLE, "{real} // {real} -> real")
def real_quotient(a: float, b: float) -> float:
    divide(a, b)
    return floored_quotient(a, b)


def floored_quotient(a: float, b: float) -> float:
    """This and the next give what Python's operators do, which machine code has no instruction for."""
    rest = truncated_remainder(a, b)
    quotient = (a - rest) / b - (1.0 if rest != 0.0 and (rest < 0.0) != (b < 0.0) else 0.0)
    if quotient == 0.0 or abs(quotient) > LARGEST_REAL:
        return 0.0 * (a / b) if quotient == 0.0 else quotient
    whole = floor_real(quotient)
    return whole + 1.0 if quotient - whole > 0.5 else whole


def floored_remainder(a: float, b: float) -> float:
    rest = truncated_remainder(a, b)
    return 0.0 * b if rest == 0.0 else rest + b if (rest < 0.0) != (b < 0.0) else rest


@primitive(FALLIBLE, "{real} % {real} -> real")
def real_remainder(a: float, b: float) -> float:
    if b == 0.0:
        raise Fault(BY_ZERO)
    return floored_remainder(a, b)


@primitive(FALLIBLE, "sqrt({real}) -> real")
def root(real: float) -> float:
    """The square root."""
    if real < 0.0:
        raise Fault("{} is negative, so it has no square root", real)
    return square_root(real)


@primitive(FALLIBLE, "int({real}) -> int")
def truncated(real: float) -> int:
    """Converts a value. It drops a fraction."""
    if not -WHOLE_REALS <= real < WHOLE_REALS:
        raise Fault(OVERFLOW)
    return int(real)


@primitive(FALLIBLE, "round({real}) -> int")
def rounded(real: float) -> int:
    """The nearest, and the even one of two."""
    return truncated(nearest_real(real))


@primitive(FALLIBLE, "floor({real}) -> int")
def rounded_down(real: float) -> int:
    """The nearest whole number that is no greater."""
    return truncated(floor_real(real))


@primitive(FALLIBLE, "ceil({real}) -> int")
def rounded_up(real: float) -> int:
    """The nearest whole number that is no less."""
    return truncated(-floor_real(-real))


@primitive(PURE, "{int} in {range} -> bool", "{real} in {range} -> bool")
def in_range(value: float, bounds: tuple[int, int]) -> bool:
    return bounds[0] <= value <= bounds[1]


@primitive(FALLIBLE)
def range_length(bounds: tuple[int, int]) -> int:
    return 0 if bounds[1] < bounds[0] else add(subtract(bounds[1], bounds[0]), 1)


@primitive(FALLIBLE)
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


@primitive(FALLIBLE)
def real_within(value: float, low: float, high: float, name: str) -> float:
    if value < low or value > high:
        raise Fault("`{}` holds {}..{}, so it cannot be {}\nwiden its range, or keep to it", name, low, high, value)
    return value


@primitive(PURE)
def usual_in_range(low: int, high: int) -> int:
    return 0 if low <= 0 <= high else low


@primitive(FALLIBLE, "{real} ** {real} -> real")
def real_power(base: float, exponent: float) -> float:
    if (base == 0.0 and exponent < 0.0) or (base < 0.0 and floor_real(exponent) != exponent):
        raise Fault("{} cannot be raised to {}", base, exponent)
    return finite(library_power(base, exponent))


@primitive(FALLIBLE, "round({real}, {int}) -> real")
def rounded_to(real: float, digits: int) -> float:
    if not 0 <= digits < len(EXACT_TENS) or abs(real) * EXACT_TENS[digits] >= 2.0**51:
        return rounded_by_digits(real, digits)
    scaled, lost = wide_product(abs(real), EXACT_TENS[digits])
    if scaled - floor_real(scaled) == 0.5 and lost != 0.0:
        scaled += 0.5 if lost > 0.0 else -0.5
    return nearest_real(scaled) / EXACT_TENS[digits] * (-1.0 if bits_of_real(real) < 0 else 1.0)


@hosted(FALLIBLE)
def rounded_by_digits(real: float, digits: int) -> float:
    try:
        return round(real, max(min(digits, 400), -400))
    except OverflowError:
        raise Fault("the result is too large for a real") from None


@hosted(FALLIBLE, "int({text}) -> int")
def int_of_text(text: str) -> int:
    if not re.fullmatch(r"\s*[+-]?[0-9]+\s*", text):
        raise Fault("{!r} is not a whole number\n`ints` finds the numbers in any text", text)
    return whole_number(text.strip())


@hosted(FALLIBLE, "real({text}) -> real")
def real_of_text(text: str) -> float:
    """Converts a value."""
    if not re.fullmatch(r"\s*[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?\s*", text) or math.isinf(float(text)):
        raise Fault("{!r} is not a real number", text)
    return float(text)


def whole_number(digits: str) -> int:
    if len(digits) < 19:
        return int(digits)
    significant = digits.lstrip("+-").lstrip("0")[:21] or "0"
    if SMALLEST <= (number := -int(significant) if digits[0] == "-" else int(significant)) <= LARGEST:
        return number
    raise Fault("{!r} is too large for a whole number", digits)
