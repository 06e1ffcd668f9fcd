"""Takes the terms of a traced `on cell` and leaves a circuit that gives each bit of the new cell.

What depends on few bits is tried on all their values and made from its table, so its spelling does not matter.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import Any

from flatlang.stencils.circuits import OFF, ON, Bits, Cases, Circuit, Splitter, Wire, bits_of, widened
from flatlang.stencils.ground import Ground, Offset
from flatlang.stencils.sharing import moved, sums_in
from flatlang.stencils.terms import CONVERSIONS, OPERATORS, Term, in_order
from flatlang.stencils.values import Refusal

MOST_CELL_BITS = 12
# The bits that a table may go by: for a term that has another way to be made, and for one that has none.
FEW_BITS, MOST_TABLE_BITS = 8, 16
BY_GATES = ("+", "-", "*", "&", "|", "^", "==", "<", "min", "max", "not", "int", "select")
NOT_BITS = "goes by more than a few bits of the cells near it"


def _width(term: Term) -> int:
    """With the sign."""
    return max((end if end >= 0 else ~end).bit_length() for end in (term.low, term.high)) + 1


def _free_bits(term: Term) -> int:
    return _width(term) - (term.low >= 0)


class Slicer:
    """A cell's bits are numbered as planes. In a world with edges, one more plane is set for each cell on it."""

    def __init__(self, ground: Ground) -> None:
        self._ground, self._terms, self.circuit = ground, ground.terms, Circuit()
        spans = {slot: ground.ends(field) for field, slot in ground.slots()}
        self.planes = [(slot, bit) for slot, (low, high) in spans.items() for bit in range((high - low).bit_length())]
        if len(self.planes) > MOST_CELL_BITS:
            raise Refusal(f"has cells of more than {MOST_CELL_BITS} bits")
        self._bits: dict[Term, Bits] = {}
        for offset, (field, slot) in product({*ground.reads.values(), (0, 0)}, ground.slots()):
            self._read(ground.code_at(field, slot, offset), slot, offset)
        for test, blanks in self._terms.unless.items():
            for offset in [ground.reads[read] for read in blanks if read in ground.reads][:1]:
                inside = self.circuit.read(len(self.planes), *offset)
                self._bits |= {test: [inside, OFF], self._terms.negated(test): [~inside, OFF]}

    def _read(self, term: Term, slot: int, offset: Offset) -> None:
        stored = [self.circuit.read(plane, *offset) for plane, (own, _) in enumerate(self.planes) if own == slot]
        above_low = list(map(self.circuit.differ, stored, bits_of(self._ground.setting(f"MASK_{slot}"), len(stored))))
        self._bits[term] = self.circuit.total([[*above_low, OFF], bits_of(term.low, _width(term))], _width(term))

    def sliced(self, new: dict[int, Term], stuck: Term) -> list[Wire]:
        """For each plane, its next bit as it is stored."""
        terms, setting = self._terms, self._ground.setting
        stored = [
            terms.binary("^", terms.binary("-", term, setting(f"LOW_{slot}")), setting(f"MASK_{slot}"))
            for slot, term in new.items()
        ]
        roots = self._with_whole_columns([*stored, stuck])
        self._slice(roots)
        if self._bits[roots[-1]][0] != OFF:
            raise Refusal("may meet an error")
        bits = {slot: widened(self._bits[root], MOST_CELL_BITS) for slot, root in zip(new, roots, strict=False)}
        return [bits[slot][bit] for slot, bit in self.planes]

    def _with_whole_columns(self, roots: list[Term]) -> list[Term]:
        """A sum over a ring takes in its middle and takes it off again, so that all its columns are alike."""
        ground, terms, changed = self._ground, self._terms, {}
        for whole, added in sums_in(roots, self._bits).items():
            for above in added if _width(whole) < FEW_BITS + 2 else ():
                if {ground.reads[each] for each in in_order([above]) if each in ground.reads} == {(0, 1)}:
                    middle, *beside = (moved(ground, above, (0, 1), to) for to in ((0, 0), (1, 0), (1, 1), (-1, 1)))
                    if middle not in added and set(beside) <= set(added):
                        ring = terms.binary("-", terms.binary("+", whole, middle), middle)
                        changed[whole] = terms.clamped(ring, whole.low, whole.high)
        return [terms.replaced(root, changed) for root in roots]

    def _slice(self, roots: list[Term]) -> None:
        tables = self._tables(roots)
        sums, parts, waiting = sums_in(roots, self._bits), dict[Term, list[Term]](), list(roots)
        while waiting:
            if (term := waiting.pop()) not in parts and term not in self._bits:
                parts[term] = tables[term] if term in tables else sums.get(term, list(term.operands))
                waiting += parts[term]
        for term in sorted(parts, key=lambda term: term.number):
            if term.kind is float:
                raise Refusal(NOT_BITS)
            if term.is_constant:
                bits = bits_of(term.low, _width(term))
            elif term in tables or term.operator not in BY_GATES:
                bits = self._by_table(term, parts[term])
            else:
                bits = self._by_gates(term, [self._bits[part] for part in parts[term]])
            self._bits[term] = widened(bits, _free_bits(term)) + [OFF] * (term.low >= 0)

    def _tables(self, roots: list[Term]) -> dict[Term, list[Term]]:
        """The terms that depend on few bits, each with the terms that hold those."""
        tables: dict[Term, list[Term]] = {}
        for term in in_order(roots, leaves=self._bits):
            if term in self._bits:
                continue
            if not term.operands and not term.is_constant:
                raise Refusal("goes by more than the cells near it")
            keys = list(dict.fromkeys(key for operand in term.operands for key in tables.get(operand, [operand])))
            is_sum = term.operator == "+" and term.kind is int and len(keys) > 1
            if not is_sum and sum(map(_free_bits, keys)) <= FEW_BITS and all(key.kind is not float for key in keys):
                tables[term] = keys
        return tables

    def _by_table(self, term: Term, keys: list[Term]) -> Bits:
        if term.operator in (">>", "//", "%") and (by := term.operands[1]).is_constant and keys[0] is term.operands[0]:
            places = by.low if term.operator == ">>" else by.low.bit_length() - 1
            if term.operator == ">>" or by.low == 1 << places:
                bits = widened(self._bits[keys[0]], places + _width(keys[0]))
                return [*bits[:places], OFF] if term.operator == "%" else bits[places:]
        keys = [key for key in dict.fromkeys(keys) if not key.is_constant]
        if sum(map(_free_bits, keys)) > MOST_TABLE_BITS:
            raise Refusal(NOT_BITS)
        inputs, cases = list[Wire](), [0]
        for key in keys:
            spelled = [number % (1 << _free_bits(key)) << len(inputs) for number in range(key.low, key.high + 1)]
            cases = [case | more for case in cases for more in spelled]
            inputs += self._bits[key][: _free_bits(key)]
        values, table = self._values(term, keys), Splitter(self.circuit, inputs)

        def where(place: int, bit: int) -> int:
            digits = bytearray(b"0" * (1 << len(inputs)))
            for case, value in zip(cases, values, strict=True):
                digits[~case] += value >> place & 1 == bit
            return int(digits, 2)

        every = tuple(range(len(inputs)))
        return [table.wire(Cases(where(place, 1), where(place, 0), every)) for place in range(_width(term))]

    def _values(self, root: Term, keys: list[Term]) -> list[Any]:
        """For all values of the keys, of which the last goes round fastest."""
        rows = list(product(*(map(key.kind, range(key.low, key.high + 1)) for key in keys)))
        values = {key: [row[at] for row in rows] for at, key in enumerate(keys)}
        for term in in_order([root], leaves=keys):
            if term.is_constant:
                values[term] = [term.detail] * len(rows)
            elif term not in values:
                values[term] = list(map(self._function(term), *(values[operand] for operand in term.operands)))
        return values[root]

    def _function(self, term: Term) -> Callable[..., Any]:
        if term.operator not in ("code", "select"):
            return (OPERATORS | CONVERSIONS)[term.operator]
        names = [f"operand_{at}" for at in range(len(term.operands))]
        python = (term.detail or "{1} if {0} else {2}").format(*names)
        # Only words of our own are in it.
        function: Callable[..., Any] = eval(f"lambda {', '.join(names)}: {python}", dict(self._ground.names))
        return function

    def _by_gates(self, term: Term, operands: list[Bits]) -> Bits:
        circuit, symbol = self.circuit, term.operator
        width = max(_width(term), *map(len, operands))
        a, b, c = (widened(each, width) for each in [*operands, [OFF], [OFF]][:3])
        match symbol:
            case "+":
                return circuit.total(operands, _width(term))
            case "-":
                return circuit.total([a, [~wire for wire in b], [ON, OFF]], _width(term))
            case "*":
                shifted = ([OFF] * place + [circuit.both(bit, each) for each in a] for place, bit in enumerate(b))
                return circuit.total(shifted, _width(term))
            case "&" | "|" | "^":
                return list(map({"&": circuit.both, "|": circuit.either, "^": circuit.differ}[symbol], a, b))
            case "==":
                return [~reduce(circuit.either, map(circuit.differ, a, b))]
            case "<":
                return [circuit.is_less(a, b)]
            case "not":
                return [~a[0]]
            case "select":
                return [circuit.select(a[0], *pair) for pair in zip(b, c, strict=True)]
            case "min" | "max":
                is_first = circuit.is_less(a, b) if symbol == "min" else circuit.is_less(b, a)
                return [circuit.select(is_first, *pair) for pair in zip(a, b, strict=True)]
        return a
