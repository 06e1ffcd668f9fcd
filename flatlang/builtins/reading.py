"""The usual cases of reading, for machine code. `input.py` takes every other, and all that CPython asks for."""

from __future__ import annotations

from flatlang.kernel.shared import *
from flatlang.language.primitives import Facts, Places, Reads, primitive

READING = Facts(reads=[Reads.INPUT], changes=(), fails=True, places=Places.SEES)

# ---- Places in `cursor`
READ_AT = 0
READ_FROM = 1  # where the latest read began
AFTER_TOKEN = 2
SOLID_END = 3  # only white space lies beyond this

# A number with more might not fit.
SAFE_DIGITS = 18


@primitive(READING, "has_input() -> bool")
def has_input() -> bool:
    """Whether anything but white space is left of the input, which `:input FILE` sets."""
    return cursor[READ_AT] < cursor[SOLID_END] or has_more_input()


@primitive(READING, "read_int() -> int")
def read_int() -> int:
    """The next whole number of the input, which `:input FILE` sets."""
    start, end = cursor[READ_AT], len(input_codes)
    while start < end and (input_codes[start] == ord(" ") or ord("\t") <= input_codes[start] <= ord("\r")):
        start += 1
    first = start + int(start < end and input_codes[start] == ord("-"))
    at, number = first, 0
    while at < min(end, first + SAFE_DIGITS) and ord("0") <= input_codes[at] <= ord("9"):
        number = 10 * number + input_codes[at] - ord("0")
        at += 1
    if at == first or at == min(end, first + SAFE_DIGITS):
        return read_any_int()
    cursor[READ_FROM] = start
    cursor[READ_AT] = at
    cursor[AFTER_TOKEN] = 1
    return number if first == start else -number
