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
from os import PathLike
from pathlib import Path
from threading import RLock
from types import NoneType
from typing import Any, BinaryIO

from flatlang.base.diagnostics import RunError
from flatlang.base.subset import Fault
from flatlang.builtins.input import Input
from flatlang.builtins.script import GivenParams
from flatlang.compile.compiler import Script
from flatlang.engine.bulk import Bulk
from flatlang.engine.fast_paths import FastPath
from flatlang.engine.lookout import Lookout
from flatlang.engine.maps import Maps
from flatlang.engine.pacing import Pacer
from flatlang.engine.running import Runner
from flatlang.engine.supposing import supposing
from flatlang.engine.watchdog import Watchdog
from flatlang.engine.world import World
from flatlang.formats.golly_maps import Patterns
from flatlang.formats.inputs import InputFiles
from flatlang.language.primitives import provided_by
from flatlang.planning.knowledge import KnowledgeTracker
from flatlang.planning.planner import Planner
from flatlang.runtime.console import Console, Output
from flatlang.runtime.errors import run_error
from flatlang.runtime.recursion import raise_recursion_limit, restore_recursion_limit
from flatlang.runtime.restoring import Restorer
from flatlang.session.preparing import given_params, of_type, prepare
from flatlang.syntax.sources import source_of

FAILURES = (Fault, NameError, MemoryError, RecursionError)


class SessionGuard:
    """Around each call into a session. It is no generator, since a step of a small world costs less than a few."""

    def __init__(self, lock: RLock, watchdog: Watchdog, timeout: float | None) -> None:
        self._lock, self._watchdog, self._timeout = lock, watchdog, timeout

    def __enter__(self) -> None:
        self._lock.acquire()
        try:
            self._guard = self._watchdog.start_guarding(self._timeout)
        except BaseException:
            self._lock.release()
            raise
        raise_recursion_limit()

    def __exit__(self, *_: object) -> None:
        restore_recursion_limit()
        try:
            self._watchdog.stop_guarding(self._guard)
        finally:
            self._lock.release()


class Session(GivenParams):
    script: Script  # the latest
    is_fast_without_jit = False  # so that tests can try the fast paths on CPython

    def __init__(
        self,
        *,
        input: str | bytes | BinaryIO = b"",
        output: Output | None = None,
        params: Mapping[str, object] | None = None,
        seed: int = 0,
        jit: bool = True,
        max_memory: int | None = None,
        threads: int | None = None,
        rules: str | PathLike[str] | None = None,
    ) -> None:
        of_type("params", params, Mapping, NoneType)
        of_type("max_memory", max_memory, int, NoneType)
        if output is not None and not (hasattr(output, "write") and hasattr(output, "flush")):
            raise TypeError(f"`output` must be an open text file or a StringIO, not {type(output).__name__}")
        self.world = world = World(int(of_type("seed", seed, Integral)), jit, max_memory)
        if of_type("threads", threads, int, NoneType) is not None and threads < 1:  # type: ignore[operator]
            raise ValueError(f"`threads` must be at least 1, not {threads}")
        world.tiers.threads = threads
        self.runner = Runner(world, self._fast_paths, self._lookout)
        self.console = Console(world, output or sys.stdout)
        self.params = dict(params or {})
        self.rules = None if rules is None else Path(of_type("rules", rules, str, PathLike))  # a folder of rule tables
        self.unused_params = set(self.params)  # no `param` has asked for these yet
        self.input_files = InputFiles()
        self._lock, self._serials = RLock(), count(1)
        self._given: dict[str, Any] = {}
        self.tracker = tracker = KnowledgeTracker(world, self.console)
        self.planner = Planner(tracker)
        bulk, pacer = Bulk(world), Pacer(world)
        patterns = Patterns(world, self.runner.skips, lambda: self.input.pattern_file())
        maps = Maps(world, lambda map: map is self.input.latest_lines, patterns.check_map)
        for host in (
            maps,
            patterns,
            self.runner,
            self.console,
            tracker,
            self.planner,
            Restorer(world, self.runner.skips, tracker),
        ):
            world.offer(*provided_by(host))
        world.offer(self.has_param, self.given_param, tracker.obey_observed, tracker.tick_observed, tracker.read_unseen)
        world.offer(bulk.send_from_script, bulk.agents_from_script, bulk.shuffle_from_script, bulk.shuffled_from_script)
        world.offer(bulk.survey, bulk.unknown_command, pacer.keep_turning, pacer.pace, pacer.hand_over, pacer.whole)
        world.kernel.supposing = partial(supposing, world)
        self.set_input(input)

    def _fast_paths(self) -> list[FastPath]:
        from flatlang.engine.ships import Ships
        from flatlang.hashing.driver import Hashing
        from flatlang.stencils.driver import Stencils
        from flatlang.stencils.holding import BitSlices
        from flatlang.walkers.driver import Walkers

        is_on = self.world.tiers.jit or self.is_fast_without_jit
        world, skips = self.world, self.runner.skips
        for_cells = [Hashing(world, skips), BitSlices(world, skips), Stencils(world)] if is_on else []
        return [Walkers(world, skips, is_on), *for_cells, Ships(world)]

    def _lookout(self) -> Lookout | None:
        is_on = self.world.tiers.jit or self.is_fast_without_jit
        return Lookout(self.world, self.runner, self.tracker.muted) if is_on else None

    def set_input(self, input: str | bytes | BinaryIO) -> None:
        if isinstance(input, str | bytes):
            input = io.BytesIO(input.encode() if isinstance(input, str) else input)
        if isinstance(input, io.TextIOBase) or not hasattr(input, "read"):
            raise TypeError(f"`input` must be a str, bytes or a file opened with 'rb', not {type(input).__name__}")
        self.input_files.add_open(input)
        fetch = partial(self._fetch, getattr(input, "read1", input.read))
        self.read_from(Input(fetch, self.world.budget.reserve, self.world.watchdog.poll))

    def read_from(self, input: Input) -> None:
        self.input = input
        self.world.offer(*provided_by(input))
        input.on_fetch = self._show_input
        self._show_input()

    def _show_input(self) -> None:
        self.world.kernel.cursor, self.world.kernel.input_codes = self.input.cursor, self.input.codes
        self.world.tiers.rebind()

    def _fetch(self, read: Callable[[int], bytes], size: int) -> bytes:
        watchdog = self.world.watchdog
        self.console.output.flush()
        watchdog.waiting = True
        try:
            watchdog.poll()
            return read(size)
        finally:
            watchdog.waiting = False

    def has_param(self, name: str) -> bool:
        return name in self._given

    def given_param(self, name: str) -> Any:
        return deepcopy(self._given[name])

    # ---- Running

    def run(self, script: Script, timeout: float | None = None) -> None:
        """Runs a whole script in a fresh interpreter, and keeps no way back."""
        given_params(script, self.params)
        self.adopt(script)
        self.world.load(script.code)
        with self.guarding(timeout), self.explaining():
            self.world.kernel.main()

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

    def guarding(self, timeout: float | None = None) -> SessionGuard:
        seconds = None if timeout is None else of_type("timeout", timeout, float, int)
        return SessionGuard(self._lock, self.world.watchdog, seconds)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns what goes wrong inside into a RunError."""
        try:
            yield
        except FAILURES as error:
            raise self.explained(error) from None
        finally:
            self.console.output.flush()

    def explained(self, error: BaseException) -> RunError:
        failure = run_error(error, self.script, self.world, self.console.name_of, self.input.last_line())
        self.world.clear_tick_flags()
        return failure

    def stop(self) -> None:
        """Does what Ctrl-C does, from any thread."""
        self.world.watchdog.stop("stopped from Python")
