"""The worker's side of a sweep: takes the settings and a batch of jobs, and leaves their results."""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from time import monotonic

from flatlang.api import Interpreter
from flatlang.base.diagnostics import FlatError, Interrupted, PlatformError
from flatlang.engine.memory import PAST_THE_LIMIT
from flatlang.engine.world import World
from flatlang.native.programs import NativeProgram
from flatlang.runtime.console import Report
from flatlang.session.preparing import prepare
from flatlang.sweeps.jobs import BatchResult, Job, RunResult, RunSettings

# Long enough to hide the cost of passing a batch to a worker.
BATCH_SECONDS = 0.05
# A longer run is given up, and starts again in a batch of its own, so that it holds up no others.
SHORT_SECONDS = 0.2
# After this long a run may have left a lot of memory behind, and collecting it costs little in comparison.
COLLECT_SECONDS = 1.0
# A run that passes its time limit starts again if more than this share of the time went on compiling.
COMPILING_SHARE, STARTS = 0.1, 5
PICTURE_SIDE = 600


class NullOutput:
    def write(self, text: str) -> None:
        pass

    def flush(self) -> None:
        pass


class BatchRunner:
    def __init__(self, settings: RunSettings) -> None:
        self._settings = settings
        self._script = prepare(settings.source, settings.used)
        self._world: World | None = None
        self._draw: Callable[[World, int], bytes] | None = None
        if settings.has_pictures:
            from flatlang.pictures.image import png_bytes

            self._draw = png_bytes

    def batch(self, jobs: list[Job], memory: int) -> BatchResult:
        """Runs a lone job in full, or as many of several as fit in a short time."""
        started, results = monotonic(), list[RunResult]()
        if len(jobs) == 1:
            return BatchResult([self._in_full(jobs[0], memory)], monotonic() - started)
        for job in jobs:
            result, was_stopped = self._run(job, memory, min(self._settings.timeout or SHORT_SECONDS, SHORT_SECONDS))
            if was_stopped:
                return BatchResult(results, monotonic() - started, next_is_long=True)
            results.append(result)
            if monotonic() - started > 2 * BATCH_SECONDS:
                break
        return BatchResult(results, monotonic() - started)

    def cancel(self) -> None:
        """May be called from any thread."""
        if world := self._world:
            world.watchdog.stop("cancelled")

    def _in_full(self, job: Job, memory: int) -> RunResult:
        timeout = self._settings.timeout
        for _ in range(STARTS):
            before = NativeProgram.seconds_compiling
            result, was_stopped = self._run(job, memory, timeout)
            if not (was_stopped and timeout and NativeProgram.seconds_compiling - before > COMPILING_SHARE * timeout):
                break
        return result

    def _run(self, job: Job, memory: int, timeout: float | None) -> tuple[RunResult, bool]:
        settings, started = self._settings, monotonic()
        interpreter = Interpreter(
            input=settings.input,
            output=NullOutput(),
            params=job.params,
            seed=job.seed,
            jit=settings.jit,
            max_memory=memory,
            threads=1,
        )
        interpreter.console.prints_reports = False
        self._world = world = interpreter.world
        result, was_stopped = RunResult(), False
        if settings.has_series:
            interpreter.console.on_report.append(partial(_add_to_series, result, world))
        try:
            interpreter.run(self._script, timeout)
            if self._draw and world.shape:
                with interpreter.guarding(timeout), interpreter.explaining():
                    result.picture = self._draw(world, PICTURE_SIDE)
        except Interrupted as stop:
            result.error, was_stopped = stop.diagnostic.title, True
        except PlatformError:  # as a row, it would count as done when the sweep is resumed
            raise
        except Exception as error:  # whatever goes wrong in one run, the others go on
            result.error = _in_one_line(error)
            result.lacked_memory = PAST_THE_LIMIT in result.error
        # How far a stopped run had got is chance, and would make two sweeps differ.
        result.reports, result.series = ({}, []) if was_stopped else (interpreter.reports, result.series)
        self._world = None
        # A world is full of cycles. This gives its memory to the next run at once.
        world.names.clear()
        world.buffers.blocks.clear()
        del world, interpreter
        if result.lacked_memory or monotonic() - started > COLLECT_SECONDS:
            gc.collect()
        return result, was_stopped


def _add_to_series(result: RunResult, world: World, fresh: dict[str, Report]) -> None:
    result.series.append((world.tick, {name: report.value for name, report in fresh.items()}))


def _in_one_line(error: Exception) -> str:
    if not isinstance(error, FlatError):
        return f"{type(error).__name__}: {error}"
    title, span = error.diagnostic.title, error.diagnostic.span
    if span is None or title.startswith(PAST_THE_LIMIT):
        return title
    return f"{title} ({PurePath(span.source.name).name}:{span.line})"
