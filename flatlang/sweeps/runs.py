"""The worker's side of a sweep: takes a recipe and a batch of jobs, and leaves their outcomes."""

import gc
from pathlib import PurePath
from time import monotonic

from flatlang.base.diagnostics import FlatError, Interrupted
from flatlang.engine.memory import PAST_THE_LIMIT
from flatlang.engine.world import World
from flatlang.interpreter import Interpreter, prepare
from flatlang.native.programs import Program
from flatlang.sweeps.jobs import Answer, Job, Outcome, Recipe

# Long enough to hide the cost of passing a batch to a worker.
BATCH_SECONDS = 0.05
# A longer run is given up, and starts again in a batch of its own, so that it holds up no others.
SHORT_SECONDS = 0.2
# After this long a run may have left a lot of memory behind, and collecting it costs little in comparison.
COLLECT_SECONDS = 1.0
# A run that passes its time limit starts again if more than this share of the time went on compiling.
COMPILING_SHARE, STARTS = 0.1, 5
PICTURE_SIDE = 600


class Nowhere:
    def write(self, text: str) -> None:
        pass

    def flush(self) -> None:
        pass


class Runs:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._script = prepare(recipe.source, recipe.used)
        self._world: World | None = None

    def batch(self, jobs: list[Job], memory: int) -> Answer:
        """Runs a lone job in full, or as many of several as fit in a short time."""
        started, outcomes = monotonic(), list[Outcome]()
        if len(jobs) == 1:
            return Answer([self._in_full(jobs[0], memory)], monotonic() - started)
        for job in jobs:
            outcome, was_stopped = self._run(job, memory, min(self._recipe.timeout or SHORT_SECONDS, SHORT_SECONDS))
            if was_stopped:
                return Answer(outcomes, monotonic() - started, next_is_long=True)
            outcomes.append(outcome)
            if monotonic() - started > 2 * BATCH_SECONDS:
                break
        return Answer(outcomes, monotonic() - started)

    def abandon(self) -> None:
        """May be called from any thread."""
        if world := self._world:
            world.watchdog.stop("cancelled")

    def _in_full(self, job: Job, memory: int) -> Outcome:
        timeout = self._recipe.timeout
        for _ in range(STARTS):
            before = Program.seconds_compiling
            outcome, was_stopped = self._run(job, memory, timeout)
            if not (was_stopped and timeout and Program.seconds_compiling - before > COMPILING_SHARE * timeout):
                break
        return outcome

    def _run(self, job: Job, memory: int, timeout: float | None) -> tuple[Outcome, bool]:
        recipe, started = self._recipe, monotonic()
        interpreter = Interpreter(
            input=recipe.input, output=Nowhere(), params=job.params, seed=job.seed, jit=recipe.jit, max_memory=memory
        )
        interpreter.console.prints_reports = False
        self._world = world = interpreter.world
        outcome, was_stopped = Outcome(), False
        try:
            interpreter.run(self._script, timeout)
            outcome.picture = _picture(world) if recipe.draws and world.shape else None
        except Interrupted as stop:
            outcome.error, was_stopped = stop.diagnostic.title, True
        except Exception as error:  # whatever goes wrong in one run, the others go on
            outcome.error = _in_one_line(error)
            outcome.lacked_memory = PAST_THE_LIMIT in outcome.error
        # How far a stopped run had got is chance, and would make two sweeps differ.
        outcome.reports = {} if was_stopped else interpreter.reports
        self._world = None
        # A world is full of cycles. This gives its memory to the next run at once.
        world.names.clear()
        world.buffers.blocks.clear()
        del world, interpreter
        if outcome.lacked_memory or monotonic() - started > COLLECT_SECONDS:
            gc.collect()
        return outcome, was_stopped


def _picture(world: World) -> bytes:
    from flatlang.pictures.image import png_bytes

    return png_bytes(world, PICTURE_SIDE)


def _in_one_line(error: Exception) -> str:
    if not isinstance(error, FlatError):
        return f"{type(error).__name__}: {error}"
    title, span = error.diagnostic.title, error.diagnostic.span
    if span is None or title.startswith(PAST_THE_LIMIT):
        return title
    return f"{title} ({PurePath(span.source.name).name}:{span.line})"
