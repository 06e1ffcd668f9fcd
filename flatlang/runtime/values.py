"""Values as a script prints them, as Python and JSON take them, and as they come in for a `param`."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from flatlang.base import limits
from flatlang.base.diagnostics import listing
from flatlang.base.polling import BATCH, batches, poll
from flatlang.base.subset import LARGEST, SMALLEST, Fault
from flatlang.language.types import DIRECTIONS, HEX_WAYS, Type

Writer = Callable[[Any], str]
ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "{": "{{", "}": "}}"})


def quoted(text: str) -> str:
    """As a script would write it."""
    return f'"{text.translate(ESCAPES)}"'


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


def writer(type: Type, agent: Writer, is_item: bool = False) -> Writer:
    match type.name:
        case "bool":
            return ("false", "true").__getitem__
        case "enum" | "direction":
            return (type.values or DIRECTIONS).__getitem__
        case "text" if is_item:
            return quoted
        case "range":
            return lambda bounds: f"{bounds[0]}..{bounds[1]}"
        case "agent":
            return agent
        case "list":
            item = writer(type.items[0], agent, True)
            return lambda items: f"[{limited_join(', ', map(item, items))}]"
        case "dict":
            key, value = (writer(each, agent, True) for each in type.items)
            return lambda table: "{" + limited_join(", ", (f"{key(k)}: {value(v)}" for k, v in table.items())) + "}"
        case "plan":
            return lambda plan: f"[{', '.join(map(quoted, plan.commands))}]" if plan.found else "no plan"
    return str


def exported(value: Any, type: Type, agent: Callable[[int], Any]) -> Any:
    """For Python: an enum value or a direction is its name, a point a pair, and a range a list of its two ends."""
    match type.name:
        case "enum" | "direction":
            return (type.values or DIRECTIONS)[value]
        case "agent":
            return agent(value)
        case "range":
            return list(value)
        case "list":
            return [exported(item, type.items[0], agent) for batch in batches(value) for item in batch]
        case "dict":
            pairs = (pair for batch in batches([*value.items()]) for pair in batch)
            return {exported(k, type.items[0], agent): exported(v, type.items[1], agent) for k, v in pairs}
        case "plan":
            return list(value.commands) if value.found else None
    return value


def imported(given: Any, type: Type, hexagonal: bool) -> Any:
    """A param's value, from Python or from the command line's text. A ValueError says what was expected."""
    if hasattr(given, "tolist"):
        given = given.tolist()
    text = given.strip() if isinstance(given, str) else str(given)
    if isinstance(given, str) and holds_numbers(type) and (problem := separator_problem(text)):
        raise ValueError(f"numbers such as 1000 ({problem})")
    match type.name:
        case "text" if isinstance(given, str):
            return given
        case "int" if given.__class__ is int and SMALLEST <= given <= LARGEST:
            return given
        case "int":
            return _whole(text)
        case "real" if re.fullmatch(r"[+-]?[0-9_.]+([eE][+-]?[0-9]+)?", text) and math.isfinite(_real(text)):
            return _real(text)
        case "bool" | "enum" | "direction":
            return _named(text, type, hexagonal)
        case "point" | "range":
            parts = re.split(r"\.\.|,", text.strip("()[]")) if isinstance(given, str | tuple | list) else []
            if len(parts) == 2:
                return (_whole(parts[0].strip()), _whole(parts[1].strip()))
        case "list" if isinstance(given, str | list | tuple):
            items = _items(text) if isinstance(given, str) else given
            return [imported(item, type.items[0], hexagonal) for item in items]
        case "dict" if isinstance(given, dict):
            key, value = type.items
            return {imported(k, key, hexagonal): imported(v, value, hexagonal) for k, v in given.items()}
    examples = {"real": "a number, such as 0.5", "point": "a point, such as (3, 4)", "range": "a range, such as 1..9"}
    raise ValueError(examples.get(type.name, f"a {type}"))


def holds_numbers(type: Type) -> bool:
    return type.name in ("int", "real", "point", "range") or any(map(holds_numbers, type.items))


def separator_problem(text: str) -> str:
    """Commas part numbers, so `1,000` would be 1 and 0. Zeros in front are meant if the first has one: `08,09,10`."""
    found = None if re.match(r"\D*0\d", text) else re.search(r"\d, *(0\d+)", text)
    return f"`{found[1]}` looks like part of a number with a separator" if found else ""


def _real(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _whole(text: str) -> int:
    from fractions import Fraction

    if re.fullmatch(r"[+-]?[1-9][0-9]{0,2}\.000", text):
        raise ValueError("a whole number with no point, which here may be a separator of thousands")
    if re.fullmatch(r"[+-]?[0-9][0-9_]{0,40}(\.[0-9]{1,40})?([eE]\+?[0-9]{1,2})?", text):
        number = Fraction(text.replace("_", ""))
        if number.denominator == 1 and SMALLEST <= number <= LARGEST:
            return int(number)
    raise ValueError("a whole number of up to 18 digits, such as 100 or 1e6")


def _named(text: str, type: Type, hexagonal: bool) -> int:
    if type.name == "bool":
        choices: dict[str, int] = {"false": False, "true": True}
    elif type.name == "direction":
        choices = {DIRECTIONS[way]: way for way in (HEX_WAYS if hexagonal else range(8))}
    else:
        choices = {value: number for number, value in enumerate(type.values)}
    for name in (text, text.lower()):
        if name in choices:
            return choices[name]
    raise ValueError(listing(choices, "or"))


def _items(text: str) -> list[str]:
    inner = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    return [item.strip().strip('"') for item in re.findall(r'(?:"[^"]*"|\([^)]*\)|\[[^\]]*\]|[^,])+', inner.strip())]
