"""Finds what a rule works out for many neighbours alike, such as `p.state == head`, so that each cell does it once.

It also finds the branches that all cells take alike in a tick.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container

from flatlang.stencils.ground import Ground, Offset
from flatlang.stencils.terms import Term, Terms, in_order

# With fewer uses, a plane of its own costs more than it saves.
LEAST_USES = 4
MOST_PLANES = 8
# A rule is split in two if each half has, in the mean, at most this share of its work. It is done this many times over.
WORTH_SPLITTING, SPLITS = 0.75, 2
MOST_TESTS_TRIED = 8


def sums_in(roots: list[Term], leaves: Container[Term]) -> dict[Term, list[Term]]:
    """What each one adds up. A part of one that has another use is a sum of its own."""
    terms = [term for term in in_order(roots, leaves=leaves) if term not in leaves]
    uses = Counter([*roots, *(operand for term in terms for operand in term.operands)])
    sums: dict[Term, list[Term]] = {}
    for term in terms:
        if term.operator == "+" and term.kind is int:
            first, second = (sums.pop(each, [each]) if uses[each] == 1 else [each] for each in term.operands)
            sums[term] = first + second
    return sums


def moved(ground: Ground, term: Term, start: Offset, end: Offset) -> Term:
    """A term about one cell, about another."""
    return ground.terms.replaced(term, dict(zip(ground.blanks([start]), ground.blanks([end]), strict=True)))


def places_of(ground: Ground, roots: list[Term]) -> dict[Term, Offset]:
    """For each term that depends on one cell and nothing else."""
    places = dict(ground.reads)
    for term in in_order(roots):
        operands = {places.get(operand) for operand in term.operands if not operand.is_constant}
        if len(operands) == 1 and (place := operands.pop()):
            places[term] = place
    return places


def shared_parts(ground: Ground, roots: list[Term]) -> dict[Term, dict[Term, Offset]]:
    """For each such part, as a term about `here`: the terms that are the same about a neighbour."""
    places, largest = places_of(ground, roots), dict[Term, Offset]()
    for term in in_order(roots):
        if term not in places:
            largest |= {each: at for each in term.operands if (at := places.get(each)) and each not in ground.reads}
    parts: dict[Term, dict[Term, Offset]] = {}
    for term, offset in largest.items():
        parts.setdefault(moved(ground, term, offset, (0, 0)), {})[term] = offset
    wanted = [part for part, uses in parts.items() if len(uses) >= LEAST_USES and part.kind is int and part.varies]
    return {part: parts[part] for part in wanted[:MOST_PLANES]}


def split(terms: Terms, roots: list[Term], times: int = SPLITS) -> list[tuple[Term, list[Term]]]:
    """Tests that are the same for all cells, of which one holds, each with what the roots then come to."""

    def work(roots: list[Term]) -> int:
        return sum(term.varies for term in in_order(roots))

    tests = [term.operands[0] for term in in_order(roots) if term.operator == "select" and term.varies]
    for test in [*dict.fromkeys(test for test in reversed(tests) if not test.depends)][
        : MOST_TESTS_TRIED if times else 0
    ]:
        halves = [[terms.replaced(root, {test: value}) for root in roots] for value in (terms.true, terms.false)]
        if sum(map(work, halves)) <= 2 * WORTH_SPLITTING * work(roots):
            sides = zip((test, terms.negated(test)), halves, strict=True)
            return [
                (terms.binary("&", side, more), rest)
                for side, half in sides
                for more, rest in split(terms, half, times - 1)
            ]
    return [(terms.true, roots)]
