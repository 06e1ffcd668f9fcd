"""Turns Python values into the words that native code reads, and back. Lists go by copy."""

import ctypes
import struct
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import count, repeat, starmap
from typing import Any

from flatlang.base.polling import BATCH, batches, poll
from flatlang.base.subset import Texts
from flatlang.native.prelude import HEAD_WORDS
from flatlang.native.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBERS,
    TEXT,
    NativeType,
    dict_parts,
    holds_lists,
    is_row_of_numbers,
    registers,
)

HEAD = struct.Struct(f"{HEAD_WORDS}q")
# Between two polls. Each may be long.
TEXTS_AT_ONCE = 256

# `ctypes.string_at` counts in 32 bits.
_bytes_at = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t)(
    ("PyBytes_FromStringAndSize", ctypes.pythonapi)
)

# What packing raises when a value is not of its stated type, or is too large.
MISFITS = (struct.error, TypeError, ValueError, OverflowError, AttributeError)


@lru_cache(maxsize=1024)
def packing(of: NativeType) -> struct.Struct:
    return struct.Struct("<" + "".join({"i1": "?7x", "i64": "q", "double": "d"}[part] for part in registers(of)))


@lru_cache(maxsize=1024)
def flattener(of: NativeType) -> Callable[[Any, Callable[[str], int]], tuple[Any, ...]]:
    """What `Encoder.parts` does for a value with no containers, spelled out, since every call pays for it."""

    def spelled(of: NativeType, value: str) -> str:
        if of.kind == "tuple":
            return "".join(spelled(item, f"{value}[{at}]") for at, item in enumerate(of.items))
        return f"{value}, " if of in NUMBERS else f"code({value}), " if of.kind == "str" else ""

    return eval(f"lambda value, code: ({spelled(of, 'value')})")  # type: ignore[no-any-return]


@lru_cache(maxsize=1024)
def assembler(of: NativeType) -> Callable[[tuple[Any, ...], Callable[[int], str]], Any] | None:
    """The other way round. There is none for a value that holds a container or a function."""
    places = count()

    def spelled(of: NativeType) -> str:
        if of == NONE:
            return "None"
        if of.kind == "tuple":
            return f"({''.join(spelled(item) + ', ' for item in of.items)})"
        return f"parts[{next(places)}]" if of in NUMBERS else f"text(parts[{next(places)}])" if of == TEXT else "?"

    return None if "?" in (source := spelled(of)) else eval(f"lambda parts, text: {source}")


def address_of(buffer: Any) -> int:
    """Holds while the buffer is neither resized nor dropped. It may be empty or read-only."""
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(buffer))
    except (TypeError, ValueError):  # the quick way needs a byte that it may write to
        view = (ctypes.c_size_t * 16)()
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(buffer), view, 0)
    address: int = view[0]
    ctypes.pythonapi.PyBuffer_Release(view)
    return address


class Encoder:
    def __init__(self, texts: Texts, allocate: Callable[[int], int], born: int = 0) -> None:
        self._code = texts.code
        self._allocate = allocate
        self._born = born
        # A container that is held twice stays one container.
        self.copied: dict[int, tuple[Any, NativeType, list[Any]]] = {}

    def parts(self, of: NativeType, value: Any) -> list[Any]:
        if of in NUMBERS:
            return [value]
        if of.kind == "str":
            return [self._code(value)]
        if of.kind == "tuple":
            parts: list[Any] = []
            for item, inner in zip(of.items, value, strict=True):
                parts += inner if is_row_of_numbers(item) else self.parts(item, inner)
            return parts
        if of.kind not in ("list", "dict"):
            return []
        if id(value) not in self.copied:
            if of.kind == "list":
                parts = [self._list(of.items[0], value)]
            else:
                index = [0] * ((2 << len(value).bit_length()) + 1)
                parts = list(map(self._list, (*of.items, INT, INT), (list(value), list(value.values()), index, [])))
            self.copied[id(value)] = (value, of, parts)
        return self.copied[id(value)][2]

    def originals(self) -> dict[int, Any]:
        """Each container, by the address of its copy."""
        return {parts[0]: container for container, _, parts in self.copied.values()}

    def _list(self, item: NativeType, values: Sequence[Any]) -> int:
        size = TEXTS_AT_ONCE if item == TEXT else BATCH
        pieces = batches(values, size) if len(values) > TEXTS_AT_ONCE else [values]
        items = b"".join([self._words(item, piece) for piece in pieces])
        address = self._allocate(HEAD.size + len(items))
        ctypes.memmove(address, HEAD.pack(len(values), self._born, len(values), address + HEAD.size), HEAD.size)
        ctypes.memmove(address + HEAD.size, items, len(items))
        return address

    def set_item(self, address: int, item: NativeType, at: int, values: Sequence[Any]) -> None:
        """In the list at this address. At its end one value is added, and with none it is cut off here."""
        length, born, capacity, start = HEAD.unpack(_bytes_at(address, HEAD.size))
        words, size = self._words(item, values), packing(item).size
        if at + len(values) > capacity:
            capacity, old = 2 * capacity + 1, start
            ctypes.memmove(start := self._allocate(capacity * size), old, length * size)
        ctypes.memmove(start + at * size, words, len(words))
        ctypes.memmove(address, HEAD.pack(max(length, at + 1) if values else at, born, capacity, start), HEAD.size)

    def _words(self, item: NativeType, values: Sequence[Any]) -> bytes:
        if item in NUMBERS or item == TEXT:
            return array("d" if item == FLOAT else "q", map(self._code, values) if item == TEXT else values).tobytes()
        pack = packing(item).pack
        if is_row_of_numbers(item):
            return b"".join(starmap(pack, values))
        if not holds_lists(item):
            flatten, code = flattener(item), self._code
            return b"".join([pack(*flatten(value, code)) for value in values])
        return b"".join([pack(*self.parts(item, value)) for value in values])


class Decoder:
    def __init__(self, texts: Texts, namespace: dict[str, Any], original: Callable[[int], Any]) -> None:
        self._text = texts.text
        self._namespace = namespace
        self._original = original
        self._made: dict[int, Any] = {}

    def value(self, of: NativeType, parts: Iterator[Any]) -> Any:
        if of in NUMBERS:
            return next(parts)
        if of.kind == "str":
            return self._text(next(parts))
        if of.kind == "tuple":
            return tuple([self.value(item, parts) for item in of.items])
        if of.kind not in ("list", "dict"):
            return self._namespace[of.name] if of.name else None
        addresses = [next(parts) for _ in registers(of)]
        key = addresses[0]
        if key not in self._made:
            original = self._original(key)
            self._made[key] = self.container(of, addresses) if original is None else original
        return self._made[key]

    def container(self, of: NativeType, addresses: list[int]) -> Any:
        if of.kind == "dict":
            keys, values, gaps = (self.container(dict_parts(of).items[part], addresses[part:]) for part in (0, 1, 3))
            pairs, removed = zip(keys, values, strict=True), set(gaps)
            return dict(pair for at, pair in enumerate(pairs) if at not in removed) if gaps else dict(pairs)
        item = of.items[0]
        length, _, _, address = HEAD.unpack(_bytes_at(addresses[0], HEAD.size))
        items, size = self._items(item, address, min(length, BATCH)), packing(item).size
        for start in range(BATCH, length, BATCH):
            poll()
            items += self._items(item, address + start * size, min(length - start, BATCH))
        return items

    def _items(self, item: NativeType, address: int, length: int) -> list[Any]:
        words = _bytes_at(address, length * packing(item).size)
        if item in NUMBERS or item == TEXT:
            numbers = array("d" if item == FLOAT else "q", words).tolist()
            return [*map(self._text if item == TEXT else bool, numbers)] if item in (TEXT, BOOL) else numbers
        rows: list[Any] = list(packing(item).iter_unpack(words)) if registers(item) else [()] * length
        if is_row_of_numbers(item):
            return rows
        if assemble := assembler(item):
            return [*map(assemble, rows, repeat(self._text))]
        return [self.value(item, iter(row)) for row in rows]
