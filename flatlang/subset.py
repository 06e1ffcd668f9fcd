"""The few things that the engine's Python subset has beyond Python's own: primitives with one exact meaning.

These definitions are what CPython runs. The translator knows each by identity and emits an instruction for it.
"""

import math
import struct

LARGEST = 2**63 - 1
SMALLEST = -(2**63)
OVERFLOW = "the result is too large for a whole number\nthey go up to about 9.2e18; reals go further, but are not exact"

# A text of one character is coded as its code point. Other texts are numbered from here.
FIRST_LONG_TEXT = 0x110000

# Each draw of a cell in `on cell` has this many random bits, so that it fits a vector lane of 32.
DRAW_BITS = 31


class Fault(Exception):
    """`raise Fault("{} is off the world", point)`: a mistake of the script, found as it runs."""

    def __init__(self, template: str, *values: object) -> None:
        super().__init__(template, *values)
        self.template, self.values = template, values


class Unwind(Exception):
    """Leaves the running code early. It is the only exception that the subset can catch."""


class Texts:
    """Gives each text a number, so that a buffer or a register can hold it."""

    def __init__(self) -> None:
        self.long: list[str] = []
        self._codes: dict[str, int] = {}

    def code(self, text: str) -> int:
        if len(text) == 1:
            return ord(text)
        if text not in self._codes:
            self._codes[text] = FIRST_LONG_TEXT + len(self.long)
            self.long.append(text)
        return self._codes[text]

    def text(self, code: int) -> str:
        return chr(code) if code < FIRST_LONG_TEXT else self.long[code - FIRST_LONG_TEXT]


def add(a: int, b: int) -> int:
    if SMALLEST <= (result := a + b) <= LARGEST:
        return result
    raise Fault(OVERFLOW)


def subtract(a: int, b: int) -> int:
    if SMALLEST <= (result := a - b) <= LARGEST:
        return result
    raise Fault(OVERFLOW)


def multiply(a: int, b: int) -> int:
    if SMALLEST <= (result := a * b) <= LARGEST:
        return result
    raise Fault(OVERFLOW)


def wrapping_add(a: int, b: int) -> int:
    return (a + b - SMALLEST) % 2**64 + SMALLEST


def wrapping_subtract(a: int, b: int) -> int:
    return (a - b - SMALLEST) % 2**64 + SMALLEST


def wrapping_multiply(a: int, b: int) -> int:
    return (a * b - SMALLEST) % 2**64 + SMALLEST


def wrapping_shift(a: int, places: int) -> int:
    """`a << places`, for 0 to 63 places, dropping the bits that leave."""
    return ((a << places) - SMALLEST) % 2**64 + SMALLEST


def unsigned_shift(a: int, places: int) -> int:
    """`a >> places`, for 1 to 63 places, with zeros coming in."""
    return a % 2**64 >> places


def narrowed(a: int, bits: int) -> int:
    """For a number that fits in this many bits, sign included. Saying so lets machine code use narrow vector lanes."""
    return a


def narrow_equal(a: int, b: int, bits: int) -> bool:
    """Of two such numbers. LLVM would often compare them at their full width."""
    return a == b


def narrow_less(a: int, b: int, bits: int) -> bool:
    return a < b


def half_add(a: int, b: int) -> int:
    """This and the next three work on the low 32 bits, without a sign."""
    return (a + b) % 2**32


def half_xor(a: int, b: int) -> int:
    return (a ^ b) % 2**32


def half_multiply(a: int, b: int) -> int:
    return a * b % 2**32


def half_shift(a: int, places: int) -> int:
    return a % 2**32 >> places


def bits_of_real(real: float) -> int:
    bits: int = struct.unpack("q", struct.pack("d", real))[0]
    return bits


def real_of_bits(bits: int) -> float:
    real: float = struct.unpack("d", struct.pack("q", bits))[0]
    return real


def square_root(real: float) -> float:
    return math.sqrt(real)


def floor_real(real: float) -> float:
    return float(math.floor(real))


def nearest_real(real: float) -> float:
    """The nearest whole value, and the even one of two."""
    return float(round(real))


def copy_items(target: memoryview, at: int, source: memoryview, start: int, count: int) -> None:
    """Between two buffers of one item size. The stretches may overlap."""
    target[at : at + count] = source[start : start + count]


def prefetch(buffer: memoryview, at: int) -> None:
    """Says that this item will soon be wanted, so that machine code need not wait for memory then."""


def clear_items(target: memoryview, at: int, count: int) -> None:
    target[at : at + count].cast("B")[:] = bytes(count * target.itemsize)
