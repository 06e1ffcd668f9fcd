"""Takes the VALUES of one `--vary` and leaves an axis: distinct values that suit the param, counted but not listed."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from flatlang.base import limits
from flatlang.base.diagnostics import Diagnostic, ParamError
from flatlang.compile.compiler import Script
from flatlang.language.given import separator_problem
from flatlang.language.values import exported, holds_numbers
from flatlang.session.preparing import given_params, param_type
from flatlang.sweeps.files import values_in
from flatlang.sweeps.patterns import TextPattern, is_pattern

NUMBER = r"\s*([+-]?[0-9][0-9_]{0,40}(?:\.[0-9]{1,40})?(?:[eE][+-]?[0-9]{1,2})?)\s*"
RANGE = re.compile(rf"{NUMBER}\.\.{NUMBER}(?:by{NUMBER})?")
QUOTED = r'"(?:\\.|[^"\\])*"'
TYPES_WITH_RANGES = ("int", "real", "text")
TYPES_WITH_BRACKETS = ("list", "dict", "point", "range")


class Axis(NamedTuple):
    size: int
    values: Callable[[], Iterator[object]]
    identity: object  # the same for two axes only if their values are


def value_of(script: Script, name: str, given: object) -> object:
    """However it is spelled, in the form that a `report` of it has."""
    return exported(given_params(script, {name: given})[name], param_type(script, name), str)


def axis_of(script: Script, name: str, given: object) -> Axis:
    try:
        return _AxisReader(script, name).axis(given)
    except ValueError as error:
        raise ParamError(Diagnostic(f"cannot vary `{name}`: {error}")) from None


def _items(text: str) -> list[str]:
    """Cut at the commas that are outside all brackets and quotes."""
    items, depth = [""], 0
    for token in re.findall(rf"{QUOTED}|\\?.", text, re.DOTALL):
        depth += (token in ("(", "[", "{")) - (depth > 0 and token in (")", "]", "}"))
        if token == "," and not depth:
            items.append("")
        else:
            items[-1] += token
    if depth:
        raise ValueError(f"a bracket in `{text}` is not closed; if it is plain text, put it in double quotes")
    return [item.strip() for item in items if item.strip()]


def _unquoted(item: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", item[1:-1])


class _AxisReader:
    def __init__(self, script: Script, name: str) -> None:
        self._script, self._name, self._type = script, name, param_type(script, name).name
        self._holds_numbers = holds_numbers(param_type(script, name))

    def axis(self, given: object) -> Axis:
        if isinstance(given, range) and given and self._type in ("int", "real"):
            return self._steps(Decimal(given.start), Decimal(given[-1]), Decimal(given.step))
        if not isinstance(given, Iterable):
            raise ValueError(f"give it a list of values, not `{given}`")
        if not isinstance(given, str):
            return self._listed(given)
        if given.startswith("@"):
            return self._from_file(Path(given[1:]).expanduser())
        if self._holds_numbers and (problem := separator_problem(given)):
            raise ValueError(f"{problem}; commas part the values, so write each as in 1000, 1e6 or 0.05")
        axes = [*map(self._item, _items(given))]
        if len(axes) == 1:
            return axes[0]
        self._check_length(sum(axis.size for axis in axes))
        return self._listed(value for axis in axes for value in axis.values())

    def _from_file(self, path: Path) -> Axis:
        line = 0

        def texts() -> Iterator[str]:
            nonlocal line
            for line, text in values_in(path, self._name, self._holds_numbers):  # noqa: B007
                yield text

        try:
            return self._listed(texts())
        except ParamError as error:
            raise ValueError(f"on line {line} of {path}, {error.diagnostic.title}") from None

    def _value(self, given: object) -> object:
        return value_of(self._script, self._name, given)

    def _check_length(self, count: int) -> None:
        if count > limits.LISTED_VALUES:
            limit = f"a list holds up to {limits.LISTED_VALUES:,} values"
            raise ValueError(f"{limit}; a lone range, or a lone pattern for a text, has no limit")

    def _listed(self, given: Iterable[object]) -> Axis:
        by_text: dict[str, object] = {}
        for count, value in enumerate(map(self._value, given), 1):
            self._check_length(count)
            by_text.setdefault(repr(value), value)
        if not by_text:
            raise ValueError("it is given no values")
        return Axis(len(by_text), lambda: iter(by_text.values()), [*by_text])

    def _item(self, item: str) -> Axis:
        if re.fullmatch(QUOTED, item):
            return self._listed([_unquoted(item)])
        if self._type in TYPES_WITH_RANGES and (found := RANGE.fullmatch(item)):
            first, last = Decimal(found[1]), Decimal(found[2])
            finest = min(0, *(int(end.as_tuple().exponent) for end in (first, last)))
            return self._steps(first, last, Decimal(found[3] or f"1e{finest}"))
        if self._type not in TYPES_WITH_BRACKETS and is_pattern(item):
            return self._matches(item)
        return self._listed([item])

    def _steps(self, first: Decimal, last: Decimal, step: Decimal) -> Axis:
        """In decimals, so that 0.1..0.9 has 0.3 in it and ends at 0.9."""
        size = (Fraction(last) - Fraction(first)) // Fraction(step) + 1 if step else 0
        if size < 1:
            raise ValueError(f"{first}..{last} by {step} never gets from its first value to its last")

        def value(number: int) -> object:
            return self._value(f"{first + number * step:f}")

        # What suits the param at both ends and after one step suits it all the way.
        proofs = [value(number) for number in (0, min(1, size - 1), size - 1)]
        return Axis(size, lambda: map(value, range(size)), (proofs, size))

    def _matches(self, item: str) -> Axis:
        try:
            pattern = TextPattern(item)
        except ValueError as error:
            raise ValueError(f"in the pattern `{item}`, {error}") from None
        if self._type == "text":
            return Axis(pattern.count, lambda: iter(pattern), item)
        self._check_length(pattern.count)
        return self._listed(pattern)
