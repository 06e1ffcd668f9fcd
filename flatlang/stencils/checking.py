"""Arithmetic on terms with flatlang's checks. A check that the intervals do not settle goes into one flag."""

from __future__ import annotations

import sys

from flatlang.base.subset import LARGEST, SMALLEST
from flatlang.stencils.terms import EVERY_INT, Term, Terms, interval_of
from flatlang.stencils.values import any_holds

# Whole numbers that might overflow are trusted only up to here, which leaves room to add many of them.
LARGEST_SUMMAND = 2**54
LARGEST_FACTOR = 2**31


class Checks:
    """Where a fault or a doubt holds in any cell, the plain engine does the tick, and raises the error if it is one."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self.reached = terms.true  # whether the cell's code comes to what is being traced
        self._faults: dict[Term, None] = {}
        self._doubts: dict[Term, None] = {}
        self._reals: dict[tuple[Term, Term], None] = {}  # where it is reached, and a real that must be finite

    def fail_unless(self, test: Term) -> None:
        self._faults[self._terms.binary("&", self.reached, self._terms.negated(test))] = None

    def doubt(self, test: Term) -> None:
        self._doubts[self._terms.binary("&", self.reached, test)] = None

    def faults(self) -> Term:
        return any_holds(self._terms, list(self._faults))

    def doubts(self) -> Term:
        terms, finite = self._terms, f"abs({{}}) <= {sys.float_info.max}"
        # What is not finite stays so through arithmetic, so the last result of a chain speaks for all.
        spoken_for = set[tuple[Term, Term]]()
        for where, real in reversed(self._reals):
            operands = real.operands[: 1 if real.operator == "/" else 2] if real.operator in "+-*/" else ()
            is_everywhere = (terms.true, real) in spoken_for
            spoken_for |= {(terms.true if is_everywhere else where, operand) for operand in operands}
        totals: dict[Term, Term] = {}
        for where, real in self._reals:
            if spoken_for.isdisjoint([(where, real), (terms.true, real)]):
                totals[where] = terms.binary("+", totals[where], real) if where in totals else real
        endless = [
            terms.binary("&", where, terms.negated(terms.code(finite, bool, real))) for where, real in totals.items()
        ]
        return any_holds(terms, [*self._doubts, *endless])

    def finite(self, real: Term) -> Term:
        self._reals[self.reached, real] = None
        return real

    def trusted(self, number: Term, largest: int) -> Term:
        self.doubt(self._terms.negated(self._terms.between(number, -largest, largest)))
        return self._terms.clamped(number, -largest, largest)

    def whole(self, symbol: str, a: Term, b: Term) -> Term:
        """`+`, `-` or `*`."""
        low, high = interval_of(symbol, a, b)
        if low < SMALLEST or high > LARGEST:
            if symbol != "*":
                a, b = self.trusted(a, LARGEST_SUMMAND), self.trusted(b, LARGEST_SUMMAND)
            else:
                a, b = sorted((a, b), key=lambda term: max(-term.low, term.high))
                a = self.trusted(a, LARGEST_FACTOR)
                b = self.trusted(b, LARGEST // 2 // max(-a.low, a.high, 1))
        return self._terms.binary(symbol, a, b)

    def divided(self, symbol: str, a: Term, b: Term) -> Term:
        """`/` of reals, or `//` or `%` of whole numbers."""
        terms = self._terms
        is_zero = terms.binary("==", b, b.kind(0))
        self.fail_unless(terms.negated(is_zero))
        if b.kind is float:
            return self.finite(terms.binary(symbol, a, terms.select(is_zero, terms.constant(1.0), b)))
        if b.low >= 0:
            return terms.binary(symbol, a, terms.binary("max", b, 1))
        return terms.binary(symbol, self.trusted(a, LARGEST), terms.select(is_zero, terms.constant(1), b))

    def truncated(self, real: Term) -> Term:
        terms = self._terms
        fits = terms.code(f"abs({{}}) < {float(LARGEST)}", bool, real)
        self.doubt(terms.negated(fits))
        return terms.code("int({})", int, terms.select(fits, real, terms.constant(0.0)), ends=EVERY_INT)
