"""What a script's values are while `on cell` is traced: terms, pairs of them, short lists, and known collections."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from flatlang.language.code import exact_form
from flatlang.language.types import Type
from flatlang.stencils.terms import Term, Terms

# The most items that a loop is unrolled over.
LONGEST_LIST = 300
# A table with more stretches of one value than this is looked up in memory, which vector lanes do badly.
LONGEST_CHAIN = 24
SURE_ERROR = "meets an error in every cell that comes to this"


class Refusal(Exception):
    """Why `on cell` has no stencil. The reason follows "it"."""


class Varying(Exception):
    """A value is not the same in every cell and tick."""


@dataclass
class Known:
    """A list, a dict or a text, as Python holds it. A text of one character is a term: its code."""

    value: Any


class Item(NamedTuple):
    is_there: Term
    value: Value


Pair = tuple[Term, Term]
Value = Term | Pair | list[Item] | Known | None


def lifted(terms: Terms, value: Any) -> Value:
    if isinstance(value, tuple):
        return (terms.constant(value[0]), terms.constant(value[1]))
    if isinstance(value, str) and len(value) == 1:
        return terms.constant(ord(value))
    return terms.constant(value) if isinstance(value, int | float) else Known(value)


def plain(value: Value, type: Type, given: tuple[Term, int] | None = None) -> Any:
    """The value as Python holds it. One term may be given a value."""
    if isinstance(value, Known):
        return value.value
    if isinstance(value, tuple):
        return tuple(plain(part, type, given) for part in value)
    if isinstance(value, list) and all(item.is_there.detail is True for item in value):
        return [plain(item.value, type.items[0], given) for item in value]
    if isinstance(value, Term) and (value.is_constant or (given and value is given[0])):
        number = value.kind(given[1]) if given and value is given[0] else value.detail
        return chr(number) if type.name == "text" else number
    raise Varying


def as_term(value: Value) -> Term:
    if not isinstance(value, Term):
        raise Refusal("works on a list, or on a text of several characters, that differs from cell to cell")
    return value


def items_of(terms: Terms, value: Value) -> list[Item]:
    """Of a list or a text, or a dict's keys."""
    if isinstance(value, list):
        return value
    if isinstance(value, Term) and value.is_constant:
        return [Item(terms.true, value)]
    if not isinstance(value, Known):
        raise Refusal("looks inside a text that differs from cell to cell")
    if len(value.value) > LONGEST_LIST:
        raise Refusal(f"goes through more than {LONGEST_LIST} items")
    return [Item(terms.true, lifted(terms, item)) for item in value.value]


def either(terms: Terms, test: Term, yes: Value, no: Value) -> Value:
    if test.is_constant or yes is no or (isinstance(yes, Known) and exact_form(yes) == exact_form(no)):
        return yes if test is terms.true else no
    if isinstance(yes, tuple) and isinstance(no, tuple):
        return (terms.select(test, yes[0], no[0]), terms.select(test, yes[1], no[1]))
    if all(isinstance(each, list) or (isinstance(each, Known) and isinstance(each.value, list)) for each in (yes, no)):
        merged = []
        for first, second in zip_longest(items_of(terms, yes), items_of(terms, no)):
            first, second = first or Item(terms.false, second.value), second or Item(terms.false, first.value)
            is_there = terms.select(test, first.is_there, second.is_there)
            merged.append(Item(is_there, either(terms, test, first.value, second.value)))
        return merged
    return terms.select(test, as_term(yes), as_term(no))


def first_that_holds(terms: Terms, choices: Sequence[tuple[Term, Value]]) -> Value:
    """The last one, if none does."""
    result = choices[-1][1]
    for test, value in reversed(choices[:-1]):
        result = either(terms, test, value, result)
    return result


def any_holds(terms: Terms, tests: Sequence[Term]) -> Term:
    result = terms.false
    for test in tests:
        result = terms.binary("|", result, test)
    return result


def equal(terms: Terms, a: Value, b: Value) -> Term:
    if isinstance(a, tuple) and isinstance(b, tuple):
        return terms.binary("&", terms.binary("==", a[0], b[0]), terms.binary("==", a[1], b[1]))
    return terms.binary("==", as_term(a), as_term(b))


def tabled(terms: Terms, key: Term, results: list[Any]) -> Value:
    """The results are for each value that the key can have, from its lowest."""
    if key.kind is bool:
        key = terms.convert("int", key)
    stretches, first = [], key.low
    for _, (result, *same) in groupby(results, exact_form):
        stretches.append((first, (first := first + 1 + len(same)) - 1, result))
    if len(stretches) > LONGEST_CHAIN and isinstance(results[0], int):
        numbers = tuple(map(int, results))
        found = terms.code(f"{numbers}[{{}} - {key.low}]", int, key, ends=(min(numbers), max(numbers)))
        return terms.binary("==", found, 1) if isinstance(results[0], bool) else found
    if isinstance(results[0], bool):
        tests = [
            terms.binary("==", key, low) if low == high else terms.between(key, low, high)
            for low, high, result in stretches
            if result
        ]
        return any_holds(terms, tests)
    if len(stretches) > LONGEST_LIST:
        raise Refusal(f"chooses among more than {LONGEST_LIST} items")
    choices = [(terms.negated(terms.binary("<", high, key)), lifted(terms, result)) for _, high, result in stretches]
    return first_that_holds(terms, choices)
