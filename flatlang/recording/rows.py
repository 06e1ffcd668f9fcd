"""Takes a running script and leaves its reports as CSV."""

from typing import IO

from flatlang.formats.results import csv_line
from flatlang.runtime.console import Report
from flatlang.session.state import Session


def gather_rows(rows: IO[bytes], session: Session, reports: list[str]) -> None:
    columns = [*dict.fromkeys(["tick", *reports])]

    def add_row(fresh: dict[str, Report]) -> None:
        row = {"tick": session.world.tick} | {name: report.value for name, report in fresh.items()}
        rows.write(csv_line(map(row.get, columns)).encode(errors="replace"))

    rows.write(csv_line(columns).encode())
    session.console.on_report.append(add_row)
