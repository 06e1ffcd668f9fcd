"""The built-in functions that CPython does on both paths. They are called by name from generated code."""

import math
import re
from collections.abc import Callable
from typing import Any

from flatlang.base.limits import COLLECTION_LENGTH
from flatlang.base.subset import Fault, Texts
from flatlang.language.types import DIRECTIONS
from flatlang.runtime.input import whole_number

WAYS_BY_NAME = {"up": 0, "right": 2, "down": 4, "left": 6} | {
    name: number % 8 for number, name in enumerate(("n", "ne", "e", "se", "s", "sw", "w", "nw", *DIRECTIONS))
}


def upper(text: str) -> str:
    return text.upper()


def lower(text: str) -> str:
    return text.lower()


def stripped(text: str) -> str:
    return text.strip()


def split_words(text: str) -> list[str]:
    return text.split()


def split_at(text: str, separator: str) -> list[str]:
    return text.split(separator) if separator else list(text)


def ints(text: str) -> list[int]:
    found = re.findall(r"-?[0-9]+", text)
    return [*map(int if max(map(len, found), default=0) < 19 else whole_number, found)]


def index_in_text(text: str, part: str) -> int:
    if (at := text.find(part)) < 0:
        raise Fault("`index` did not find {!r}", part)
    return at


def int_of_text(text: str) -> int:
    if not re.fullmatch(r"\s*[+-]?[0-9]+\s*", text):
        raise Fault("{!r} is not a whole number\n`ints` finds the numbers in any text", text)
    return whole_number(text.strip())


def real_of_text(text: str) -> float:
    if not re.fullmatch(r"\s*[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?\s*", text) or math.isinf(float(text)):
        raise Fault("{!r} is not a real number", text)
    return float(text)


def real_power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except OverflowError:
        raise Fault("the result is too large for a real") from None
    except ValueError:
        raise Fault("{} cannot be raised to {}", base, exponent) from None


def rounded_to(real: float, digits: int) -> float:
    try:
        return round(real, max(min(digits, 400), -400))
    except OverflowError:
        raise Fault("the result is too large for a real") from None


def direction_named(text: str) -> int:
    return WAYS_BY_NAME.get(text.lower(), -1)


def pattern_rows(text: str) -> list[str]:
    from flatlang.formats.golly import read_pattern

    return read_pattern(text)


def fail(message: str) -> None:
    raise Fault("{}", message)


PLAIN: list[Callable[..., Any]] = [
    *(upper, lower, stripped, split_words, split_at, ints, index_in_text, int_of_text, real_of_text),
    *(real_power, rounded_to, direction_named, pattern_rows, fail),
]


class Sized:
    """Those that need the world: its lattice, or its limit on memory."""

    def __init__(self, names: dict[str, Any], texts: Texts) -> None:
        self._names, self._texts = names, texts

    def _check(self, length: int) -> None:
        self._names["check_length"](length, 1)

    def joined_codes(self, first: int, second: int) -> int:
        if (length := self._texts.length(first) + self._texts.length(second)) > COLLECTION_LENGTH:
            self._check(length)
        return self._texts.joined(first, second)

    def repeated_text(self, text: str, times: int) -> str:
        self._check(len(text) * times)
        return text * times if text else ""

    def replaced(self, text: str, old: str, new: str) -> str:
        self._check(len(text) + text.count(old) * (len(new) - len(old)))
        return text.replace(old, new)

    def angles(self, text: str) -> list[int]:
        turns = re.findall(r"(?i)([LR])([12])|([^\s,])", text)
        return [self._names["angle"](letter or other) * int(times or 1) for letter, times, other in turns]
