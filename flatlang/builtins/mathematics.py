"""The elementary functions, and a little number theory."""

from __future__ import annotations

from flatlang.base.subset import Fault, multiply
from flatlang.builtins.numbers import absolute, finite, modulo
from flatlang.kernel.elementary import QUARTER_HIGH, any_angle, arctangent_of, exp_of, log_of, sine_of, tangent_of
from flatlang.language.primitives import FALLIBLE, PURE, primitive

# The square of a number below this is a whole number too.
SQUARABLE = 3_037_000_500


@primitive(PURE, "pi -> real")
def half_turn() -> float:
    return 2.0 * QUARTER_HIGH


@primitive(FALLIBLE, "exp({real}) -> real")
def natural_power(x: float) -> float:
    """The number e to this power."""
    return finite(exp_of(x))


@primitive(FALLIBLE, "log({real}) -> real")
def logarithm(x: float) -> float:
    """The natural logarithm. To another base, it is log(x) / log(base)."""
    if x <= 0.0:
        raise Fault("{} is not above 0, so it has no logarithm\ntest the number first", x)
    return log_of(x)


@primitive(PURE, "sin({radians: real}) -> real")
def sine(x: float) -> float:
    """The sine of an angle in radians."""
    return sine_of(any_angle(x), 0)


@primitive(PURE, "cos({radians: real}) -> real")
def cosine(x: float) -> float:
    """The cosine of an angle in radians."""
    return sine_of(any_angle(x), 1)


@primitive(PURE, "tan({radians: real}) -> real")
def tangent(x: float) -> float:
    """The tangent of an angle in radians."""
    return tangent_of(any_angle(x))


@primitive(PURE, "atan2({y: real}, {x: real}) -> real")
def arctangent(y: float, x: float) -> float:
    """atan2(y, x) is the angle of (x, y) in radians, anticlockwise from east, from -pi to pi."""
    return arctangent_of(y, x)


@primitive(FALLIBLE, "gcd({a: int}, {b: int}) -> int")
def common_divisor(a: int, b: int) -> int:
    """The greatest common divisor."""
    while b != 0:
        a, b = b, modulo(a, b)
    return absolute(a)


@primitive(FALLIBLE, "lcm({a: int}, {b: int}) -> int")
def common_multiple(a: int, b: int) -> int:
    """The least common multiple."""
    return 0 if a == 0 or b == 0 else absolute(multiply(a // common_divisor(a, b), b))


def modular_sum(a: int, b: int, modulus: int) -> int:
    return a - (modulus - b) if a >= modulus - b else a + b


def modular_product(a: int, b: int, modulus: int) -> int:
    if modulus <= SQUARABLE:
        return a * b % modulus
    product = 0
    while b > 0:
        product = modular_sum(product, a * (b & 1), modulus)
        a, b = modular_sum(a, a, modulus), b >> 1
    return product


def modular_inverse(a: int, modulus: int) -> int:
    rest, next_rest, factor, next_factor = modulus, a % modulus, 0, 1
    while next_rest > 1:
        times = rest // next_rest
        rest, next_rest, factor, next_factor = next_rest, rest % next_rest, next_factor, factor - times * next_factor
    if next_rest == 0 and modulus > 1:
        raise Fault("{} has no inverse modulo {}\na negative power needs a `gcd` of 1", a, modulus)
    return next_factor % modulus


@primitive(FALLIBLE, "pow({a: int}, {b: int}, {modulus: int}) -> int")
def modular_power(base: int, exponent: int, modulus: int) -> int:
    """pow(a, b, modulus) is a ** b % modulus, with no overflow. A negative b takes the inverse of a."""
    if modulus < 1:
        raise Fault("the modulus is {}\ngive one that is at least 1", modulus)
    base = modular_inverse(base, modulus) if exponent < 0 else base % modulus
    # The smallest whole number has no negative, so one factor is taken out first.
    result, exponent = (base, ~exponent) if exponent < 0 else (1 % modulus, exponent)
    while exponent > 0:
        if exponent & 1:
            result = modular_product(result, base, modulus)
        base, exponent = modular_product(base, base, modulus), exponent >> 1
    return result
