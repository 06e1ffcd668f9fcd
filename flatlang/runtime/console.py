"""`print`, `show`, `report` and interpolation. Generated code names a form by its number and passes the values."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Protocol

from flatlang.base.limits import COLLECTION_LENGTH
from flatlang.builtins.script import Printing
from flatlang.engine.world import World
from flatlang.kernel.polling import SHORT_COLLECTION
from flatlang.kernel.shared import SERIAL, TICK, TICKING
from flatlang.language.types import Type
from flatlang.language.values import PRINTED_AS_IS, exported, joined_items, writer

# `show` leaves room for the prompt that follows it.
PROMPT_ROWS = 2


class Output(Protocol):
    def write(self, text: str, /) -> object: ...

    def flush(self) -> object: ...


class Report(NamedTuple):
    value: Any  # as Python takes it
    text: str  # as a script prints it
    # The numbers so far under its name are the first so many of these. Later reports share the arrays.
    numbers: int
    ticks: array[int]
    values: array[float]


@dataclass
class Curve:
    ticks: list[int]
    values: list[float]


class Console(Printing):
    def __init__(self, world: World, output: Output) -> None:
        self._world, self._output = world, output
        self.reports: dict[str, Report] = {}
        self.prints_reports = self.prints_ticking_reports = True
        self.is_terminal: bool = getattr(output, "isatty", bool)()
        self.on_report: list[Callable[[dict[str, Report]], None]] = []
        self._muted = self._is_replaying = False
        self._connect()
        self.use({})

    def _connect(self) -> None:
        """Generated code writes straight to the output, or to nowhere."""
        self._world.kernel.printing = len if self._muted or self._is_replaying else self._output.write

    @property
    def output(self) -> Output:
        return self._output

    @output.setter
    def output(self, output: Output) -> None:
        self._output = output
        self._connect()

    @property
    def muted(self) -> bool:
        """While the planner tries commands out."""
        return self._muted

    @muted.setter
    def muted(self, muted: bool) -> None:
        self._muted = muted
        self._connect()

    @contextmanager
    def replaying(self) -> Iterator[None]:
        """What has been printed is not printed again, but its reports are kept as they were the first time."""
        self._is_replaying = True
        self._connect()
        try:
            yield
        finally:
            self._is_replaying = False
            self._connect()

    def use(self, forms: dict[int, list[str | Type]]) -> None:
        self._forms = forms
        self._fillers, self._reporters = cache(self._filler), cache(self._reporter)

    def name_of(self, agent: int) -> str:
        kernel = self._world.kernel
        kind = self._world.outline.owners[kernel.kind_of(agent)]
        return f"{kind.name} {kernel.agents[agent * kernel.RECORD + SERIAL] + 1}"

    def text_of(self, value: Any, type: Type) -> str:
        return writer(type, self.name_of)(value)

    def _filler(self, number: int) -> Callable[..., str]:
        form = self._forms[number]
        braced = ("{}" if isinstance(part, Type) else part.replace("{", "{{").replace("}", "}}") for part in form)
        fill, types = "".join(braced).format, [part for part in form if isinstance(part, Type)]
        if all(type.name in PRINTED_AS_IS for type in types):
            return fill
        writers = [writer(type, self.name_of) for type in types]
        return lambda *values: fill(*[write(value) for write, value in zip(writers, values, strict=True)])

    def formatted(self, number: int, *values: Any) -> str:
        text = self._fillers(number)(*values)
        self._world.kernel.check_length(len(text), 0)
        return text

    def write(self, number: int, *values: Any) -> None:
        if not (self._muted or self._is_replaying):
            self._output.write(self._fillers(number)(*values))

    def join(self, number: int, items: list[Any], separator: str = "") -> str:
        if (between := len(separator) * len(items)) > SHORT_COLLECTION:
            self._world.kernel.check_length(between, 1)
        if items and isinstance(items[0], str) and sum(map(len, items)) <= COLLECTION_LENGTH:
            return separator.join(items)
        (type,) = self._forms[number]
        assert isinstance(type, Type)
        return joined_items(separator, items, type.items[0], writer(type.items[0], self.name_of))

    def show(self) -> None:
        self._world.made_shape()
        if self.muted or self._is_replaying:
            return
        if self.is_terminal:
            from shutil import get_terminal_size

            from flatlang.pictures.terminal import terminal_text

            columns, rows = get_terminal_size()
            self.output.write(terminal_text(self._world, columns, rows - PROMPT_ROWS))
        else:
            from flatlang.pictures.plain import plain_text

            self.output.write(plain_text(self._world))

    def _reporter(self, number: int) -> list[tuple[str, Type, Callable[[Any], str], bool]]:
        form = self._forms[number]
        return [
            (str(name), type, writer(type, self.name_of), type.name in ("int", "real"))
            for name, type in zip(form[::2], form[1::2], strict=True)
            if isinstance(type, Type)
        ]

    def report(self, number: int, *values: Any) -> None:
        if self.muted:
            return
        registers, fresh = self._world.registers, {}
        prints = (
            self.prints_reports and not self._is_replaying and (self.prints_ticking_reports or not registers[TICKING])
        )
        for (name, type, write, is_number), value in zip(self._reporters(number), values, strict=True):
            _, _, count, ticks, numbers = self.reports.get(name) or (None, "", 0, array("q"), array("d"))
            text = write(value)
            if not is_number:
                report = Report(exported(value, type, self.name_of), text, count, ticks, numbers)
            else:
                if count < len(ticks):  # an undo has left some behind
                    ticks, numbers = ticks[:count], numbers[:count]
                ticks.append(registers[TICK])
                numbers.append(value)
                report = Report(value, text, count + 1, ticks, numbers)
            self.reports[name] = fresh[name] = report
            if prints:
                self.output.write(f"{name} = {text}\n")
        for listener in () if self._is_replaying else self.on_report:
            listener(fresh)

    def curves(self) -> dict[str, Curve]:
        """Every number that has been reported, by its name."""
        return {
            name: Curve([*report.ticks[: report.numbers]], [*report.values[: report.numbers]])
            for name, report in self.reports.items()
            if report.numbers
        }
