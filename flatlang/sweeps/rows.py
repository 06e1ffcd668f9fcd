"""Takes a job and its result and leaves a row: as a dict, as CSV or as JSON."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from flatlang.formats.results import csv_line, json_line
from flatlang.sweeps.design import SweepDesign
from flatlang.sweeps.jobs import Job, RunResult

OWN_COLUMNS = ("seed", "error")


class RowLayout:
    """Params, seed, reports and error. A name that is taken gets a prefix, which no name in a script can have."""

    def __init__(self, design: SweepDesign) -> None:
        self._params, self._reports = [*design.axes, *design.fixed], design.reports
        params = [f"param.{name}" if name in OWN_COLUMNS else name for name in self._params]
        reports = [f"report.{name}" if name in (*OWN_COLUMNS, *params) else name for name in self._reports]
        self.names = [*params, "seed", *reports, "error"]

    def values(self, job: Job, result: RunResult) -> dict[str, Any]:
        cells = [*map(job.params.get, self._params), job.seed, *map(result.reports.get, self._reports), result.error]
        return dict(zip(self.names, cells, strict=True))


class Csv(RowLayout):
    opening = ""  # of every row

    @property
    def header(self) -> str:
        return csv_line(self.names)

    def row(self, job: Job, result: RunResult) -> str:
        return csv_line(self.values(job, result).values())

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

    def row(self, job: Job, result: RunResult) -> str:
        return json_line(self.values(job, result)) + "\n"

    def records(self, lines: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
        return ((line, line.endswith(b"\n")) for line in lines)


FORMATS: dict[str, type[Csv | JsonLines]] = {".csv": Csv, ".jsonl": JsonLines}
