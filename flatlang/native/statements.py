"""Takes a function's tree and the types of its arguments, and leaves its body in LLVM's language."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field

from flatlang.base.subset import LARGEST, Fault, Unwind
from flatlang.native.containers import lists_of
from flatlang.native.emitter import NOTHING, Value, unpacked, whole
from flatlang.native.expressions import Blocked, Expressions, Local, declared_result
from flatlang.native.prelude import STATUS, UNWINDING
from flatlang.native.types import BOOL, INT, NONE, Untranslatable, holds_lists, registers, type_of_annotation
from flatlang.native.unit import Instance, NativeObstacle, Place, Unit

# A loop of at most this many turns is better unrolled than vectorised.
SHORT_LOOP = 16
POLLED_BATCH = 32


@dataclass
class Region:
    """A call or a turn of a loop. Whether it gives back the lists made in it is known only at the function's end."""

    assigned_before: frozenset[str]
    calls: list[tuple[int, str]] = field(default_factory=list)  # for lines left blank, the routine to call
    makes_lists: bool = False
    list_assignments: set[str] = field(default_factory=set)


def translate_function(unit: Unit, name: str, instance: Instance) -> None:
    writer = Statements(unit, name, instance)
    try:
        writer.function(unit.meaning(name).detail)
    except (Untranslatable, RecursionError) as refusal:
        instance.refusal = str(refusal) if isinstance(refusal, Untranslatable) else "it is nested too deeply"
        if not writer.prefix and not isinstance(refusal, Blocked):
            unit.obstacles.append(NativeObstacle(writer.frame_name or name, writer.line, instance.refusal))


class Statements(Expressions):
    def __init__(self, unit: Unit, name: str, instance: Instance) -> None:
        super().__init__(unit, name, instance)
        self.declared: object = None
        self.result: Local | None = None
        self.loops: list[tuple[str, str]] = []  # where `continue` and `break` go
        self.regions: list[Region] = []
        self.early_exits = 0
        self.released = 0  # how many of `list_makings` are given back by a loop that has ended

    # ---- The function as a whole

    def function(self, definition: ast.FunctionDef) -> None:
        instance = self.instance
        self.line = definition.lineno
        self.declared = instance.result = declared_result(definition)
        self._take_parameters(definition)
        whole_call = Region(frozenset())
        self._mark(whole_call, "open_region")
        self.statements(definition.body)
        if self.reachable and self.declared not in (None, NONE):
            self.fault([f"`{definition.name}` ended without giving a value"])
        elif self.reachable:
            self._return(NOTHING)
        instance.result = self.result.type if self.result else instance.result or NONE
        instance.fails |= "failed" in self.arrivals
        instance.is_plain = self.complications == 0 and not instance.recursive
        instance.makes_lists = self.list_makings > 0 and holds_lists(instance.result)
        self._write_exits(whole_call)
        for region in self.regions:
            if region.makes_lists and not region.list_assignments & (region.assigned_before | self.doubtful):
                self._fill(region)
        if self.list_makings > 0 and not instance.makes_lists:
            self._fill(whole_call)
        instance.body = "\n".join(["start:", *self.opening, *filter(None, self.lines)])

    def _take_parameters(self, definition: ast.FunctionDef) -> None:
        given = definition.args
        names = [parameter.arg for parameter in given.posonlyargs + given.args]
        if given.vararg or given.kwarg or given.kwonlyargs or len(names) != len(self.instance.parameters):
            raise Untranslatable("its parameters do not match its arguments one for one")
        first = 0
        for name, of in zip(names, self.instance.parameters, strict=True):
            count = len(registers(of))
            self.assign_name(name, Value(of, tuple(f"%p{index}" for index in range(first, first + count))))
            first += count

    def _write_exits(self, whole_call: Region) -> None:
        """They meet part by part: LLVM does not see through a choice of whole results once a call is inlined."""
        kinds = registers(self.instance.result or NONE)
        ends: dict[str, tuple[str, ...]] = {}
        for label in ("returned", "failed"):
            if not self.start(label):
                continue
            self._leave_loops()
            self._mark(whole_call, "release_region")
            parts = self.fetch(self.result).parts if self.result and label == "returned" else ("undef",) * len(kinds)
            if label == "failed" and self.frame_name:
                self._note_frame()
            ends[self.block] = (*parts, str(int(label == "failed")))
            self.jump("leaving")
        if self.start("leaving"):
            returned, outcome, met = self.instance.returned(), "undef", []
            for index, kind in enumerate(kinds + ("i1",) * self.instance.fails):
                choices = ", ".join(f"[{parts[index]}, %{block}]" for block, parts in ends.items())
                met.append(f"{kind} {self.emit(f'phi {kind} {choices}')}")
            for index, part in enumerate(met):
                outcome = self.emit(f"insertvalue {returned} {outcome}, {part}, {index}")
            self.lines.append(f"ret {returned} {outcome}")

    def _note_frame(self) -> None:
        agent = whole(0)
        if (own := self.locals.get("self")) and own.type == INT:
            self.opening.append(f"store i64 0, ptr {own.addresses[0]}")
            agent = self.fetch(own)
        site = self.emit(f"load i64, ptr {self.frame_site}")
        self.lines.append(f"call void @note_frame(ptr %context, i64 {site}, i64 {agent.only})")

    def _mark(self, region: Region, routine: str) -> None:
        region.calls.append((len(self.lines), routine))
        self.lines.append("")

    def _leave_loops(self, first: int = 0) -> None:
        """Where control arrives from any depth, without passing the loops' own exits."""
        for region in self.regions[first:]:
            if region.makes_lists:
                self._mark(region, "keep_region")

    def _fill(self, region: Region) -> None:
        mark = self.variable("[4 x i64]")
        self.opening.append(f"store i64 {LARGEST}, ptr {mark}")
        for index, routine in region.calls:
            self.lines[index] = f"call void @{routine}(ptr %context, ptr {mark})"

    # ---- Statements

    def statements(self, nodes: list[ast.stmt]) -> None:
        for node in nodes:
            if not self.reachable:
                return
            self.line = node.lineno
            self._statement(node)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign():
                value = self.value(node.value)
                for target in node.targets:
                    self._assign(target, value)
            case ast.If():
                self._if(node)
            case ast.Return():
                self._return(self.value(node.value) if node.value else NOTHING)
            case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Expr(value=ast.Call(keywords=[]) as call):
                self.call(call, discarded=True)
            case ast.Expr():
                self.value(node.value)
            case ast.Global():
                self.declared_global.update(node.names)
            case ast.AugAssign():
                self._update(node)
            case ast.AnnAssign(value=ast.List(elts=[]) | ast.Dict(keys=[])):
                self._assign(node.target, self.empty(type_of_annotation(node.annotation) or NONE))
            case ast.AnnAssign(value=ast.expr() as given):
                self._assign(node.target, self.value(given))
            case ast.While(orelse=[]):
                self.complications += 1
                self._loop(lambda: self.condition(node.test), lambda: self.statements(node.body))
            case ast.For(orelse=[], iter=ast.Call(args=[_, *_], keywords=[]) as call) if self._is(call.func, "range"):
                self._for_range(node, [self.convert(value, INT) for value in self.operands(node, call.args)])
            case ast.For(orelse=[]):
                self._for_items(node)
            case ast.Continue():
                self.jump(self.loops[-1][0])
            case ast.Break():
                self.early_exits += 1
                self.jump(self.loops[-1][1])
            case ast.Raise(exc=ast.Call(args=[], func=kind) | kind, cause=None) if self._is(kind, Unwind):
                self.fail(UNWINDING)
            case ast.Raise(exc=ast.Call(args=[_, *_], keywords=[]) as call, cause=None) if self._is(call.func, Fault):
                self._raise(node, call.args)
            case ast.Try(handlers=[handler], orelse=[], finalbody=[]) if self._is(handler.type, Unwind):
                self._try(node.body, handler.body)
            case _:
                raise Untranslatable(f"it uses a kind of statement ({type(node).__name__}) that has no native form")

    def _is(self, node: ast.expr | None, primitive: object) -> bool:
        return self.global_meaning(node) == ("primitive", primitive, None, "")

    def _assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.assign_name(target.id, value)
        elif isinstance(target, ast.Subscript):
            container, index = self.operands(target, [target.value, target.slice])
            self.set_item(container, index, value)
        elif isinstance(target, ast.Tuple) and value.type.kind == "tuple" and len(target.elts) == len(value.type.items):
            for part, item in zip(target.elts, unpacked(value), strict=True):
                self._assign(part, item)
        else:
            raise Untranslatable(f"it assigns {value.type} to a {type(target).__name__}")

    def _update(self, node: ast.AugAssign) -> None:
        def updated(old: Value) -> Value:
            (operand,) = self.operands(node, [node.value])
            if isinstance(node.op, ast.Add) and old.type.kind == operand.type.kind == "list":
                return self.extend(old, operand)
            return self.arithmetic(type(node.op), old, operand)

        if isinstance(node.target, ast.Subscript):
            container, index = self.operands(node, [node.target.value, node.target.slice])
            self.set_item(container, index, updated(self.item(container, index)))
        else:
            self._assign(node.target, updated(self.value(node.target)))

    def _if(self, node: ast.If) -> None:
        yes, no, done = self.label(), self.label(), self.label()
        self.branch(self.condition(node.test), yes, no, rarely=isinstance(node.body[-1], ast.Raise))
        for label, body in ((yes, node.body), (no, node.orelse)):
            self.start(label)
            self.statements(body)
            self.jump(done)
        self.start(done)

    def _return(self, value: Value) -> None:
        if self.result is None:
            # The annotation binds only if a recursive call has relied on it, or to let a bool stand for an int.
            binding = self.instance.recursive or (value.type, self.declared) == (BOOL, INT)
            self.instance.result = self.instance.result if binding and self.instance.result else value.type
            self.result = self.new_local(self.instance.result)
        self.keep(self.result, value)
        self.early_exits += 1
        self.jump("returned")

    def _raise(self, node: ast.Raise, arguments: list[ast.expr]) -> None:
        constants: list[object] = []
        for argument in arguments:
            if isinstance(argument, ast.Constant):
                constants.append(argument.value)
            elif (meaning := self.global_meaning(argument)).kind == "constant":
                constants.append(meaning.detail)
            else:
                break
        self.fault(constants, self.operands(node, arguments[len(constants) :]))

    def _try(self, body: list[ast.stmt], handler: list[ast.stmt]) -> None:
        outer, caught, unwound, done = self.on_failure, self.label(), self.label(), self.label()
        self.on_failure = caught
        first_region = len(self.regions)
        self.statements(body)
        self.on_failure = outer
        self.jump(done)
        if self.start(caught):
            self._leave_loops(first_region)
            self.branch(self.compare(ast.NotEq, self.read(Place(STATUS, INT)), whole(UNWINDING)), outer, unwound)
            self.start(unwound)
            self.write(STATUS, whole(0))
            self.statements(handler)
            self.jump(done)
        self.start(done)

    # ---- Loops

    def _loop(self, test: Callable[[], Value], body: Callable[[], None]) -> None:
        head, inside, again, done = self.label(), self.label(), self.label(), self.label()
        region = Region(self.assigned)
        self.regions.append(region)
        makings, assignments = self.list_makings - self.released, len(self.list_assignments)
        exits = self.early_exits
        self.jump(head)
        self.start(head)
        self._mark(region, "open_region")
        self.branch(test(), inside, done)
        may_release = self.list_makings - self.released == makings and self.on_failure == "failed"
        self.loops.append((again, done))
        if self.start(inside):
            body()
        self.loops.pop()
        self.jump(again)
        if self.start(again):
            self._mark(region, "release_region")
            self.jump(head)
        if self.start(done):
            self._mark(region, "keep_region")
        region.makes_lists = self.list_makings - self.released > makings
        region.list_assignments = set(self.list_assignments[assignments:])
        # Each turn ends by giving its lists back, so the loops around it need not.
        if not region.list_assignments and may_release and self.early_exits == exits:
            self.released = self.list_makings - makings

    def _count(
        self, node: ast.For, start: Value, step: Value, stop: Callable[[], Value], item: Callable[[Value], Value]
    ) -> None:
        counter, rising = self.new_local(INT), self.compare(ast.Gt, step, whole(0))
        self.keep(counter, start)

        def test() -> Value:
            index = self.fetch(counter)
            return self.either(
                rising, lambda: self.compare(ast.Lt, index, stop()), lambda: self.compare(ast.Gt, index, stop())
            )

        def body() -> None:
            index = self.fetch(counter)
            self.keep(counter, self.arithmetic(ast.Add, index, step))
            self._assign(node.target, item(index))
            is_paid = step == whole(1) and self._poll_ahead(node.body[0], start, index, stop)
            self.statements(node.body[is_paid:])

        self._loop(test, body)

    def _poll_ahead(self, first: ast.stmt, start: Value, index: Value, stop: Callable[[], Value]) -> bool:
        """If a turn begins with `poll()`, and the namespace has `poll_turns`, that is called for a batch of turns."""
        match first:
            case ast.Expr(value=ast.Call(func=ast.Name(id="poll"))) if (
                self.unit.meaning("poll_turns").kind == "function"
            ):
                self.line, due, paid = first.lineno, self.label(), self.label()
                turn = self.emit(f"and i64 {self.emit(f'sub i64 {index.only}, {start.only}')}, {POLLED_BATCH - 1}")
                self.branch(self.compute(BOOL, f"icmp eq i64 {turn}, 0"), due, paid)
                self.start(due)
                left = self.emit(f"sub i64 {stop().only}, {index.only}")
                turns = self.compute(INT, f"call i64 @llvm.umin.i64(i64 {left}, i64 {POLLED_BATCH})")
                self.call_instance(self.unit.instance("poll_turns", (INT,)), [turns])
                self.jump(paid)
                return self.start(paid)
        return False

    def _for_range(self, node: ast.For, bounds: list[Value]) -> None:
        start, stop, step = [whole(0), bounds[0], whole(1)] if len(bounds) == 1 else [*bounds, whole(1)][:3]
        known = start.is_known and stop.is_known and step.is_known and step.constant != 0
        turns = len(range(start.constant, stop.constant, step.constant)[: SHORT_LOOP + 1]) if known else LARGEST
        hindrances, buffer_uses = self.complications + self.early_exits, self.buffer_uses
        self._count(node, start, step, lambda: stop, lambda index: index)
        if turns > SHORT_LOOP:
            is_simple = self.complications + self.early_exits == hindrances and self.buffer_uses > buffer_uses
            self.instance.wants_vectors |= is_simple and step.is_known
            self.complications += 1

    def _for_items(self, node: ast.For) -> None:
        (items,) = self.operands(node, [node.iter])
        if items.type.kind == "dict":
            self.call_support("close_gaps", lists_of(items))
        self.complications += 1
        self._count(
            node,
            whole(0),
            whole(1),
            lambda: self.length(items),
            lambda index: self.item_in_order(items, index),
        )
