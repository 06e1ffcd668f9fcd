"""Texts. Most of this is left to Python's own methods."""

import re

from flatlang.base.polling import BATCH, text_pieces
from flatlang.base.subset import Fault
from flatlang.builtins.numbers import whole_number
from flatlang.kernel.polling import check_length
from flatlang.language.primitives import FALLIBLE, PURE, Facts, Places, hosted, primitive

SIGNED_DIGITS, MANY_DIGITS = re.compile(r"-?[0-9]+"), re.compile(r"[0-9]{19}")


@hosted(PURE, "upper({text}) -> text")
def upper(text: str) -> str:
    """The text in capitals."""
    return text.upper()


@hosted(PURE, "lower({text}) -> text")
def lower(text: str) -> str:
    """The text in small letters."""
    return text.lower()


@hosted(PURE, "strip({text}) -> text")
def stripped(text: str) -> str:
    """The text without white space at its ends."""
    return text.strip()


@hosted(PURE, "split({text}) -> list[text]")
def split_words(text: str) -> list[str]:
    """The words of a text, or its parts between separators."""
    if len(text) < BATCH:
        return text.split()
    return [word for piece in text_pieces(text, r"\s") for word in piece.split()]


@hosted(PURE, "split({text}, {text}) -> list[text]")
def split_at(text: str, separator: str) -> list[str]:
    return text.split(separator) if separator else list(text)


@hosted(FALLIBLE, "ints({text}) -> list[int]")
def ints(text: str) -> list[int]:
    """Every whole number in a text, with its sign."""
    if len(text) < BATCH:
        return ints_at_once(text)
    return [number for piece in text_pieces(text, "[^0-9]") for number in ints_at_once(piece)]


def ints_at_once(text: str) -> list[int]:
    found = SIGNED_DIGITS.findall(text)
    return [*map(int if len(text) < 19 or not MANY_DIGITS.search(text) else whole_number, found)]


@hosted(FALLIBLE, "index({text}, {text}) -> int")
def index_in_text(text: str, part: str) -> int:
    if (at := text.find(part)) < 0:
        raise Fault("`index` did not find {!r}", part)
    return at


@hosted(FALLIBLE, "{text} * {int} -> text")
def repeated_text(text: str, times: int) -> str:
    check_length(len(text) * times, 1)
    return text * times if text else ""


@hosted(FALLIBLE, "replace({text}, {text}, {text}) -> text")
def replaced(text: str, old: str, new: str) -> str:
    """replace(t, old, new) changes every `old` to `new`."""
    check_length(len(text) + text.count(old) * (len(new) - len(old)), 1)
    return text.replace(old, new)


@hosted(Facts(reads=(), changes=(), fails=True, places=Places.SHOWS), "fail({text})")
def fail(message: str) -> None:
    """Stops with this error."""
    raise Fault("{}", message)


@primitive(FALLIBLE, "ord({text}) -> int")
def code_of(text: str) -> int:
    """A character's number."""
    if len(text) != 1:
        raise Fault("`ord` takes one character, not {!r}", text)
    return ord(text)


@primitive(FALLIBLE, "chr({int}) -> text")
def character_of(code: int) -> str:
    """The character for a number."""
    if not 0 <= code <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise Fault("{} is not the code of a character", code)
    return chr(code)


@hosted(Facts(reads=(), changes=(), fails=True, places=Places.SHOWS))
def mistake(message: str) -> None:
    """The library's `fail`, whose last line is the help."""
    raise Fault("{}\n{}", *message.rsplit("\n", 1))
