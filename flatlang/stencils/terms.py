"""Terms: values without branches, each made once, and each whole number with the interval that it lies in."""

from __future__ import annotations

import operator
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from flatlang.base.subset import LARGEST, SMALLEST

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "//": operator.floordiv,
    "%": operator.mod, ">>": operator.rshift, "&": operator.and_, "|": operator.or_, "^": operator.xor,
    "==": operator.eq, "<": operator.lt, "min": min, "max": max,
}  # fmt: skip
CONVERSIONS: dict[str, Callable[[Any], Any]] = {"not": operator.not_, "int": int, "float": float}
SYMMETRIC = ("+", "*", "&", "|", "^", "==", "min", "max")

# What a term depends on, as bits. With neither of the first two it is the same all along a row.
ON_CELLS, ON_COLUMN, ON_ROW = 1, 2, 4

# A cell's real, which is never -0.0.
STORED_REAL = "(real_of_bits({}))"

Interval = tuple[int, int]
EVERY_INT = (SMALLEST, LARGEST)


@dataclass(eq=False, slots=True)
class Term:
    """A `constant` has its value as `detail`, and a `code` its Python, with a `{}` for each operand."""

    operator: str
    operands: tuple[Term, ...]
    detail: Any
    kind: type
    low: int
    high: int
    depends: int
    number: int  # higher than its operands'

    @property
    def is_constant(self) -> bool:
        return self.operator == "constant"

    @property
    def varies(self) -> bool:
        return bool(self.depends & (ON_CELLS | ON_COLUMN))


def spelled(term: Term) -> str:
    """How Python code refers to it."""
    if not term.is_constant:
        return f"t{term.number}"
    return f"({term.detail!r})".replace("inf", "1e999").replace("nan", "1e999 * 0.0")


def in_order(roots: Iterable[Term], since: int = 0, leaves: Container[Term] = ()) -> list[Term]:
    """The terms, from this number on, that the roots are made of. Operands come first."""
    found: set[Term] = set()
    waiting = list(roots)
    while waiting:
        if (term := waiting.pop()) not in found and term.number >= since:
            found.add(term)
            waiting += () if term in leaves else term.operands
    return sorted(found, key=lambda term: term.number)


def interval_of(symbol: str, a: Term, b: Term) -> Interval:
    """A divisor is never zero, and a shift never negative."""
    if symbol in ("&", "|", "^"):
        top = (1 << max(end.bit_length() for end in (a.low, a.high, b.low, b.high))) - 1
        if symbol == "&" and (tops := [term.high for term in (a, b) if term.low >= 0]):
            return (0, min(tops))
        return (0 if min(a.low, b.low) >= 0 else max(~top, SMALLEST), min(top, LARGEST))
    if symbol == "%":
        return (min(b.low + 1, 0), max(b.high - 1, 0))
    if symbol == "//" and b.low <= 0 <= b.high:
        return (-max(-a.low, a.high), max(-a.low, a.high))
    corners = [OPERATORS[symbol](first, second) for first in (a.low, a.high) for second in (b.low, b.high)]
    return (min(corners), max(corners))


def _may_be_minus_zero(real: Term) -> bool:
    """Adding 0.0 changes nothing else. A sum or a difference is -0.0 only if its first operand is."""
    while real.operator in ("+", "-"):
        real = real.operands[0]
    return bool(real.detail != STORED_REAL)


class Terms:
    """Makes terms, as simple as it can. None may fail or overflow, even in a cell whose code would not reach it."""

    def __init__(self, kernel: Mapping[str, Any]) -> None:
        self._kernel = kernel
        self._made: dict[object, Term] = {}
        # For a test that a neighbour is on the world: what is read there if it is not.
        self.unless: dict[Term, dict[Term, Term]] = {}
        self.true, self.false, self.zero = self.constant(True), self.constant(False), self.constant(0)

    def _term(
        self, symbol: str, operands: tuple[Term, ...], kind: type, ends: Interval, detail: Any = None, depends: int = 0
    ) -> Term:
        if kind is int and ends[0] == ends[1] and symbol != "constant":
            return self.constant(ends[0])
        key = (symbol, operands, repr(detail), ends)
        if key not in self._made:
            for operand in operands:
                depends |= operand.depends
            self._made[key] = Term(symbol, operands, detail, kind, *ends, depends, len(self._made))
        return self._made[key]

    def constant(self, value: float) -> Term:
        ends = (0, 1) if isinstance(value, float) else (int(value), int(value))
        return self._term("constant", (), type(value), ends, value)

    def code(self, python: str, kind: type, *operands: Term, ends: Interval = (0, 1), depends: int = 0) -> Term:
        if operands and all(operand.is_constant for operand in operands):
            # Only words of our own are in it.
            return self.constant(eval(python.format(*map(spelled, operands)), {}, self._kernel))
        return self._term("code", operands, kind, ends, python, depends)

    def convert(self, symbol: str, a: Term) -> Term:
        """`not` and `int` take a bool, and `float` a whole number."""
        if a.is_constant:
            return self.constant(CONVERSIONS[symbol](a.detail))
        if symbol == a.operator == "not":
            return a.operands[0]
        if symbol == "int" and a.operator == "==" and (a.operands[0].low, a.operands[0].high) == (0, 1):
            number, other = a.operands
            if number.kind is int and other.detail == 1:
                return number
        return self._term(symbol, (a,), {"not": bool, "int": int, "float": float}[symbol], (0, 1))

    def negated(self, a: Term) -> Term:
        return self.convert("not", a)

    def binary(self, symbol: str, a: Term | float, b: Term | float) -> Term:
        a, b = (each if isinstance(each, Term) else self.constant(each) for each in (a, b))
        if a.is_constant and b.is_constant:
            return self.constant(OPERATORS[symbol](a.detail, b.detail))
        if symbol in SYMMETRIC and a.is_constant:
            a, b = b, a
        if a.kind is bool:
            return self._logic(symbol, a, b)
        if symbol in ("==", "<"):
            return self._comparison(symbol, a, b)
        if a.kind is float:
            if symbol == "+" and b.is_constant and b.detail == 0 and not _may_be_minus_zero(a):
                return a
            return self._term(symbol, (a, b), float, (0, 1))
        return self._simpler(symbol, a, b) or self._term(symbol, (a, b), int, interval_of(symbol, a, b))

    def _logic(self, symbol: str, a: Term, b: Term) -> Term:
        if symbol == "==":
            return self.negated(self._logic("^", a, b))
        if b.is_constant:
            return {"&": (b, a), "|": (a, b), "^": (a, self.negated(a))}[symbol][b.detail]
        if a is b:
            return self.false if symbol == "^" else a
        if symbol == "&" and self._is_needless(a, b, self.false):
            return b
        return self._term(symbol, (a, b), bool, (0, 1))

    def _comparison(self, symbol: str, a: Term, b: Term) -> Term:
        if a.kind is int:
            if a.high < b.low or b.high < a.low or (symbol == "<" and b.high <= a.low):
                return self.constant(symbol == "<" and a.high < b.low)
            # What is the same along the row is cut down to the other's lanes.
            if a.varies and not b.varies and not b.is_constant:
                b = self.clamped(b, a.low - 1, a.high + 1)
            elif b.varies and not a.varies and not a.is_constant:
                a = self.clamped(a, b.low - 1, b.high + 1)
        return self._term(symbol, (a, b), bool, (0, 1))

    def _simpler(self, symbol: str, a: Term, b: Term) -> Term | None:
        if symbol in ("min", "max") and (a.high <= b.low or b.high <= a.low):
            return a if (a.high <= b.low) == (symbol == "min") else b
        if not b.is_constant:
            return None
        value = b.detail
        if (value == 0 and symbol in ("+", "-", "|", "^", ">>")) or (value == 1 and symbol in ("*", "//")):
            return a
        if symbol == "-" and value != SMALLEST:
            return self.binary("+", a, -value)
        if symbol == "%" and a.low >= 0 and a.high < value:
            return a
        return None

    def clamped(self, a: Term, low: int, high: int) -> Term:
        return self.binary("min", self.binary("max", a, max(low, SMALLEST)), min(high, LARGEST))

    def between(self, a: Term, low: Term | float, high: Term | float) -> Term:
        return self.negated(self.binary("|", self.binary("<", a, low), self.binary("<", high, a)))

    def select(self, test: Term, yes: Term, no: Term) -> Term:
        if test.is_constant or yes is no:
            return yes if test is self.true else no
        if yes.kind is int and yes.operator == "+" and yes.operands[0] is no:
            return self.binary("+", no, self.select(test, yes.operands[1], self.zero))
        if self._is_needless(test, yes, no):
            return yes
        if test.operator == "not":
            return self.select(test.operands[0], no, yes)
        if yes.kind is bool:
            if yes is self.true or no is self.true:
                return self.binary("|", *((test, no) if yes is self.true else (self.negated(test), yes)))
            if yes is self.false or no is self.false:
                return self.binary("&", *((test, yes) if no is self.false else (self.negated(test), no)))
        # A counter that goes up on a condition adds the condition.
        if yes.kind is int and no.is_constant and yes.is_constant and yes.detail == no.detail + 1:
            return self.binary("+", self.convert("int", test), no)
        return self._term("select", (test, yes, no), yes.kind, (min(yes.low, no.low), max(yes.high, no.high)))

    def as_choice(self, term: Term) -> tuple[Term, Term, Term] | None:
        """What `select` was given."""
        if term.operator == "select":
            return (term.operands[0], term.operands[1], term.operands[2])
        counted, rest = term.operands if term.operator == "+" else (term, self.zero)
        if counted.operator == "int" and rest.is_constant:
            return (counted.operands[0], self.binary("+", rest, 1), rest)
        return None

    def _is_needless(self, test: Term, yes: Term, no: Term) -> bool:
        """Off the world a neighbour reads as blank, which often gives just what skipping it would."""
        return test in self.unless and self.replaced(yes, self.unless[test]) is self.replaced(no, self.unless[test])

    def implied_by(self, test: Term) -> dict[Term, Term]:
        """The terms that have just one value where the test holds."""
        implied: dict[Term, Term] = {}
        waiting = [test]
        while waiting:
            implied[term := waiting.pop()] = self.true
            if term.operator == "&":
                waiting += [operand for operand in term.operands if operand not in implied]
            elif term.operator == "not":
                implied[term.operands[0]] = self.false
            elif term.operator == "==" and term.operands[1].is_constant and term.operands[1].kind is int:
                implied[term.operands[0]] = term.operands[1]
        return implied

    def replaced(self, root: Term, replacements: Mapping[Term, Term]) -> Term:
        new = dict(replacements)
        unless, self.unless = self.unless, {}
        for term in in_order([root], min((term.number for term in new), default=len(self._made))):
            if term not in new and any(operand in new for operand in term.operands):
                new[term] = self._remade(term, [new.get(operand, operand) for operand in term.operands])
        self.unless = unless
        return new.get(root, root)

    def _remade(self, term: Term, operands: list[Term]) -> Term:
        if term.operator == "select":
            return self.select(*operands)
        if term.operator == "code":
            return self.code(term.detail, term.kind, *operands, ends=(term.low, term.high))
        if term.operator in CONVERSIONS:
            return self.convert(term.operator, *operands)
        return self.binary(term.operator, *operands)
