"""Reads the parts of a value that is given as text. A ValueError says what was expected."""

import math
import re

from flatlang.base.diagnostics import listing
from flatlang.base.subset import LARGEST, SMALLEST


def separator_problem(text: str) -> str:
    """Commas part numbers, so `1,000` would be 1 and 0. Zeros in front are meant if the first has one: `08,09,10`."""
    found = None if re.match(r"\D*0\d", text) else re.search(r"\d, *(0\d+)", text)
    return f"`{found[1]}` looks like part of a number with a separator" if found else ""


def real_in(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def whole_in(text: str) -> int:
    from fractions import Fraction

    if re.fullmatch(r"[+-]?[1-9][0-9]{0,2}\.000", text):
        raise ValueError("a whole number with no point, which here may be a separator of thousands")
    if re.fullmatch(r"[+-]?[0-9][0-9_]{0,40}(\.[0-9]{1,40})?([eE]\+?[0-9]{1,2})?", text):
        number = Fraction(text.replace("_", ""))
        if number.denominator == 1 and SMALLEST <= number <= LARGEST:
            return int(number)
    raise ValueError("a whole number of up to 18 digits, such as 100 or 1e6")


def named_in(text: str, choices: dict[str, int]) -> int:
    for name in (text, text.lower()):
        if name in choices:
            return choices[name]
    raise ValueError(listing(choices, "or"))


def items_in(text: str, brackets: str) -> list[str]:
    """What commas part, outside quotes and inner brackets. The outer brackets may be left out."""
    is_bracketed = text[:1] + text[-1:] == brackets and (brackets != "()" or len(_parts(text)) == 1)
    return [item.strip().strip('"') for item in _parts(text[1:-1].strip() if is_bracketed else text) if item]


def _parts(text: str) -> list[str]:
    parts, depth = [""], 0
    for piece in re.findall(r'"[^"]*"|[^",()\[\]{}]+|.', text):
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if piece == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += piece
    return parts
