"""Circuits of gates on single bits of cells, and whole numbers as lists of their bits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from flatlang.stencils.values import Refusal

# Counting those that turn out to be of no use.
MOST_GATES_MADE = 10_000
# For a table of this many inputs, every order of them is tried.
FEW_INPUTS = 6
TOO_MANY_GATES = "takes too many steps for each bit of a cell"


class Wire(NamedTuple):
    """A gate's output, some columns further on. So what is the same about two columns is one gate."""

    gate: int
    across: int = 0
    is_inverted: bool = False

    def __invert__(self) -> Wire:
        return Wire(self.gate, self.across, not self.is_inverted)


class Gate(NamedTuple):
    operator: str  # `&`, `^`, `select` or `read`
    inputs: tuple[Wire, ...] = ()
    plane: int = 0
    up: int = 0
    is_upright: bool = True  # all that it reads is in one column


OFF = Wire(0)
ON = ~OFF
# From the lowest bit. The last is the sign, and stands for all above it.
Bits = list[Wire]


def widened(bits: Bits, width: int) -> Bits:
    return (bits + bits[-1:] * width)[:width]


def bits_of(number: int, width: int) -> Bits:
    return [ON if number >> place & 1 else OFF for place in range(width)]


class Circuit:
    def __init__(self) -> None:
        self.gates = [Gate("off")]  # inputs come first
        self._numbers: dict[Gate, int] = {}

    def _wire(self, gate: Gate, across: int) -> Wire:
        if gate not in self._numbers:
            if len(self.gates) > MOST_GATES_MADE:
                raise Refusal(TOO_MANY_GATES)
            self._numbers[gate] = len(self.gates)
            self.gates.append(gate)
        return Wire(self._numbers[gate], across)

    def _gate(self, operator: str, *inputs: Wire) -> Wire:
        across = min(wire.across for wire in inputs)
        is_upright = all(wire.across == across and self.gates[wire.gate].is_upright for wire in inputs)
        moved = tuple(wire._replace(across=wire.across - across) for wire in inputs)
        return self._wire(Gate(operator, moved, is_upright=is_upright), across)

    def read(self, plane: int, across: int, up: int) -> Wire:
        return self._wire(Gate("read", (), plane, up), across)

    def both(self, a: Wire, b: Wire) -> Wire:
        a, b = sorted((a, b))
        if a in (OFF, ~b):
            return OFF
        return b if a in (ON, b) else self._gate("&", a, b)

    def either(self, a: Wire, b: Wire) -> Wire:
        return ~self.both(~a, ~b)

    def differ(self, a: Wire, b: Wire) -> Wire:
        first, second = sorted(wire._replace(is_inverted=False) for wire in (a, b))
        wire = OFF if first == second else second if first == OFF else self._gate("^", first, second)
        return wire if a.is_inverted == b.is_inverted else ~wire

    def select(self, test: Wire, yes: Wire, no: Wire) -> Wire:
        if test.is_inverted:
            return self.select(~test, no, yes)
        if test == OFF or yes == no:
            return no
        if yes == ~no:
            return self.differ(test, no)
        if yes in (ON, OFF):
            return self.either(test, no) if yes == ON else self.both(~test, no)
        if no in (ON, OFF):
            return self.either(~test, yes) if no == ON else self.both(test, yes)
        return ~self._gate("select", test, ~yes, ~no) if no.is_inverted else self._gate("select", test, yes, no)

    def behind(self, wires: Iterable[Wire]) -> list[Wire]:
        """All that these are made of, inputs first and none inverted."""
        found, waiting = set[Wire](), list(wires)
        while waiting:
            if (wire := Wire(*waiting.pop()[:2])) not in found:
                found.add(wire)
                waiting += self.inputs(wire)
        return sorted(found)

    def inputs(self, wire: Wire) -> list[Wire]:
        return [each._replace(across=each.across + wire.across) for each in self.gates[wire.gate].inputs]

    # ---- Numbers

    def total(self, numbers: Iterable[Bits], width: int) -> Bits:
        """Each column of cells is added up alone first, since those on either side will want the same sum."""
        columns: dict[int | None, list[tuple[int, Wire]]] = defaultdict(list)
        for number in numbers:
            for place, wire in enumerate(widened(number, width)):
                columns[wire.across if wire.gate and self.gates[wire.gate].is_upright else None].append((place, wire))
        mixed = columns.pop(None, [])
        sums = [bit for column in columns.values() for bit in enumerate(self._added(column, width))]
        return self._added(mixed + sums, width)

    def _added(self, placed: list[tuple[int, Wire]], width: int) -> Bits:
        bits, carries = [], list[Wire]()
        for place in range(width):
            wires = sorted(wire for at, wire in placed if at == place) + carries
            wires, carries = [wire for wire in wires if wire != OFF], []
            while len(wires) > 1:
                a, b, c, *wires = wires + [OFF] * (len(wires) == 2)
                odd = self.differ(a, b)
                wires.append(self.differ(odd, c))
                carries.append(self.both(a, b) if c == OFF else self.select(odd, c, a))
            bits.append(wires[0] if wires else OFF)
        return bits

    def is_less(self, a: Bits, b: Bits) -> Wire:
        width, less = max(len(a), len(b)), OFF
        for place, (first, second) in enumerate(zip(widened(a, width), widened(b, width), strict=True)):
            less = self.select(self.differ(first, second), first if place == width - 1 else second, less)
        return less


class Cases(NamedTuple):
    """Bit n of `ones` or `zeros` says what is wanted when the inputs spell n. Other cases never come up."""

    ones: int
    zeros: int
    places: tuple[int, ...]  # the inputs that it may depend on


class Split(NamedTuple):
    gates: int
    parts: list[Cases]
    joined: Callable[..., Wire]  # from the parts' wires


class Splitter:
    """Makes gates for any function of these inputs, by splitting it on one input after another."""

    def __init__(self, circuit: Circuit, inputs: Sequence[Wire]) -> None:
        self._circuit, self._inputs = circuit, inputs
        every = (1 << (1 << len(inputs))) - 1
        self._where_off = [every // ((1 << (1 << place)) + 1) for place in range(len(inputs))]
        self._best, self.wire = cache(self._cheapest), cache(self._made)

    def _given(self, cases: Cases, place: int, bit: int) -> Cases:
        ones, zeros = (each >> (bit << place) & self._where_off[place] for each in cases[:2])
        others = tuple(each for each in cases.places if each != place)
        return Cases(ones | ones << (1 << place), zeros | zeros << (1 << place), others)

    def _splits(self, cases: Cases, place: int) -> Iterator[Split]:
        on, off = self._given(cases, place, 1), self._given(cases, place, 0)
        circuit, test = self._circuit, self._inputs[place]
        if not (on.ones & off.zeros or on.zeros & off.ones):
            yield Split(0, [Cases(on.ones | off.ones, on.zeros | off.zeros, on.places)], lambda same: same)
            return
        if all(on[:2] + off[:2]) and not (on.ones & off.ones or on.zeros & off.zeros):
            opposite = Cases(on.zeros | off.ones, on.ones | off.zeros, on.places)
            yield Split(1, [opposite], partial(circuit.differ, test))
            return
        yield Split((0, 1, 3)[all(on[:2]) + all(off[:2])], [on, off], partial(circuit.select, test))
        # It may hold only where this input is the same as another, or only where it is not.
        for other, is_same in product(on.places, (False, True)):
            where = self._where_off[place] ^ self._where_off[other] ^ -is_same
            if not cases.ones & ~where:
                rest = next(self._splits(cases._replace(zeros=cases.zeros & where), place)).parts
                yield Split(2, rest, partial(self._if_differ, ~test if is_same else test, self._inputs[other]))

    def _if_differ(self, a: Wire, b: Wire, wire: Wire) -> Wire:
        return self._circuit.both(self._circuit.differ(a, b), wire)

    def _cheapest(self, cases: Cases) -> Split:
        """Its count of gates takes in its parts'."""
        if not (cases.ones and cases.zeros):
            return Split(0, [], lambda: ON if cases.ones else OFF)
        if len(self._inputs) > FEW_INPUTS:
            return next(self._splits(cases, cases.places[-1]))
        splits = [
            split._replace(gates=split.gates + sum(self._best(part).gates for part in split.parts))
            for place in cases.places
            for split in self._splits(cases, place)
        ]
        return min(splits, key=lambda split: split.gates)

    def _made(self, cases: Cases) -> Wire:
        split = self._best(cases)
        return split.joined(*map(self.wire, split.parts))
