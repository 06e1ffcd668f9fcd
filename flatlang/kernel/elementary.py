"""The elementary functions, made of `+ - * /` alone, so that every machine and both tiers give the same bits.

C libraries differ in the last bit. These work on pairs, a real and what rounding took from it, and so nearly always
give the nearest real. None can fail, and only `far_angle` loops, so that a row of cells can take them in vector lanes.
"""

from __future__ import annotations

from flatlang.base.logarithms import LOG_PARTS, LOGARITHMS_HIGH, LOGARITHMS_LOW, POWER_BITS, POWERS_HIGH, POWERS_LOW
from flatlang.base.subset import bits_of_real, real_of_bits

Wide = tuple[float, float]
Angle = tuple[int, float, float]  # quarter turns, and a pair for the rest, which is at most an eighth of a turn

# Adding this rounds a real to a whole number, which then stands in the low bits.
ROUNDER = 1.5 * 2.0**52
SPLITTER = 2.0**27 + 1.0
MANTISSA_BITS, EXPONENT_BIAS = 52, 1023
LEAST_NORMAL = 2.0**-1022
ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
# All parts but the last have 32 bits, so their products with a small whole number are exact.
LN2_HIGH, LN2_LOW = (0.6931471803691238, 1.9082149292705877e-10)
QUARTER_PARTS = (1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32)
QUARTER_HIGH, QUARTER_LOW = (1.5707963267948966, 6.123233995736766e-17)
NEAR_ANGLES = 2.0**20
# Of 0, 1/4, 1/2, 3/4 and 1.
ARCTANGENTS_HIGH = (0.0, 0.24497866312686414, 0.4636476090008061, 0.6435011087932844, 0.7853981633974483)
ARCTANGENTS_LOW = (0.0, 1.0698755618734451e-17, 2.2698777452961687e-17, 1.5834785051444286e-17, 3.061616997868383e-17)
# The fraction of 2 / pi, after zeros for the places before the point.
_TURN_DIGITS = "0" * 18 + (
    "A2F9836E4E441529FC2757D1F534DDC0DB6295993C439041FE5163ABDEBBC561B7246E3A424DD2E006492EEA09D1921CFE1DEB1C"
    "B129A73EE88235F52EBB4484E99C7026B45F7E413991D639835339F49C845F8BBDF9283B1FF897FFDE05980FEF2F118B5A0A6D1F"
    "6D367ECF27CB09B74F463F669E5FEA2D7527BAC7EBE5F17B3D0739F78A5292EA6BFB5FB11F8D5D0856033046FC7B6BABF0CFBC20"
)
LIMB_BITS, LIMB_MASK = 24, 2**24 - 1
TURN_LIMBS = tuple(int(_TURN_DIGITS[at : at + 6], 16) for at in range(0, len(_TURN_DIGITS), 6))


def wide_sum(a: float, b: float) -> Wide:
    total = a + b
    share = total - a
    return (total, (a - (total - share)) + (b - share))


def upper_half(a: float) -> float:
    spread = a * SPLITTER
    return spread - (spread - a)


def wide_product(a: float, b: float) -> Wide:
    product, a_high, b_high = a * b, upper_half(a), upper_half(b)
    a_low, b_low = a - a_high, b - b_high
    return (product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low)


def wide_quotient(a: Wide, b: Wide) -> Wide:
    quotient = a[0] / b[0]
    product, lost = wide_product(quotient, b[0])
    return (quotient, (a[0] - product - lost + a[1] - quotient * b[1]) / b[0])


def two_to_the(exponent: int) -> float:
    return real_of_bits((exponent + EXPONENT_BIAS) << MANTISSA_BITS)


def exp_of(x: float) -> float:
    """It is infinite if it is too large."""
    x, parts = min(max(x, -800.0), 800.0), float(1 << POWER_BITS)
    shifted = x * (parts / LN2_HIGH) + ROUNDER
    whole, steps = shifted - ROUNDER, bits_of_real(shifted) - bits_of_real(ROUNDER)
    r = x - whole * (LN2_HIGH / parts) - whole * (LN2_LOW / parts)
    rank, twos, z = steps & ((1 << POWER_BITS) - 1), steps >> POWER_BITS, r * r
    growth = r + (POWERS_LOW[rank] + z * (1 / 2 + r * (1 / 6)) + z * z * (1 / 24 + r * (1 / 120) + z * (1 / 720)))
    return (POWERS_HIGH[rank] + POWERS_HIGH[rank] * growth) * two_to_the(twos >> 1) * two_to_the(twos - (twos >> 1))


def log_of(x: float) -> float:
    """Of a positive number."""
    bits = bits_of_real(x * 2.0**54 if x < LEAST_NORMAL else x)
    twos = (bits - ROOT_HALF_BITS) >> MANTISSA_BITS
    near_one = real_of_bits(bits - twos * (1 << MANTISSA_BITS))
    whole = real_of_bits(bits_of_real(ROUNDER) + twos) - (ROUNDER + 54.0 if x < LEAST_NORMAL else ROUNDER)
    shifted = near_one * float(LOG_PARTS) + ROUNDER
    known = (shifted - ROUNDER) * (1.0 / float(LOG_PARTS))
    rank, rest, inverse = bits_of_real(shifted) - bits_of_real(ROUNDER) - LOG_PARTS // 2, near_one - known, 1.0 / known
    r = rest * inverse
    r_high, z = upper_half(r), r * r
    series = r * (1 / 3) - 1 / 2 + z * (r * (1 / 5) - 1 / 4) + z * z * (r * (1 / 7) - 1 / 6 - z * (1 / 8))
    total, low = wide_sum(whole * LN2_HIGH + LOGARITHMS_HIGH[rank], r_high)
    return total + (low + (whole * LN2_LOW + LOGARITHMS_LOW[rank] + (rest - r_high * known) * inverse + z * series))


def near_angle(x: float) -> Angle:
    """For a size up to NEAR_ANGLES."""
    shifted = x * (1.0 / QUARTER_HIGH) + ROUNDER
    whole = ROUNDER - shifted
    rest, first_low = wide_sum(x + whole * QUARTER_PARTS[0], whole * QUARTER_PARTS[1])
    rest, low = wide_sum(rest, whole * QUARTER_PARTS[2])
    return (bits_of_real(shifted), rest, first_low + low + whole * QUARTER_PARTS[3])


def far_angle(x: float) -> Angle:
    """Long multiplication by 2 / pi, in only those columns that bear on the last turn."""
    bits = bits_of_real(abs(x))
    mantissa = bits & ((1 << MANTISSA_BITS) - 1) | 1 << MANTISSA_BITS
    twos = (bits >> MANTISSA_BITS) - EXPONENT_BIAS - MANTISSA_BITS
    first, shift = twos // LIMB_BITS + 2, twos % LIMB_BITS
    carry, part, part_low = 0, 0.0, 0.0
    for column in range(7, -1, -1):
        carry += ((mantissa & LIMB_MASK) << shift & LIMB_MASK) * TURN_LIMBS[first + column]
        for limb in range(1, 4):
            carry += (mantissa >> (limb * LIMB_BITS - shift) & LIMB_MASK) * TURN_LIMBS[first + column + limb]
        if column > 0:
            digit = ((carry + (1 << LIMB_BITS - 1)) & LIMB_MASK) - (1 << LIMB_BITS - 1)
            carry = (carry - digit) >> LIMB_BITS
            part, lost = wide_sum(float(digit), part)
            part, part_low = part / 2.0**LIMB_BITS, (part_low + lost) / 2.0**LIMB_BITS
    rest, low = wide_product(part, QUARTER_HIGH)
    low += part * QUARTER_LOW + part_low * QUARTER_HIGH
    return (carry, rest, low) if x > 0.0 else (-carry, -rest, -low)


def any_angle(x: float) -> Angle:
    return near_angle(x) if abs(x) <= NEAR_ANGLES else far_angle(x)


def wide_sine(angle: Angle, more_quarters: int) -> Wide:
    quarters, r, r_low = angle[0] + more_quarters, angle[1], angle[2]
    z, z_low = wide_product(r, r)
    cube, cube_low = wide_product(z, r)
    sixth = cube / 6.0
    sixth_low = (cube - 4.0 * sixth - 2.0 * sixth + cube_low + z_low * r) * (1 / 6)
    odd = 1 / 6227020800 - z * (1 / 1307674368000 - z * (1 / 355687428096000))
    odd = cube * z * (1 / 120 - z * (1 / 5040 - z * (1 / 362880 - z * (1 / 39916800 - z * odd))))
    even = 1 / 479001600 - z * (1 / 87178291200 - z * (1 / 20922789888000 - z * (1 / 6402373705728000)))
    even = z * (z + 2.0 * z_low) * (1 / 24 - z * (1 / 720 - z * (1 / 40320 - z * (1 / 3628800 - z * even))))
    is_cosine = quarters & 1 != 0
    total, low = wide_sum(1.0 if is_cosine else r, -0.5 * z if is_cosine else -sixth)
    low += even - 0.5 * z_low - r_low * (r - sixth) if is_cosine else odd - sixth_low + r_low * (1.0 - 0.5 * z + even)
    side = -1.0 if quarters & 2 != 0 else 1.0
    return wide_sum(side * total, side * low)


def sine_of(angle: Angle, more_quarters: int) -> float:
    return wide_sine(angle, more_quarters)[0]


def tangent_of(angle: Angle) -> float:
    quotient, low = wide_quotient(wide_sine(angle, 0), wide_sine(angle, 1))
    return quotient + low


def arctangent_of(y: float, x: float) -> float:
    small, large = min(abs(x), abs(y)), max(abs(x), abs(y))
    # At this scale no product of halves is too large or too small.
    scale = two_to_the(min(200 + EXPONENT_BIAS - (bits_of_real(large) >> MANTISSA_BITS), 1000))
    t, t_low = wide_quotient((small * scale, 0.0), (large * scale if large > 0.0 else 1.0, 0.0))
    shifted = 4.0 * t + ROUNDER
    known, rank = 0.25 * (shifted - ROUNDER), bits_of_real(shifted) - bits_of_real(ROUNDER)
    product, product_low = wide_product(t, known)
    below, below_low = wide_sum(1.0, product)
    u, u_low = wide_quotient(wide_sum(t - known, t_low), (below, below_low + product_low + t_low * known))
    z = u * u
    series = 1 / 11 - z * (1 / 13 - z * (1 / 15 - z * (1 / 17 - z * (1 / 19 - z * (1 / 21)))))
    series = 1 / 3 - z * (1 / 5 - z * (1 / 7 - z * (1 / 9 - z * series)))
    part, part_low = wide_sum(ARCTANGENTS_HIGH[rank], u)
    part_low += ARCTANGENTS_LOW[rank] + u_low * (1.0 - z) - u * z * series
    is_steep, is_behind = abs(y) > abs(x), bits_of_real(x) < 0
    quarters, side = 1.0 if is_steep else 2.0 if is_behind else 0.0, 1.0 if is_steep == is_behind else -1.0
    total, low = wide_sum(quarters * QUARTER_HIGH, side * part)
    return (total + (low + quarters * QUARTER_LOW + side * part_low)) * (-1.0 if bits_of_real(y) < 0 else 1.0)
