"""`%%flat` and `%flat`, which run flatlang on one live world."""

from __future__ import annotations

from itertools import count
from typing import Any

from IPython.core.magic import no_var_expand

from flatlang.api import Interpreter
from flatlang.language.types import NOTHING
from flatlang.repl.commands import Commands
from flatlang.repl.usage import refusal
from flatlang.syntax.sources import source_of


class FlatMagic:
    def __init__(self) -> None:
        self._interpreter, self._serials = Interpreter(), count(1)
        self._interpreter.begin()
        # A report in `on tick` would bury the cell under its lines.
        self._interpreter.console.prints_ticking_reports = False

    @no_var_expand
    def flat(self, line: str, cell: str | None = None) -> Any:
        """Runs flatlang on the notebook's one live world, and shows the last expression's value or else the world.

        `%%flat` takes the cell as one entry. `%flat` takes a line, or a command of the REPL such as `:undo`.
        Alone it gives the interpreter, as in `live = %flat`.
        """
        if cell is not None and line.strip():
            raise refusal("`%%flat` takes nothing on its own line", "start the script on the line below")
        text = line if cell is None else cell
        if not text.strip():
            return self._interpreter
        if text.lstrip().startswith(":"):
            return Commands(self._interpreter, is_typed=False).obey(text.strip())
        return self._enter(text)

    def _enter(self, text: str) -> Interpreter | None:
        interpreter = self._interpreter
        value, type = interpreter.enter(source_of(text, f"<cell {next(self._serials)}>"))
        if type == NOTHING or type.name == "agent":
            return interpreter if interpreter.world.shape else None
        with interpreter.guarding(), interpreter.explaining():
            interpreter.console.output.write(interpreter.console.text_of(value, type) + "\n")
        return None


def register(shell: Any) -> None:
    shell.register_magic_function(FlatMagic().flat, "line_cell")
