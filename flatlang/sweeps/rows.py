"""Takes a job and its result and leaves a row: as a dict, as CSV or as JSON."""

import csv
import json
from collections.abc import Iterable, Iterator
from typing import Any

from flatlang.formats.results import csv_line, json_line
from flatlang.sweeps.design import SweepDesign
from flatlang.sweeps.jobs import Job, RunResult


class RowLayout:
    """Params, seed, a series' tick, reports and error. A name that is taken gets a prefix that no script can write."""

    def __init__(self, design: SweepDesign) -> None:
        self._has_series = design.settings.has_series
        own = ["seed", *["tick"] * self._has_series, "error"]
        self._params = {name: f"param.{name}" if name in own else name for name in (*design.axes, *design.fixed)}
        taken = {*own, *self._params.values()}
        self.varied = [self._params[name] for name in design.axes]
        self.reported = {name: f"report.{name}" if name in taken else name for name in design.reports}
        self.names = [*self._params.values(), *own[:-1], *self.reported.values(), "error"]

    def values(self, job: Job, result: RunResult) -> dict[str, Any]:
        """With each report's last value."""
        return self._row(job, None, result.reports, result.error)

    def rows(self, job: Job, result: RunResult) -> list[dict[str, Any]]:
        """A series ends on a row with no tick if its run failed, or reported nothing."""
        if not self._has_series:
            return [self.values(job, result)]
        rows = [self._row(job, tick, reports, None) for tick, reports in result.series]
        return rows if rows and result.error is None else [*rows, self._row(job, None, {}, result.error)]

    def _row(self, job: Job, tick: int | None, reports: dict[str, Any], error: str | None) -> dict[str, Any]:
        place = [*map(job.params.get, self._params), job.seed, *[tick] * self._has_series]
        return dict(zip(self.names, [*place, *map(reports.get, self.reported), error], strict=True))


class Csv(RowLayout):
    opening = ""  # of every row

    @property
    def header(self) -> str:
        return csv_line(self.names)

    def lines(self, job: Job, result: RunResult) -> list[str]:
        return [csv_line(row.values()) for row in self.rows(job, result)]

    def parsed(self, lines: Iterable[str]) -> Iterator[dict[str, Any]]:
        csv.field_size_limit(2**31 - 1)
        return csv.DictReader(lines)

    def records(self, lines: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
        """Each row of a file, and whether it is whole. A line break inside quotes does not end one."""
        parts, quotes = [], 0
        for line in lines:
            parts.append(line)
            quotes += line.count(b'"')
            if quotes % 2 == 0:
                yield b"".join(parts), line.endswith(b"\n")
                parts.clear()
        if parts:
            yield b"".join(parts), False


class JsonLines(RowLayout):
    header = ""

    @property
    def opening(self) -> str:
        return "{" + json.dumps(self.names[0], ensure_ascii=False)

    def lines(self, job: Job, result: RunResult) -> list[str]:
        return [json_line(row) + "\n" for row in self.rows(job, result)]

    def parsed(self, lines: Iterable[str]) -> Iterator[dict[str, Any]]:
        return map(json.loads, lines)

    def records(self, lines: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
        return ((line, line.endswith(b"\n")) for line in lines)


FORMATS: dict[str, type[Csv | JsonLines]] = {".csv": Csv, ".jsonl": JsonLines}
