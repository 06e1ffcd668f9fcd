"""The tables behind `exp` and `log`. They are worked out in whole numbers, so every machine has the same."""

from itertools import accumulate
from math import isqrt

ONE = 1 << 96
POWER_BITS = 6
LOG_PARTS = 128


def _powers() -> list[int]:
    root = 2 * ONE
    for _ in range(POWER_BITS):
        root = isqrt(root * ONE)
    return [*accumulate(range(1, 1 << POWER_BITS), lambda power, _: power * root // ONE, initial=ONE)]


def _logarithms() -> list[int]:
    """From one half on. The step from n to n + 1 is twice the inverse hyperbolic tangent of 1 / (2n + 1)."""
    odd_numbers = range(LOG_PARTS + 1, 3 * LOG_PARTS, 2)
    steps = (sum(2 * ONE // (power * odd**power) for power in (1, 3, 5, 7, 9, 11)) for odd in odd_numbers)
    sums = [*accumulate(steps, initial=0)]
    return [each - sums[LOG_PARTS // 2] for each in sums]


_POWERS, _LOGARITHMS = _powers(), _logarithms()
# Of 2 ** (n / 64): the nearest real, and the rest as a share of that.
POWERS_HIGH = tuple(power / ONE for power in _POWERS)
POWERS_LOW = tuple((power - int(power / ONE * ONE)) / power for power in _POWERS)
# Of 1 / 2 + n / 128: 32 bits after the point, which add to a multiple of log(2) exactly, and the rest.
LOGARITHMS_HIGH = tuple((each >> 64) / 2**32 for each in _LOGARITHMS)
LOGARITHMS_LOW = tuple(each % 2**64 / ONE for each in _LOGARITHMS)
