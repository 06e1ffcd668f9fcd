"""Memory that native code reads and the host owns: the arena's chunks, and copies of the script's lists."""

import ctypes
import struct
from array import array
from collections.abc import Callable
from itertools import count, islice
from typing import Any

from flatlang.base.subset import Texts
from flatlang.native.marshalling import Encoder, address_of
from flatlang.native.prelude import LENGTH, LIMIT, TOP
from flatlang.native.types import NativeType, holds_lists

FIRST_CHUNK_BYTES = 1 << 14
# Chunks double up to this size. From here on the host is asked first, and they are not kept between calls.
LARGE_CHUNK_BYTES = 1 << 20
LARGEST_CHUNK_BYTES = 1 << 25

# Copying this many items costs about as much as changing one in a copy.
ITEMS_FOR_A_PATCH = 50

LINK = struct.Struct("2q")


class Arena:
    def __init__(self, words: memoryview, reserve: Callable[[int], None]) -> None:
        self._words = words
        self._reserve = reserve
        # The first chunk has no room, and only leads to the next.
        self._chunks = [bytearray(LINK.size)]
        self._limits = [address_of(self._chunks[0])]
        self.clear()

    @property
    def size(self) -> int:
        return sum(map(len, self._chunks))

    def clear(self) -> None:
        while len(self._chunks[-1]) >= LARGE_CHUNK_BYTES:
            self._drop_after(len(self._chunks) - 2)
        self._words[TOP] = self._words[LIMIT] = self._limits[0]

    def extend(self, size: int) -> None:
        """Makes the chunk after the one in use at least this large."""
        current = self._limits.index(self._words[LIMIT])
        self._drop_after(current)
        size = max(size, min(FIRST_CHUNK_BYTES << current, LARGEST_CHUNK_BYTES))
        if size >= LARGE_CHUNK_BYTES:
            self._reserve(size)
        chunk = bytearray(size + LINK.size)
        start = address_of(chunk)
        self._link(current, start, start + size)
        self._chunks.append(chunk)
        self._limits.append(start + size)

    def allocate(self, size: int) -> int:
        """For lists that the host gives."""
        words = self._words
        if words[TOP] + size > words[LIMIT]:
            chunk = self._chunks[self._limits.index(words[LIMIT])]
            top, limit = LINK.unpack(chunk[-LINK.size :])
            if top + size > limit:
                self.extend(size)
            words[TOP], words[LIMIT] = LINK.unpack(chunk[-LINK.size :])
        words[TOP] += size
        return words[TOP] - size

    def _drop_after(self, last: int) -> None:
        del self._chunks[last + 1 :], self._limits[last + 1 :]
        self._link(last, 0, 0)

    def _link(self, index: int, top: int, limit: int) -> None:
        LINK.pack_into(self._chunks[index], -LINK.size, top, limit)


class Copy:
    """A global that holds lists or dicts, laid out for native code."""

    def __init__(self, texts: Texts, of: NativeType, value: Any) -> None:
        self.value, self.type = value, of
        self._arena = Arena(memoryview(array("q", [0] * (LIMIT + 1))), lambda size: None)
        self._encoder = encoder = Encoder(texts, self._arena.allocate)
        self.parts = encoder.parts(of, value)
        self.identities = set(encoder.copied)
        self.originals = encoder.originals()
        self._patches = 0
        self._positions: dict[int, dict[Any, int]] = {}  # of the keys of each dict that has been patched

    def patch(self, container: Any, key: Any) -> bool:
        """Follows an edit of one item. False if it cannot, or if by now a new copy would have been cheaper."""
        _, of, parts = self._encoder.copied[id(container)]
        self._patches += 1
        if self._patches * ITEMS_FOR_A_PATCH > max(len(container), len(self.identities)) or holds_lists(of.items[-1]):
            return False
        if of.kind == "list":
            self._encoder.set_item(parts[0], of.items[0], key, container[key : key + 1])
            return True
        if id(container) not in self._positions:
            self._positions[id(container)] = dict(zip(islice(container, _length(parts[0])), count()))
        positions = self._positions[id(container)]
        if key not in positions:
            # Machine code enters it in the index, which must stay half empty.
            if 2 * len(container) >= _length(parts[2]):
                return False
            self._encoder.set_item(parts[0], of.items[0], positions.setdefault(key, len(positions)), [key])
        self._encoder.set_item(parts[1], of.items[1], positions[key], [container[key]])
        return True


def _length(address: int) -> int:
    return ctypes.c_int64.from_address(address + 8 * LENGTH).value
