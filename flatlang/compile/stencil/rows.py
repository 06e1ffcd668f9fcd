"""Takes the terms of a traced `on cell` and leaves the source of the functions that kernel/stencils.py calls.

Only numbers and names of our own go into this text.
"""

from __future__ import annotations

from flatlang.compile.stencil.ground import Ground
from flatlang.compile.stencil.terms import Term, in_order, spelled

TEMPLATES = {
    "not": "not {}",
    "int": "int({})",
    "float": "float({})",
    "min": "min({}, {})",
    "max": "max({}, {})",
    "select": "{1} if {0} else {2}",
}

FUNCTIONS = """
def stencil_row(at: int, draft: int, count: int, x: int, y: int, key: int) -> tuple[bool, bool]:
    {before}
    changed = False
    stuck = False
    for along in range(count if BOUNDED else CHUNK_SIDE):
        {inside}
    return (changed, stuck)

def spread_cell(cell: int, at: int) -> None:
    {spreading}

def take_inputs() -> bool:
    differs = False
    {taking}
    return differs
"""


def _lane_bits(term: Term) -> int:
    needed = max(end.bit_length() if end >= 0 else (~end).bit_length() for end in (term.low, term.high)) + 1
    return next(bits for bits in (8, 16, 32, 64) if bits >= min(needed, 64))


def _python(ground: Ground, term: Term) -> str:
    if term in ground.reads:
        slot, (across, up) = ground.reads[term]
        python = f"(plane_{slot}[at + along + {across} + {up} * PLANE_PITCH] ^ MASK_{slot}) + LOW_{slot}"
    else:
        template = (
            term.detail if term.operator == "code" else TEMPLATES.get(term.operator, f"{{}} {term.operator} {{}}")
        )
        python = template.format(*map(spelled, term.operands))
    return f"narrowed({python}, {bits})" if term.kind is int and (bits := _lane_bits(term)) < 64 else python


def row_source(ground: Ground, written: dict[int, Term], changed: Term, stuck: Term) -> str:
    before, inside = ["pass"], []
    for term in in_order([*written.values(), changed, stuck]):
        if not term.is_constant:
            (inside if term.varies else before).append(f"{spelled(term)} = {_python(ground, term)}")
    for slot, term in written.items():
        place = f"drafts_{slot}[(draft + along) * STRIDE_{slot} + OFFSET_{slot}]"
        inside.append(f"{place} = ({spelled(term)} - LOW_{slot}) ^ MASK_{slot}")
    inside += [f"changed = changed | {spelled(changed)}", f"stuck = stuck | {spelled(stuck)}"]
    spreading = [f"plane_{slot}[at] = values_{slot}[cell * STRIDE_{slot} + OFFSET_{slot}]" for slot in written]
    taking = [f"differs = take_input({at}, {python}) | differs" for at, python in enumerate(ground.inputs)]
    return FUNCTIONS.format(
        before="\n    ".join(before),
        inside="\n        ".join(inside),
        spreading="\n    ".join(spreading or ["pass"]),
        taking="\n    ".join(taking),
    )
