"""Takes an entry and its argument types and leaves code, shared by all machines whose globals mean the same."""

from collections import deque
from threading import Lock
from time import monotonic
from typing import Any

from flatlang.native.scope import MISSING, GlobalScope, Meaning
from flatlang.native.translator import translate
from flatlang.native.types import NativeType

# A script uses a few dozen entries at most. Each program holds some hundreds of kilobytes.
KEPT_PROGRAMS = 96


class NativeProgram:
    seconds_compiling = 0.0  # in this process so far

    def __init__(self, scope: GlobalScope, name: str, types: tuple[NativeType, ...]) -> None:
        started = monotonic()
        self.key = (name, types)
        source, self.layout, self.arguments, self.result, self.meanings, self.obstacles = translate(scope, name, types)
        self.alias_groups = scope.alias_groups(list(self.layout.buffers))
        self.missing = [name for name, meaning in self.meanings.items() if meaning == MISSING]
        self.code: Any = None
        if source:
            from flatlang.native.linker import MachineCode

            self.code = MachineCode(source)
        NativeProgram.seconds_compiling += monotonic() - started

    def suits(self, scope: GlobalScope, looked_up: dict[str, Meaning]) -> bool:
        for name, meaning in self.meanings.items():
            if scope.plainly_means(name, meaning):
                continue
            if name not in looked_up:
                looked_up[name] = scope.meaning(name)
            if looked_up[name] != meaning:
                return False
        return self.suits_buffers(scope)

    def suits_buffers(self, scope: GlobalScope) -> bool:
        names = list(self.layout.buffers)
        if any(scope.meaning(name) != self.meanings[name] for name in names):
            return False
        return scope.alias_groups(names) == self.alias_groups


_recent: deque[NativeProgram] = deque(maxlen=KEPT_PROGRAMS)
_lock = Lock()  # interpreters in different threads share the programs


def program_for(scope: GlobalScope, name: str, types: tuple[NativeType, ...]) -> NativeProgram:
    looked_up: dict[str, Meaning] = {}
    with _lock:
        for program in _recent:
            if program.key == (name, types) and program.suits(scope, looked_up):
                _recent.remove(program)
                break
        else:
            program = NativeProgram(scope, name, types)
        _recent.appendleft(program)
    return program
