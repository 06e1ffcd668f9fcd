"""Takes the terms of a traced `on cell` and leaves the source of the functions that kernel/stencils.py calls.

Only numbers and names of our own go into this text.
"""

from __future__ import annotations

from collections import defaultdict

from flatlang.base.subset import bits_of_real
from flatlang.kernel.elementary import ROUNDER
from flatlang.stencils.columns import ColumnLoad, Columns, place_in_column
from flatlang.stencils.ground import Ground, place_in_plane
from flatlang.stencils.running import TOTAL_FORMATS, Totals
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

# LLVM turns narrow lanes into reals one at a time. The last bits of this real count whole units.
SMALL_REAL = f"real_of_bits({{}} + {bits_of_real(ROUNDER)}) - {ROUNDER}"

# LLVM spends two vector instructions on choosing a 1 that it can see, and one on any other choice.
HIDDEN_ONE = "one = narrowed(pinned(1), 8)"

FUNCTIONS = """
from flatlang.base.subset import narrow_equal, narrow_less, narrowed, pinned, wrapping_shift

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

FORM_FUNCTIONS = """
def stencil_row_{form}(at: int, draft: int, count: int, x: int, y: int, key: int) -> bool:
    own = at - at % PLANE_SIZE
    {before}
    stuck = False
    for along in range(count if BOUNDED else CHUNK_SIDE):
        {inside}
    return stuck

def spread_cell_{form}(cell: int, at: int) -> None:
    along = 0
    {spreading}

def spread_row_{form}(cell: int, at: int, count: int) -> None:
    for along in range(count if BOUNDED or REACH > NARROW_REACH else CHUNK_SIDE):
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
    elif term.operator == "float" and _lane_bits(term.operands[0]) < 32:
        python = SMALL_REAL.format(spelled(term.operands[0]))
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


def kernel_source(ground: Ground, forms: list[tuple[int, Term]]) -> str:
    """The functions that lead to the current form's. Each form has a phase and a test."""

    def in_form(python: str) -> str:
        *earlier, last = map(python.format, range(len(forms)))
        return "".join(f"{each} if {form} == {number} else " for number, each in enumerate(earlier)) + last

    form = f"stencil_inputs[{len(ground.inputs)}]"
    taking = [f"differs = take_input({at}, {python}) | differs" for at, python in enumerate(ground.inputs)]
    taking += [_assignment(term, _python(term)) for term in in_order(test for _, test in forms) if not term.is_constant]
    for number, (phase, test) in enumerate(forms):
        taking.append(f"if registers[PHASE] == {phase} and {spelled(test)}: {form} = {number}")
    return FUNCTIONS.format(
        stencil_row=in_form("stencil_row_{}(at, draft, count, x, y, key)"),
        spread_cell=in_form("spread_cell_{}(cell, at)"),
        spread_row=in_form("spread_row_{}(cell, at, count)"),
        taking="\n    ".join(taking),
    )


def _moving(ground: Ground, slots: list[int]) -> tuple[list[str], list[str]]:
    """Statements that take a cell to the planes, and each `new_N` to the draft.

    They go by words as wide as the widest slot, and through one view, so that LLVM sees them side by side.
    """
    sizes = {slot: ground.setting("CELL_BYTES") // ground.setting(f"STRIDE_{slot}") for slot in slots}
    view = max(slots, key=sizes.__getitem__, default=0)
    in_cell = f"_{view}[({{}} + along) * STRIDE_{view} + {{}}]".format
    spreading, words = [], defaultdict(list)
    for slot in slots:
        word, byte = divmod(ground.setting(f"BYTE_{slot}"), sizes[view])
        part = f" >> {8 * byte} & {256 ** sizes[slot] - 1}" if sizes[slot] < sizes[view] else ""
        spreading.append(f"plane_{slot}[at + along] = values{in_cell('cell', word)}{part} ^ MASK_{slot}")
        words[word].append(f"wrapping_shift(new_{slot}, {8 * byte})")
    return spreading, [f"drafts{in_cell('draft', word)} = {' | '.join(parts)}" for word, parts in words.items()]


def row_source(
    ground: Ground, written: dict[int, Term], stuck: Term, form: int, running: dict[Totals, str]
) -> tuple[str, dict[str, str]]:
    """With it come the planes that it needs besides the slots', each with its format."""
    spreading, drafting = _moving(ground, list(written))
    spreading += [f"crowd_{kind}[at + along] = count_on({kind}, cell + along)" for kind in sorted(ground.counted)]
    planes = {f"crowd_{kind}": "I" for kind in ground.counted}

    roots = [*written.values(), stuck]
    loads = {term: ColumnLoad(term.detail.replace(place_in_plane(at), "{}"), at) for term, at in ground.reads.items()}
    parts = shared_parts(ground, roots)
    spread = in_order([*parts, *(totals.part for totals in running)])
    spreading += [_assignment(term, _python(term)) for term in spread if not term.is_constant]
    spreading += [totals.adding(name) for totals, name in running.items()]
    planes |= {name: TOTAL_FORMATS[totals.bits] for totals, name in running.items()}
    for number, (part, uses) in enumerate(parts.items()):
        name = f"part_{form}_{number}"
        planes[name] = SIGNED_FORMATS[_lane_bits(part)]
        # A vector comparison gives -1 for true, so a count is kept negated.
        sign = "-" if part.operator == "int" else ""
        spreading.append(f"{name}[at + along] = {sign}{spelled(part)}")
        loads |= {use: ColumnLoad(f"{sign}{name}[{{}}]", offset) for use, offset in uses.items()}
    loaded = {term: python.format(place_in_plane(offset)) for term, (python, offset) in loads.items()}

    before, inside = [HIDDEN_ONE], list[str]()
    columns = Columns(ground.terms, loads, form)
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
    inside += [
        f"new_{slot} = ({spelled(term)} - LOW_{slot}) ^ MASK_{slot}" for slot, term in zip(written, values, strict=True)
    ]
    inside += drafting
    inside.append(f"stuck = stuck | {spelled(stuck)}")
    source = FORM_FUNCTIONS.format(
        form=form,
        before="\n    ".join(before),
        inside="\n        ".join(inside),
        spreading="; ".join(spreading or ["pass"]),
    )
    return source, planes
