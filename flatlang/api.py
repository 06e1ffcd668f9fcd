"""What a Python program, the REPL and the command line do with a live script."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from types import NoneType
from typing import TYPE_CHECKING, Any, BinaryIO

from flatlang.base.diagnostics import (
    Diagnostic,
    ParseError,
    RunError,
    Source,
    Span,
)
from flatlang.base.subset import LARGEST
from flatlang.check.modules import Folder
from flatlang.formats.inputs import SCRIPT
from flatlang.language.types import Type
from flatlang.language.values import exported
from flatlang.runtime.console import Output
from flatlang.session.calls import HostEntry
from flatlang.session.preparing import given_params, of_type, prepare, read_script
from flatlang.session.state import Session
from flatlang.syntax.parser import parse
from flatlang.syntax.sources import source_of
from flatlang.syntax.tree import EvaluateStmt

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from flatlang.engine.views import Box
    from flatlang.recording.notebook import Replay
    from flatlang.session.exports import Agent
    from flatlang.session.history import History
    from flatlang.session.routines import Routines
    from flatlang.session.sending import Sender

# Pixels along the longer side of a world that a notebook draws.
NOTEBOOK_SIDE = 600


class Interpreter(Session):
    """`input` is what the script reads, and `output` where it prints; by default nothing, and standard output."""

    # ---- Entries

    @cached_property
    def history(self) -> History:
        from flatlang.session.history import History

        self.begin()
        return History(self)

    @cached_property
    def _routines(self) -> Routines:
        from flatlang.session.routines import Routines

        return Routines(self, self.history)

    @cached_property
    def _sender(self) -> Sender:
        from flatlang.session.sending import Sender

        return Sender(self, self._routines)

    @cached_property
    def _running(self) -> Callable[[int], HostEntry]:
        return lru_cache(lambda ticks: HostEntry(f"run {ticks}", partial(self.runner.run, ticks)))

    def execute(self, source: str, *, timeout: float | None = None) -> None:
        """Runs one statement or many on the live world. If that fails, nothing has changed."""
        with self.guarding(timeout):
            if routine := self._routines.find(of_type("source", source, str)):
                self._call(routine.call)
            else:
                self._perform_text(source, self._source(source, "source"))

    def evaluate(self, expression: str, *, timeout: float | None = None) -> Any:
        from flatlang.session.exports import agent_in

        with self.guarding(timeout):
            routine = self._routines.find(of_type("expression", expression, str))
            if routine and routine.is_expression:
                value, value_type = self._call(routine.call), routine.function.result
            else:
                value, value_type = self._perform_text(expression, self._expression(expression))
            with self.explaining():
                return exported(value, value_type, partial(agent_in, self))

    def _call(self, call: HostEntry) -> Any:
        if "IPython" not in sys.modules or call.only_reads:
            return self.history.call(call)
        from flatlang.recording.notebook import showing_progress

        with showing_progress(self):
            return self.history.call(call)

    def _expression(self, text: str) -> Source:
        source = self._source(text, "expression")
        if [*map(type, parse(source))] != [EvaluateStmt]:
            hint = "statements go to `execute`"
            raise ParseError(Diagnostic("this is not one expression", Span(source, 0, len(source.text)), help=hint))
        return source

    def _perform_text(self, text: str, source: Source) -> tuple[Any, Type]:
        earlier = self.script
        result = self._perform(source, None)
        self._routines.note(text, source, earlier)
        return result

    def _source(self, text: str, argument: str) -> Source:
        return source_of(textwrap.dedent(of_type(argument, text, str)), f"<{argument} {next(self._serials)}>")

    def load(self, path: str | PathLike[str], *, timeout: float | None = None) -> None:
        """Runs a file as one entry. If it makes a world, the earlier kinds of agent are forgotten."""
        file = Path(of_type("path", path, str, PathLike))
        # Even one that cannot be read is somebody's work.
        self.input_files.add(file, SCRIPT)
        self.input_files.add_script(file, source := read_script(file, self.params, self.rules))
        self.enter(source, file.parent, timeout)

    def enter(self, source: Source, folder: Folder | None = None, timeout: float | None = None) -> tuple[Any, Type]:
        """Gives the value of a last bare expression, and its type. Only a file has a `folder`."""
        with self.guarding(timeout):
            return self._perform(source, folder)

    def _perform(self, source: Source, folder: Folder | None) -> tuple[Any, Type]:
        from flatlang.recording.notebook import showing_progress
        from flatlang.session.stages import stages_of

        history, self.input.rewindable = self.history, True
        stages = stages_of(source, folder, self.script)
        with self.explaining():
            self.world.watchdog.check()
        with showing_progress(self):
            value = history.perform(source.name if folder else source.text.strip(), stages)
        return value, stages[-1].script.program.functions[0].result

    def replay(self, ticks: int, *, every: int | None = None, timeout: float | None = None) -> Replay:
        """Runs so many ticks, and gives the page that replays them. A notebook shows it, and its `save` writes it."""
        from flatlang.recording.notebook import Replay
        from flatlang.recording.page import Page

        if of_type("ticks", ticks, Integral) < 0 or of_type("every", 1 if every is None else every, Integral) < 1:
            raise ValueError("`ticks` must be 0 or more, and `every` 1 or more")
        with self._looking():
            declared, console = self.script.program.declarations, self.console
            nodes = [*filter(None, [declared.world]), *declared.script.declarations.values()]
            page = Page(self, "replay", "\n\n".join(node.text.rstrip() for node in nodes), every and int(every))
            printed, console.prints_reports = console.prints_reports, False
            try:
                with page.recorder.following():
                    self.execute(f"run {int(ticks)}", timeout=timeout)
            finally:
                console.prints_reports = printed
            with self.guarding():
                return Replay(page.contents().decode(), self.input_files)

    def step(self, ticks: int = 1, *, timeout: float | None = None) -> None:
        """Runs ticks, as `run` does in a script."""
        ticks = _count("ticks", ticks, 0)
        with self.guarding(timeout):
            self._call(self._running(ticks))

    def send(self, commands: str | list[str], to: Agent | str, *, timeout: float | None = None) -> None:
        """To an agent, or to those of a variable or a kind, by its name."""
        text = " ".join(commands) if isinstance(commands, list) else of_type("commands", commands, str)
        with self.guarding(timeout):
            self._call(self._sender.call(text, to))

    def series(
        self, expressions: Mapping[str, str], ticks: int, every: int = 1, *, timeout: float | None = None
    ) -> dict[str, NDArray[Any]]:
        """Runs ticks, and gives `tick` and each expression as columns: as they are now, and after `every` more."""
        from flatlang.session.series import Series, check_sampled

        ticks, every = _count("ticks", ticks, 0), _count("every", every, 1)
        if "tick" in of_type("expressions", expressions, Mapping):
            raise ValueError("a series has its own `tick`; give the expression another name")
        with self.guarding(timeout), self._looking():
            sources = [*map(self._expression, expressions.values())]
            routines = self._routines.require([source.text for source in sources], "<series>")
            for routine, source in zip(routines, sources, strict=True):
                check_sampled(routine, Span(source, 0, len(source.text.rstrip())))
            series = Series(self, dict(zip(expressions, routines, strict=True)), ticks, every)
            self._call(HostEntry(f"run {ticks}", series.run))
            columns, series.columns = series.columns, {}
            return columns

    def set_cells(self, array: ArrayLike, field: str | None = None) -> None:
        """The reverse of `cells`."""
        from flatlang.session.columns import codes_of, write_cells
        from flatlang.session.exports import cell_field

        with self.guarding(), self._looking():
            cell = cell_field(self.world, of_type("field", field, str, NoneType))
            codes = codes_of(self.world, cell, array)
            self._call(HostEntry("set_cells", partial(write_cells, self.world, cell, codes), size=codes.nbytes))

    def undo(self) -> str:
        """Takes back the last entry that changed anything, and gives its text."""
        with self.guarding():
            return self.history.undo()

    def back(self, ticks: int = 1) -> list[str]:
        """Puts the world and the random stream back. It gives the variables that held agents not yet spawned."""
        ticks = _count("ticks", ticks, 1)
        with self.guarding():
            return self.history.back(ticks)

    # ---- Looking

    @property
    def reports(self) -> dict[str, Any]:
        """The last value of each name that `report` has given."""
        return {name: report.value for name, report in self.console.reports.items()}

    @property
    def curves(self) -> dict[str, list[tuple[int, float]]]:
        """Every number that `report` has given, by its name, with its tick."""
        return {name: [*zip(each.ticks, each.values, strict=True)] for name, each in self.console.curves().items()}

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
        from flatlang.session.exports import living_agents

        with self._lock:
            self.begin()
            return living_agents(self, of_type("kind", kind, str, NoneType))

    def table(self, kind: str) -> dict[str, NDArray[Any]]:
        """The living agents of a kind as columns, in spawn order."""
        from flatlang.session.columns import table_of
        from flatlang.session.exports import check_known

        with self._looking():
            check_known("kind of agent", of_type("kind", kind, str), self.world.outline.kinds)
            return table_of(self.world, self.world.outline.kinds[kind])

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

    def picture(self, path: str | PathLike[str], *, scale: int | None = None) -> None:
        """Writes the world as `.png`, `.txt`, `.rle`, `.mc`, `.cells` or `.rule`.

        The `scale` is a `.png`'s pixels for a cell.
        """
        from flatlang.formats.saving import save_world

        if of_type("scale", 1 if scale is None else scale, int) < 1:
            raise ValueError(f"`scale` must be 1 or more, not {scale}")
        with self.guarding(), self.explaining():
            save_world(self.world, Path(of_type("path", path, str, PathLike)), self.input_files, scale)

    def plot(self, path: str | PathLike[str]) -> None:
        """Draws each reported number against the tick, as `.png` or `.svg`."""
        from flatlang.plots.figures import check_plot, plot_run

        file, curves = Path(of_type("path", path, str, PathLike)), self.console.curves()
        check_plot(file, self.input_files, [*curves])
        plot_run(file, "", curves)

    def save(self, path: str | PathLike[str], *, replace: bool = False) -> Diagnostic | None:
        """Writes a script that gives this state again. It gives what, if anything, keeps the script from that."""
        from flatlang.session.saving import save

        return save(self, Path(of_type("path", path, str, PathLike)), replace)

    def _repr_png_(self) -> bytes | None:
        from flatlang.pictures.image import png_bytes

        with self.guarding(), self.explaining():
            return png_bytes(self.world, NOTEBOOK_SIDE) if self.world.shape else None

    def __repr__(self) -> str:
        state = f"tick {self.tick}, agents {self.world.population}" if self.world.shape else "no world"
        return f"<flatlang.Interpreter: {state}>"


def _count(argument: str, count: int, least: int) -> int:
    number = count if type(count) is int else int(of_type(argument, count, Integral))
    if not least <= number < LARGEST:
        raise ValueError(f"`{argument}` must be {f'{least} or more' if number < least else 'smaller'}, not {number}")
    return number


def run(
    path: str | PathLike[str],
    *,
    input: str | bytes | BinaryIO = b"",
    params: Mapping[str, object] | None = None,
    seed: int = 0,
    output: Output | None = None,
    timeout: float | None = None,
    rules: str | PathLike[str] | None = None,
) -> Interpreter:
    """Runs a script, and gives its interpreter to go on with."""
    interpreter = Interpreter(input=input, output=output, params=params, seed=seed, rules=rules)
    file = Path(of_type("path", path, str, PathLike))
    source = read_script(file, interpreter.params, interpreter.rules)
    # A file is held to more than an entry is: every name must be declared, and every param known.
    given_params(prepare(source, file.parent), interpreter.params)
    interpreter.input_files.add_script(file, source)
    interpreter.enter(source, file.parent, timeout)
    return interpreter
