"""The few things that the engine's Python subset has beyond Python's own: primitives with one exact meaning.

These definitions are what CPython runs. The translator knows each by identity and emits an instruction for it.
"""

import ast
import math
import struct
import threading
from array import array
from collections.abc import Callable
from itertools import islice
from typing import Any

from flatlang.base.polling import BATCH, batches

LARGEST = 2**63 - 1
SMALLEST = -(2**63)
OVERFLOW = "the result is too large for a whole number\nthey go up to about 9.2e18; reals go further, but are not exact"

# A text of one character is coded as its code point. Other texts are numbered from here.
FIRST_LONG_TEXT = 0x110000
# Joining makes a text of up to this many characters as a `str`.
SPELLED_LENGTH = 64
# A longer text is found by its characters as one number, modulo this prime.
TEXT_MODULUS = 2**60 - 93
UNUSED = 0xFFFFFFFF  # room beside a text's characters

# In a map that `read_pattern` gives, state n is the character FIRST_STATE + n, from Unicode's private area.
FIRST_STATE, LAST_STATE = 0xE000, 255

# Each draw of a cell in `on cell` has this many random bits, so that it fits a vector lane of 32.
DRAW_BITS = 31


_PARSING = threading.Lock()


def parse_python(source: str | bytes) -> ast.Module:
    """In Python 3.11, two threads inside `ast.parse` can make each other fail."""
    with _PARSING:
        return ast.parse(source)


def functions_in(module: ast.Module) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}


def parse_annotation(source: str) -> ast.expr:
    (statement,) = parse_python(source).body
    assert isinstance(statement, ast.Expr)
    return statement.value


class Fault(Exception):
    """`raise Fault("{} is off the world", point)`: a mistake of the script, found as it runs."""

    def __init__(self, template: str, *values: object) -> None:
        super().__init__(template, *values)
        self.template, self.values = template, values


class Unwind(Exception):
    """Leaves the running code early. It is the only exception that the subset can catch."""


def _long_number(encoded: bytes) -> int:
    numbers = (int.from_bytes(batch, "little") % TEXT_MODULUS for batch in batches(encoded))
    return sum(number * pow(256, at * BATCH, TEXT_MODULUS) for at, number in enumerate(numbers))


class Texts:
    """Gives each text one number, so that a buffer or a register can hold it.

    A text that is joined to grows into the room beside it, and so shares its characters with its earlier stages.
    """

    def __init__(self) -> None:
        self.characters, self.starts, self.lengths = array("I"), array("q"), array("q")
        self.version = 0  # goes up when those three may have moved
        self._hashes = array("q")
        self._by_hash: dict[int, int] = {}
        self._codes: dict[str, int] = {}
        self._spelled: dict[int, str] = {}
        self._last_spelled = (0, "")

    def code(self, text: str) -> int:
        if len(text) == 1:
            return ord(text)
        if (code := self._codes.get(text) or self._grown(text)) is None:
            encoded = text.encode("utf-32-le", "surrogatepass")
            number = int.from_bytes(encoded, "little") if len(text) < BATCH else _long_number(encoded)
            start = len(self.characters)
            self.characters.frombytes(encoded)
            code = self._codes[text] = self._number(start, len(text), number, start)
            self._spelled[code] = text
        return code

    def _grown(self, text: str) -> int | None:
        """Its code, if it is the long text that was last spelled out, with a little more at one end."""
        code, stage = self._last_spelled
        if not SPELLED_LENGTH < len(stage) <= len(text) < 2 * len(stage):
            return None
        if text.startswith(stage):
            code = self.joined(code, self.code(text[len(stage) :]))
        elif text.endswith(stage):
            code = self.joined(self.code(text[: -len(stage)]), code)
        else:
            return None
        self._last_spelled = code, text
        return code

    def text(self, code: int) -> str:
        if code < FIRST_LONG_TEXT:
            return chr(code)
        if (text := self._spelled.get(code)) is not None:
            if len(text) > SPELLED_LENGTH:
                self._last_spelled = code, text
            return text
        if self._last_spelled[0] != code:
            self._last_spelled = code, self._characters_of(code).tobytes().decode("utf-32-le", "surrogatepass")
        return self._last_spelled[1]

    def length(self, code: int) -> int:
        return 1 if code < FIRST_LONG_TEXT else self.lengths[code - FIRST_LONG_TEXT]

    def joined(self, first: int, second: int) -> int:
        """From codes to a code. Over many stages it takes time and memory for the shorter part only."""
        before, after = self.length(first), self.length(second)
        if before + after <= SPELLED_LENGTH:
            return self.code(self.text(first) + self.text(second))
        number = self._hash_of(first) + self._hash_of(second) * pow(2**32, before, TEXT_MODULUS)
        end = len(self.characters)
        if before >= after:
            start = self.starts[first - FIRST_LONG_TEXT]
            fits = self._lay(start + before, self._characters_of(second))
        else:
            start = self.starts[second - FIRST_LONG_TEXT] - before
            fits = self._lay(start, self._characters_of(first))
        if not fits:
            room = array("I", [UNUSED]) * ((before + after) // 2)
            start = end + len(room)
            self.characters += room + self._characters_of(first) + self._characters_of(second) + room
        return self._number(start, before + after, number, end)

    def _lay(self, at: int, part: "array[int]") -> bool:
        """False unless the place is free, or holds these characters already."""
        there = self.characters[max(at, 0) : at + len(part)]
        if there.count(UNUSED) == len(part):
            self.characters[at : at + len(part)] = part
            return True
        return there == part

    def _number(self, start: int, length: int, number: int, end: int) -> int:
        """The code of the text that lies here. If it has one already, what was added past `end` is dropped."""
        code, characters = FIRST_LONG_TEXT + len(self.starts), self.characters
        self.version += 1
        key = hashed = number % TEXT_MODULUS
        while length > SPELLED_LENGTH and (known := self._by_hash.setdefault(key, code)) != code:
            is_here = self.starts[known - FIRST_LONG_TEXT] == start
            if self.length(known) == length and (
                is_here or self._characters_of(known) == characters[start : start + length]
            ):
                del characters[end:]
                return known
            key += 1
        self.starts.append(start)
        self.lengths.append(length)
        self._hashes.append(hashed)
        return code

    def _hash_of(self, code: int) -> int:
        return code if code < FIRST_LONG_TEXT else self._hashes[code - FIRST_LONG_TEXT]

    def _characters_of(self, code: int) -> "array[int]":
        if code < FIRST_LONG_TEXT:
            return array("I", [code])
        start = self.starts[code - FIRST_LONG_TEXT]
        return self.characters[start : start + self.length(code)]


def add(a: int, b: int) -> int:
    if SMALLEST <= (result := a + b) <= LARGEST:
        return result
    raise Fault(OVERFLOW)


def subtract(a: int, b: int) -> int:
    if SMALLEST <= (result := a - b) <= LARGEST:
        return result
    raise Fault(OVERFLOW)


def multiply(a: int, b: int) -> int:
    if SMALLEST <= (result := a * b) <= LARGEST:
        return result
    raise Fault(OVERFLOW)


def wrapping_add(a: int, b: int) -> int:
    return (a + b - SMALLEST) % 2**64 + SMALLEST


def wrapping_subtract(a: int, b: int) -> int:
    return (a - b - SMALLEST) % 2**64 + SMALLEST


def wrapping_multiply(a: int, b: int) -> int:
    return (a * b - SMALLEST) % 2**64 + SMALLEST


def wrapping_shift(a: int, places: int) -> int:
    """`a << places`, for 0 to 63 places, dropping the bits that leave."""
    return ((a << places) - SMALLEST) % 2**64 + SMALLEST


def unsigned_shift(a: int, places: int) -> int:
    """`a >> places`, for 1 to 63 places, with zeros coming in."""
    return a % 2**64 >> places


def narrowed(a: int, bits: int) -> int:
    """For a number that fits in this many bits, sign included. Saying so lets machine code use narrow vector lanes."""
    return a


def narrow_equal(a: int, b: int, bits: int) -> bool:
    """Of two such numbers. LLVM would often compare them at their full width."""
    return a == b


def narrow_less(a: int, b: int, bits: int) -> bool:
    return a < b


def half_add(a: int, b: int) -> int:
    """This and the next three work on the low 32 bits, without a sign."""
    return (a + b) % 2**32


def half_xor(a: int, b: int) -> int:
    return (a ^ b) % 2**32


def half_multiply(a: int, b: int) -> int:
    return a * b % 2**32


def half_shift(a: int, places: int) -> int:
    return a % 2**32 >> places


def bits_of_real(real: float) -> int:
    bits: int = struct.unpack("q", struct.pack("d", real))[0]
    return bits


def real_of_bits(bits: int) -> float:
    real: float = struct.unpack("d", struct.pack("q", bits))[0]
    return real


def square_root(real: float) -> float:
    return math.sqrt(real)


def truncated_remainder(a: float, b: float) -> float:
    """It has the sign of `a`, and is exact."""
    return math.fmod(a, b)


def library_power(base: float, exponent: float) -> float:
    """The C library's `pow`, which is not finite where there is no result."""
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        return math.inf


def floor_real(real: float) -> float:
    return float(math.floor(real))


def nearest_real(real: float) -> float:
    """The nearest whole value, and the even one of two."""
    return float(round(real))


def copy_items(target: memoryview, at: int, source: memoryview, start: int, count: int) -> None:
    """Between two buffers of one item size. The stretches may overlap."""
    target[at : at + count] = source[start : start + count]


def optimise_fully() -> None:
    """The function that says this is worth LLVM's full pipeline, which is too slow to use on all."""


def prefetch(buffer: memoryview, at: int) -> None:
    """Says that this item will soon be wanted, so that machine code need not wait for memory then."""


def shared_out(job: Callable[[int, int], None], count: int, threads: int) -> bool:
    """Machine code may do `job(number, thread)` for each number below `count`, on two threads or more, and give true.

    It does not if the job may fail or call the host, as anything may that makes a list.
    """
    return False


def pinned(a: int) -> int:
    """Machine code works this number out here and now, and does not fold it into what uses it."""
    return a


def picked(is_first: bool, first: int, second: int) -> int:
    """For a choice that cannot be foreseen, so that machine code makes it without a branch."""
    return first if is_first else second


def append_if(items: list[Any], is_wanted: bool, item: Any) -> None:
    """Machine code does this without a branch."""
    if is_wanted:
        items.append(item)


def key_at(table: dict[Any, Any], rank: int) -> Any:
    return next(islice(table, rank, None))


def steadily(function: Callable[..., Any], *arguments: Any) -> Any:
    """For a host's function that gives no list, and the same for the same arguments. Machine code remembers some."""
    return function(*arguments)


def same_items(first: memoryview, at: int, second: memoryview, start: int, count: int) -> bool:
    return first[at : at + count].tobytes() == second[start : start + count].tobytes()


def clear_items(target: memoryview, at: int, count: int) -> None:
    target[at : at + count].cast("B")[:] = bytes(count * target.itemsize)
