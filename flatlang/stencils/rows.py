"""Takes the terms of a traced `on cell` and leaves the source of the functions that kernel/stencils.py calls.

Only numbers and names of our own go into this text.
"""

from __future__ import annotations

from flatlang.stencils.columns import ColumnLoad, Columns, place_in_column
from flatlang.stencils.ground import Ground, place_in_plane
from flatlang.stencils.sharing import shared_parts
from flatlang.stencils.terms import Term, in_order, spelled

SIGNED_FORMATS = {8: "b", 16: "h", 32: "i", 64: "q"}
TEMPLATES = {
    "not": "not {}",
    "int": "int({})",
    "float": "float({})",
    "min": "min({}, {})",
    "max": "max({}, {})",
    "select": "{1} if {0} else {2}",
}

# On whole numbers, in lanes that are as wide as the wider operand.
NARROW_TEMPLATES = {
    "==": "narrow_equal({0}, {1}, {bits})",
    "<": "narrow_less({0}, {1}, {bits})",
    "min": "{1} if narrow_less({1}, {0}, {bits}) else {0}",
    "max": "{1} if narrow_less({0}, {1}, {bits}) else {0}",
}

# LLVM spends two vector instructions on choosing a 1 that it can see, and one on any other choice.
HIDDEN_ONE = "one = narrowed(pinned(1), 8)"

FUNCTIONS = """
from flatlang.base.subset import narrow_equal, narrow_less, narrowed, pinned

def stencil_row(at: int, draft: int, count: int, x: int, y: int, key: int) -> bool:
    return {stencil_row}

def spread_cell(cell: int, at: int) -> None:
    {spread_cell}

def spread_row(cell: int, at: int, count: int) -> None:
    {spread_row}

def take_inputs() -> bool:
    differs = False
    {taking}
    return differs
"""

PHASE_FUNCTIONS = """
def stencil_row_{phase}(at: int, draft: int, count: int, x: int, y: int, key: int) -> bool:
    {before}
    stuck = False
    for along in range(count if BOUNDED else CHUNK_SIDE):
        {inside}
    return stuck

def spread_cell_{phase}(cell: int, at: int) -> None:
    along = 0
    {spreading}

def spread_row_{phase}(cell: int, at: int, count: int) -> None:
    for along in range(count if BOUNDED else CHUNK_SIDE):
        {spreading}
"""


def _lane_bits(term: Term) -> int:
    needed = max(end.bit_length() if end >= 0 else (~end).bit_length() for end in (term.low, term.high)) + 1
    return next(bits for bits in (8, 16, 32, 64) if bits >= min(needed, 64))


def _widest(terms: tuple[Term, ...]) -> int:
    return max(map(_lane_bits, terms))


def _wraps_once(term: Term, size: int) -> bool:
    return -size <= term.low and term.high < 2 * size < 2**30


def _wrapped(term: Term, size: int) -> str:
    """`%` without a division."""
    name, bits = spelled(term), _lane_bits(term) if size < 2 ** (_lane_bits(term) - 1) else 32
    python = f"({name} if narrow_less({name}, {size}, {bits}) else {name} - {size})" if term.high >= size else name
    return f"{name} + {size} if narrow_less({name}, 0, {bits}) else {python}" if term.low < 0 else python


def _python(term: Term) -> str:
    if term.operator == "%" and (size := term.operands[1]).is_constant and _wraps_once(term.operands[0], size.detail):
        python = _wrapped(term.operands[0], size.detail)
    elif term.operator in NARROW_TEMPLATES and term.operands[0].kind is int and (width := _widest(term.operands)) < 64:
        python = NARROW_TEMPLATES[term.operator].format(*map(spelled, term.operands), bits=width)
    else:
        template = (
            term.detail if term.operator == "code" else TEMPLATES.get(term.operator, f"{{}} {term.operator} {{}}")
        )
        python = template.format(*map(spelled, term.operands))
    return python


def _assignment(term: Term, python: str) -> str:
    is_narrow = term.kind is int and _lane_bits(term) < 64
    return f"{spelled(term)} = " + (f"narrowed({python}, {_lane_bits(term)})" if is_narrow else python)


def kernel_source(ground: Ground, phases: int) -> str:
    """The functions that lead to the current phase's."""

    def in_phase(python: str) -> str:
        *earlier, last = map(python.format, range(phases))
        return "".join(f"{each} if registers[PHASE] == {phase} else " for phase, each in enumerate(earlier)) + last

    taking = [f"differs = take_input({at}, {python}) | differs" for at, python in enumerate(ground.inputs)]
    return FUNCTIONS.format(
        stencil_row=in_phase("stencil_row_{}(at, draft, count, x, y, key)"),
        spread_cell=in_phase("spread_cell_{}(cell, at)"),
        spread_row=in_phase("spread_row_{}(cell, at, count)"),
        taking="\n    ".join(taking),
    )


def row_source(ground: Ground, written: dict[int, Term], stuck: Term, phase: int) -> tuple[str, dict[str, str]]:
    """With it come the planes that it needs besides the slots', each with its format."""
    # Slots of one size go through one view, so that LLVM sees them side by side.
    strides = [ground.setting(f"STRIDE_{slot}") for slot in sorted(written)]
    in_cell = "_{0}[({2} + along) * STRIDE_{1} + OFFSET_{1}]".format
    views = [strides.index(stride) for stride in strides]
    spreading = [f"plane_{slot}[at + along] = values{in_cell(views[slot], slot, 'cell')}" for slot in written]
    spreading += [f"crowd_{kind}[at + along] = count_on({kind}, cell + along)" for kind in sorted(ground.counted)]
    planes = {f"crowd_{kind}": "I" for kind in ground.counted}

    roots = [*written.values(), stuck]
    loads = {term: ColumnLoad(term.detail.replace(place_in_plane(at), "{}"), at) for term, at in ground.reads.items()}
    parts = shared_parts(ground, roots)
    spreading += [_assignment(term, _python(term)) for term in in_order(parts) if not term.is_constant]
    for number, (part, uses) in enumerate(parts.items()):
        name = f"part_{phase}_{number}"
        planes[name] = SIGNED_FORMATS[_lane_bits(part)]
        # A vector comparison gives -1 for true, so a count is kept negated.
        sign = "-" if part.operator == "int" else ""
        spreading.append(f"{name}[at + along] = {sign}{spelled(part)}")
        loads |= {use: ColumnLoad(f"{sign}{name}[{{}}]", offset) for use, offset in uses.items()}
    loaded = {term: python.format(place_in_plane(offset)) for term, (python, offset) in loads.items()}

    before, inside = [HIDDEN_ONE], list[str]()
    columns = Columns(ground.terms, loads, phase)
    # A chunk's rows are too short to pay for a second loop.
    *values, stuck = roots = columns.shared_in(roots) if ground.outline.bounded else roots
    for python, (name, use) in columns.made.items():
        planes[name] = SIGNED_FORMATS[_lane_bits(use)]
        adding = f"{name}[{place_in_column(0)}] = {python}"
        # The margins go apart, which keeps the long loop's loads in line.
        before.append(f"for beyond in range(REACH): along = -1 - beyond; {adding}; along = count + beyond; {adding}")
        before.append(f"for along in range(count): {adding}")
    for term in in_order(roots, leaves=loaded):
        if not term.is_constant:
            python = loaded.get(term) or _python(term)
            python = python.replace("(1)", "one") if term.operator == "select" else python
            (inside if term.varies else before).append(_assignment(term, python))
    for slot, term in zip(written, values, strict=True):
        inside.append(f"drafts{in_cell(views[slot], slot, 'draft')} = ({spelled(term)} - LOW_{slot}) ^ MASK_{slot}")
    inside.append(f"stuck = stuck | {spelled(stuck)}")
    source = PHASE_FUNCTIONS.format(
        phase=phase,
        before="\n    ".join(before),
        inside="\n        ".join(inside),
        spreading="; ".join(spreading or ["pass"]),
    )
    return source, planes
