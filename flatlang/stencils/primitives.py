"""The typed tree's operators and primitives, on terms. To give one a form without branches, add a row to FORMS."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from typing import Any, Protocol

from flatlang.analysis import effects
from flatlang.base.subset import DRAW_BITS, FIRST_LONG_TEXT, Fault
from flatlang.builtins.areas import CORNERED
from flatlang.builtins.places import step_of
from flatlang.language import ir
from flatlang.language.primitives import PRIMITIVES, Changes, Reads
from flatlang.language.types import POINT, TEXT, Type
from flatlang.stencils.checking import Checks
from flatlang.stencils.ground import Ground, Offset
from flatlang.stencils.mathematics import DISTRIBUTIONS, FUNCTIONS
from flatlang.stencils.terms import EVERY_INT, ON_COLUMN, ON_ROW, OPERATORS, Term, Terms
from flatlang.stencils.values import (
    SURE_ERROR,
    Item,
    Known,
    Pair,
    Refusal,
    Value,
    Varying,
    any_holds,
    as_term,
    equal,
    first_that_holds,
    items_of,
    lifted,
    plain,
    tabled,
)

# The most values of one number that a primitive is tried on, to make a table of it.
LARGEST_TABLE = 4096
# A list that is at hand already may be this long.
LARGEST_LIST = 65_536
DRAWN = 2**DRAW_BITS

PYTHON: dict[str, Callable[..., Any]] = OPERATORS | {
    "!=": operator.ne, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "not": operator.not_,
    "in": lambda item, items: item in items,
}  # fmt: skip
# A stencil is dropped when these change, so a primitive that goes by nothing else can be worked out beforehand.
FORESEEABLE = {Reads.SHAPE, Reads.MAP}


class Tracing(Protocol):
    """What a form needs of the tracer."""

    terms: Terms
    checks: Checks
    ground: Ground

    def draw(self, count: int) -> list[Term]: ...


def admit(tracer: Tracing, call: ir.Primitive) -> None:
    found = [*effects.own_effects(call)]
    if Reads.MAP in found:
        tracer.ground.setting("map_rows")
    if call.name not in UNFORESEEN and not FORESEEABLE.issuperset(found):
        reasons = [effect for effect in found if effect in (Reads.OCCUPANTS, Reads.ALL_CELLS)]
        reasons += ["prints"] * (Changes.OUTPUT in found)
        raise Refusal(reasons[0] if reasons else "does this, which cannot be done for many cells at once")


def primitive(tracer: Tracing, name: str, values: list[Value], types: list[Type]) -> Value:
    if name in UNFORESEEN:
        return UNFORESEEN[name](tracer, *values)
    function = tracer.ground.names.get(name) or PRIMITIVES[name].function
    has_form = name in FORMS and (name not in ("len", "item_at", "joined") or types[0] != TEXT)
    with suppress(Varying):
        return _foreseen(tracer, function, values, types, name in RATHER_TABLED or not has_form)
    if not has_form:
        raise Refusal("does this to values that differ too much from cell to cell")
    return FORMS[name](tracer, *values)


def operation(tracer: Tracing, symbol: str, values: list[Value], types: list[Type]) -> Value:
    terms = tracer.terms
    if symbol == "in" and types[1] == TEXT and isinstance(values[0], Term) and not values[0].is_constant:
        tracer.checks.doubt(terms.negated(terms.binary("<", values[0], FIRST_LONG_TEXT)))
    with suppress(Varying):
        return _foreseen(tracer, PYTHON[symbol], values, types, symbol == "in")
    if symbol == "in":
        return any_holds(terms, [test for test, _ in _matches(tracer, values[1], values[0])])
    if symbol in ("==", "!="):
        same = equal(terms, *values)
        return same if symbol == "==" else terms.negated(same)
    if types[0] == TEXT:
        raise Refusal("puts texts in order")
    operands = list(map(as_term, values))
    if symbol == "not":
        return terms.negated(*operands)
    if symbol in (">", "<=", ">="):
        less = terms.binary("<", *(operands if symbol == ">=" else operands[::-1]))
        return less if symbol == ">" else terms.negated(less)
    return terms.binary(symbol, *operands)


def _foreseen(
    tracer: Tracing, function: Callable[..., Any], values: list[Value], types: list[Type], may_table: bool
) -> Value:
    """Calls the function now: on constants, or on every value of the one number that is not constant."""
    parts = [part for value in values for part in (value if isinstance(value, tuple) else [value])]
    keys = [part for part in parts if isinstance(part, Term) and not part.is_constant]
    key = keys[0] if keys else tracer.terms.zero
    most = LARGEST_LIST if function.__name__ == "item_at" else LARGEST_TABLE
    if keys and not (may_table and key.kind is not float and key.high - key.low < most):
        raise Varying
    results = []
    for number in range(key.low, key.high + 1):
        try:
            results.append(function(*map(partial(plain, given=(key, number) if keys else None), values, types)))
        except Fault:
            results.append(None)
    usable = [result for result in results if result is not None]
    if not usable:
        raise Refusal(SURE_ERROR)
    if len(usable) < len(results):
        tracer.checks.fail_unless(as_term(tabled(tracer.terms, key, [result is not None for result in results])))
    if not keys:
        return lifted(tracer.terms, usable[0])
    return tabled(tracer.terms, key, [usable[0] if result is None else result for result in results])


# ---- Numbers


def _whole(symbol: str, tracer: Tracing, a: Term, b: Term) -> Term:
    return tracer.checks.whole(symbol, a, b)


def _extreme(symbol: str, tracer: Tracing, *numbers: Term) -> Term:
    return reduce(partial(tracer.terms.binary, symbol), numbers)


def _absolute(tracer: Tracing, a: Term) -> Term:
    terms = tracer.terms
    return terms.binary("max", terms.binary("max", a, tracer.checks.whole("-", terms.zero, a)), 0)


def _sign(tracer: Tracing, a: Term) -> Term:
    terms, zero = tracer.terms, a.kind(0)
    return terms.binary("-", *(terms.convert("int", terms.binary("<", *pair)) for pair in ((zero, a), (a, zero))))


def _power(tracer: Tracing, base: Term, exponent: Term) -> Term:
    if not exponent.is_constant or not 0 <= exponent.detail < 64:
        raise Refusal("raises a number to a power that is not fixed")
    return reduce(partial(tracer.checks.whole, "*"), [base] * exponent.detail, tracer.terms.constant(1))


def _shifted(symbol: str, tracer: Tracing, a: Term, places: Term) -> Term:
    terms = tracer.terms
    tracer.checks.fail_unless(terms.negated(terms.binary("<", places, 0)))
    if symbol == ">>":
        return terms.binary(">>", a, terms.clamped(places, 0, 63))
    places = terms.binary("max", tracer.checks.trusted(places, 62), 0)
    factors = [1 << count for count in range(places.low, places.high + 1)]
    return tracer.checks.whole("*", a, as_term(tabled(terms, places, factors)))


def _root(tracer: Tracing, real: Term) -> Term:
    terms = tracer.terms
    is_negative = terms.binary("<", real, 0.0)
    tracer.checks.fail_unless(terms.negated(is_negative))
    return terms.code("square_root({})", float, terms.select(is_negative, terms.constant(0.0), real))


def _rounded(python: str, tracer: Tracing, real: Term) -> Term:
    terms = tracer.terms
    # CPython cannot round what is not finite, even for a cell that has no use for the result.
    real = terms.select(terms.code("{0} - {0} == 0.0", bool, real), real, terms.constant(0.0))
    return tracer.checks.truncated(terms.code(python, float, real))


def _in_range(tracer: Tracing, number: Term, ends: Pair) -> Term:
    terms = tracer.terms
    if number.kind is float:
        low, high = (terms.convert("float", tracer.checks.trusted(end, 2**53)) for end in ends)
        return terms.between(number, low, high)
    return terms.between(number, *ends)


def _within(tracer: Tracing, number: Term, low: Term, high: Term, name: Value) -> Term:
    tracer.checks.fail_unless(tracer.terms.between(number, low, high))
    return number


# ---- Points


def _pointwise(symbol: str, tracer: Tracing, p: Pair | Term, q: Pair | Term) -> Pair:
    p, q = (each if isinstance(each, tuple) else (each, each) for each in (p, q))
    return (tracer.checks.whole(symbol, p[0], q[0]), tracer.checks.whole(symbol, p[1], q[1]))


def _neighbours(ways: str, tracer: Tracing, p: Pair) -> list[Item]:
    names = tracer.ground.names
    return _stepped(tracer, p, [names[step_of.__name__](way) for way in names[ways]])


def _area(shape: str, tracer: Tracing, p: Pair, radius: Term) -> list[Item]:
    names = tracer.ground.names
    area = names[shape]((0, 0), _fixed_reach(tracer, radius))
    rows = {y: names["row_ends"](area, y) for y in range(area[2], -area[2] - 1, -1)}
    steps = [(x, y) for y, (left, right) in rows.items() for x in range(left, right + 1)]
    return _stepped(tracer, p, _each_once(tracer, steps, has_centre=area[3] != CORNERED))


def _ray(tracer: Tracing, p: Pair, way: Term, most: Term) -> list[Item]:
    if not way.is_constant:
        raise Refusal("follows a ray whose direction is not fixed")
    x, y = tracer.ground.names[step_of.__name__](way.detail)
    steps = [(x * far, y * far) for far in range(1, _fixed_reach(tracer, most) + 1)]
    return _stepped(tracer, p, _each_once(tracer, steps, has_centre=False))


def _fixed_reach(tracer: Tracing, reach: Term) -> Any:
    if not reach.is_constant:
        raise Refusal("looks over a distance that is not fixed")
    tracer.ground.look(reach.detail // 1)
    return reach.detail


def _each_once(tracer: Tracing, steps: list[Offset], has_centre: bool) -> list[Offset]:
    """The first of the steps that lead to each cell."""
    ground, firsts = tracer.ground, dict[Pair, Offset]()
    for x, y in steps:
        firsts.setdefault(ground.wrapped((tracer.terms.constant(x), tracer.terms.constant(y))), (x, y))
    return [step for cell, step in firsts.items() if has_centre or any(each.detail for each in cell)]


def _related(name: str, tracer: Tracing, p: Pair, q: Pair) -> Value:
    origin, way = (tracer.terms.zero, tracer.terms.zero), tracer.ground.way_between(p, q)
    try:
        return _foreseen(tracer, tracer.ground.names[name], [origin, way], [POINT, POINT], may_table=True)
    except Varying:
        raise Refusal("does this to values that differ too much from cell to cell") from None


def _norm(tracer: Tracing, p: Pair) -> Term:
    x, y = (tracer.terms.convert("float", each) for each in p)
    python = "square_root({0} * {0} + {1} * {1}" + " + {0} * {1}" * tracer.ground.outline.hex + ")"
    return tracer.terms.code(python, float, x, y)


def _stepped(tracer: Tracing, p: Pair, steps: list[Offset]) -> list[Item]:
    ground, terms = tracer.ground, tracer.terms
    places = [_pointwise("+", tracer, p, (terms.constant(x), terms.constant(y))) for x, y in steps]
    return [Item(ground.inside(place), ground.wrapped(place)) for place in places]


def _flipped(tracer: Tracing, row: Term) -> Term:
    return tracer.checks.whole("-", tracer.terms.constant(max(tracer.ground.size[1], 1) - 1), row)


def _distance(tracer: Tracing, p: Pair, q: Pair) -> Term:
    ground, whole = tracer.ground, tracer.checks.whole

    def steps_across(x: Term, y: Term) -> Term:
        if ground.outline.hex:
            return _extreme("max", tracer, *(_absolute(tracer, each) for each in (x, y, whole("+", x, y))))
        return whole("+", _absolute(tracer, x), _absolute(tracer, y))

    way = ground.wrapped(_pointwise("-", tracer, q, p))
    xs, ys = (
        [each, tracer.terms.binary("-", each, side)] if wraps else [each]
        for each, side, wraps in zip(way, ground.size, ground.outline.wraps, strict=True)
    )
    return _extreme("min", tracer, *(steps_across(x, y) for x in xs for y in ys))


def _is_marked(tracer: Tracing, offset: Pair) -> Term:
    ground, terms = tracer.ground, tracer.terms
    tests = [
        terms.negated(terms.binary("==", code, ground.default(slot)))
        for field in ground.outline.cells.values()
        for slot, code in enumerate(ground.codes(ground.read(field, offset)), field.slot)
    ]
    return any_holds(terms, tests)


# ---- Lists and dicts


def _ranks(tracer: Tracing, items: list[Item]) -> list[Term]:
    """The index that each item has if it is there, and last the length."""
    terms, ranks = tracer.terms, [tracer.terms.zero]
    for item in items:
        ranks.append(terms.binary("+", ranks[-1], terms.convert("int", item.is_there)))
    return ranks


def _item_at(tracer: Tracing, listed: Value, index: Term) -> Value:
    terms, items = tracer.terms, items_of(tracer.terms, listed)
    *ranks, length = _ranks(tracer, items)
    index = terms.select(terms.binary("<", index, 0), tracer.checks.whole("+", index, length), index)
    tests = [
        terms.binary("&", item.is_there, terms.binary("==", index, rank))
        for item, rank in zip(items, ranks, strict=True)
    ]
    tracer.checks.fail_unless(terms.between(index, 0, terms.binary("-", length, 1)))
    return _found(tracer, [(test, item.value) for test, item in zip(tests, items, strict=True)])


def _found(tracer: Tracing, choices: list[tuple[Term, Value]]) -> Value:
    if not choices:
        raise Refusal("looks for an item where there is none")
    return first_that_holds(tracer.terms, choices)


def _matches(tracer: Tracing, collection: Value, wanted: Value) -> list[tuple[Term, Value]]:
    """For each item or key, whether it is the one. With it comes the value, if it is a dict's."""
    terms, items = tracer.terms, items_of(tracer.terms, collection)
    is_dict = isinstance(collection, Known) and isinstance(collection.value, dict)
    values = collection.value.values() if isinstance(collection, Known) and is_dict else [0] * len(items)
    return [
        (terms.binary("&", item.is_there, equal(terms, item.value, wanted)), lifted(terms, value))
        for item, value in zip(items, values, strict=True)
    ]


def _look_up(tracer: Tracing, table: Value, key: Value) -> Value:
    matches = _matches(tracer, table, key)
    tracer.checks.fail_unless(any_holds(tracer.terms, [test for test, _ in matches]))
    return _found(tracer, matches)


# ---- Random numbers, as the kernel draws them in `on cell`


def _draws(tracer: Tracing, count: int = 2) -> list[Term]:
    terms = tracer.terms
    along = terms.code("along", int, ends=EVERY_INT, depends=ON_COLUMN)
    return [
        terms.code("cell_draw(key, x, {}, {})", int, along, each, ends=(0, DRAWN - 1)) for each in tracer.draw(count)
    ]


def _random_real(tracer: Tracing) -> Term:
    return tracer.terms.code("real_of_draws({}, {})", float, *_draws(tracer))


def _of_reals(draws: int, form: Callable[..., Term], tracer: Tracing, *reals: Term) -> Term:
    return form(tracer.terms, tracer.checks, *[_random_real(tracer) for _ in range(draws)], *reals)


def _chance(tracer: Tracing, probability: Term) -> Term:
    terms = tracer.terms
    key = terms.code("key", int, ends=EVERY_INT, depends=ON_ROW)
    bar = terms.code("chance_bar({}, {})", int, probability, key, ends=(-1, DRAWN - 1))
    return terms.negated(terms.binary("<", bar, *_draws(tracer, 1)))


def _random_below(tracer: Tracing, count: Term) -> Term:
    terms = tracer.terms
    tracer.checks.fail_unless(terms.binary("<", 0, count))
    count = terms.binary("max", tracer.checks.trusted(count, DRAWN), 1)
    return terms.code("below_of_draws({}, {}, {})", int, *_draws(tracer), count, ends=(0, count.high - 1))


def _choose(tracer: Tracing, listed: Value) -> Value:
    return _item_at(tracer, listed, _random_below(tracer, _ranks(tracer, items_of(tracer.terms, listed))[-1]))


# What cannot be worked out beforehand, even from constants.
UNFORESEEN: dict[str, Callable[..., Value]] = {
    "random_real": _random_real,
    "random_below": _random_below,
    **{name: partial(_of_reals, *row) for name, row in DISTRIBUTIONS.items()},
    "chance": _chance,
    "choose": _choose,
    "current_tick": lambda tracer: tracer.ground.input("current_tick()", "int", (0, 2**63 - 1)),
    "cell_to_read": lambda tracer, p: tracer.ground.offset(p),
    "count_at": lambda tracer, kind, p: tracer.ground.count(kind.detail, tracer.ground.offset(p)),
    "is_marked": _is_marked,
    "sides": partial(_neighbours, "SIDES"),
    "around": partial(_neighbours, "AROUND"),
    "cells_around": partial(_area, "square_area"),
    "cells_within": partial(_area, "disc_area"),
    "ray": _ray,
    "world_width": lambda tracer: tracer.terms.constant(tracer.ground.size[0]),
    "world_height": lambda tracer: tracer.terms.constant(tracer.ground.size[1]),
}
RATHER_TABLED = ("item_at", "look_up", "look_up_or", "power")
FORMS: dict[str, Callable[..., Value]] = {
    "add": partial(_whole, "+"),
    "subtract": partial(_whole, "-"),
    "multiply": partial(_whole, "*"),
    "divide": lambda tracer, a, b: tracer.checks.divided("/", a, b),
    "floor_divide": lambda tracer, a, b: tracer.checks.divided("//", a, b),
    "modulo": lambda tracer, a, b: tracer.checks.divided("%", a, b),
    "power": _power,
    "shift_left": partial(_shifted, "<<"),
    "shift_right": partial(_shifted, ">>"),
    "min": partial(_extreme, "min"),
    "max": partial(_extreme, "max"),
    "absolute": _absolute,
    "abs": lambda tracer, real: tracer.terms.code("abs({})", float, real),
    "sign": _sign,
    "int": lambda tracer, a: tracer.terms.convert("int", a) if a.kind is bool else a,
    "float": lambda tracer, a: a if a.kind is float else tracer.terms.convert("float", a),
    "finite": lambda tracer, real: tracer.checks.finite(real),
    "root": _root,
    **{name: partial(_of_reals, 0, form) for name, form in FUNCTIONS.items()},
    "truncated": lambda tracer, real: tracer.checks.truncated(real),
    "rounded": partial(_rounded, "nearest_real({})"),
    "rounded_down": partial(_rounded, "floor_real({})"),
    "rounded_up": partial(_rounded, "-floor_real(-{})"),
    "in_range": _in_range,
    "within": _within,
    "add_points": partial(_pointwise, "+"),
    "subtract_points": partial(_pointwise, "-"),
    "scale_point": partial(_pointwise, "*"),
    "scale_before": partial(_pointwise, "*"),
    "sign_of_point": lambda tracer, p: (_sign(tracer, p[0]), _sign(tracer, p[1])),
    "inside": lambda tracer, p: tracer.ground.inside(p),
    "row_of": lambda tracer, p: _flipped(tracer, tracer.ground.wrapped(p)[1]),
    "column_of": lambda tracer, p: tracer.ground.wrapped(p)[0],
    "rowcol": lambda tracer, row, column: (column, _flipped(tracer, row)),
    "distance": _distance,
    "offset_between": partial(_related, "offset_between"),
    "toward": partial(_related, "toward"),
    "norm": _norm,
    "len": lambda tracer, items: _ranks(tracer, items_of(tracer.terms, items))[-1],
    "joined": lambda tracer, first, second: items_of(tracer.terms, first) + items_of(tracer.terms, second),
    "item_at": _item_at,
    "look_up": _look_up,
    "look_up_or": lambda tracer, table, key, usual: _found(
        tracer, [*_matches(tracer, table, key), (tracer.terms.true, usual)]
    ),
}
