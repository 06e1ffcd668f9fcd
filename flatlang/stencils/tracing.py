"""Takes `on cell` as a typed tree and leaves terms for the cell's new numbers, and for whether it meets an error.

Calls are followed, loops unrolled, and both sides of a branch taken and merged.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from flatlang.base.diagnostics import Span
from flatlang.language import ir
from flatlang.language.outline import WORLD
from flatlang.stencils import primitives
from flatlang.stencils.checking import Checks
from flatlang.stencils.ground import Ground
from flatlang.stencils.terms import Term
from flatlang.stencils.values import (
    LONGEST_LIST,
    SURE_ERROR,
    Item,
    Known,
    Refusal,
    Value,
    Varying,
    as_term,
    either,
    items_of,
    lifted,
    plain,
)

# Statements and expressions traced, counting each turn of a loop. It allows a few for each cell in reach.
MOST_STEPS = 120_000

# A state holds the locals, each slot's new number by the slot, and these.
DRAWS, RESULT = "draws", "result"
State = dict[ir.Variable | int | str, Value]


@dataclass
class Exit:
    """A `break`, `continue` or `return`. It is taken if its test holds and no earlier exit was taken."""

    kind: type[ir.Statement]
    test: Term
    reached: Term
    state: State


class Tracer:
    def __init__(self, ground: Ground) -> None:
        self.ground, self.terms = ground, ground.terms
        self.checks = Checks(self.terms)
        self.state: State = {slot: ground.code_at(field, slot, (0, 0)) for field, slot in ground.slots()}
        self.state[DRAWS] = self.terms.zero
        self.span: Span | None = None  # of the piece being traced
        self.handler_span: Span | None = None  # of the first handler that was called
        self._exits: list[Exit] = []
        self._is_going = True  # false once every way here has left by an exit
        self._steps = 0

    def trace(self, handler: ir.Function, phase: int) -> dict[int, Term]:
        if any(field.is_list for field in self.ground.outline.cells.values()):
            raise Refusal("has cells that hold lists")
        self._call(handler, [self.ground.here, (self.terms.zero, self.terms.zero), self.terms.constant(phase)])
        new = {slot: as_term(self.state[slot]) for _, slot in self.ground.slots()}
        # A number that is out of its range has raised the flag, and must still fit the draft.
        ranged = {slot: self.ground.ends(field) for field, slot in self.ground.slots() if field.ranged}
        return new | {slot: self.terms.clamped(new[slot], *ends) for slot, ends in ranged.items()}

    def _step(self, piece: ir.Piece) -> None:
        self.span = piece.span
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise Refusal("does too much for each cell")

    # ---- Branches and exits

    def _branch(self, test: Term, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        if test.is_constant:
            return yes() if test.detail else no()
        terms, checks, span = self.terms, self.checks, self.span
        state, reached, exits = self.state, checks.reached, len(self._exits)
        going = []
        for holds, side in ((test, yes), (terms.negated(test), no)):
            self.state, checks.reached, self._is_going = dict(state), terms.binary("&", reached, holds), True
            first, value = len(self._exits), side()
            for exit in self._exits[first:]:
                exit.test = terms.binary("&", holds, exit.test)
            if self._is_going:
                going.append((self.state, checks.reached, value))
        self._is_going, self.span = bool(going), span
        if len(going) < 2:
            self.state, checks.reached, value = going[0] if going else (state, terms.false, None)
            return value
        self.state = self._merged(test, going[0][0], going[1][0])
        checks.reached = reached if len(self._exits) == exits else terms.binary("|", going[0][1], going[1][1])
        return either(terms, test, going[0][2], going[1][2])

    def _merged(self, test: Term, yes: State, no: State) -> State:
        merged: State = {}
        for key in filter(no.__contains__, yes):
            try:
                merged[key] = either(self.terms, test, yes[key], no[key])
            except Refusal:
                # A local that is never read again does no harm.
                if not isinstance(key, ir.Variable):
                    raise
        return merged

    def _leave(self, kind: type[ir.Statement]) -> None:
        self._exits.append(Exit(kind, self.terms.true, self.checks.reached, dict(self.state)))
        self._is_going = False

    def _until(self, kind: type[ir.Statement], run: Callable[[], object]) -> None:
        """Runs code at whose end the exits of this kind arrive."""
        terms, checks = self.terms, self.checks
        first, reached = len(self._exits), checks.reached
        run()
        arriving: list[Exit] = []
        for exit in self._exits[first:]:
            if exit.kind is kind:
                arriving.append(exit)
                self._exits.remove(exit)
            for earlier in () if exit.kind is kind else arriving:
                exit.test = terms.binary("&", terms.negated(earlier.test), exit.test)
        for exit in reversed(arriving):
            self.state = self._merged(exit.test, exit.state, self.state) if self._is_going else exit.state
            checks.reached = terms.binary("|", exit.reached, checks.reached) if self._is_going else exit.reached
            self._is_going = True
        if len(self._exits) == first:
            checks.reached = reached

    def _call(self, function: ir.Function, arguments: list[Value]) -> Value:
        if function.recursive:
            raise Refusal("calls a function that calls itself")
        self.handler_span = self.handler_span or (function.span if function.event else None)
        outer, self.state = self.state, self._lasting() | dict(zip(function.parameters, arguments, strict=True))
        self._until(ir.Return, partial(self._block, function.body))
        if not self._is_going:
            raise Refusal(SURE_ERROR)
        result, self.state = self.state.get(RESULT), outer | self._lasting()
        return result

    def _lasting(self) -> State:
        return {key: value for key, value in self.state.items() if key == DRAWS or isinstance(key, int)}

    # ---- Statements

    def _block(self, statements: list[ir.Statement]) -> None:
        for statement in statements:
            if self._is_going:
                self._statement(statement)

    def _statement(self, statement: ir.Statement) -> None:
        self._step(statement)
        match statement:
            case ir.Assign(variable=variable, value=value):
                self._assign(variable, self.value(value))
            case ir.WriteField(field=field) if field.type.items:
                raise Refusal("uses a list or a tuple in a field")
            case ir.WriteField(field=field, value=value, drafted=True):
                codes = self.ground.codes(self.value(value))
                if field.ranged:
                    self.checks.fail_unless(self.terms.between(codes[0], *self.ground.ends(field)))
                self.state.update(enumerate(codes, field.slot))
            case ir.Fail() | ir.Evaluate(value=ir.Primitive(name="fail" | "mistake")):
                self.checks.fail_unless(self.terms.false)
                self._is_going = False
            case ir.Evaluate(value=ir.Primitive(name="collect", arguments=[ir.Load() as items, item])):
                added = Item(self.terms.true, self.value(item))
                self._assign(items.variable, [*items_of(self.terms, self.value(items)), added])
            case ir.Evaluate(value=value):
                self.value(value)
            case ir.If(condition=condition, then=then, otherwise=otherwise):
                self._branch(
                    as_term(self.value(condition)), *(partial(self._block, each) for each in (then, otherwise))
                )
            case ir.For():
                self._until(ir.Break, partial(self._for, statement))
            case ir.While():
                self._until(ir.Break, partial(self._while, statement))
            case ir.Return(value=value):
                self._assign(RESULT, self.value(value) if value else None)
                self._leave(ir.Return)
            case ir.Break() | ir.Continue():
                self._leave(type(statement))
            case _:
                raise Refusal("asks an agent")

    def _assign(self, key: ir.Variable | str, value: Value) -> None:
        self.state[key] = value

    def _for(self, loop: ir.For) -> None:
        source = self.value(loop.source)
        items = self._numbers(*source) if isinstance(source, tuple) else items_of(self.terms, source)

        def turn(value: Value) -> None:
            self._assign(loop.variable, value)
            self._until(ir.Continue, partial(self._block, loop.body))

        for is_there, value in items:
            if self._is_going:
                self._branch(is_there, partial(turn, value), lambda: None)

    def _numbers(self, low: Term, high: Term) -> list[Item]:
        if high.high - low.low >= LONGEST_LIST:
            raise Refusal(f"has a loop that may take more than {LONGEST_LIST} turns")
        numbers = map(self.terms.constant, range(low.low, high.high + 1))
        return [Item(self.terms.between(number, low, high), number) for number in numbers]

    def _while(self, loop: ir.While) -> None:
        while self._is_going and (test := self.value(loop.condition)) is not self.terms.false:
            if test is not self.terms.true:
                self.span = loop.condition.span
                raise Refusal("has a `while` whose turns differ from cell to cell")
            self._until(ir.Continue, partial(self._block, loop.body))

    # ---- Expressions

    def value(self, expression: ir.Expression) -> Value:
        self._step(expression)
        if any(each.name in ("tuple", "set") for each in expression.type.parts()):
            raise Refusal("uses a tuple or a set")
        match expression:
            case ir.Constant(value=value):
                return lifted(self.terms, value)
            case ir.Load(variable=variable) if variable.shared:
                return self.ground.variable(variable)
            case ir.Load(variable=variable):
                if variable not in self.state:
                    raise Refusal("keeps a text of several characters, or a dict, that differs from cell to cell")
                return self.state[variable]
            case ir.Bind(variable=variable, value=value):
                self._assign(variable, self.value(value))
                return self.state[variable]
            case ir.ReadField(field=field) if field.type.items:
                raise Refusal("uses a list or a tuple in a field")
            case ir.ReadField(field=field) if field.owner == WORLD:
                return self.ground.world_field(field)
            case ir.ReadField(field=field, holder=holder) if field.owner == "cell":
                offset, self.span = self.value(holder), expression.span
                assert isinstance(offset, tuple)
                return self.ground.read(field, offset)
            case ir.Call(function=function, arguments=arguments):
                return self._call(function, self._values(expression, arguments))
            case ir.Operation():
                return self._operation(expression)
            case ir.Primitive(name=name, arguments=arguments):
                primitives.admit(self, expression)
                values = self._values(expression, arguments)
                return primitives.primitive(self, name, values, [argument.type for argument in arguments])
        raise Refusal("looks at agents")

    def _values(self, whole: ir.Expression, parts: list[ir.Expression]) -> list[Value]:
        values = [self.value(part) for part in parts]
        self.span = whole.span
        return values

    def _operation(self, operation: ir.Operation) -> Value:
        symbol, operands = operation.operator, operation.operands
        if symbol in ("and", "or"):
            return self._shortcut(symbol, operands)
        if symbol == "if":
            return self._branch(as_term(self.value(operands[0])), *(partial(self.value, each) for each in operands[1:]))
        values, types = self._values(operation, operands), [operand.type for operand in operands]
        match symbol, values:
            case "pair", [first, second]:
                return (as_term(first), as_term(second))
            case "item", [tuple() as pair, Term() as index]:
                return as_term(pair[index.detail])
            case "list", _:
                return [Item(self.terms.true, value) for value in values]
            case "dict", _:
                try:
                    known = list(map(plain, values, types))
                except Varying:
                    raise Refusal("makes a dict that differs from cell to cell") from None
                return Known(dict(zip(known[::2], known[1::2], strict=True)))
        return primitives.operation(self, symbol, values, types)

    def _shortcut(self, symbol: str, operands: list[ir.Expression]) -> Value:
        first = as_term(self.value(operands[0]))
        if len(operands) == 1:
            return first
        rest = partial(self._shortcut, symbol, operands[1:])
        if symbol == "and":
            return self._branch(first, rest, lambda: self.terms.false)
        return self._branch(first, lambda: self.terms.true, rest)

    def draw(self, count: int) -> list[Term]:
        """The numbers of the cell's next draws."""
        first = as_term(self.state[DRAWS])
        self.state[DRAWS] = self.terms.binary("+", first, count)
        # Branches that shut one another out then share their draws.
        first = self.terms.replaced(first, self.terms.implied_by(self.checks.reached))
        return [self.terms.binary("+", first, later) for later in range(count)]
