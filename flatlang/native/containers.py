"""Instructions for what has items: buffers, lists, dicts, texts and tuples."""

from collections.abc import Callable, Sequence
from typing import Any

from flatlang.native.emitter import NOTHING, Emitter, Value, packed, typed_parts, unpacked, whole
from flatlang.native.prelude import CAPACITY, CONTEXT_TAG, FIRST_CAPACITY, HEAD_TAG, ITEM_TAG, ITEMS, LENGTH
from flatlang.native.types import (
    BOOL,
    FLOAT,
    INT,
    TEXT,
    NativeType,
    Untranslatable,
    dict_parts,
    holds_lists,
    list_of,
    registers,
    tuple_of,
)
from flatlang.native.unit import Place

BUFFER_ITEMS = {"B": "i8", "b": "i8", "H": "i16", "h": "i16", "I": "i32", "i": "i32", "q": "i64", "d": "double"}
# How many answers of each steady function of the host are kept.
ANSWERS = 2048


def code_of(text: Value) -> Value:
    return Value(INT, text.parts)


def lists_of(table: Value) -> Value:
    return Value(dict_parts(table.type), table.parts)


def slice_of_text(text: str, start: int, stop: int) -> str:
    return text[start:stop]


class Containers(Emitter):
    def length(self, value: Value) -> Value:
        if value.type.kind == "tuple":
            return whole(len(value.type.items))
        if value.type == TEXT:
            return whole(len(value.constant)) if value.is_known else self.call_support("text_length", code_of(value))
        if value.type.kind == "dict":
            keys, *_, gaps = map(self.length, unpacked(lists_of(value)))
            return self.compute(INT, f"sub nsw i64 {keys.only}, {gaps.only}")
        if value.type.kind == "list":
            return self._head(value, LENGTH)
        self.buffer_format(value)
        return self.read(Place(self.unit.buffer(value.type.name)[0] + 1, INT))

    def item(self, value: Value, index: Value) -> Value:
        """As `value[index]`."""
        if value.type.kind == "dict":
            return self.item_in_order(unpacked(lists_of(value))[1], self.position_of(value, index))
        return self.item_in_order(value, self._from_start(value, index))

    def item_in_order(self, value: Value, index: Value) -> Value:
        """What a `for` gives at this turn."""
        if value.type.kind == "tuple":
            return self._tuple_item(value, index)
        if value.type == TEXT:
            return Value(TEXT, self.call_support("character_at", code_of(value), index).parts)
        if value.type.kind in ("list", "dict"):
            return self.load(value.type.items[0], self._item_address(value, index), 0, ITEM_TAG)
        code = self.buffer_format(value)
        address, tag = self.buffer_address(value, index)
        loaded = self.compute(FLOAT if code == "d" else INT, f"load {BUFFER_ITEMS[code]}, ptr {address}, !tbaa !{tag}")
        if code in "qd":
            return loaded
        return self.compute(INT, f"{'zext' if code.isupper() else 'sext'} {BUFFER_ITEMS[code]} {loaded.only} to i64")

    def set_item(self, target: Value, index: Value, value: Value) -> None:
        if target.type.kind == "dict":
            key, item = target.type.items
            self.call_support("put", lists_of(target), self.convert(index, key), self.convert(value, item))
        elif target.type.kind == "list":
            self._put_in_list(target, self._from_start(target, index), value)
        else:
            code = self.buffer_format(target)
            stored = self.real(value) if code == "d" else self.integer(value)
            if code not in "qd":
                stored = self.emit(f"trunc i64 {stored} to {BUFFER_ITEMS[code]}")
            address, tag = self.buffer_address(target, self._from_start(target, index))
            self.lines.append(f"store {BUFFER_ITEMS[code]} {stored}, ptr {address}, !tbaa !{tag}")

    def stretch(self, value: Value, start: Value, stop: Value) -> Value:
        if value.type == TEXT:
            return self.call_steady_host(slice_of_text, [value, start, stop], TEXT)
        if value.type.kind == "tuple" and start.is_known and stop.is_known:
            return packed(unpacked(value)[start.constant : stop.constant])
        if value.type.kind != "list":
            raise Untranslatable(f"it slices {value.type}")
        start, stop = (self.call_support("clamped", end, self.length(value)) for end in (start, stop))
        count = self.emit(f"sub i64 {stop.only}, {start.only}")
        room = self.emit(f"call i64 @llvm.smax.i64(i64 {count}, i64 0)")
        return self._filled(self.new_list(value.type.items[0], room), value, start, Value(INT, (room,)))

    def _filled(self, target: Value, source: Value, start: Value, count: Value) -> Value:
        """Adds these items to a new list, which has room for them."""
        length, item = self.length(target), target.type.items[0]
        if source.type != target.type:
            return self.call_support(
                "extended", target, source, start, self.compute(INT, f"add i64 {start.only}, {count.only}")
            )
        size = self.emit(f"mul i64 {count.only}, {8 * len(registers(item))}")
        ends = f"ptr {self._item_address(target, length)}, ptr {self._item_address(source, start)}"
        self.lines.append(f"call void @llvm.memmove.p0.p0.i64({ends}, i64 {size}, i1 false)")
        self._set_length(target, self.compute(INT, f"add i64 {length.only}, {count.only}"))
        self.complications += 1
        return target

    def _from_start(self, value: Value, index: Value) -> Value:
        """A buffer counts from its end only by a constant, so that the usual index costs nothing."""
        index = self.convert(index, INT)
        if index.constant >= 0 if index.is_known else value.type.kind == "static":
            return index
        length = self.length(value)
        if index.is_known and length.is_known:
            return whole(index.constant + length.constant)
        negative = self.compute(BOOL, f"icmp slt i64 {index.only}, 0")
        return self.select(negative, self.compute(INT, f"add i64 {index.only}, {length.only}"), index)

    def _tuple_item(self, value: Value, index: Value) -> Value:
        kinds = set(value.type.items)
        if index.is_known and 0 <= index.constant < len(value.type.items):
            return unpacked(value)[int(index.constant)]
        if len(kinds) != 1:
            raise Untranslatable(f"it indexes {value.type} by a number that is not constant")
        item = kinds.pop()
        if set(registers(item)) in ({"i64"}, {"double"}) and not any(part.startswith("%") for part in value.parts):
            word = registers(item)[0]
            words = ", ".join(f"{word} {part}" for part in value.parts)
            table = self.unit.table(f"[{len(value.parts)} x {word}] [{words}]")
            row = self.emit(f"getelementptr inbounds [{len(registers(item))} x i64], ptr {table}, i64 {index.only}")
            return self.load(item, row, 0, ITEM_TAG)
        items = unpacked(value)
        chosen = items[0]
        for position, other in enumerate(items[1:], 1):
            chosen = self.select(self.compute(BOOL, f"icmp eq i64 {index.only}, {position}"), other, chosen)
        return chosen

    # ---- Buffers

    def buffer_format(self, buffer: Value) -> str:
        if buffer.type.kind == "static":
            meaning = self.unit.meaning(buffer.type.name)
            if meaning.kind == "buffer" and meaning.detail in BUFFER_ITEMS:
                return str(meaning.detail)
        raise Untranslatable(f"it uses {buffer.type} as a buffer")

    def buffer_address(self, buffer: Value, index: Value) -> tuple[str, int]:
        """With the buffer's alias tag."""
        item = BUFFER_ITEMS[self.buffer_format(buffer)]
        slot, tag = self.unit.buffer(buffer.type.name)
        self.buffer_uses += 1
        holder = self.emit(f"getelementptr inbounds i64, ptr %context, i64 {slot}")
        base = self.emit(f"load ptr, ptr {holder}, !tbaa !{CONTEXT_TAG}")
        self.instance.size += 1
        return self.emit(f"getelementptr inbounds {item}, ptr {base}, i64 {self.integer(index)}"), tag

    # ---- Lists

    def new_list(self, item: NativeType, room: object = FIRST_CAPACITY) -> Value:
        self.list_makings += 1
        return Value(list_of(item), (self._take_memory("new_list", str(room), item),))

    def list_holding(self, items: Sequence[Value]) -> Value:
        made = self.new_list(items[0].type, len(items))
        for index, item in enumerate(items):
            self._put_in_list(made, whole(index), item)
        self._set_length(made, whole(len(items)))
        return made

    def joined_lists(self, first: Value, second: Value) -> Value:
        room = self.emit(f"add i64 {self.length(first).only}, {self.length(second).only}")
        joined = self._filled(self.new_list(first.type.items[0], room), first, whole(0), self.length(first))
        return self._filled(joined, second, whole(0), self.length(second))

    def extend(self, target: Value, source: Value) -> Value:
        return self.call_support("extended", target, source, whole(0), self.length(source))

    def append_if(self, target: Value, is_wanted: Value, value: Value) -> Value:
        self.append(target, value, self.integer(is_wanted))
        return NOTHING

    def append(self, target: Value, value: Value, growth: str = "1") -> None:
        length = self.length(target)
        full = self.compute(BOOL, f"icmp eq i64 {length.only}, {self._head(target, CAPACITY).only}")
        grow, roomy = self.label(), self.label()
        self.branch(full, grow, roomy, rarely=True)
        self.start(grow)
        self._take_memory("grow_list", target.only, target.type.items[0])
        self.jump(roomy)
        self.start(roomy)
        self._put_in_list(target, length, value)
        self._set_length(target, self.compute(INT, f"add nsw i64 {length.only}, {growth}"))

    def pop(self, target: Value) -> Value:
        last = self.compute(INT, f"sub nsw i64 {self.length(target).only}, 1")
        self._set_length(target, last)
        return self.item_in_order(target, last)

    def pop_at(self, target: Value, index: Value) -> Value:
        """The index is not negative. Taking the first item moves no other, so that a list serves as a queue."""

        def first() -> Value:
            item, head = self.item_in_order(target, index), self.emit(f"inttoptr i64 {target.only} to ptr")
            for word, change in ((LENGTH, -1), (CAPACITY, -1), (ITEMS, 8 * len(item.parts))):
                self.store(
                    self.compute(INT, f"add i64 {self._head(target, word).only}, {change}"), head, word, HEAD_TAG
                )
            return item

        is_first = self.compute(BOOL, f"icmp eq i64 {self.integer(index)}, 0")
        return self.either(is_first, first, lambda: self.call_support("popped", target, index))

    def _take_memory(self, routine: str, argument: str, item: NativeType) -> str:
        self.unit.layout.uses_arena = True
        address = self.emit(f"call i64 @{routine}(ptr %context, i64 {argument}, i64 {8 * len(registers(item))})")
        self.pass_on_failure(self.emit(f"icmp eq i64 {address}, 0"))
        return address

    def _head(self, value: Value, word: int) -> Value:
        return self.load(INT, self.emit(f"inttoptr i64 {value.only} to ptr"), word, HEAD_TAG)

    def _set_length(self, target: Value, length: Value) -> None:
        self.store(length, self.emit(f"inttoptr i64 {target.only} to ptr"), LENGTH, HEAD_TAG)

    def _item_address(self, value: Value, index: Value) -> str:
        items = self.emit(f"inttoptr i64 {self._head(value, ITEMS).only} to ptr")
        words = len(registers(value.type.items[0]))
        return self.emit(f"getelementptr inbounds [{words} x i64], ptr {items}, i64 {index.only}")

    def _put_in_list(self, target: Value, index: Value, value: Value) -> None:
        self.store(self.convert(value, target.type.items[0]), self._item_address(target, index), 0, ITEM_TAG)
        if holds_lists(value.type):
            self.unit.layout.uses_arena = True
            self.lines.append(f"call void @retain(ptr %context, i64 {target.only})")

    # ---- Dicts

    def new_dict(self, of: NativeType) -> Value:
        index = self.list_holding([whole(0)] * (FIRST_CAPACITY + 1))
        return Value(of, packed([*map(self.new_list, of.items), index, self.new_list(INT, 0)]).parts)

    def position_of(self, table: Value, key: Value) -> Value:
        return self.call_support("position_of", lists_of(table), self.convert(key, table.type.items[0]))

    def hash_of(self, key: Value) -> Value:
        if holds_lists(key.type):
            raise Untranslatable("it uses a list as a key")
        mixed = "0"
        for register, part in typed_parts(key):
            if register == "i1":
                part = self.emit(f"zext i1 {part} to i64")
            elif register == "double":
                # Adding zero makes -0.0 the same key as 0.0.
                part = self.emit(f"bitcast double {self.emit(f'fadd double {part}, 0.0')} to i64")
            mixed = self.emit(f"xor i64 {mixed}, {part}")
            for _ in range(2):
                product = self.emit(f"mul i64 {mixed}, -7046029254386353131")
                mixed = self.emit(f"xor i64 {product}, {self.emit(f'lshr i64 {product}, 32')}")
        return Value(INT, (mixed,))

    # ---- Answers of the host

    def call_steady_host(self, function: str | Callable[..., Any], given: Sequence[Value], result: NativeType) -> Value:
        """It is asked only if the row for these arguments has others, or is from an earlier call of the entry."""
        layout = self.unit.layout
        layout.calls = layout.calls or layout.place(INT).slot
        asked = self.hand_over(packed([self.read(Place(layout.calls, INT)), *given]))
        key = self.read(Place(asked.slot, tuple_of((INT,) * (length := len(registers(asked.type))))))
        words = length + len(registers(result))
        if (first := self.unit.answers.setdefault((function, asked.type), layout.words)) == layout.words:
            layout.words += ANSWERS * words
        table = self.emit(f"getelementptr inbounds i64, ptr %context, i64 {first}")
        rank = self.emit(f"and i64 {self.hash_of(packed(unpacked(key)[1:])).only}, {ANSWERS - 1}")
        row, is_known = self.emit(f"getelementptr inbounds [{words} x i64], ptr {table}, i64 {rank}"), "true"
        for wanted, kept in zip(key.parts, self.load(key.type, row, 0, CONTEXT_TAG).parts, strict=True):
            is_known = self.emit(f"and i1 {is_known}, {self.emit(f'icmp eq i64 {wanted}, {kept}')}")

        def ask() -> Value:
            self.store(packed([key, answer := self.call_host(function, given, result)]), row, 0, CONTEXT_TAG)
            return answer

        return self.either(Value(BOOL, (is_known,)), lambda: self.load(result, row, length, CONTEXT_TAG), ask)
