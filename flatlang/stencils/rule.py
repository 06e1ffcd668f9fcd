"""Takes a program's `on cell` and a made world's namespace, and leaves a stencil that fits that world, if any can."""

from __future__ import annotations

from collections import ChainMap, Counter, deque
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeVar

from flatlang.base.subset import parse_python
from flatlang.engine.beats import Beat
from flatlang.engine.fast_paths import cell_variables
from flatlang.engine.tiers import Generated
from flatlang.language.code import Code, Obstacle, exact_form
from flatlang.language.types import REAL, Type
from flatlang.stencils.ground import BEATS, Ground
from flatlang.stencils.rows import kernel_source, row_source
from flatlang.stencils.running import RunningSums
from flatlang.stencils.sharing import split
from flatlang.stencils.terms import ON_COLUMN, ON_ROW, Term, in_order
from flatlang.stencils.tracing import Tracer
from flatlang.stencils.values import SURE_ERROR, Refusal, any_holds, as_term
from flatlang.stencils.words import STRIDES, SlicedRule, sliced_rule

Made = TypeVar("Made")

# LLVM takes about a second over a row of this many terms.
MOST_TERMS = 2500
KEPT_STENCILS = 8
# A script variable is built in until it has had this many values. From then on it is read at each tick.
BUILT_IN_VALUES = 2
STAND_INS = {"real": 0.5, "bool": True, "text": "a", "point": (1, 1), "range": (0, 1)}


@dataclass(eq=False)
class Stencil:
    """`on cell` as straight code over a row of cells."""

    functions: Generated
    reach: int  # how far from `here` it reads
    inputs: int  # how many numbers it reads that may change between ticks
    planes: dict[str, str]  # the format of each buffer that it needs, besides one for each slot
    counts_agents: bool
    may_stick: bool  # whether it may leave a tick to the plain engine


class Form(NamedTuple):
    """The rows of one phase, in the ticks in which a test holds."""

    phase: int
    test: Term
    source: str
    planes: dict[str, str]
    reach: int
    may_stick: bool


class CellRule:
    def __init__(self, code: Code) -> None:
        self._handler, self._outline = code.functions["on_cell"], code.outline
        self._variables = code.analysed(cell_variables)
        self._made: deque[tuple[dict[str, bytes], Stencil | Obstacle]] = deque(maxlen=KEPT_STENCILS)
        self._sliced: deque[tuple[dict[str, bytes], SlicedRule | Obstacle]] = deque(maxlen=KEPT_STENCILS)

    def known(self, names: Mapping[str, Any]) -> Stencil | Obstacle | None:
        """What an earlier call of `stencil` gave, if it still holds."""
        return _still_true(self._made, names)

    def known_sliced(self, names: dict[str, Any], beats: list[Beat]) -> SlicedRule | Obstacle | None:
        return _still_true(self._sliced, ChainMap({BEATS: beats}, names))

    def sliced(self, names: dict[str, Any], beats: list[Beat]) -> SlicedRule | Obstacle:
        """Every variable is built in, and so is each beat."""
        ground, traces = Ground(self._outline, names | {BEATS: beats}, (), len(STRIDES) - 1), []
        try:
            for beat in range(len(beats)):
                ground.beat = beat
                new = (tracer := Tracer(ground)).trace(self._handler, 0)
                traces.append((new, ground.terms.binary("|", tracer.checks.faults(), tracer.checks.doubts())))
                if BEATS not in ground.assumed:
                    break
            self._sliced.appendleft((ground.assumed, sliced_rule(ground, traces)))
        except Refusal as refusal:
            self._sliced.appendleft((ground.assumed | self._missing(names), Obstacle(self._handler.span, str(refusal))))
        return self._sliced[0][1]

    def _missing(self, names: Mapping[str, Any]) -> dict[str, bytes]:
        return {each.symbol: exact_form(None) for each in self._variables if each.symbol not in names}

    def stencil(self, names: Mapping[str, Any]) -> Stencil | None:
        if (made := self.known(names)) is None:
            values = Counter(name for name, _ in {pair for assumed, _ in self._made for pair in assumed.items()})
            loose = {
                each.symbol for each in self._variables if each.type == REAL or values[each.symbol] >= BUILT_IN_VALUES
            }
            self._made.appendleft(self._best(names, loose))
            made = self._made[0][1]
        return made if isinstance(made, Stencil) else None

    def obstacle(self, names: Mapping[str, Any]) -> Obstacle | None:
        """For a script that has not run. What only a run can tell is taken to be small."""
        guesses = {variable.symbol: _stand_in(variable.type) for variable in self._variables}
        _, made = self._best(ChainMap(dict(names), guesses), {variable.symbol for variable in self._variables})
        # An error may be the fault of a guess.
        return made if isinstance(made, Obstacle) and made.reason != SURE_ERROR else None

    def _best(self, names: Mapping[str, Any], loose: Collection[str]) -> tuple[dict[str, bytes], Stencil | Obstacle]:
        ground, forms = Ground(self._outline, names, loose), list[Form]()
        try:
            for phase in range(self._outline.phases):
                forms += self._traced(tracer := Tracer(ground), phase, len(forms))
            return ground.assumed, _stencil(ground, forms)
        except Refusal as refusal:
            if loose:
                return self._best(names, ())
            return ground.assumed | self._missing(names), Obstacle(tracer.span or self._handler.span, str(refusal))

    def _traced(self, tracer: Tracer, phase: int, first: int) -> list[Form]:
        ground, terms = tracer.ground, tracer.terms
        old = {slot: as_term(tracer.state[slot]) for _, slot in ground.slots()}
        new = tracer.trace(self._handler, phase)
        tracer.span = tracer.handler_span
        changed = any_holds(terms, [terms.negated(terms.binary("==", new[slot], old[slot])) for slot in new])
        faults = tracer.checks.faults()
        stuck = terms.binary("|", faults, tracer.checks.doubts())
        used, running = in_order([*new.values(), changed, stuck]), RunningSums(ground, phase)
        roots = running.shortened([*new.values(), stuck])
        if len(in_order(roots)) > MOST_TERMS:
            raise Refusal("does too much for each cell")
        may_stick = stuck is not terms.false
        if not self._outline.bounded:
            may_stick |= self._outline.updates_by_place or self._outline.updates_at_random
            may_stick |= _may_disturb_space(ground, terms.binary("|", changed, faults))
        reach = max((abs(step) for term in used if term in ground.reads for step in ground.reads[term]), default=0)
        forms = []
        for number, (test, (*values, flag)) in enumerate(split(terms, roots), first):
            source, planes = row_source(ground, dict(zip(new, values, strict=True)), flag, number, running.planes)
            forms.append(Form(phase, test, source, planes, reach, may_stick))
        return forms


def _still_true(kept: Iterable[tuple[dict[str, bytes], Made]], names: Mapping[str, Any]) -> Made | None:
    now = cache(lambda name: exact_form(names.get(name)))
    return next((made for assumed, made in kept if all(now(name) == form for name, form in assumed.items())), None)


def _stencil(ground: Ground, forms: list[Form]) -> Stencil:
    source = kernel_source(ground, [(form.phase, form.test) for form in forms]) + "".join(form.source for form in forms)
    functions = Generated(parse_python(source), "<stencil>")
    planes = {name: format for form in forms for name, format in form.planes.items()}
    reach, may_stick = max(form.reach for form in forms), any(form.may_stick for form in forms)
    return Stencil(functions, reach, len(ground.inputs), planes, bool(ground.counted), may_stick)


def _may_disturb_space(ground: Ground, disturbs: Term) -> bool:
    """If it may, one empty cell tells of all, so the kernel tries one in each tick."""
    left = ground.terms.replaced(disturbs, ground.blanks(set(ground.reads.values())))
    if left.depends & (ON_COLUMN | ON_ROW):
        raise Refusal("may change some empty cells and not others, in an unbounded world")
    return left is not ground.terms.false


def _stand_in(type: Type) -> object:
    if type.name in ("list", "dict"):
        items = [_stand_in(item) for item in type.items]
        return items * 10 if type.name == "list" else {items[0]: items[1]}
    return STAND_INS.get(type.name, 1 if type.name == "int" else 0)
