"""Runs a compiled program for one machine: fills its context, serves its requests, and reads its result or error."""

import ctypes
from collections.abc import Callable
from typing import Any

from flatlang.base.subset import Fault, Texts, Unwind
from flatlang.native import frames
from flatlang.native.marshalling import MISFITS, Decoder, Encoder, address_of, assembler, flattener, packing
from flatlang.native.memory import Arena, Copy
from flatlang.native.prelude import MORE_MEMORY, SERIAL, SERVER, STATUS, UNWINDING
from flatlang.native.programs import NativeProgram
from flatlang.native.scope import TEXT_BUFFERS, GlobalScope
from flatlang.native.types import NativeType, has_part, holds_lists, is_row_of_numbers, type_of_value
from flatlang.native.unit import FrameSite, HostCall, Place, Raise

UNSEEN = object()


class Holdings:
    """What all the entries of one machine share."""

    def __init__(self, scope: GlobalScope, texts: Texts, held: dict[int, int]) -> None:
        self.scope, self.texts, self._held = scope, texts, held
        self.text_buffers = dict(zip(TEXT_BUFFERS, (texts.characters, texts.starts, texts.lengths), strict=True))
        self._copies: dict[str, Copy] = {}
        # Each goes up when addresses in a context may have gone stale.
        self.buffers_version = self.copies_version = 0

    def copy_of(self, name: str, of: NativeType, value: object) -> Copy:
        copy = self._copies.get(name)
        if copy is None or copy.value is not value or copy.type != of:
            if copy:
                self._drop(name)
            copy = self._copies[name] = Copy(self.texts, of, value)
            self._held.update({identity: self._held.get(identity, 0) + 1 for identity in copy.identities})
        return copy

    def edited(self, container: object) -> None:
        if id(container) in self._held:
            for name in [name for name, copy in self._copies.items() if id(container) in copy.identities]:
                self._drop(name)

    def edited_at(self, container: object, key: object) -> None:
        for name, copy in [*self._copies.items()]:
            if id(container) in copy.identities and not copy.patch(container, key):
                self._drop(name)

    def _drop(self, name: str) -> None:
        self.copies_version += 1
        for identity in self._copies.pop(name).identities:
            if others := self._held.pop(identity, 1) - 1:
                self._held[identity] = others


class Activation:
    """A context with its arena. It serves one call at a time."""

    def __init__(self, holdings: Holdings, program: NativeProgram) -> None:
        self.program = program
        self.buffers_version = -1
        self.requests_served = 0
        self._holdings, self._namespace, self._texts = holdings, holdings.scope.namespace, holdings.texts
        layout = program.layout
        self._words = memoryview(bytearray(8 * layout.words)).cast("q")
        self._context = ctypes.c_void_p(address_of(self._words))
        self._run = program.code.run
        self.arena = Arena(self._words, self._reserve)
        self._server = self._serve
        self._words[SERVER] = id(self._server)
        for text, slot in layout.texts.items():
            self._words[slot] = self._texts.code(text)
        self._text_arrays = [
            (slot, holdings.text_buffers[name]) for name, slot in layout.buffers.items() if name in TEXT_BUFFERS
        ]
        self._text_version = self._copies_version = -1
        self._seen = dict.fromkeys(layout.data, UNSEEN)
        self._copies: dict[str, Copy] = {}
        self._replaced: list[Copy] = []  # which the running code may still be reading
        self._services: dict[int, Callable[[], None]] = {}
        self._frames: list[frames.Frame] = []
        self._encoder = Encoder(self._texts, self.arena.allocate)
        arguments, result = program.arguments, program.result
        self._flatten = None if is_row_of_numbers(arguments.type) else flattener(arguments.type)
        self._pack_arguments, self._arguments_at = packing(arguments.type).pack_into, 8 * arguments.slot
        self._unpack_result, self._result_at = packing(result.type).unpack_from, 8 * result.slot
        self._assemble = assembler(result.type)

    def prepare(self, arguments: tuple[Any, ...]) -> bool:
        """False if an argument or a global cannot be given to the code."""
        if self.program.layout.assigned and not isinstance(self, Borrower):
            return False
        try:
            parts = self._flatten(arguments, self._texts.code) if self._flatten else arguments
            self._pack_arguments(self._words, self._arguments_at, *parts)
            self._refresh()
        except (KeyError, *MISFITS):
            return False
        return True

    def run(self) -> Any:
        if slot := self.program.layout.calls:
            self._words[slot] += 1
        try:
            self._run(self._context)
            if self._words[STATUS]:
                raise self._error()
            return self._result()
        except BaseException as error:
            frames.attach(error, self._frames[::-1])
            self._frames.clear()
            self._words[STATUS] = 0
            raise
        finally:
            if self.program.layout.uses_arena:
                self.arena.clear()
            if self._replaced:
                self._replaced.clear()

    def _result(self) -> Any:
        if self._assemble:
            return self._assemble(self._unpack_result(self._words, self._result_at), self._texts.text)
        return self._read(self.program.result)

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
        if self._text_arrays and self._text_version != self._texts.version:
            self._text_version = self._texts.version
            for slot, array in self._text_arrays:
                self._words[slot], self._words[slot + 1] = array.buffer_info()
        if self.buffers_version != holdings.buffers_version:
            self._bind_buffers()
            self.buffers_version = holdings.buffers_version

    def _bind_buffers(self) -> None:
        buffers = self._namespace
        for name, slot in self.program.layout.buffers.items():
            if name in buffers:
                self._words[slot], self._words[slot + 1] = address_of(buffers[name]), len(buffers[name])

    def _bind_data(self, name: str, value: object) -> None:
        slot, of = self.program.layout.data[name]
        if self.program.meanings[name].detail == "inferred" and type_of_value(value) not in (of, None):
            raise TypeError(f"`{name}` no longer holds {of}")
        packing(of).pack_into(self._words, 8 * slot, *self._parts(name, of, value))
        self._seen[name] = value

    def _parts(self, name: str, of: NativeType, value: object) -> list[Any]:
        if not holds_lists(of):
            return self._encoder.parts(of, value)
        if name in self._copies:
            self._replaced.append(self._copies[name])
        self._copies[name] = self._holdings.copy_of(name, of, value)
        return self._copies[name].parts

    # ---- Requests from the running code

    def _serve(self, number: int, detail: int) -> None:
        self.requests_served += 1
        if number == MORE_MEMORY:
            self.arena.extend(detail)
        elif isinstance(request := self.program.layout.requests[number - 1], HostCall):
            if number not in self._services:
                self._services[number] = self._service(request)
            try:
                self._services[number]()
            except Unwind:
                self._words[STATUS] = UNWINDING
        elif isinstance(request, FrameSite):
            self._frames.append(frames.Frame(*request, detail))
            return
        self._refresh()

    def _service(self, request: HostCall) -> Callable[[], None]:
        """All that can be is worked out here, since a loop may make the request in every turn."""
        words, namespace, texts = self._words, self._namespace, self._texts
        called, arguments, result = request
        called = texts.joined if called is Texts.joined else called
        assemble, unpack = assembler(arguments.type), packing(arguments.type).unpack_from
        flatten, pack = None if holds_lists(result.type) else flattener(result.type), packing(result.type).pack_into

        def serve() -> None:
            given = assemble(unpack(words, 8 * arguments.slot), texts.text) if assemble else self._read(arguments)
            value = (namespace[called] if isinstance(called, str) else called)(*given)
            if flatten:
                pack(words, 8 * result.slot, *flatten(value, texts.code))
            else:
                parts = Encoder(texts, self.arena.allocate, words[SERIAL]).parts(result.type, value)
                words[SERIAL] += 1
                pack(words, 8 * result.slot, *parts)

        return serve

    def _reserve(self, size: int) -> None:
        if reserve := self._namespace.get("reserve"):
            reserve(size)

    def _read(self, place: Place) -> Any:
        parts = packing(place.type).unpack_from(self._words, 8 * place.slot)
        return Decoder(self._texts, self._namespace, self._original).value(place.type, iter(parts))

    def _original(self, address: int) -> Any:
        """The script's own list, if this is a copy of one."""
        for copy in (*self._copies.values(), *self._replaced):
            if address in copy.originals:
                return copy.originals[address]
        return None


class Borrower(Activation):
    """For code that assigns globals, or edits lists and dicts of these types. It gives them back as it ends."""

    def __init__(self, holdings: Holdings, program: NativeProgram, edited: frozenset[NativeType]) -> None:
        super().__init__(holdings, program)
        self._edited = edited
        self._changing = {name for name, (_, of) in program.layout.data.items() if has_part(of, edited)}
        self._changing |= program.layout.assigned

    def prepare(self, arguments: tuple[Any, ...]) -> bool:
        self.arena.clear()
        self.requests_served = 0
        # One encoder, so that a list with two names stays one list. They are older than any that the code makes.
        self._lender = Encoder(self._texts, self.arena.allocate, born=-1)
        self._seen.update(dict.fromkeys(self._changing, UNSEEN))
        return super().prepare(arguments)

    def _parts(self, name: str, of: NativeType, value: object) -> list[Any]:
        return self._lender.parts(of, value) if name in self._changing else super()._parts(name, of, value)

    def _result(self) -> Any:
        lent, layout, result = self._lender.originals(), self.program.layout, self.program.result
        decoder = Decoder(self._texts, self._namespace, lambda at: lent[at] if at in lent else self._original(at))
        # All is read before anything is changed, since reading may be stopped.
        edited = [each for each in self._lender.copied.values() if each[1] in self._edited]
        contents = [decoder.container(of, parts) for _, of, parts in edited]
        assigned = {name: self._read(layout.data[name]) for name in layout.assigned}
        value = decoder.value(result.type, iter(self._unpack_result(self._words, self._result_at)))
        for (container, of, _), items in zip(edited, contents, strict=True):
            self._holdings.edited(container)
            container.clear()
            (container.extend if of.kind == "list" else container.update)(items)
        self._lender.copied.clear()
        self._namespace.update(assigned)
        return value
