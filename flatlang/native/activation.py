"""Runs a compiled program for one machine: fills its context, serves its requests, and reads its result or error."""

import ctypes
from typing import Any

from flatlang.native import frames
from flatlang.native.marshalling import MISFITS, Decoder, Encoder, address_of, flattener, packing
from flatlang.native.memory import Arena, Copy
from flatlang.native.prelude import MORE_MEMORY, SERIAL, SERVER, STATUS, UNWINDING
from flatlang.native.programs import Program
from flatlang.native.scope import TEXT_BUFFERS, Scope
from flatlang.native.types import NONE, NUMBERS, TEXT, Type, holds_lists, is_row_of_numbers, type_of_value
from flatlang.native.unit import FrameSite, HostCall, Place, Raise
from flatlang.subset import Fault, Texts, Unwind

UNSEEN = object()


class Holdings:
    """What all the entries of one machine share."""

    def __init__(self, scope: Scope, texts: Texts) -> None:
        self.scope, self.texts = scope, texts
        self.text_buffers = dict(zip(TEXT_BUFFERS, (texts.characters, texts.starts, texts.lengths), strict=True))
        self.copies: dict[str, Copy] = {}
        # Each goes up when addresses in a context may have gone stale.
        self.buffers_version = self.copies_version = 0

    def copy_of(self, name: str, of: Type, value: object) -> Copy:
        copy = self.copies.get(name)
        if copy is None or copy.value is not value or copy.type != of:
            copy = self.copies[name] = Copy(self.texts, of, value)
        return copy


class Activation:
    """A context with its arena. It serves one call at a time."""

    def __init__(self, holdings: Holdings, program: Program) -> None:
        self.program = program
        self.buffers_version = -1
        self._holdings, self._namespace, self._texts = holdings, holdings.scope.namespace, holdings.texts
        layout = program.layout
        self._words = memoryview(bytearray(8 * layout.words)).cast("q")
        self._context = ctypes.c_void_p(address_of(self._words))
        self._run = program.code.run
        self._arena = Arena(self._words, self._reserve)
        self._server = self._serve
        self._words[SERVER] = id(self._server)
        for text, slot in layout.texts.items():
            self._words[slot] = self._texts.code(text)
        self._reads_texts = not TEXT_BUFFERS.keys().isdisjoint(layout.buffers)
        self._text_places: object = None
        self._copies_version = -1
        self._seen = dict.fromkeys(layout.data, UNSEEN)
        self._copies: dict[str, Copy] = {}
        self._replaced: list[Copy] = []  # which the running code may still be reading
        self._frames: list[frames.Frame] = []
        self._encoder = Encoder(self._texts, self._arena.allocate)
        arguments, result = program.arguments, program.result
        self._flatten = None if is_row_of_numbers(arguments.type) else flattener(arguments.type)
        self._pack_arguments, self._arguments_at = packing(arguments.type).pack_into, 8 * arguments.slot
        self._unpack_result, self._result_at = packing(result.type).unpack_from, 8 * result.slot
        self._has_plain_result = result.type in NUMBERS
        self._has_result = result.type != NONE

    def prepare(self, arguments: tuple[Any, ...]) -> bool:
        """False if an argument or a global cannot be given to the code."""
        try:
            parts = self._flatten(arguments, self._texts.code) if self._flatten else arguments
            self._pack_arguments(self._words, self._arguments_at, *parts)
            self._refresh()
        except (KeyError, *MISFITS):
            return False
        return True

    def run(self) -> Any:
        try:
            self._run(self._context)
            if self._words[STATUS]:
                raise self._error()
            if self._has_plain_result:
                return self._unpack_result(self._words, self._result_at)[0]
            return self._read(self.program.result) if self._has_result else None
        except BaseException as error:
            frames.attach(error, self._frames[::-1])
            self._frames.clear()
            self._words[STATUS] = 0
            raise
        finally:
            if self.program.layout.uses_arena:
                self._arena.clear()
            if self._replaced:
                self._replaced.clear()

    def _error(self) -> Exception:
        if self._words[STATUS] == UNWINDING:
            return Unwind()
        request = self.program.layout.requests[self._words[STATUS] - 1]
        assert isinstance(request, Raise)
        return Fault(*request.constants, *self._read(request.values))  # type: ignore[arg-type]

    # ---- Keeping the context true to the namespace

    def _refresh(self) -> None:
        holdings, namespace = self._holdings, self._namespace
        if self._copies_version != holdings.copies_version:
            self._seen.update(dict.fromkeys(self._copies, UNSEEN))
            self._copies_version = holdings.copies_version
        for name, seen in self._seen.items():
            if namespace[name] is not seen:
                self._bind_data(name, namespace[name])
        if self._reads_texts and self._text_places != (places := self._texts.places()):
            self._text_places = places
            self._bind_buffers(holdings.text_buffers)
        if self.buffers_version != holdings.buffers_version:
            self._bind_buffers(namespace)
            self.buffers_version = holdings.buffers_version

    def _bind_buffers(self, buffers: dict[str, Any]) -> None:
        for name, slot in self.program.layout.buffers.items():
            if name in buffers:
                self._words[slot], self._words[slot + 1] = address_of(buffers[name]), len(buffers[name])

    def _bind_data(self, name: str, value: object) -> None:
        slot, of = self.program.layout.data[name]
        if self.program.meanings[name].detail == "inferred" and type_of_value(value) not in (of, None):
            raise TypeError(f"`{name}` no longer holds {of}")
        if holds_lists(of):
            if name in self._copies:
                self._replaced.append(self._copies[name])
            self._copies[name] = self._holdings.copy_of(name, of, value)
            parts = self._copies[name].parts
        else:
            parts = self._encoder.parts(of, value)
        packing(of).pack_into(self._words, 8 * slot, *parts)
        self._seen[name] = value

    # ---- Requests from the running code

    def _serve(self, number: int, detail: int) -> None:
        if number == MORE_MEMORY:
            self._arena.extend(detail)
            self._refresh()
            return
        request = self.program.layout.requests[number - 1]
        if isinstance(request, FrameSite):
            self._frames.append(frames.Frame(*request, detail))
        elif isinstance(request, HostCall):
            function = self._namespace[request.function] if isinstance(request.function, str) else request.function
            if function is Texts.joined:
                function = self._texts.joined
            try:
                result = function(*self._read(request.arguments))
            except Unwind:
                self._words[STATUS] = UNWINDING
            else:
                self._write(request.result, result)
            self._refresh()

    def _reserve(self, size: int) -> None:
        if reserve := self._namespace.get("reserve"):
            reserve(size)

    def _read(self, place: Place) -> Any:
        parts = packing(place.type).unpack_from(self._words, 8 * place.slot)
        if is_row_of_numbers(place.type):
            return parts
        if place.type == TEXT:
            return self._texts.text(parts[0])
        return Decoder(self._texts, self._namespace, self._original).value(place.type, iter(parts))

    def _write(self, place: Place, value: object) -> None:
        if place.type != NONE:
            parts = Encoder(self._texts, self._arena.allocate, self._words[SERIAL]).parts(place.type, value)
            self._words[SERIAL] += 1
            packing(place.type).pack_into(self._words, 8 * place.slot, *parts)

    def _original(self, address: int) -> Any:
        """The script's own list, if this is a copy of one."""
        for copy in (*self._copies.values(), *self._replaced):
            if address in copy.originals:
                return copy.originals[address]
        return None
