"""Texts, lists and dicts for native code, written in the subset itself. Only the translator reads these functions."""

from typing import TYPE_CHECKING, Any

from flatlang.base.subset import FIRST_LONG_TEXT, LARGEST, wrapping_add, wrapping_multiply, wrapping_subtract

if TYPE_CHECKING:

    def charge(items: int) -> None:
        """Told of each long walk, so that Ctrl-C is heard in a loop of them."""


# The characters of all long texts, and where each text lies among them. They are those of the machine's `Texts`.
text_characters = text_starts = text_lengths = memoryview(b"")

# Keys, values, an index of a power of two slots, and the positions of removed keys.
# One more item after the slots counts the keys entered in the index.
Table = tuple[list[Any], list[Any], list[int], list[int]]
VACATED = -1

LONG_WALK = 64
HASH_BASE = 0x100000001B3
# Stretches of this length are sorted by insertion, before they are merged.
SHORT_RUN = 8


def walked(count: int) -> None:
    if count > LONG_WALK:
        charge(count)


def text_length(code: int) -> int:
    if code < FIRST_LONG_TEXT:
        return 1
    return text_lengths[code - FIRST_LONG_TEXT]


def character_at(code: int, index: int) -> int:
    return code if code < FIRST_LONG_TEXT else text_characters[text_starts[code - FIRST_LONG_TEXT] + index]


def text_order(first: int, second: int) -> int:
    """Negative, zero or positive."""
    if first < FIRST_LONG_TEXT and second < FIRST_LONG_TEXT:
        return first - second
    return long_text_order(first, second)


def long_text_order(first: int, second: int) -> int:
    index, length = 0, min(text_length(first), text_length(second))
    while index < length and character_at(first, index) == character_at(second, index):
        index += 1
    walked(index)
    if index < length:
        return character_at(first, index) - character_at(second, index)
    return text_length(first) - text_length(second)


def text_contains(whole: int, part: int) -> bool:
    """By Rabin and Karp: characters are compared only where a rolling hash agrees."""
    length, size = text_length(part), text_length(whole)
    if length > size:
        return False
    wanted = window = 0
    weight = 1
    for at in range(length):
        wanted, window = rolled(wanted, character_at(part, at)), rolled(window, character_at(whole, at))
        weight = rolled(weight, 0)
    for start in range(size - length + 1):
        if window == wanted and text_is_at(whole, start, part):
            walked(start)
            return True
        if start + length < size:
            leaving = wrapping_multiply(weight, character_at(whole, start))
            window = rolled(window, wrapping_subtract(character_at(whole, start + length), leaving))
    walked(size)
    return False


def rolled(hashed: int, code: int) -> int:
    return wrapping_add(wrapping_multiply(hashed, HASH_BASE), code)


def text_is_at(whole: int, start: int, part: int) -> bool:
    matched = 0
    while matched < text_length(part) and character_at(whole, start + matched) == character_at(part, matched):
        matched += 1
    walked(matched)
    return matched == text_length(part)


def excess(whole: int, real: float) -> float:
    """Has the sign of the exact difference, which converting a large whole number would lose."""
    if float(whole) != real:
        return float(whole) - real
    return -1.0 if real >= float(LARGEST) else float(whole - int(real))


def first_difference(first: list[Any], second: list[Any]) -> int:
    index = 0
    while index < len(first) and index < len(second) and first[index] == second[index]:
        index += 1
    charge(index)
    return index


def lists_equal(first: list[Any], second: list[Any]) -> bool:
    return len(first) == len(second) and first_difference(first, second) == len(first)


def tuple_order(first: Any, second: Any) -> int:
    return 0 if first == second else -1 if first < second else 1


def list_order(first: list[Any], second: list[Any]) -> int:
    index = first_difference(first, second)
    if index == len(first) or index == len(second):
        return len(first) - len(second)
    return -1 if first[index] < second[index] else 1


def first_index(items: Any, wanted: Any) -> int:
    index = 0
    while index < len(items) and items[index] != wanted:
        index += 1
    walked(index)
    return index if index < len(items) else -1


def stable_sort(items: list[Any]) -> list[Any]:
    count = len(items)
    source = items[0:count]
    for end in range(1, count):
        item, at = source[end], end
        while at % SHORT_RUN != 0 and item < source[at - 1]:
            source[at] = source[at - 1]
            at -= 1
        source[at] = item
        if end & 0xFFFF == 0:
            charge(1 << 20)
    target, width = items[0 : count if count > SHORT_RUN else 0], SHORT_RUN
    while width < count:
        for start in range(0, count, 2 * width):
            merge(source, target, start, min(start + width, count), min(start + 2 * width, count))
        source, target, width = target, source, 2 * width
    return source


def merge(source: list[Any], target: list[Any], left: int, middle: int, end: int) -> None:
    right = middle
    for at in range(left, end):
        if left < middle and (right == end or not source[right] < source[left]):
            target[at] = source[left]
            left += 1
        else:
            target[at] = source[right]
            right += 1
        if at & 0xFF == 0xFF:
            charge(1 << 11)


def clamped(index: int, length: int) -> int:
    return max(index + length, 0) if index < 0 else min(index, length)


def extended(target: list[Any], source: list[Any], start: int, stop: int) -> list[Any]:
    for index in range(start, stop):
        target.append(source[index])
    return target


def repeated(target: list[Any], source: list[Any], times: int) -> list[Any]:
    for _ in range(times if source else 0):
        extended(target, source, 0, len(source))
    return target


def slot_of(table: Table, key: Any) -> int:
    """The slot that holds one more than the key's position, or the empty one where that would go."""
    keys, _, slots, _ = table
    mask = len(slots) - 2
    slot = hash(key) & mask
    while slots[slot] != 0 and (slots[slot] == VACATED or keys[slots[slot] - 1] != key):
        slot = (slot + 1) & mask
    return slot


def position_of(table: Table, key: Any) -> int:
    """Or -1. Keys enter the index only here, so the host can hand over a dict without hashing it."""
    keys, _, slots, _ = table
    while (entered := slots[-1]) < len(keys):
        # It takes the place of a removed key, or one that comes and goes would lie ever further along.
        slot = hash(keys[entered]) & (len(slots) - 2)
        while slots[slot] > 0:
            slot = (slot + 1) & (len(slots) - 2)
        slots[slot] = entered + 1
        slots[-1] = entered + 1
    return slots[slot_of(table, key)] - 1


def put(table: Table, key: Any, value: Any) -> None:
    keys, values, slots, _ = table
    if (position := position_of(table, key)) >= 0:
        values[position] = value
        return
    keys.append(key)
    values.append(value)
    if 2 * len(keys) >= len(slots):
        close_gaps(table)
        for slot in range(len(slots)):
            slots[slot] = 0
        for _ in range(len(slots) - 1 if 4 * len(keys) >= len(slots) else 0):
            slots.append(0)


def remove(table: Table, key: Any) -> None:
    _, _, slots, gaps = table
    gaps.append(position_of(table, key))
    slots[slot_of(table, key)] = VACATED


def close_gaps(table: Table) -> None:
    """Afterwards a key's position is its place in the order of insertion."""
    keys, values, slots, gaps = table
    if len(gaps) == 0:
        return
    walked(len(slots))
    for slot in range(len(slots)):
        slots[slot] = 0
    for gap in gaps:
        slots[gap] = VACATED
    kept = 0
    for position in range(len(keys)):
        if slots[position] != VACATED:
            keys[kept], values[kept] = keys[position], values[position]
            kept += 1
        slots[position] = 0
    while len(gaps) > 0:
        gaps.pop()
        keys.pop()
        values.pop()


def key_at(table: Table, rank: int) -> Any:
    """In the order of insertion. To step over a few gaps costs less than to close them."""
    keys, _, _, gaps = table
    if len(gaps) * len(gaps) > 16 * len(keys):
        close_gaps(table)
    for end in range(1, len(gaps)):
        gap, at = gaps[end], end
        while at > 0 and gap < gaps[at - 1]:
            gaps[at] = gaps[at - 1]
            at -= 1
        gaps[at] = gap
    for gap in gaps:
        rank += int(gap <= rank)
    walked(len(gaps))
    return keys[rank]


def popped(items: list[Any], index: int) -> Any:
    item = items[index]
    for at in range(index, len(items) - 1):
        items[at] = items[at + 1]
    walked(len(items) - index)
    items.pop()
    return item


def dicts_equal(first: Table, second: Table) -> bool:
    close_gaps(first)
    close_gaps(second)
    charge(8 * len(first[0]))
    for index in range(len(first[0])):
        position = position_of(second, first[0][index])
        if position < 0 or first[1][index] != second[1][position]:
            return False
    return len(first[0]) == len(second[0])
