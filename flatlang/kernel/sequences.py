"""Lists, texts and dicts, with every index checked."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from flatlang.base.limits import COLLECTION_LENGTH
from flatlang.base.subset import Fault

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from flatlang.engine.comparing import first_index, stable_sort
    from flatlang.kernel.numbers import range_length
    from flatlang.kernel.shared import edited, reserve
    from flatlang.kernel.time import charge, poll

    Item = TypeVar("Item")
    Key = TypeVar("Key")
    Joinable = TypeVar("Joinable", str, list[Any])

# Asking the host about memory costs more than making a shorter list.
LONG_COLLECTION = 1_000_000
SHORT_COLLECTION = 1000

# What CPython needs for an item that exists already, for a new number and for a new point.
SHARED_BYTES, NUMBER_BYTES, POINT_BYTES = 8, 40, 128


def check_length(length: int, item_bytes: int) -> None:
    """Before a collection is made."""
    if length > SHORT_COLLECTION:
        charge(min(length, COLLECTION_LENGTH))
    if length > LONG_COLLECTION:
        if length > COLLECTION_LENGTH:
            raise Fault(
                "this would hold more than the limit of {:,} items\nwalk a range with `for`, which makes no list",
                COLLECTION_LENGTH,
            )
        reserve(length * item_bytes)


def position(index: int, length: int) -> int:
    if 0 <= index < length:
        return index
    if -length <= index < 0:
        return index + length
    raise Fault("index {} is out of range: the length is {}\nindexes start at 0", index, length)


def item_at(items: Sequence[Item], index: int) -> Item:
    return items[position(index, len(items))]


def set_item(items: list[Item], index: int, item: Item) -> None:
    edited(items)
    items[position(index, len(items))] = item


def stretch(items: Joinable, bounds: tuple[int, int]) -> Joinable:
    """A range of items. A reversed range is empty wherever it lies."""
    first, last = bounds
    if last < first:
        return items[0:0]
    start, end = position(first, len(items)), position(last, len(items)) + 1
    check_length(end - start, SHARED_BYTES)
    return items[start : max(start, end)]


def tail(items: Joinable, first: int) -> Joinable:
    length = len(items)
    check_length(length - first if first >= 0 else 0, SHARED_BYTES)
    return items[length if first == length else position(first, length) : length]


def append(items: list[Item], item: Item) -> None:
    edited(items)
    collect(items, item)


def pop(items: list[Item]) -> Item:
    if len(items) == 0:
        raise Fault("cannot `pop` from an empty list")
    edited(items)
    return items.pop()


def pop_at(items: list[Item], index: int) -> Item:
    edited(items)
    return items.pop(position(index, len(items)))


def collect(items: list[Item], item: Item) -> None:
    """`append`, to a list that nothing else holds yet."""
    if len(items) >= COLLECTION_LENGTH:
        check_length(len(items) + 1, SHARED_BYTES)
    items.append(item)


def copied(items: list[Item]) -> list[Item]:
    check_length(len(items), SHARED_BYTES)
    return items[0 : len(items)]


def backwards(items: list[Item]) -> list[Item]:
    check_length(len(items), SHARED_BYTES)
    result = items[0:0]
    for at in range(len(items) - 1, -1, -1):
        result.append(items[at])
    return result


def joined(first: Joinable, second: Joinable) -> Joinable:
    check_length(len(first) + len(second), SHARED_BYTES)
    return first + second


def repeated(items: list[Item], times: int) -> list[Item]:
    times = max(min(times, COLLECTION_LENGTH + 1), 0) if len(items) > 0 else 0
    check_length(times * len(items), SHARED_BYTES)
    return items * times


def index_of(items: list[Item], wanted: Item) -> int:
    if (index := first_index(items, wanted)) < 0:
        raise Fault("`index` did not find {!r}", wanted)
    return index


def look_up(table: dict[Key, Item], key: Key) -> Item:
    if key not in table:
        raise Fault("the dict has no key {!r}\ntest with `key in table`, or use `table.get(key, default)`", key)
    return table[key]


def look_up_or(table: dict[Key, Item], key: Key, default: Item) -> Item:
    return table[key] if key in table else default  # noqa: SIM401 (the subset has no `get`)


def take(table: dict[Key, Item], key: Key) -> Item:
    look_up(table, key)
    edited(table)
    return table.pop(key)


def values_of(table: dict[Key, Item], items: list[Item]) -> list[Item]:
    for key in table:
        items.append(table[key])
    return items


def put(table: dict[Key, Item], key: Key, item: Item) -> None:
    edited(table)
    table[key] = item


def gathered(source: Sequence[Item] | dict[Item, Any], items: list[Item]) -> list[Item]:
    """The characters of a text or the keys of a dict, added to an empty list."""
    check_length(len(source), SHARED_BYTES)
    for item in source:
        items.append(item)
    return items


def range_items(bounds: tuple[int, int]) -> list[int]:
    length = range_length(bounds)
    check_length(length, NUMBER_BYTES)
    items = list[int]()
    for offset in range(length):
        items.append(bounds[0] + offset)
    return items


def code_of(text: str) -> int:
    if len(text) != 1:
        raise Fault("`ord` takes one character, not {!r}", text)
    return ord(text)


def character_of(code: int) -> str:
    if not 0 <= code <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise Fault("{} is not the code of a character", code)
    return chr(code)


def sort_stretch(items: Any, start: int, count: int, before: Callable[[Any, Any], bool]) -> None:
    """A heap sort: it needs no room of its own, so it serves lists and buffers alike."""
    for parent in range(count // 2 - 1, -1, -1):
        sift(items, start, parent, count, before)
        poll()
    for end in range(count - 1, 0, -1):
        largest = items[start]
        items[start] = items[start + end]
        items[start + end] = largest
        sift(items, start, 0, end, before)
        poll()


def sift(items: Any, start: int, parent: int, count: int, before: Callable[[Any, Any], bool]) -> None:
    item = items[start + parent]
    while (child := 2 * parent + 1) < count:
        if child + 1 < count and before(items[start + child], items[start + child + 1]):
            child += 1
        if not before(item, items[start + child]):
            break
        items[start + parent] = items[start + child]
        parent = child
    items[start + parent] = item


def is_less(a: Any, b: Any) -> bool:
    return bool(a < b)


def in_order(items: list[Item]) -> list[Item]:
    check_length(len(items), 2 * SHARED_BYTES)
    return stable_sort(items)
