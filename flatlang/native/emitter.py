"""Writes one function's instructions as text: blocks, values in registers, calls, and the paths that failure takes."""

import struct
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from flatlang.base.subset import LARGEST, SMALLEST
from flatlang.native.prelude import CONTEXT_TAG, RARELY, STATUS
from flatlang.native.scope import SUPPORT
from flatlang.native.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    TEXT,
    NativeType,
    Untranslatable,
    holds_lists,
    registers,
    tuple_of,
)
from flatlang.native.unit import FrameSite, HostCall, Instance, Place, Raise, Unit

UNKNOWN: Any = object()


class Value(NamedTuple):
    type: NativeType
    parts: tuple[str, ...] = ()
    constant: Any = UNKNOWN

    @property
    def only(self) -> str:
        return self.parts[0]

    @property
    def is_known(self) -> bool:
        return self.constant is not UNKNOWN


NOTHING, TRUE, FALSE = Value(NONE, (), None), Value(BOOL, ("true",), True), Value(BOOL, ("false",), False)


def whole(number: int) -> Value:
    return Value(INT, (str(number),), number)


def packed(items: Sequence[Value]) -> Value:
    constant = tuple(item.constant for item in items) if all(item.is_known for item in items) else UNKNOWN
    return Value(tuple_of(item.type for item in items), tuple(part for item in items for part in item.parts), constant)


def unpacked(value: Value) -> list[Value]:
    items, start = [], 0
    for index, item in enumerate(value.type.items):
        stop = start + len(registers(item))
        items.append(Value(item, value.parts[start:stop], value.constant[index] if value.is_known else UNKNOWN))
        start = stop
    return items


def typed_parts(value: Value) -> Iterable[tuple[str, str]]:
    return zip(registers(value.type), value.parts, strict=True)


class Emitter:
    def __init__(self, unit: Unit, instance: Instance, frame_name: str = "") -> None:
        self.unit, self.instance = unit, instance
        self.frame_name = frame_name
        self.line = 0
        self.opening: list[str] = []
        self.lines: list[str] = []
        self.block = "start"
        self.reachable = True
        self.assigned: frozenset[str] = frozenset()  # the locals that surely have a value here
        self.arrivals: dict[str, frozenset[str]] = {}
        self.on_failure = "failed"
        self.frame_site = self.variable("i64") if frame_name else ""
        # Running counts, by which a loop tells what its body did.
        self.list_makings = self.complications = self.buffer_uses = 0
        self._names = 0

    # ---- Instructions and blocks

    def emit(self, instruction: str) -> str:
        self._names += 1
        self.lines.append(f"%t{self._names} = {instruction}")
        return f"%t{self._names}"

    def compute(self, of: NativeType, instruction: str) -> Value:
        self.instance.size += 1
        return Value(of, (self.emit(instruction),))

    def variable(self, register: str) -> str:
        name = f"%v{len(self.opening)}"
        self.opening.append(f"{name} = alloca {register}")
        return name

    def label(self) -> str:
        self._names += 1
        return f"b{self._names}"

    def start(self, label: str) -> bool:
        """Says whether anything leads there. If not, nothing may be written until the next block."""
        self.reachable = label in self.arrivals
        if self.reachable:
            self.lines.append(label + ":")
            self.block, self.assigned = label, self.arrivals[label]
        return self.reachable

    def jump(self, label: str) -> None:
        if self.reachable:
            self._leave(f"br label %{label}", label)

    def branch(self, condition: Value, yes: str, no: str, *, rarely: bool = False) -> None:
        if condition.is_known:
            self.jump(yes if condition.constant else no)
        else:
            self.instance.size += 1
            weights = f", !prof {RARELY}" * rarely
            self._leave(f"br i1 {condition.only}, label %{yes}, label %{no}{weights}", yes, no)

    def _leave(self, instruction: str, *labels: str) -> None:
        self.lines.append(instruction)
        self.reachable = False
        for label in labels:
            earlier = self.arrivals.get(label, self.assigned)
            self.arrivals[label] = earlier if earlier is self.assigned else earlier & self.assigned

    # ---- Values

    def constant(self, value: object) -> Value:
        if value is None:
            return NOTHING
        if isinstance(value, bool):
            return TRUE if value else FALSE
        if isinstance(value, int) and SMALLEST <= value <= LARGEST:
            return whole(int(value))
        if isinstance(value, float):
            return Value(FLOAT, ("0x" + struct.pack(">d", value).hex(),), value)
        if isinstance(value, tuple):
            return packed([self.constant(item) for item in value])
        if not isinstance(value, str):
            raise Untranslatable(f"it uses the constant {value!r}")
        if len(value) == 1:
            return Value(TEXT, (str(ord(value)),), value)
        # Each machine numbers long texts in its own way.
        texts = self.unit.layout.texts
        if value not in texts:
            texts[value] = self.unit.layout.place(TEXT).slot
        return self.read(Place(texts[value], TEXT))._replace(constant=value)

    def convert(self, value: Value, wanted: NativeType) -> Value:
        if value.type == wanted:
            return value
        if (value.type, wanted) == (BOOL, INT):
            return whole(int(value.constant)) if value.is_known else self.compute(INT, f"zext i1 {value.only} to i64")
        if value.type.kind == wanted.kind == "tuple" and len(value.type.items) == len(wanted.items):
            return packed(list(map(self.convert, unpacked(value), wanted.items)))
        raise Untranslatable(f"it has {value.type} where {wanted} is needed")

    def integer(self, value: Value) -> str:
        return self.convert(value, INT).only

    def real(self, value: Value) -> str:
        return value.only if value.type == FLOAT else self.emit(f"sitofp i64 {self.integer(value)} to double")

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        if condition.is_known:
            return yes if condition.constant else no
        if yes.type == BOOL:
            yes = self.convert(yes, no.type)
        pairs = zip(typed_parts(yes), self.convert(no, yes.type).parts, strict=True)
        parts = [self.emit(f"select i1 {condition.only}, {kind} {a}, {kind} {b}") for (kind, a), b in pairs]
        self.instance.size += len(parts)
        return Value(yes.type, tuple(parts))

    def either(self, condition: Value, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        """Runs only the side that is chosen."""
        if condition.is_known:
            return yes() if condition.constant else no()
        sides, done = [self.label(), self.label()], self.label()
        self.branch(condition, *sides)
        values, ends = [], []
        for label, side in zip(sides, (yes, no), strict=True):
            self.start(label)
            values.append(side())
            ends.append(self.label())
            self.jump(ends[-1])
        # Only now is the type known that both sides must give.
        common = values[values[0].type == BOOL].type
        for index, end in enumerate(ends):
            self.start(end)
            values[index] = self.convert(values[index], common)
            self.jump(done)
        self.start(done)
        first, second = values
        if first.is_known and first == second:
            return first
        pairs = zip(typed_parts(first), second.parts, strict=True)
        parts = [self.emit(f"phi {kind} [{a}, %{ends[0]}], [{b}, %{ends[1]}]") for (kind, a), b in pairs]
        return Value(common, tuple(parts))

    # ---- Memory, where every part takes a word

    def load(self, of: NativeType, base: str, first_word: int, tag: int) -> Value:
        parts = []
        for word, register in enumerate(registers(of), first_word):
            address = self.emit(f"getelementptr inbounds i64, ptr {base}, i64 {word}")
            loaded = self.emit(f"load {'i64' if register == 'i1' else register}, ptr {address}, !tbaa !{tag}")
            parts.append(self.emit(f"icmp ne i64 {loaded}, 0") if register == "i1" else loaded)
        self.instance.size += len(parts)
        return Value(of, tuple(parts))

    def store(self, value: Value, base: str, first_word: int, tag: int) -> None:
        for word, (register, part) in enumerate(typed_parts(value), first_word):
            if register == "i1":
                register, part = "i64", self.emit(f"zext i1 {part} to i64")
            address = self.emit(f"getelementptr inbounds i64, ptr {base}, i64 {word}")
            self.lines.append(f"store {register} {part}, ptr {address}, !tbaa !{tag}")
        self.instance.size += len(value.parts)

    def read(self, place: Place) -> Value:
        return self.load(place.type, "%context", place.slot, CONTEXT_TAG)

    def write(self, slot: int, value: Value) -> None:
        self.store(value, "%context", slot, CONTEXT_TAG)

    def hand_over(self, value: Value) -> Place:
        place = self.unit.layout.place(value.type)
        self.write(place.slot, value)
        return place

    # ---- Failure

    def fail(self, status: int) -> None:
        self._note_site()
        self.write(STATUS, whole(status))
        self.jump(self.on_failure)

    def fault(self, constants: Sequence[object], values: Sequence[Value] = ()) -> None:
        place = self.hand_over(packed(values)) if values else Place(0, tuple_of(()))
        self.fail(self.unit.request(Raise(tuple(constants), place)))

    def fault_if(self, condition: Value, template: str) -> None:
        faulty, sound = self.label(), self.label()
        self.branch(condition, faulty, sound, rarely=True)
        self.start(faulty)
        self.fault([template])
        self.start(sound)

    def pass_on_failure(self, failed: str) -> None:
        """For a callee, which has set the status."""
        self._note_site()
        sound = self.label()
        self.branch(Value(BOOL, (failed,)), self.on_failure, sound, rarely=True)
        self.start(sound)

    def _note_site(self) -> None:
        self.complications += 1
        if self.frame_name:
            site = self.unit.request(FrameSite(self.frame_name, self.line))
            self.lines.append(f"store i64 {site}, ptr {self.frame_site}")

    # ---- Calls

    def call_instance(self, callee: Instance, arguments: Sequence[Value]) -> Value:
        if callee.result is None:
            raise Untranslatable("it recurses, and has no plain return annotation")
        if not callee.finished:
            callee.fails = True
        self.list_makings += callee.makes_lists if callee.finished else holds_lists(callee.result)
        self.complications += not callee.is_plain
        self.instance.callees.append(callee)
        listed = "".join(f", {register} {part}" for register, part in typed_parts(packed(arguments)))
        returned = callee.returned()
        outcome = self.emit(f"call fastcc {returned} {callee.symbol}(ptr %context{listed})")
        count = len(registers(callee.result))
        parts = [self.emit(f"extractvalue {returned} {outcome}, {index}") for index in range(count + callee.fails)]
        if callee.fails:
            self.pass_on_failure(parts.pop())
        return Value(callee.result, tuple(parts))

    def call_support(self, name: str, *arguments: Value) -> Value:
        callee = self.unit.instance(SUPPORT + name, tuple(argument.type for argument in arguments))
        if callee.refusal:
            raise Untranslatable(callee.refusal)
        return self.call_instance(callee, arguments)

    def call_host(self, function: str | Callable[..., Any], arguments: Sequence[Value], result: NativeType) -> Value:
        call = HostCall(function, self.hand_over(packed(arguments)), self.unit.layout.place(result))
        self.pass_on_failure(self.emit(f"call i1 @serve(ptr %context, i64 {self.unit.request(call)}, i64 0)"))
        if holds_lists(result):
            self.unit.layout.uses_arena = True
            self.list_makings += 1
        return self.read(call.result)
