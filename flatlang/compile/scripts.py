"""Takes a function that only the script runs, and leaves the form of it that suits CPython.

Its loops count their turns. Now and then each asks `pace` whether to hand the remaining ones over to machine code.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from flatlang.analysis import effects
from flatlang.base.diagnostics import Span
from flatlang.base.limits import COLLECTION_LENGTH
from flatlang.compile.detours import with_detours
from flatlang.compile.glue import python_object
from flatlang.compile.inlining import USUAL_CASES, filled, inlined
from flatlang.compile.loops import wants_first_only
from flatlang.compile.outlining import (
    OutlinedLoop,
    edits_anything,
    is_bulky,
    is_worth_a_call,
    mentions,
    outlined,
    sure_requests,
    turns_over_world,
)
from flatlang.compile.python import Tables, Writer, assign, call, constant, name
from flatlang.language import ir
from flatlang.language.code import FINISHED, RETURNED, Code, Loop
from flatlang.language.primitives import Changes, Reads
from flatlang.language.types import BOOL, INT, NOTHING, RANGE, TEXT
from flatlang.language.values import PRINTED_AS_IS, python_type

# What script code calls in place of these: the host picks the path by the size of the job.
FROM_SCRIPT = {
    "send_text": "send_from_script",
    "read_int": "read_any_int",
    "agents_of": "agents_from_script",
    "shuffle": "shuffle_from_script",
    "shuffled": "shuffled_from_script",
}
# These may look at every cell.
SURVEYS = ("marked", "count_marked", "pick_marked", "vacant")
# Turns of a loop that a call counts as. The last is more than any amount of warming up.
CALL_WEIGHT, UNKNOWN_WEIGHT = 5, 2**40

POLLING = "if (turns := turns + 1) > due: due = keep_turning()"
PACING = f"""
if (turns := turns + 1) > due and not (due := pace(SYMBOL, due, WALK, BULKY)):
    if outcome := hand_over(SYMBOL, WALK, BULKY, PLAIN):
        ending, returned, CHANGED = outcome
        if ending == {RETURNED}: return returned
        if ending == {FINISHED}: break
        continue
"""
WHOLE = f"""
if entry := whole(SYMBOL, TURNS):
    ending, returned, CHANGED = entry(*PLAIN)
    if ending == {RETURNED}: return returned
"""
# CPython adds to a text in place if one local alone holds it. Memory is looked at about once in a long stretch.
GROWING = f"""
kept_x = TARGET
kept_y = TAIL
if (kept_z := len(kept_x) + len(kept_y)) > {COLLECTION_LENGTH} or kept_z ^ len(kept_x) > LONG_COLLECTION:
    check_length(kept_z, SHARED_BYTES)
TARGET = ""
kept_x += kept_y
TARGET = kept_x
kept_x = None
"""
MEASURED = "kept_x if len(kept_x := TEXT) < SHORT_COLLECTION else check_length(len(kept_x), 0) or kept_x"
RESUMING = """
taken = 0
paused = False
while taken == 0 or (not (paused := pausing) and GOES_ON):
    poll()
    ITEM = NEXT
    taken += 1
"""


def _tuple(symbols: list[str], context: type[ast.expr_context] = ast.Load) -> ast.expr:
    return ast.Tuple([ast.Name(symbol, context()) for symbol in symbols], context())


class ScriptWriter(Writer):
    def __init__(
        self,
        function: ir.Function,
        site: Callable[[Span], int],
        code: Code,
        tables: Tables,
        own: set[ir.Function],
        is_inner: bool,
    ) -> None:
        super().__init__(function := with_detours(function), site, code, tables)
        self._own, self._mentions = own, mentions(function)
        # Copying a list to machine code pays only if the next visit finds it unchanged.
        self._lists_settled = function.is_top
        self._is_inner = is_inner  # a loop around this place may be handed over

    def _statement(self, statement: ir.Statement) -> list[ast.stmt]:
        match statement:
            case ir.Assign(variable=text, value=ir.Primitive(name="joined", arguments=[start, tail]) as value):
                if text.type == TEXT and isinstance(start, ir.Load) and start.variable is text:
                    held = f"grown{next(self._serials)}"
                    growing = filled(GROWING, TARGET=self._stored(text), TAIL=self._value(tail), kept_x=held)
                    self._place(growing[0], start.span)
                    self._place(growing[2], value.span)
                    return growing
            case ir.Evaluate(value=ir.Primitive(name=primitive) as value) if primitive in USUAL_CASES:
                self._place(written := self._inlined(value), value.span)
                return [written]
        return super()._statement(statement)

    def _primitive(self, primitive: ir.Primitive) -> ast.expr:
        if primitive.name in USUAL_CASES and primitive.type != NOTHING:
            written = self._inlined(primitive)
            assert isinstance(written, ast.Expr)
            return written.value
        if primitive.name in ("write", "formatted") and (text := self._interpolated(primitive)):
            return call("printing", text) if primitive.name == "write" else self._measured(text, primitive)
        return call(FROM_SCRIPT.get(primitive.name, primitive.name), *self._arguments(primitive))

    def definition(self, symbol: str) -> ast.FunctionDef:
        definition = super().definition(symbol)
        for node in [*ast.walk(definition)] if Reads.ALL_CELLS in self._function.effects else ():
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in SURVEYS:
                node.func, node.args = ast.copy_location(name("survey"), node), [node.func, *node.args]
        return definition

    def _interpolated(self, primitive: ir.Primitive) -> ast.expr | None:
        """As an f-string, if Python writes its values as a script does."""
        number, *values = primitive.arguments
        assert isinstance(number, ir.Constant)
        if not all(value.type.name in PRINTED_AS_IS for value in values):
            return None
        holes = (ast.FormattedValue(self._value(value), -1, None) for value in values)
        form = self._code.forms[number.value]
        return ast.JoinedStr([constant(part) if isinstance(part, str) else next(holes) for part in form])

    def _measured(self, text: ast.expr, primitive: ir.Primitive) -> ast.expr:
        if all(value.type != TEXT for value in primitive.arguments):
            return text
        (written,) = filled(MEASURED, TEXT=text)
        assert isinstance(written, ast.Expr)
        return written.value

    def _inlined(self, primitive: ir.Primitive) -> ast.stmt:
        later = ir.walk(primitive.arguments[1:])
        is_orderly = not any(isinstance(each, ir.Call) and Changes.VARIABLE in each.function.effects for each in later)
        return inlined(primitive.name, self._arguments(primitive), f"kept{next(self._serials)}", is_orderly)

    def _callee(self, calling: ir.Call) -> ast.expr:
        function = calling.function
        reads_lists, is_own = Reads.SCRIPT_LIST in function.effects, function in self._own
        stays = effects.is_script_code(function.effects) or any(map(is_bulky, calling.arguments))
        if stays or (reads_lists and not self._lists_settled) or not is_worth_a_call(function, is_own):
            return name(function.symbol)
        # The script's own functions hand over their loops, and their calls of one another.
        is_paced = is_own and not (reads_lists and function.recursive)
        weight = UNKNOWN_WEIGHT if effects.LOOP in function.effects and not is_paced else CALL_WEIGHT
        return call("tier", constant(function.symbol), constant(weight))

    # ---- Loops

    def _loop(self, loop: ir.For | ir.While) -> list[ast.stmt]:
        if isinstance(loop, ir.For) and (
            getattr(loop.source, "name", "") in ("sides", "around") or wants_first_only(loop)
        ):
            return super()._loop(loop)
        paced = self._paced_loop(loop)
        if not (turns := turns_over_world(loop)) or sure_requests(loop):
            return paced
        # Machine code lists the agents too, as the only turn of a loop around this one.
        once = ir.While(loop.span, ir.Constant(loop.span, BOOL, False), [loop])
        outline = outlined(once, f"loop{next(self._serials)}_{self._function.symbol}", self._mentions)
        if not outline or outline.others or outline.callees_assign or any(map(is_bulky, outline.function.parameters)):
            return paced
        (choice,) = filled(WHOLE, TURNS=self._value(turns), **self._handing(once, outline, None, constant(0)))
        assert isinstance(choice, ast.If)
        choice.orelse = paced
        return [choice]

    def _paced_loop(self, loop: ir.For | ir.While) -> list[ast.stmt]:
        serial = next(self._serials)
        symbol, due, walk = f"loop{serial}_{self._function.symbol}", f"due{serial}", f"walk{serial}"
        outline = outlined(loop, symbol, self._mentions)
        self._globals["turns"] = None
        around = self._lists_settled, self._is_inner
        self._lists_settled = self._lists_settled and not edits_anything([loop])
        self._is_inner |= outline is not None
        body = self._block(loop.body)
        self._lists_settled, self._is_inner = around
        if isinstance(loop, ir.While):
            source, opening, first = None, [assign(walk, constant(None))], constant(0)
        else:
            source = ir.Variable("", loop.source.type, loop.span, f"source{serial}")
            opening, first, entering = self._walk(loop, source, walk)
            body[:0] = entering
        if outline:
            body[:0] = filled(PACING, due=due, WALK=walk, **self._handing(loop, outline, source, first))
            opening += filled(f"{due} = turns + stride_{symbol}")
        else:
            body[:0] = filled(POLLING, due=due)
            opening += filled(f"{due} = turns + 10")
        if isinstance(loop, ir.While):
            return [*opening, ast.While(self._value(loop.condition), body, [])]
        return [*opening, ast.For(ast.Name(loop.variable.symbol, ast.Store()), name(walk), body, [])]

    def _walk(self, loop: ir.For, source: ir.Variable, walk: str) -> tuple[list[ast.stmt], ast.expr, list[ast.stmt]]:
        """What starts the loop, how far it has come, and what starts a turn."""
        item, items = loop.variable.symbol, source.symbol
        if _is_over_cells(loop):
            source.type = RANGE
            opening = filled(f"{items} = (0, cell_total() - 1); {walk} = iter(range({items}[1] + 1))")
            return opening, name(item), filled(f"{item} = place_in_reading_order({item})")
        opening = [assign(items, self._read_only(loop.source))]
        if source.type == RANGE:
            return opening + filled(f"{walk} = iter(range({items}[0], add({items}[1], 1)))"), name(item), []
        position = call("position_in", name(items), name(walk))
        return opening + filled(f"{walk} = iter({items})"), position, []

    def _handing(
        self, loop: ir.For | ir.While, outline: OutlinedLoop, source: ir.Variable | None, first: ast.expr
    ) -> dict[str, ast.expr]:
        """Notes the loop in the code, and gives the parts of a call of it."""
        function, code = outline.function, self._code
        handed = [*function.parameters, *([source] if source else [])]
        bulky, plain = [each for each in handed if is_bulky(each)], [each for each in handed if not is_bulky(each)]
        copies = {f"{function.symbol}_{each.symbol}": each for each in bulky}
        code.annotations |= {copy: python_object(variable.type) for copy, variable in copies.items()}
        code.constants[f"stride_{function.symbol}"] = 0
        native = replace(
            function, parameters=[ir.Variable("", INT, loop.span, "first"), *plain], result=self._function.result
        )
        writer = partial(LoopWriter, native, self._site, code, self._tables, outline, source, copies)
        code.loops[function.symbol] = Loop(
            lambda: writer().definition(function.symbol),
            list(copies),
            [variable.symbol for variable in outline.others],
            [*map(python_object, outline.edited)],
            requests=sure_requests(loop),
            is_inner=self._is_inner,
            may_end_early=any(isinstance(piece, ir.Break | ir.Return) for piece in ir.walk(loop.body)),
            sends=any(map(_is_send, ir.walk_bodies(ir.reachable(function)))),
        )
        return {
            "SYMBOL": constant(function.symbol),
            "BULKY": _tuple([variable.symbol for variable in bulky]),
            "PLAIN": ast.Tuple([first, *(name(variable.symbol) for variable in plain)], ast.Load()),
            "CHANGED": _tuple([*map(self._stored, outline.changed)], ast.Store),
        }


def _is_over_cells(loop: ir.For) -> bool:
    return isinstance(loop.source, ir.Primitive) and loop.source.name == "all_cells"


class LoopWriter(Writer):
    """Writes the remaining turns of a loop, from the `first`, as a function for machine code.

    That gives how the loop ended, or how many turns it took before it was paused; what it returned; and the variables.
    """

    def __init__(
        self,
        function: ir.Function,
        site: Callable[[Span], int],
        code: Code,
        tables: Tables,
        outline: OutlinedLoop,
        source: ir.Variable | None,
        copies: dict[str, ir.Variable],
    ) -> None:
        super().__init__(function, site, code, tables)
        self._changed, self._source, self._copies = outline.changed, source.symbol if source else "", copies

    def _result(self) -> str:
        changed = ", ".join(python_type(variable.type) for variable in self._changed)
        return f"tuple[int, {python_type(self._function.result)}, tuple[{changed or '()'}]]"

    def _stored(self, variable: ir.Variable) -> str:
        return variable.symbol if variable in self._changed else super()._stored(variable)

    def _ending(self, ending: ast.expr, value: ir.Expression | None = None) -> ast.stmt:
        returned = self._value(value) if value else self._stand_in(self._function.result)
        return ast.Return(ast.Tuple([ending, returned, _tuple([each.symbol for each in self._changed])], ast.Load()))

    def _statement(self, statement: ir.Statement) -> list[ast.stmt]:
        if isinstance(statement, ir.Return):
            return [self._ending(constant(RETURNED), statement.value)]
        if statement is not self._function.body[0]:
            return super()._statement(statement)
        assert isinstance(statement, ir.For | ir.While)
        *opening, loop = filled(RESUMING, **self._steps(statement))
        assert isinstance(loop, ast.While)
        loop.body += self._block(statement.body)
        copying = [assign(variable.symbol, name(copy)) for copy, variable in self._copies.items()]
        return [*copying, *opening, loop, self._ending(ast.IfExp(name("paused"), name("taken"), constant(FINISHED)))]

    def _steps(self, loop: ir.For | ir.While) -> dict[str, ast.expr | str]:
        if isinstance(loop, ir.While):
            return {"GOES_ON": self._value(loop.condition), "ITEM": "_", "NEXT": "taken"}
        at, source = ast.BinOp(name("first"), ast.Add(), name("taken")), name(self._source)
        if _is_over_cells(loop) or loop.source.type == RANGE:
            goes_on = ast.Compare(at, [ast.LtE()], [ast.Subscript(source, constant(1), ast.Load())])
            item = call("place_in_reading_order", at) if _is_over_cells(loop) else at
        else:
            goes_on, item = ast.Compare(at, [ast.Lt()], [call("len", source)]), ast.Subscript(source, at, ast.Load())
        return {"GOES_ON": goes_on, "ITEM": loop.variable.symbol, "NEXT": item}


def _is_send(piece: ir.Piece) -> bool:
    return isinstance(piece, ir.Primitive) and piece.name == "send_text"
