"""`--pictures`: a folder with each run's final world, and a page that shows them all."""

import re
from html import escape
from pathlib import Path

from flatlang.formats.atomic import replacing, write_whole
from flatlang.formats.results import csv_cell
from flatlang.formats.saving import writing
from flatlang.sweeps.design import SweepDesign
from flatlang.sweeps.dispatch import Finished
from flatlang.sweeps.jobs import Job, RunResult
from flatlang.sweeps.ledger import Ledger
from flatlang.sweeps.rows import RowLayout

LEDGER, SHEET = ".sweep", "index.html"
LONGEST_NAME = 100
LONGEST_CAPTION = 200
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
body {{ font: 13px sans-serif; margin: 1.5em }}
main {{ display: grid; grid-template-columns: repeat(auto-fill, 200px); gap: 1.5em }}
figure {{ margin: 0; overflow-wrap: anywhere }}
img {{ width: 200px; height: 200px; object-fit: contain; background: #eee }}
</style>
<h1>{title}</h1>
<main>
"""


def _text(value: object) -> str:
    return value if isinstance(value, str) else csv_cell(value)


def gallery_files(folder: Path) -> list[Path]:
    """Those that are there, and that a sweep might write."""
    return [path for name in (LEDGER, SHEET, "[0-9]*.png") for path in folder.glob(name)]


class Gallery:
    def __init__(self, folder: Path, design: SweepDesign) -> None:
        self._folder, self._design, self._layout = folder, design, RowLayout(design)
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        # The rows may be written to the same folder.
        has_pictures = any(path.name != LEDGER for path in gallery_files(folder))
        self._ledger = Ledger(folder / LEDGER, folder, has_pictures, design.identity())
        self.done = {number for number, figure in self._ledger.notes() if self._is_complete(figure.decode())}

    def _is_complete(self, figure: str) -> bool:
        return all((self._folder / name).exists() for name in re.findall(r'<img src="([^"]*)"', figure))

    def _name(self, job: Job) -> str:
        """The number keeps names apart. The rest is only a help, so it may lose characters."""
        varied = [_text(job.params[name]) for name in self._design.axes]
        words = "-".join([*varied, f"seed{job.seed}"] if self._design.seeds[1:] else varied)
        number = str(job.number + 1).zfill(min(len(str(self._design.size)), 12))
        return f"{number}-{re.sub('[^A-Za-z0-9.-]+', '_', words)}"[:LONGEST_NAME].rstrip("-._") + ".png"

    def _figure(self, job: Job, result: RunResult) -> bytes:
        link = ""
        if result.picture:
            name = self._name(job)
            with writing(self._folder / name):
                write_whole(self._folder / name, result.picture)
            link = f'<a href="{name}"><img src="{name}" alt="run {job.number + 1}" loading="lazy"></a>'
        cells = self._layout.values(job, result).items()
        lines = [escape(f"{name} = {_text(cell)[:LONGEST_CAPTION]}") for name, cell in cells if cell is not None]
        return f"<figure>{link}<figcaption>{'<br>'.join(lines)}</figcaption></figure>\n".encode(errors="replace")

    def add(self, finished: Finished) -> None:
        self._ledger.add([(job.number, self._figure(job, result)) for job, result in finished])

    def close(self) -> None:
        try:
            with replacing(self._folder / SHEET) as page:
                page.write(
                    PAGE.format(title=escape(Path(self._design.settings.source.name).name)).encode(errors="replace")
                )
                page.writelines(figure for _, figure in self._ledger.notes())
                page.write(b"</main>\n")
        finally:
            self._ledger.close()
