"""Takes a program's `on cell` and leaves the source of what kernel/slabs.py calls: its circuit, on 64 cells at once.

Only numbers and names of our own go into this text.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain

from flatlang.base.subset import parse_python
from flatlang.engine.tiers import Generated
from flatlang.stencils.circuits import OFF, TOO_MANY_GATES, Circuit, Wire
from flatlang.stencils.ground import Ground
from flatlang.stencils.kernel.slabs import SHEET_PITCH
from flatlang.stencils.slicing import Slicer
from flatlang.stencils.terms import Term, in_order
from flatlang.stencils.values import Refusal

MOST_GATES = 2000
# A row of several words needs shifts only at its ends, which cost as much as this share of a word.
WIDEST_SPAN, MOST_GATES_SPANNED, SHIFTS_IN_WORDS = 17, 500, 0.3
# The least ticks in a stride, by the rule's reach. A longer one needs wider margins, and an even one skips blinkers.
STRIDES = (4, 4, 2, 2, 2, 1, 1, 1, 1)
WORD_BITS = 64
# A vector holds eight times as many bits as bytes, and a slab's margins take some of that back.
GATES_FOR_A_TERM = 6
# Vector rows look a table up for one cell at a time.
TERMS_FOR_A_LOOK_UP = 100
# LLVM finds its one instruction for a choice of bits most often in this spelling.
TEMPLATES = {"&": "{} & {}", "^": "{} ^ {}", "select": "({1} ^ {2}) & {0} ^ {2}"}

FUNCTIONS = """
from flatlang.base.subset import wrapping_shift

def slice_sheet(sheet: int, rows: int, beat: int) -> None:
    {stepping}

def stored_bit(cell: int, plane: int) -> int:
    return {reading}

def store_bits(cell: int, count: int, at: int, column: int) -> None:
    {loading}
    for along in range(count):
        {storing}
"""
LOOP = """if beat == {} or {}:
        for row in range(rows + 1 & -2):
            {}
    """


@dataclass(eq=False)
class SlicedRule:
    functions: Generated
    reach: int
    planes: int  # one for each bit of a cell
    span: int  # the words of a slab's row, for each plane
    beats: int  # that have a circuit of their own

    @property
    def margin(self) -> int:
        return margin_bits(self.reach, self.span)

    @property
    def columns(self) -> int:
        return slab_columns(self.reach, self.span)

    @property
    def stride(self) -> int:
        return max(STRIDES[self.reach], self.margin * self.span // max(self.reach, 1) & -4)


def margin_bits(reach: int, span: int) -> int:
    return max(-(-STRIDES[reach] * reach // span), 1)


def slab_columns(reach: int, span: int) -> int:
    return (WORD_BITS - 2 * margin_bits(reach, span)) * span


def sliced_rule(ground: Ground, traces: list[tuple[dict[int, Term], Term]]) -> SlicedRule:
    """Each beat has a trace: the new numbers of a cell, and whether it meets an error."""
    slicer, outline = Slicer(ground), ground.outline
    circuit, planes = slicer.circuit, len(slicer.planes)
    beats = [slicer.sliced(new, stuck) for new, stuck in traces]
    if not outline.bounded and any(_fills_space(circuit, outputs) for outputs in beats):
        raise Refusal("changes empty space")
    if outline.bounded and not all(outline.wraps):
        inside = circuit.read(planes, 0, 0)
        beats = [[circuit.both(inside, wire) for wire in outputs] + [inside] for outputs in beats]
    gates = [(circuit.gates[wire.gate], wire.across) for wire in circuit.behind(chain(*beats))]
    reach = max((max(abs(gate.up), abs(across)) for gate, across in gates if gate.operator == "read"), default=0)
    work = max(len(_lines(circuit, outputs, reach, 1)) for outputs in beats)
    used = in_order(term for new, _ in traces for term in new.values())
    terms = sum(TERMS_FOR_A_LOOK_UP if term.operands and term.detail else 1 for term in used)
    if not planes or work > min(MOST_GATES, GATES_FOR_A_TERM * terms):
        raise Refusal(TOO_MANY_GATES)
    spans = range(1, min(max(MOST_GATES_SPANNED // work, 1), WIDEST_SPAN) + 1 if outline.bounded else 2)
    span = min(spans, key=lambda span: -(-ground.size[0] // slab_columns(reach, span)) * (span + SHIFTS_IN_WORDS))

    place = "values_{0}[({1}) * STRIDE_{0} + OFFSET_{0}]".format
    bits: dict[int, list[str]] = {slot: [] for slot, _ in slicer.planes}
    for plane, (slot, bit) in enumerate(slicer.planes):
        bits[slot].append(f"(word_{plane} >> along & 1) << {bit}")
    reading = [
        f"{place(slot, 'cell')} >> {bit} & 1 if plane == {at} else " for at, (slot, bit) in enumerate(slicer.planes)
    ]
    source = FUNCTIONS.format(
        stepping="".join(
            LOOP.format(beat, len(beats) == 1, "\n            ".join(_lines(circuit, outputs, reach, span)))
            for beat, outputs in enumerate(beats)
        ),
        reading="".join(reading) + "1",
        loading="; ".join(
            f"word_{plane} = slab_words[at + {plane * span} * SLAB_ROWS] >> column" for plane in range(planes)
        ),
        storing="; ".join(
            f"{place(slot, 'cell + along * SLAB_SPAN')} = {' | '.join(parts)}" for slot, parts in bits.items()
        ),
    )
    return SlicedRule(Generated(parse_python(source), "<stencil>"), reach, len(beats[0]), span, len(beats))


def _fills_space(circuit: Circuit, outputs: list[Wire]) -> bool:
    blank: list[Wire] = []
    make = {"&": circuit.both, "^": circuit.differ, "select": circuit.select}

    def value(wire: Wire) -> Wire:
        return ~blank[wire.gate] if wire.is_inverted else blank[wire.gate]

    for gate in circuit.gates:
        blank.append(make[gate.operator](*map(value, gate.inputs)) if gate.inputs else OFF)  # type: ignore[operator]
    return any(value(wire) != OFF for wire in outputs)


def _lines(circuit: Circuit, outputs: list[Wire], reach: int, span: int) -> list[str]:
    """For one row. It is stored `reach` rows lower than it was, where no later row reads."""
    lines: dict[Wire, str] = {}

    def name(wire: Wire) -> str:
        python = f"gate_{wire.gate}_{wire.across + reach}" if wire.gate else "0"
        return f"({python} ^ -1)" if wire.is_inverted else python

    def word(plane: int, across: int, up: int) -> str:
        return f"sheets[sheet + row + {(plane * span + across) * SHEET_PITCH + up}]"

    def add(wanted: list[Wire]) -> None:
        waiting = [Wire(*wire[:2]) for wire in wanted]
        while waiting:
            wire, gate = waiting[-1], circuit.gates[waiting[-1].gate]
            shift, across = divmod(wire.across, span) if gate.is_upright else (0, wire.across)
            inputs = [Wire(wire.gate, across)] if shift else circuit.inputs(wire)
            if missing := [Wire(*each[:2]) for each in inputs if Wire(*each[:2]) not in lines]:
                waiting += missing
                continue
            template = TEMPLATES.get(gate.operator) or word(gate.plane, across, gate.up + reach)
            if shift:
                template = f"{{}} >> {shift}" if shift > 0 else f"wrapping_shift({{}}, {-shift})"
            lines[waiting.pop()] = f"{name(wire)} = {template.format(*map(name, inputs))}"

    stores = []
    for across in range(span):
        wires = [wire._replace(across=wire.across + across) for wire in outputs]
        add([wire for wire in wires if wire.gate])
        stores += [f"{word(plane, across, 0)} = {name(wire)}" for plane, wire in enumerate(wires)]
    return [*lines.values(), *stores]
