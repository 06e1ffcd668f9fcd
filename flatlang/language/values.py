"""One description for each type of value: how it is stored, ordered, printed, saved, and handed to and from Python.

Code on either tier holds a value as the Python type of its `annotation`, and compares and hashes it as that.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from flatlang.base import limits
from flatlang.base.polling import BATCH, batches, poll
from flatlang.base.subset import LARGEST, SMALLEST, Fault
from flatlang.language.given import items_in, named_in, real_in, separator_problem, whole_in
from flatlang.language.types import DIRECTIONS, HEX_WAYS, INT, Type, kinds_in, list_of, plan_parts

Writer = Callable[[Any], str]
Row = Sequence[Any]  # a value for each of a compound type's items

# Python writes these as a script does.
PRINTED_AS_IS = ("int", "real", "text", "point")
ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "{": "{{", "}": "}}"})
# Python's parser takes no more than 200 brackets. A deeper list stays on CPython.
DEEPEST_TYPE = 20


class Family:
    """The types that share a name. What it leaves unsaid is as for a whole number."""

    python = "int"
    is_single = True  # so it may be a key or a member of a set
    fits_a_field = True
    is_ordered = True
    usual: object = 0  # what a field holds unless it is told otherwise
    example = "a {}"  # of what a `param` takes
    # As Python source: from the value to the words of a buffer that hold it, and back.
    encoding: tuple[str, ...] = ("{}",)
    decoding = "{}"
    code_count = 0  # if its words take only so many values

    def annotation(self, type: Type, depth: int) -> str:
        return self.python

    def writer(self, type: Type, agent: Writer, is_item: bool) -> Writer:
        return str

    def exported(self, value: Any, type: Type, agent: Callable[[int], Any]) -> Any:
        return value

    def imported(self, given: Any, text: str, type: Type, hexagonal: bool) -> Any:
        """None if it is not of this type."""
        return None


class Ints(Family):
    def imported(self, given: Any, text: str, type: Type, hexagonal: bool) -> Any:
        return given if given.__class__ is int and SMALLEST <= given <= LARGEST else whole_in(text)


class Reals(Family):
    python, usual, example = "float", 0.0, "a number, such as 0.5"
    encoding, decoding = ("bits_of_real({} + 0.0)",), "real_of_bits({})"  # so that -0.0 is blank too

    def imported(self, given: Any, text: str, type: Type, hexagonal: bool) -> Any:
        is_real = re.fullmatch(r"[+-]?[0-9_.]+([eE][+-]?[0-9]+)?", text) and math.isfinite(real_in(text))
        return real_in(text) if is_real else None


class Bools(Family):
    python, usual, code_count = "bool", False, 2
    encoding, decoding = ("int({})",), "{} != 0"

    def writer(self, type: Type, agent: Writer, is_item: bool) -> Writer:
        return ("false", "true").__getitem__

    def imported(self, given: Any, text: str, type: Type, hexagonal: bool) -> Any:
        return named_in(text, {"false": False, "true": True})


class Words(Family):
    python, usual, code_count = "str", " ", 2**32
    encoding, decoding = ("text_code({})",), "text_of({})"

    def writer(self, type: Type, agent: Writer, is_item: bool) -> Writer:
        return quoted if is_item else str

    def imported(self, given: Any, text: str, type: Type, hexagonal: bool) -> Any:
        return given if isinstance(given, str) else None


class Names(Family):
    """Enum values and directions, which Python gets by name."""

    code_count = len(DIRECTIONS)

    def writer(self, type: Type, agent: Writer, is_item: bool) -> Writer:
        return (type.values or DIRECTIONS).__getitem__

    def exported(self, value: Any, type: Type, agent: Callable[[int], Any]) -> Any:
        return (type.values or DIRECTIONS)[value]

    def imported(self, given: Any, text: str, type: Type, hexagonal: bool) -> Any:
        names = type.values or DIRECTIONS
        return named_in(
            text, {names[at]: at for at in (HEX_WAYS if hexagonal and not type.values else range(len(names)))}
        )


class Agents(Family):
    encoding, decoding = ("put_in_field({})",), "HELD({})"

    def writer(self, type: Type, agent: Writer, is_item: bool) -> Writer:
        return agent

    def exported(self, value: Any, type: Type, agent: Callable[[int], Any]) -> Any:
        return agent(value)


class Points(Family):
    python, usual, example = "tuple[int, int]", (0, 0), "a point, such as (3, 4)"
    encoding, decoding = ("{}[0]", "{}[1]"), "({}, {})"

    def imported(self, given: Any, text: str, type: Type, hexagonal: bool) -> Any:
        parts = re.split(r"\.\.|,", text.strip("()[]")) if isinstance(given, str | tuple | list) else []
        return tuple(whole_in(part.strip()) for part in parts) if len(parts) == 2 else None


class Ranges(Points):
    usual, example, fits_a_field = (0, -1), "a range, such as 1..9", False

    def writer(self, type: Type, agent: Writer, is_item: bool) -> Writer:
        return lambda bounds: f"{bounds[0]}..{bounds[1]}"

    def exported(self, value: Any, type: Type, agent: Callable[[int], Any]) -> Any:
        return list(value)


class Plans(Family):
    python, is_single, fits_a_field, is_ordered = "object", False, False, False

    def writer(self, type: Type, agent: Writer, is_item: bool) -> Writer:
        steps = writer(list_of(plan_parts(type)[0]), agent)
        return lambda plan: steps(plan.commands) if plan.found else "no plan"

    def exported(self, value: Any, type: Type, agent: Callable[[int], Any]) -> Any:
        return exported(value.commands, list_of(plan_parts(type)[0]), agent) if value.found else None


class Nothing(Family):
    python, usual = "None", None


class Compound(Family):
    """Its values are rows of other values. As it stands it describes lists."""

    python, brackets, is_single, fits_a_field = "list[{}]", "[]", False, False

    def rows(self, value: Any) -> Iterable[Row]:
        return zip(value)

    def of_rows(self, rows: Iterable[Row]) -> Any:
        return [item for (item,) in rows]

    def for_python(self, rows: Iterable[Row]) -> Any:
        return self.of_rows(rows)

    def given_rows(self, given: Any, text: str) -> Collection[Row] | None:
        items = items_in(text, self.brackets) if isinstance(given, str) else given
        return [*zip(items)] if isinstance(items, list | tuple) else None

    def annotation(self, type: Type, depth: int) -> str:
        return self.python.format(", ".join(python_type(each, depth + 1) for each in type.items))

    def writer(self, type: Type, agent: Writer, is_item: bool) -> Writer:
        opening, closing, item = self.brackets[0], self.brackets[1], writer(type.items[0], agent, True)
        return lambda items: opening + joined_items(", ", items, type.items[0], item) + closing

    def exported(self, value: Any, type: Type, agent: Callable[[int], Any]) -> Any:
        rows = (row for batch in batches([*self.rows(value)]) for row in batch)
        return self.for_python([exported(*each, agent) for each in zip(row, type.items, strict=True)] for row in rows)

    def imported(self, given: Any, text: str, type: Type, hexagonal: bool) -> Any:
        found = self.given_rows(given, text)
        if found is None or any(len(row) != len(type.items) for row in found):
            return None
        return self.of_rows([imported(*each, hexagonal) for each in zip(row, type.items, strict=True)] for row in found)


class Dicts(Compound):
    python, is_ordered = "dict[{}]", False

    def rows(self, value: Any) -> Iterable[Row]:
        return value.items()  # type: ignore[no-any-return]

    def of_rows(self, rows: Iterable[Row]) -> Any:
        return {key: item for key, item in rows}  # noqa: C416 (rows are not known to be pairs)

    def for_python(self, rows: Iterable[Row]) -> Any:
        return {_hashable(key): item for key, item in rows}

    def given_rows(self, given: Any, text: str) -> Collection[Row] | None:
        return given.items() if isinstance(given, dict) else None

    def writer(self, type: Type, agent: Writer, is_item: bool) -> Writer:
        key, value = (writer(each, agent, True) for each in type.items)
        return lambda table: "{" + limited_join(", ", (f"{key(k)}: {value(v)}" for k, v in table.items())) + "}"


def _hashable(key: object) -> object:
    """Python gets a range as a list, which cannot be a key."""
    return tuple(map(_hashable, key)) if isinstance(key, list | tuple) else key


class Sets(Compound):
    """A dict with no values, so that it keeps its order. For the same reason Python gets a list."""

    python, brackets, is_ordered = "dict[{}, None]", "{}", False

    def of_rows(self, rows: Iterable[Row]) -> Any:
        return dict.fromkeys(item for (item,) in rows)

    def for_python(self, rows: Iterable[Row]) -> Any:
        return super().of_rows(rows)

    def given_rows(self, given: Any, text: str) -> Collection[Row] | None:
        if text == "set()":
            return []
        return super().given_rows(sorted(given) if isinstance(given, set | frozenset) else given, text)

    def writer(self, type: Type, agent: Writer, is_item: bool) -> Writer:
        write = super().writer(type, agent, is_item)
        return lambda members: write(members) if members else "set()"


class Tuples(Compound):
    python, brackets, is_single, fits_a_field = "tuple[{}]", "()", True, True

    def rows(self, value: Any) -> Iterable[Row]:
        return [value]

    def of_rows(self, rows: Iterable[Row]) -> Any:
        return tuple(*rows)

    def given_rows(self, given: Any, text: str) -> Collection[Row] | None:
        return None if (rows := super().given_rows(given, text)) is None else [[item for (item,) in rows]]

    def writer(self, type: Type, agent: Writer, is_item: bool) -> Writer:
        writers = [writer(each, agent, True) for each in type.items]
        return lambda items: (
            f"({limited_join(', ', (write(item) for write, item in zip(writers, items, strict=True)))})"
        )


FAMILIES: dict[str, Family] = {
    **{"int": Ints(), "real": Reals(), "bool": Bools(), "text": Words(), "enum": Names(), "direction": Names()},
    **{"agent": Agents(), "point": Points(), "range": Ranges(), "plan": Plans(), "nothing": Nothing(), "?": Ints()},
    **{"list": Compound(), "dict": Dicts(), "set": Sets(), "tuple": Tuples()},
}


def family_of(type: Type) -> Family:
    return FAMILIES[type.name]


def compound_of(type: Type) -> Compound:
    family = family_of(type)
    assert isinstance(family, Compound)
    return family


def is_single(type: Type) -> bool:
    return all(family_of(each).is_single for each in type.parts())


def fits_a_field(type: Type) -> bool:
    single = type.items[0] if type.name == "list" else type
    return all(family_of(each).fits_a_field for each in single.parts())


def has_order(type: Type) -> bool:
    return all(family_of(each).is_ordered for each in type.parts())


def usual_value(type: Type, hexagonal: bool) -> Any:
    """Of a single value."""
    if type.name == "tuple":
        return tuple(usual_value(item, hexagonal) for item in type.items)
    return HEX_WAYS[0] if hexagonal and type.name == "direction" else family_of(type).usual


def python_type(type: Type, depth: int = 0) -> str:
    return family_of(type).annotation(type, depth) if depth <= DEEPEST_TYPE else "object"


def word_types(type: Type) -> list[Type]:
    """One for each word that a field of this type takes, or each item of a list in one."""
    if type.items:
        return [each for item in type.items for each in word_types(item)]
    words = len(family_of(type).encoding)
    return [type] if words == 1 else [INT] * words


def encoded(type: Type, value: str) -> list[str]:
    """From the source of a value to that of each of its words."""
    if type.items:
        return [word for at, item in enumerate(type.items) for word in encoded(item, f"{value}[{at}]")]
    return [word.format(value) for word in family_of(type).encoding]


def decoded(type: Type, words: Iterator[str], held: str = "{}") -> str:
    """The other way round. `held` is what stands round an agent."""
    if type.items:
        return f"({', '.join(decoded(item, words, held) for item in type.items)})"
    family = family_of(type)
    return family.decoding.replace("HELD({})", held).format(*(next(words) for _ in family.encoding))


def writer(type: Type, agent: Writer, is_item: bool = False) -> Writer:
    return family_of(type).writer(type, agent, is_item)


def exported(value: Any, type: Type, agent: Callable[[int], Any]) -> Any:
    """For Python and JSON."""
    return family_of(type).exported(value, type, agent)


def imported(given: Any, type: Type, hexagonal: bool) -> Any:
    """A param's value, from Python or from the command line's text. A ValueError says what was expected."""
    if hasattr(given, "tolist"):
        given = given.tolist()
    text = given.strip() if isinstance(given, str) else str(given)
    if isinstance(given, str) and holds_numbers(type) and (problem := separator_problem(text)):
        raise ValueError(f"numbers such as 1000 ({problem})")
    if (value := family_of(type).imported(given, text, type, hexagonal)) is None:
        raise ValueError(family_of(type).example.format(type))
    return value


def holds_numbers(type: Type) -> bool:
    return any(isinstance(family_of(each), Ints | Reals | Points) for each in type.parts())


def agents_in(value: Any, type: Type) -> Iterator[int]:
    if type.kind:
        yield value
    elif type.name == "plan":
        yield from agents_in(value.commands, list_of(plan_parts(type)[0]))
    elif kinds_in(type):
        for row in compound_of(type).rows(value):
            for item, item_type in zip(row, type.items, strict=True):
                yield from agents_in(item, item_type)


def quoted(text: str) -> str:
    """As a script would write it."""
    return f'"{text.translate(ESCAPES)}"'


def joined_items(separator: str, items: Collection[Any], type: Type, write: Writer) -> str:
    is_short = type.name in ("int", "real", "bool", "point", "direction") and len(items) <= BATCH
    return separator.join(map(write, items)) if is_short else limited_join(separator, map(write, items))


def limited_join(separator: str, parts: Iterable[str]) -> str:
    """A list that holds one long list many times is small, and its text is not."""
    kept, length, due = [], 0, BATCH
    for part in parts:
        if (length := length + len(part)) > due:
            if length > limits.COLLECTION_LENGTH:
                raise Fault("this text would be longer than the limit of {:,} characters", limits.COLLECTION_LENGTH)
            due = min(length + BATCH, limits.COLLECTION_LENGTH)
            poll()
        kept.append(part)
    return separator.join(kept)
