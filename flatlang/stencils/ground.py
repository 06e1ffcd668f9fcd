"""What traced code reads: cells by their offset from `here`, the world's settings, and values fixed for a tick."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import cache, partial, reduce
from typing import Any

from flatlang.base.limits import AGENTS
from flatlang.language import ir
from flatlang.language.code import exact_form
from flatlang.language.outline import Field, Outline, code_range
from flatlang.language.types import REAL
from flatlang.stencils.kernel.buffers import STENCIL_EDGE, STENCIL_REACH
from flatlang.stencils.terms import EVERY_INT, ON_CELLS, ON_COLUMN, ON_ROW, STORED_REAL, Interval, Term, Terms
from flatlang.stencils.values import Pair, Refusal, Value, as_term, equal, first_that_holds, lifted

Offset = tuple[int, int]

# Where the names hold the beats of `on tick`, if the world's own fields are to be built in.
BEATS = "the beats"


def place_in_plane(offset: Offset) -> str:
    return f"at + along + {offset[0]} + {offset[1]} * PLANE_PITCH"


class Ground:
    """`names` is a world's namespace. Script variables are built in as constants, but for those that are `loose`."""

    def __init__(
        self, outline: Outline, names: Mapping[str, Any], loose: Collection[str], reach: int = STENCIL_REACH
    ) -> None:
        self._reach = reach
        self.terms = terms = Terms(names)
        self.outline, self.names, self._loose = outline, names, loose
        self.assumed: dict[str, bytes] = {}  # all that was built in
        self.beat: int | None = None  # the rank of the one whose fields are built in
        self.inputs: dict[str, Term] = {}  # by the Python that works each out at the start of a tick
        self.reads: dict[Term, Offset] = {}
        self._reals: dict[Term, Term] = {}  # by their bits
        self.counted: set[int] = set()  # the kinds whose agents it counts
        self.size = (self.setting("width"), self.setting("height"))
        ends = [(0, side - 1) if outline.bounded else (-STENCIL_EDGE, STENCIL_EDGE) for side in self.size]
        self.here = (
            terms.code("x + along", int, ends=ends[0], depends=ON_COLUMN),
            terms.code("y", int, ends=ends[1], depends=ON_ROW),
        )

    def setting(self, name: str) -> Any:
        if name not in self.assumed:
            self.assumed[name] = exact_form(self.names[name])
        return self.names[name]

    # ---- Values that are the same for every cell

    def input(self, python: str, type: str, ends: Interval = EVERY_INT) -> Term:
        if type == "real":
            return self.terms.code("real_of_bits({})", float, self.input(f"bits_of_real({python})", "int"))
        if type == "bool":
            return self.terms.binary("==", self.input(f"int({python})", "int", (0, 1)), 1)
        if type not in ("int", "enum", "direction"):
            raise Refusal(f"reads a `var` that holds a value of the type `{type}`")
        if python not in self.inputs:
            self.inputs[python] = self.terms.code(f"stencil_inputs[{len(self.inputs)}]", int, ends=ends)
        return self.inputs[python]

    def variable(self, variable: ir.Variable) -> Value:
        if variable.symbol not in self.names:
            raise Refusal(f"reads `{variable.name}` before it has a value")
        if variable.symbol in self._loose and variable.type.name in ("int", "bool", REAL.name):
            return self.input(variable.symbol, variable.type.name)
        return lifted(self.terms, self.setting(variable.symbol))

    def world_field(self, field: Field) -> Value:
        if self.beat is not None and field.symbol in (values := self.setting(BEATS)[self.beat].values):
            return lifted(self.terms, values[field.symbol])
        reading = f"read_{field.symbol}(0)"
        if field.words == 2:
            return (self.input(f"{reading}[0]", "int"), self.input(f"{reading}[1]", "int"))
        return self.input(reading, field.type.name, self.ends(field))

    def ends(self, field: Field) -> Interval:
        low, high = map(self.setting, field.bound_names) if field.ranged else EVERY_INT
        return code_range(field, (low, high))

    # ---- Places

    def wrapped(self, point: Pair) -> Pair:
        x, y = (
            self.terms.binary("%", each, side) if wraps else each
            for each, side, wraps in zip(point, self.size, self.outline.wraps, strict=True)
        )
        return (x, y)

    def inside(self, point: Pair) -> Term:
        terms = self.terms
        if all(self.outline.wraps) or not self.outline.bounded:
            return terms.true
        tests = [terms.between(point[axis], 0, self.size[axis] - 1) for axis in (0, 1) if not self.outline.wraps[axis]]
        test = reduce(partial(terms.binary, "&"), tests)
        across, up = (self._offset(point[axis], axis) for axis in (0, 1))
        if across and up and across.is_constant and up.is_constant and not test.is_constant:
            terms.unless[test] = self.blanks([(across.detail, up.detail)])
        return test

    def offset(self, point: Pair) -> Pair:
        across, up = (self._offset(point[axis], axis) for axis in (0, 1))
        if across is None or up is None:
            raise Refusal("reads a cell that is not found by stepping from `here`")
        self.look(max(across.high, up.high, -across.low, -up.low))
        return (across, up)

    def look(self, distance: int) -> None:
        if distance > self._reach:
            raise Refusal(f"may read a cell that is more than {self._reach} from `here`")

    def way_between(self, p: Pair, q: Pair) -> Pair:
        """Give or take whole turns round the world. It is constant if both are at fixed offsets from `here`."""
        offsets = [[self._offset(point[axis], axis) for point in (q, p)] for axis in (0, 1)]
        if any(each is None for pair in offsets for each in pair):
            raise Refusal("relates places that are not found by stepping from `here`")
        across, up = (self.terms.binary("-", *map(as_term, pair)) for pair in offsets)
        return (across, up)

    def _offset(self, coordinate: Term, axis: int) -> Term | None:
        terms, operands = self.terms, coordinate.operands
        if coordinate is self.here[axis]:
            return terms.zero
        if coordinate.operator == "%" and self.outline.wraps[axis] and operands[1] is terms.constant(self.size[axis]):
            return self._offset(operands[0], axis)
        if coordinate.operator in ("+", "-") and (offset := self._offset(operands[0], axis)):
            return terms.binary(coordinate.operator, offset, operands[1])
        if coordinate.operator == "+" and (offset := self._offset(operands[1], axis)):
            return terms.binary("+", offset, operands[0])
        if coordinate.operator == "select":
            yes, no = (self._offset(operand, axis) for operand in operands[1:])
            return terms.select(operands[0], yes, no) if yes and no else None
        # In a world one cell wide, `here` has only one place to be.
        return terms.binary("-", coordinate, 0) if self.here[axis] is terms.zero else None

    # ---- Cells

    def _read(self, python: str, offset: Offset, ends: Interval) -> Term:
        """The Python has a `{}` for the place in a plane."""
        term = self.terms.code(python.format(place_in_plane(offset)), int, ends=ends, depends=ON_CELLS)
        if not term.is_constant:
            self.reads[term] = offset
        return term

    def code_at(self, field: Field, slot: int, offset: Offset) -> Term:
        """One number of a cell."""
        return self._read(f"plane_{slot}[{{}}] + LOW_{slot}", offset, self.ends(field))

    def _count_at(self, kind: int, offset: Offset) -> Term:
        return self._read(f"crowd_{kind}[{{}}]", offset, (0, AGENTS))

    def count(self, kind: int, offset: Pair) -> Term:
        self.counted.add(kind)
        return self._chosen(offset, partial(self._count_at, kind))

    def _chosen(self, offset: Pair, read: Callable[[Offset], Term]) -> Term:
        """What is read at an offset that may differ from cell to cell."""
        terms = self.terms

        @cache
        def found(*offset: Term) -> Term:
            # At a place that was chosen, what is read is chosen alike. So a search need not keep the place itself.
            if tests := [choice[0] for choice in map(terms.as_choice, offset) if choice]:
                test = max(tests, key=lambda each: each.number)
                sides = [
                    choice[1:] if (choice := terms.as_choice(each)) and choice[0] is test else (each, each)
                    for each in offset
                ]
                return terms.select(test, *map(found, *sides))
            across, up = (range(each.low, each.high + 1) for each in offset)
            pair = (offset[0], offset[1])
            choices = [(equal(terms, pair, lifted(terms, (x, y))), read((x, y))) for y in up for x in across]
            return as_term(first_that_holds(terms, choices))

        return found(*offset)

    def default(self, slot: int) -> Term:
        return self.terms.constant(self.setting(f"MASK_{slot}") + self.setting(f"LOW_{slot}"))

    def slots(self) -> list[tuple[Field, int]]:
        return [(field, field.slot + word) for field in self.outline.cells.values() for word in range(field.words)]

    def blanks(self, offsets: Collection[Offset]) -> dict[Term, Term]:
        cells = {self.code_at(field, slot, at): self.default(slot) for field, slot in self.slots() for at in offsets}
        kinds = [kind.number for kind in self.outline.kinds.values() if self.outline.indexed]
        return cells | {self._count_at(kind, at): self.terms.zero for kind in kinds for at in offsets}

    def read(self, field: Field, offset: Pair) -> Value:
        terms = self.terms
        if field.type.name == "agent":
            raise Refusal("uses a cell field that holds an agent")
        codes = [self._chosen(offset, partial(self.code_at, field, field.slot + word)) for word in range(field.words)]
        if field.type == REAL:
            return self._real(codes[0])
        if field.type.name == "bool":
            return terms.binary("==", codes[0], 1)
        return (codes[0], codes[1]) if field.words == 2 else codes[0]

    def _real(self, code: Term) -> Term:
        terms = self.terms
        # Vector lanes choose between reals as well as between their bits, and compare only reals.
        if code.operator == "select" and code not in self._reals:
            self._reals[code] = terms.select(code.operands[0], *map(self._real, code.operands[1:]))
        return self._reals.get(code) or terms.code(STORED_REAL, float, code)

    def codes(self, value: Value) -> list[Term]:
        """The numbers that a cell holds for this value."""
        if isinstance(value, tuple):
            return list(value)
        term = as_term(value)
        if term.kind is float:
            return [self.terms.code("bits_of_real({})", int, self.terms.binary("+", term, 0.0), ends=EVERY_INT)]
        return [self.terms.convert("int", term) if term.kind is bool else term]
