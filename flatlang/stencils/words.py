"""Takes a program's `on cell` and leaves the source of what kernel/slabs.py calls: its circuit, on 64 cells at once.

Only numbers and names of our own go into this text.
"""

from __future__ import annotations

import ast
from collections import Counter
from dataclasses import dataclass
from types import CodeType

from flatlang.base.subset import parse_python
from flatlang.stencils.circuits import OFF, TOO_MANY_GATES, Circuit, Wire
from flatlang.stencils.ground import Ground
from flatlang.stencils.kernel.slabs import SHEET_PITCH
from flatlang.stencils.slicing import Slicer
from flatlang.stencils.terms import Term, in_order
from flatlang.stencils.values import Refusal

MOST_GATES = 2000
# A vector holds eight times as many bits as bytes, and a slab's margins take some of that back.
GATES_FOR_A_TERM = 6
# Vector rows look a table up for one cell at a time.
TERMS_FOR_A_LOOK_UP = 100
# LLVM finds its one instruction for a choice of bits most often in this spelling.
TEMPLATES = {"&": "{} & {}", "^": "{} ^ {}", "select": "({1} ^ {2}) & {0} ^ {2}"}

FUNCTIONS = """
from flatlang.base.subset import wrapping_shift

def slice_sheet(sheet: int, rows: int) -> None:
    for row in range((rows + {reach} * 2 + 3) & -4):
        {sharing}
    for row in range((rows + 3) & -4):
        {stepping}

def stored_bit(cell: int, plane: int) -> int:
    return {reading}

def store_bits(cell: int, count: int, at: int, column: int) -> None:
    {loading}
    for along in range(count):
        {storing}
"""


@dataclass(eq=False)
class SlicedRule:
    module: CodeType
    definitions: dict[str, ast.FunctionDef]
    reach: int
    planes: int  # one for each bit of a cell
    sheet_planes: int  # with what else a step keeps for each row


def sliced_rule(ground: Ground, new: dict[int, Term], stuck: Term) -> SlicedRule:
    slicer, outline = Slicer(ground), ground.outline
    circuit, planes = slicer.circuit, len(slicer.planes)
    outputs = slicer.sliced(new, stuck)
    if not outline.bounded and _fills_space(circuit, outputs):
        raise Refusal("changes empty space")
    if outline.bounded and not all(outline.wraps):
        inside = circuit.read(planes, 0, 0)
        outputs = [circuit.both(inside, wire) for wire in outputs] + [inside]
    reads = [(circuit.gates[wire.gate], wire.up) for wire in circuit.behind(outputs)]
    reach = max((max(abs(gate.across), abs(up)) for gate, up in reads if gate.operator == "read"), default=0)
    shared = {gate: len(outputs) + number for number, gate in enumerate(_shared_gates(circuit, outputs))}
    sharing = _lines(circuit, {plane: Wire(gate) for gate, plane in shared.items()}, {}, 0)
    stepping = _lines(circuit, dict(enumerate(outputs)), shared, reach)
    terms = sum(TERMS_FOR_A_LOOK_UP if term.operands and term.detail else 1 for term in in_order(new.values()))
    if not planes or len(sharing + stepping) > min(MOST_GATES, GATES_FOR_A_TERM * terms):
        raise Refusal(TOO_MANY_GATES)

    place = "values_{0}[({1}) * STRIDE_{0} + OFFSET_{0}]".format
    bits: dict[int, list[str]] = {slot: [] for slot, _ in slicer.planes}
    for plane, (slot, bit) in enumerate(slicer.planes):
        bits[slot].append(f"(word_{plane} >> along & 1) << {bit}")
    reading = [
        f"{place(slot, 'cell')} >> {bit} & 1 if plane == {at} else " for at, (slot, bit) in enumerate(slicer.planes)
    ]
    source = FUNCTIONS.format(
        reach=reach,
        sharing="\n        ".join(sharing or ["break"]),
        stepping="\n        ".join(stepping),
        reading="".join(reading) + "1",
        loading="; ".join(f"word_{plane} = slab_words[at + {plane} * SLAB_ROWS] >> column" for plane in range(planes)),
        storing="; ".join(f"{place(slot, 'cell + along')} = {' | '.join(parts)}" for slot, parts in bits.items()),
    )
    tree = parse_python(source)
    definitions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    module = compile(tree, "<stencil>", "exec", dont_inherit=True)
    return SlicedRule(module, definitions, reach, len(outputs), len(outputs) + len(shared))


def _fills_space(circuit: Circuit, outputs: list[Wire]) -> bool:
    blank: list[Wire] = []
    make = {"&": circuit.both, "^": circuit.differ, "select": circuit.select}

    def value(wire: Wire) -> Wire:
        return ~blank[wire.gate] if wire.is_inverted else blank[wire.gate]

    for gate in circuit.gates:
        blank.append(make[gate.operator](*map(value, gate.inputs)) if gate.inputs else OFF)  # type: ignore[operator]
    return any(value(wire) != OFF for wire in outputs)


def _shared_gates(circuit: Circuit, outputs: list[Wire]) -> list[int]:
    """What is worked out from one row, and wanted by several."""
    level = [number for number, gate in enumerate(circuit.gates) if gate.is_level and gate.inputs]
    uses = Counter(wire.gate for wire in circuit.behind(outputs, leaves=level))
    return [gate for gate in level if uses[gate] > 1]


def _lines(circuit: Circuit, outputs: dict[int, Wire], shared: dict[int, int], reach: int) -> list[str]:
    """The outputs go to their planes `reach` rows lower than their inputs, which no later row reads."""

    def name(wire: Wire) -> str:
        python = f"gate_{wire.gate}_{wire.up + reach}" if wire.gate else "0"
        return f"({python} ^ -1)" if wire.is_inverted else python

    def word(plane: int, up: int) -> str:
        return f"sheets[sheet + row + {plane * SHEET_PITCH + up}]"

    lines = []
    for wire in circuit.behind(outputs.values(), leaves=shared):
        gate = circuit.gates[wire.gate]
        if gate.inputs and wire.gate not in shared:
            lines.append(f"{name(wire)} = {TEMPLATES[gate.operator].format(*map(name, circuit.inputs(wire)))}")
        elif wire.gate:
            python = word(shared.get(wire.gate, gate.plane), wire.up + reach)
            python = f"{python} >> {gate.across}" if gate.across >= 0 else f"wrapping_shift({python}, {-gate.across})"
            lines.append(f"{name(wire)} = {python}")
    return lines + [f"{word(plane, 0)} = {name(wire)}" for plane, wire in outputs.items()]
