"""A live script: the one door to the pipeline, for the command line, the REPL, sweeps and Python."""

from __future__ import annotations

import io
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property, partial
from itertools import count
from numbers import Integral
from os import PathLike
from pathlib import Path
from threading import RLock
from types import NoneType
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

from flatlang.base.diagnostics import (
    Diagnostic,
    FlatError,
    ParamError,
    ParseError,
    RunError,
    Source,
    Span,
    did_you_mean,
    listing,
)
from flatlang.base.subset import Fault
from flatlang.check.checker import check
from flatlang.check.modules import Declarations, Folder
from flatlang.compile.compiler import Script, compile_program
from flatlang.engine.bulk import Bulk
from flatlang.engine.maps import Maps
from flatlang.engine.pacing import Pacer
from flatlang.engine.running import Runner
from flatlang.engine.snapshots import supposing
from flatlang.engine.world import World
from flatlang.language.types import Type
from flatlang.planning.knowledge import KnowledgeTracker
from flatlang.planning.planner import PLAN_FUNCTIONS, Planner
from flatlang.runtime import texts
from flatlang.runtime.console import Console, Output
from flatlang.runtime.errors import run_error
from flatlang.runtime.input import Input
from flatlang.runtime.recursion import deep_recursion
from flatlang.runtime.restoring import Restorer
from flatlang.runtime.values import exported, imported
from flatlang.syntax.parser import parse
from flatlang.syntax.sources import read_source, source_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from flatlang.engine.views import Box
    from flatlang.session.exports import Agent
    from flatlang.session.history import History

Value = TypeVar("Value")

# Pixels along the longer side of a world that a notebook draws.
NOTEBOOK_SIDE = 600


def of_type(argument: str, value: Value, *types: type) -> Value:
    """Checks an argument that comes from a user's Python."""
    if not isinstance(value, types) or isinstance(value, bool):
        wanted = " or ".join({Integral: "int", NoneType: "None"}.get(each, each.__name__) for each in types)
        raise TypeError(f"`{argument}` must be {wanted}, not {type(value).__name__}")
    return value


def prepare(source: Source, folder: Folder) -> Script:
    """Parses, checks and compiles. `use` looks for files in the folder."""
    with deep_recursion():
        return compile_program(check(source, parse(source), Declarations(), folder))


def prepare_file(path: Path) -> Script:
    return prepare(read_source(path), path.parent)


def param_type(script: Script, name: str) -> Type:
    declared = script.program.params
    if name not in declared:
        hint = did_you_mean(str(name), declared) or (f"it has {listing(declared)}" if declared else "")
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

    script: Script  # the latest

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
        of_type("params", params, Mapping, NoneType)
        of_type("max_memory", max_memory, int, NoneType)
        if output is not None and not (hasattr(output, "write") and hasattr(output, "flush")):
            raise TypeError(f"`output` must be an open text file or a StringIO, not {type(output).__name__}")
        self.world = world = World(int(of_type("seed", seed, Integral)), jit, max_memory)
        self.runner = Runner(world)
        self.console = Console(world, output or sys.stdout)
        self.params = dict(params or {})
        self.unused_params = set(self.params)  # no `param` has asked for these yet
        self._lock, self._serials = RLock(), count(1)
        self._given: dict[str, Any] = {}
        world.names.update({function.__name__: function for function in texts.PLAIN}, ways_by_name=texts.WAYS_BY_NAME)
        world.names.update(
            supposing=partial(supposing, world), has_param=self._has_param, given_param=self._given_param
        )
        self._offer(Maps(world, lambda map: map is self.input.latest_lines), "make_sized make_mapped reset stamp find")
        self._offer(
            Bulk(world),
            "send_from_script unknown_command agents_from_script marked_from_script count_marked_from_script",
        )
        self._offer(texts.Sized(world.names, world.texts), "joined_codes repeated_text replaced angles")
        self._offer(Pacer(world), "keep_turning pace hand_over whole")
        self._offer(self.runner, "run run_out")
        self._offer(self.console, "formatted write join show report")
        tracker = KnowledgeTracker(world, self.console)
        self._offer(tracker, "send_seen obey_observed tick_observed read_unseen")
        self._offer(Planner(tracker), "plan")
        world.names.update({function.__name__: function for function in PLAN_FUNCTIONS})
        restorer = Restorer(world, self.runner.walkers.skips)
        self._offer(restorer, "restore_tick restore_random restore_map restore_agents restore_cells restore_highway")
        self._offer(restorer, "agent_numbered restored_plan")
        self.set_input(input)

    def _offer(self, host: object, methods: str) -> None:
        """Lets generated code call these methods by name."""
        self.world.names.update({method: getattr(host, method) for method in methods.split()})

    def set_input(self, input: str | bytes | BinaryIO) -> None:
        if isinstance(input, str | bytes):
            input = io.BytesIO(input.encode() if isinstance(input, str) else input)
        if isinstance(input, io.TextIOBase) or not hasattr(input, "read"):
            raise TypeError(f"`input` must be a str, bytes or a file opened with 'rb', not {type(input).__name__}")
        self.read_from(Input(partial(self._fetch, getattr(input, "read1", input.read))))

    def read_from(self, input: Input) -> None:
        self.input = input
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

    # ---- Running

    def run(self, script: Script, timeout: float | None = None) -> None:
        """Runs a whole script in a fresh interpreter, and keeps no way back."""
        given_params(script, self.params)
        self.adopt(script)
        self.world.load(script.code)
        with self._guarding(timeout), self.explaining():
            self.world.names["main"]()

    def adopt(self, script: Script) -> None:
        """Makes this the script that prints, errors and params go by."""
        self._given = given_params(script, self.params, strict=False)
        self.unused_params -= self._given.keys()
        self.script = script
        self.console.use(script.program.forms)

    @contextmanager
    def _guarding(self, timeout: float | None = None) -> Iterator[None]:
        with self._lock, self.world.watchdog.guarding(timeout), deep_recursion():
            yield

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns what goes wrong inside into a RunError."""
        try:
            yield
        except (Fault, NameError, MemoryError, RecursionError) as error:
            failure = run_error(error, self.script, self.world, self.console.name_of, self.input.last_line())
            self.world.clear_tick_flags()
            raise failure from None
        finally:
            self.console.output.flush()

    def stop(self) -> None:
        """Does what Ctrl-C does, from any thread."""
        self.world.watchdog.stop("stopped from Python")

    # ---- Entries

    @cached_property
    def history(self) -> History:
        from flatlang.session.history import History

        self.begin()
        return History(self)

    def begin(self) -> None:
        """Gives an interpreter that has run nothing the empty script. A sweep's interpreters never pay for that."""
        if not hasattr(self, "script"):
            self.adopt(prepare(source_of(""), Path()))
            self.world.load(self.script.code)

    def execute(self, source: str, *, timeout: float | None = None) -> None:
        """Runs one statement or many on the live world. If that fails, nothing has changed."""
        self.enter(self._source(source, "source"), timeout=timeout)

    def evaluate(self, expression: str, *, timeout: float | None = None) -> Any:
        from flatlang.session.exports import agent_in

        source = self._source(expression, "expression")
        with self._lock, deep_recursion():
            if [node.kind for node in parse(source)] != ["evaluate"]:
                hint = "statements go to `execute`"
                raise ParseError(Diagnostic("this is not one expression", Span(source, 0, len(source.text)), help=hint))
            return exported(*self.enter(source, timeout=timeout), partial(agent_in, self))

    def _source(self, text: str, argument: str) -> Source:
        return source_of(textwrap.dedent(of_type(argument, text, str)), f"<{argument} {next(self._serials)}>")

    def load(self, path: str | PathLike[str], *, timeout: float | None = None) -> None:
        """Runs a file as one entry. If it makes a world, the earlier kinds of agent are forgotten."""
        file = Path(of_type("path", path, str, PathLike))
        self.enter(read_source(file), file.parent, timeout)

    def enter(self, source: Source, folder: Folder | None = None, timeout: float | None = None) -> tuple[Any, Type]:
        """Gives the value of a last bare expression, and its type. Only a file has a `folder`."""
        from flatlang.session.stages import stages_of

        with self._guarding(of_type("timeout", timeout, float, int, NoneType)):
            history, self.input.rewindable = self.history, True
            stages = stages_of(source, folder, self.script)
            with self.explaining():
                self.world.watchdog.check()
            value = history.perform(source.name if folder else source.text.strip(), stages)
            return value, stages[-1].script.program.functions[0].result

    def undo(self) -> str:
        """Takes back the last entry that changed anything, and gives its text."""
        with self._guarding():
            return self.history.undo()

    def back(self, ticks: int = 1) -> list[str]:
        """Puts the world and the random stream back. It gives the variables that held agents not yet spawned."""
        if of_type("ticks", ticks, Integral) < 1:
            raise ValueError(f"`ticks` must be 1 or more, not {ticks}")
        with self._guarding():
            return self.history.back(int(ticks))

    # ---- Looking

    @property
    def reports(self) -> dict[str, Any]:
        """The last value of each name that `report` has given."""
        return {name: report.value for name, report in self.console.reports.items()}

    @property
    def tick(self) -> int:
        return self.world.tick

    @property
    def box(self) -> Box:
        """The part of the world that `cells` gives."""
        from flatlang.engine.views import bounding_box

        with self._looking():
            return bounding_box(self.world)

    def agents(self, kind: str | None = None) -> list[Agent]:
        """The living ones, in spawn order."""
        from flatlang.session.exports import agents_in

        with self._lock:
            self.begin()
            return agents_in(self, of_type("kind", kind, str, NoneType))

    def cells(self, field: str | None = None) -> NDArray[Any]:
        """A copy of a cell field, by default the first, as `[row, column]`. Row 0 is the top one."""
        from flatlang.session.exports import array_of

        of_type("field", field, str, NoneType)
        with self._looking():
            return array_of(self.world, field)

    @contextmanager
    def _looking(self) -> Iterator[None]:
        if self.world.shape is None:
            raise RunError(Diagnostic("there is no world yet", help="make one first, as in `world 10 by 10`"))
        with self._lock, self.explaining():
            yield

    def picture(self, path: str | PathLike[str]) -> None:
        """Writes the world as `.png`, `.txt`, `.rle` or `.cells`."""
        from flatlang.formats.saving import save_world

        with self._lock:
            save_world(self.world, Path(of_type("path", path, str, PathLike)))

    def save(self, path: str | PathLike[str], *, replace: bool = False) -> Diagnostic | None:
        """Writes a script that gives this state again. It gives what, if anything, keeps the script from that."""
        from flatlang.formats.atomic import write_whole
        from flatlang.formats.saving import path_problem, writing
        from flatlang.session.saving import holds_work, saved_script

        file = Path(of_type("path", path, str, PathLike))
        if problem := path_problem(file, [".flat"]):
            raise RunError(Diagnostic(f"cannot write `{file}`: {problem}"))
        if not replace and holds_work(file):
            hint = "choose another name, or replace it with `:save!` (from Python, `replace=True`)"
            raise RunError(Diagnostic(f"`{file}` is already there, and was written or changed by hand", help=hint))
        with self._guarding():
            with self.explaining():
                text, doubt = saved_script(self)
                source = source_of(text, str(file))
                self.world.watchdog.check()
            with writing(file):
                write_whole(file, source.text)
            try:
                check(source, parse(source), Declarations(), file.parent)
            except FlatError as error:
                return error.diagnostic
            return doubt

    def _repr_png_(self) -> bytes | None:
        from flatlang.pictures.image import png_bytes

        with self._lock:
            return png_bytes(self.world, NOTEBOOK_SIDE) if self.world.shape else None

    def __repr__(self) -> str:
        state = f"tick {self.tick}, agents {self.world.population}" if self.world.shape else "no world"
        return f"<flatlang.Interpreter: {state}>"


def run(
    path: str | PathLike[str],
    *,
    input: str | bytes | BinaryIO = b"",
    params: Mapping[str, object] | None = None,
    seed: int = 0,
    output: Output | None = None,
    timeout: float | None = None,
) -> Interpreter:
    """Runs a script, and gives its interpreter to go on with."""
    interpreter = Interpreter(input=input, output=output, params=params, seed=seed)
    file = Path(of_type("path", path, str, PathLike))
    source = read_source(file)
    # A file is held to more than an entry is: every name must be declared, and every param known.
    given_params(prepare(source, file.parent), interpreter.params)
    interpreter.enter(source, file.parent, timeout)
    return interpreter
