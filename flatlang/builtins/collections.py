"""Lists, dicts and sets, and what texts share with lists. Every index is checked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from flatlang.base.comparing import first_index, stable_sort
from flatlang.base.limits import COLLECTION_LENGTH
from flatlang.base.subset import Fault, append_if
from flatlang.builtins.numbers import range_length
from flatlang.kernel.polling import NUMBER_BYTES, SHARED_BYTES, charge, check_length
from flatlang.kernel.shared import *
from flatlang.language.primitives import FALLIBLE, PURE, Changes, Facts, Places, primitive

Item = TypeVar("Item")
Key = TypeVar("Key")
Joinable = TypeVar("Joinable", str, list[Any])


CARRYING = Facts(reads=(), changes=(), fails=True, places=Places.CARRIES)
EDITING = Facts(reads=(), changes=[Changes.ARGUMENT], fails=True, places=Places.SEES)

primitive(Facts(reads=(), changes=(), fails=False, places=Places.CARRIES))(len)


def position(index: int, length: int) -> int:
    if 0 <= index < length:
        return index
    if -length <= index < 0:
        return index + length
    raise Fault("index {} is out of range: the length is {}\nindexes start at 0", index, length)


def check_room(length: int, room: int, name: str) -> None:
    if length > room:
        raise Fault(
            "`{}` has room for {}, and this would make {}\ngive it more room, or test `len({})` first",
            name,
            room,
            length,
            name,
        )


@primitive(CARRYING, "{list[T]}[{int}] -> T", "{text}[{int}] -> text")
def item_at(items: Sequence[Item], index: int) -> Item:
    return items[position(index, len(items))]


@primitive(EDITING, "{list[T]}[{int}] = {T}")
def set_item(items: list[Item], index: int, item: Item) -> None:
    at = position(index, len(items))
    items[at] = item
    edited_at(items, at)


@primitive(CARRYING, "{list[T]}[{range}] -> list[T]", "{text}[{range}] -> text")
def stretch(items: Joinable, bounds: tuple[int, int]) -> Joinable:
    """A range of items. A reversed range is empty wherever it lies."""
    first, last = bounds
    if last < first:
        return items[0:0]
    start, end = position(first, len(items)), position(last, len(items)) + 1
    check_length(end - start, SHARED_BYTES)
    return items[start : max(start, end)]


@primitive(CARRYING, "{list[T]}[{int}..] -> list[T]", "{text}[{int}..] -> text")
def tail(items: Joinable, first: int) -> Joinable:
    length = len(items)
    check_length(length - first if first >= 0 else 0, SHARED_BYTES)
    return items[length if first == length else position(first, length) : length]


@primitive(EDITING, "{list[T]}.append({item: T})")
def append(items: list[Item], item: Item) -> None:
    """Adds an item at the end."""
    collect(items, item)
    edited_at(items, len(items) - 1)


@primitive(EDITING, "{list[T]}.insert({index: int}, {item: T})")
def insert(items: list[Item], index: int, item: Item) -> None:
    """Puts an item in at an index, and moves the later ones along."""
    at = len(items) if index == len(items) else position(index, len(items))
    edited(items)
    collect(items, item)
    for later in range(len(items) - 1, at, -1):
        items[later] = items[later - 1]
    items[at] = item
    charge(len(items) - at)


@primitive(EDITING, "{list[T]}.extend({ys: list[T]})")
def extend(items: list[Item], more: list[Item]) -> None:
    """Adds all the items of a collection at the end."""
    if len(items) + len(more) > COLLECTION_LENGTH:
        check_length(len(items) + len(more), SHARED_BYTES)
    check_length(len(more), SHARED_BYTES)
    edited(items)
    for at in range(len(more)):
        items.append(more[at])


@primitive(CARRYING)
def of_length(items: list[Item], length: int) -> list[Item]:
    if len(items) != length:
        raise Fault("here are {} names, and the list's length is {}\ngive each item a name, or `_`", length, len(items))
    return items


@primitive(EDITING, "{set[T]}.add({item: T})")
def add_member(members: dict[Key, None], key: Key) -> None:
    """Adds a member, unless it is there."""
    put(members, key, None)


@primitive(EDITING, "{set[T]}.discard({item: T})")
def discard(members: dict[Key, None], key: Key) -> None:
    """Takes a member out, if it is there."""
    if key in members:
        edited(members)
        members.pop(key)


@primitive(EDITING, "{list[T]}.pop() -> T")
def pop(items: list[Item]) -> Item:
    """Takes the last item away, or that at an index or a key, and gives it."""
    if len(items) == 0:
        raise Fault("cannot `pop` from an empty list")
    item = items.pop()
    edited_at(items, len(items))
    return item


@primitive(EDITING, "{list[T]}.pop({index: int}) -> T")
def pop_at(items: list[Item], index: int) -> Item:
    edited(items)
    return items.pop(position(index, len(items)))


@primitive(Facts(reads=(), changes=[Changes.ARGUMENT], fails=True, places=Places.CARRIES))
def collect(items: list[Item], item: Item) -> None:
    """`append`, to a list that nothing else holds yet."""
    length = len(items)
    items.append(item)
    if length >= COLLECTION_LENGTH:
        refuse_last(items)


def collect_if(items: list[Item], is_wanted: bool, item: Item) -> None:
    length = len(items)
    append_if(items, is_wanted, item)
    if length >= COLLECTION_LENGTH and is_wanted:
        refuse_last(items)


def refuse_last(items: list[Item]) -> None:
    items.pop()
    check_length(len(items) + 1, SHARED_BYTES)


@primitive(CARRYING, "list({list[T]}) -> list[T]")
def copied(items: list[Item]) -> list[Item]:
    """A copy, of any collection."""
    check_length(len(items), SHARED_BYTES)
    return items[0 : len(items)]


@primitive(CARRYING, "reversed({list[T]}) -> list[T]")
def backwards(items: list[Item]) -> list[Item]:
    """A copy, backwards."""
    check_length(len(items), SHARED_BYTES)
    result = items[0:0]
    for at in range(len(items) - 1, -1, -1):
        result.append(items[at])
        if at & POLL_MASK == POLL_MASK:
            charge(POLL_MASK)
    return result


@primitive(CARRYING, "{text} + {text} -> text", "{list[T]} + {list[T]} -> list[T]")
def joined(first: Joinable, second: Joinable) -> Joinable:
    check_length(len(first) + len(second), SHARED_BYTES)
    return first + second


@primitive(CARRYING, "{list[T]} * {int} -> list[T]")
def repeated(items: list[Item], times: int) -> list[Item]:
    times = max(min(times, COLLECTION_LENGTH + 1), 0) if len(items) > 0 else 0
    check_length(times * len(items), SHARED_BYTES)
    return items * times


@primitive(FALLIBLE, "index({list[T]}, {value: T}) -> int")
def index_of(items: list[Item], wanted: Item) -> int:
    """Where the value first stands, from 0. An error if it is absent."""
    if (index := first_index(items, wanted)) < 0:
        raise Fault("`index` did not find {!r}", wanted)
    return index


@primitive(FALLIBLE, "{dict[K, V]}[{K}] -> V")
def look_up(table: dict[Key, Item], key: Key) -> Item:
    if key not in table:
        raise Fault("the dict has no key {!r}\ntest with `key in table`, or use `table.get(key, default)`", key)
    return table[key]


@primitive(PURE, "{dict[K, V]}.get({key: K}, {default: V}) -> V")
def look_up_or(table: dict[Key, Item], key: Key, default: Item) -> Item:
    """The value at a key, or else the default."""
    return table[key] if key in table else default  # noqa: SIM401 (the subset has no `get`)


@primitive(EDITING, "{dict[K, V]}.pop({key: K}) -> V")
def take(table: dict[Key, Item], key: Key) -> Item:
    look_up(table, key)
    edited(table)
    return table.pop(key)


@primitive(PURE, "{dict[K, V]}.values() -> list[V]")
def values_of(table: dict[Key, Item], items: list[Item]) -> list[Item]:
    for key in table:
        items.append(table[key])
        if len(items) & POLL_MASK == POLL_MASK:
            charge(POLL_MASK)
    return items


@primitive(EDITING, "{dict[K, V]}[{K}] = {V}")
def put(table: dict[Key, Item], key: Key, item: Item) -> None:
    table[key] = item
    edited_at(table, key)


@primitive(FALLIBLE)
def gathered(source: Sequence[Item] | dict[Item, Any], items: list[Item]) -> list[Item]:
    """The characters of a text or the keys of a dict, added to an empty list."""
    check_length(len(source), SHARED_BYTES)
    for item in source:
        items.append(item)
        if len(items) & POLL_MASK == POLL_MASK:
            charge(POLL_MASK)
    return items


@primitive(FALLIBLE)
def range_items(bounds: tuple[int, int]) -> list[int]:
    length = range_length(bounds)
    check_length(length, NUMBER_BYTES)
    items = list[int]()
    for offset in range(length):
        items.append(bounds[0] + offset)
        if offset & POLL_MASK == POLL_MASK:
            charge(POLL_MASK)
    return items


@primitive(FALLIBLE, "sorted({list[T]}) -> list[T]")
def in_order(items: list[Item]) -> list[Item]:
    """A copy, in order."""
    check_length(len(items), 2 * SHARED_BYTES)
    return stable_sort(items)
