"""A live script: a world, with the input, output and params that its code calls on."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from itertools import count
from numbers import Integral
from pathlib import Path
from threading import RLock
from types import NoneType
from typing import Any, BinaryIO

from flatlang.base.subset import Fault
from flatlang.compile.compiler import Script
from flatlang.engine.bulk import Bulk
from flatlang.engine.maps import Maps
from flatlang.engine.pacing import Pacer
from flatlang.engine.running import Runner
from flatlang.engine.snapshots import supposing
from flatlang.engine.world import World
from flatlang.formats.inputs import InputFiles
from flatlang.planning.knowledge import KnowledgeTracker
from flatlang.planning.planner import PLAN_FUNCTIONS, Planner
from flatlang.runtime import texts
from flatlang.runtime.console import Console, Output
from flatlang.runtime.errors import run_error
from flatlang.runtime.input import Input
from flatlang.runtime.recursion import deep_recursion
from flatlang.runtime.restoring import Restorer
from flatlang.session.preparing import given_params, of_type, prepare
from flatlang.syntax.sources import source_of


class Session:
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
        self.input_files = InputFiles()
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
        self.tracker = tracker = KnowledgeTracker(world, self.console)
        self._offer(tracker, "send_seen obey_observed tick_observed read_unseen")
        self._offer(Planner(tracker), "plan")
        world.names.update({function.__name__: function for function in PLAN_FUNCTIONS})
        restorer = Restorer(world, self.runner.walkers.skips, tracker)
        self._offer(restorer, "restore_tick restore_random restore_map restore_agents restore_cells restore_highway")
        self._offer(restorer, "agent_numbered restored_plan restored restore_world restore_knowledge restore_findings")
        self.set_input(input)

    def _offer(self, host: object, methods: str) -> None:
        """Lets generated code call these methods by name."""
        self.world.names.update({method: getattr(host, method) for method in methods.split()})

    def set_input(self, input: str | bytes | BinaryIO) -> None:
        if isinstance(input, str | bytes):
            input = io.BytesIO(input.encode() if isinstance(input, str) else input)
        if isinstance(input, io.TextIOBase) or not hasattr(input, "read"):
            raise TypeError(f"`input` must be a str, bytes or a file opened with 'rb', not {type(input).__name__}")
        self.input_files.add_open(input)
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
        with self.guarding(timeout), self.explaining():
            self.world.names["main"]()

    def begin(self) -> None:
        """Gives an interpreter that has run nothing the empty script. A sweep's interpreters never pay for that."""
        if not hasattr(self, "script"):
            self.adopt(prepare(source_of(""), Path()))
            self.world.load(self.script.code)

    def adopt(self, script: Script) -> None:
        """Makes this the script that prints, errors and params go by."""
        self._given = given_params(script, self.params, strict=False)
        self.unused_params -= self._given.keys()
        self.script = script
        self.input_files.add_used(script.program.declarations.script.sources().values())
        self.console.use(script.program.forms)

    @contextmanager
    def guarding(self, timeout: float | None = None) -> Iterator[None]:
        of_type("timeout", timeout, float, int, NoneType)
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
