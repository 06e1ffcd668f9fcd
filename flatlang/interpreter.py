"""A live script: the one door to the pipeline, for the command line, the REPL, sweeps and Python."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from flatlang import limits
from flatlang.check.checker import check
from flatlang.check.modules import Declarations, Folder
from flatlang.compile.compiler import Script, compile_program
from flatlang.diagnostics import Diagnostic, ParamError, Source, did_you_mean, listing
from flatlang.engine.bulk import Bulk
from flatlang.engine.maps import Maps
from flatlang.engine.running import Runner
from flatlang.engine.snapshots import supposing
from flatlang.engine.world import World
from flatlang.model import Type
from flatlang.runtime import texts
from flatlang.runtime.console import Console, Output
from flatlang.runtime.errors import run_error
from flatlang.runtime.input import Input
from flatlang.runtime.values import imported
from flatlang.subset import Fault
from flatlang.syntax.parser import parse
from flatlang.syntax.sources import read_source

# A level of a script's recursion is several Python frames. They take no room on the machine's stack.
PYTHON_FRAMES = 20 * limits.CALL_DEPTH


@contextmanager
def _deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, PYTHON_FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


def prepare(source: Source, folder: Folder, earlier: Script | None = None, live: bool = False) -> Script:
    """Parses, checks and compiles. `use` looks for files in the folder."""
    with _deep_recursion():
        declared = earlier.program.declarations if earlier else Declarations()
        program = check(source, parse(source), declared, folder, live)
        return compile_program(program, earlier.sites if earlier else None)


def prepare_file(path: Path) -> Script:
    return prepare(read_source(path), path.parent)


def param_type(script: Script, name: str) -> Type:
    declared = script.program.params
    if name not in declared:
        hint = did_you_mean(name, declared) or (f"it has {listing(declared)}" if declared else "")
        raise ParamError(Diagnostic(f"the script has no param `{name}`", help=hint))
    return declared[name]


def given_params(script: Script, params: Mapping[str, object], strict: bool = True) -> dict[str, Any]:
    """Each as the type that the script declares it with."""
    values = {}
    for name, given in params.items():
        if strict or name in script.program.params:
            try:
                values[name] = imported(given, param_type(script, name), script.code.outline.hex)
            except ValueError as error:
                raise ParamError(Diagnostic(f"the param `{name}` takes {error}, not `{given}`")) from None
    return values


class Interpreter:
    """`input` is what the script reads, and `output` where it prints; by default nothing, and standard output."""

    def __init__(
        self,
        *,
        input: str | bytes | BinaryIO = b"",
        output: Output | None = None,
        params: Mapping[str, object] | None = None,
        seed: int = 0,
        jit: bool = True,
        max_memory: int | None = None,
    ) -> None:
        self.world = world = World(seed, jit, max_memory)
        self.runner = Runner(world)
        self.console = Console(world, output or sys.stdout)
        self.params = dict(params or {})
        self.script: Script | None = None
        self._given: dict[str, Any] = {}
        world.names.update({function.__name__: function for function in texts.PLAIN})
        world.names.update(
            supposing=partial(supposing, world), has_param=self._has_param, given_param=self._given_param
        )
        self._offer(Maps(world), "make_sized make_mapped reset stamp find")
        self._offer(
            Bulk(world), "send_from_script unknown_command marked_from_script count_marked_from_script pop_from_script"
        )
        self._offer(texts.Sized(world.names), "repeated_text replaced angles")
        self._offer(self.runner, "run run_out")
        self._offer(self.console, "formatted write join show report")
        self.set_input(input)

    def _offer(self, host: object, methods: str) -> None:
        """Lets generated code call these methods by name."""
        self.world.names.update({method: getattr(host, method) for method in methods.split()})

    def set_input(self, input: str | bytes | BinaryIO, rewindable: bool = False) -> None:
        if isinstance(input, str | bytes):
            input = io.BytesIO(input.encode() if isinstance(input, str) else input)
        self.input = Input(partial(self._fetch, getattr(input, "read1", input.read)), rewindable)
        self._offer(self.input, "has_input read_int read_word read_letters read_line read_lines")
        self._offer(self.input, "read_block read_all read_pattern")

    def _fetch(self, read: Callable[[int], bytes], size: int) -> bytes:
        watchdog = self.world.watchdog
        self.console.output.flush()
        watchdog.waiting = True
        try:
            watchdog.poll()
            return read(size)
        finally:
            watchdog.waiting = False

    def _has_param(self, name: str) -> bool:
        return name in self._given

    def _given_param(self, name: str) -> Any:
        return deepcopy(self._given[name])

    @property
    def reports(self) -> dict[str, Any]:
        """The last value of each name that `report` has given."""
        return {name: report.value for name, report in self.console.reports.items()}

    def run(self, script: Script, timeout: float | None = None) -> Any:
        """Runs a whole script in a fresh interpreter."""
        self._given = given_params(script, self.params)
        self.script = script
        self.world.load(script.code)
        self.console.use(script.program.forms)
        with self._running(script, timeout):
            return self.world.names["main"]()

    @contextmanager
    def _running(self, script: Script, timeout: float | None = None) -> Iterator[None]:
        try:
            with self.world.watchdog.guarding(timeout), _deep_recursion():
                yield
        except (Fault, NameError, MemoryError, RecursionError) as error:
            failure = run_error(error, script, self.world, self.console.name_of, self.input.last_line())
            self.world.calm_down()
            raise failure from None
        finally:
            self.console.output.flush()
