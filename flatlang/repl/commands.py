"""The commands that start with a colon. Each takes the rest of its line."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from os.path import expanduser
from pathlib import Path
from shutil import get_terminal_size

from flatlang.api import Interpreter
from flatlang.base.diagnostics import did_you_mean, listing, printable
from flatlang.formats.inputs import USED_FILE
from flatlang.language.types import INT
from flatlang.language.values import imported
from flatlang.repl.usage import USAGES, refusal
from flatlang.syntax.sources import source_of

LONGEST_TITLE = 60


def _path(written: str) -> Path:
    is_quoted = len(written) > 1 and written[0] == written[-1] and written[0] in "\"'"
    if "\0" in written:
        raise refusal("a file's name cannot hold that character")
    return Path(expanduser(written[1:-1] if is_quoted else written))


class Commands:
    def __init__(self, interpreter: Interpreter, is_typed: bool) -> None:
        self._interpreter, self._is_typed = interpreter, is_typed
        self.has_quit = False

    def obey(self, line: str) -> None:
        name, *rest = line[1:].partition(" #")[0].split(None, 1) or [""]
        name, argument = (
            {"q": "quit", "exit": "quit", "h": "help"}.get(name.lower(), name.lower()),
            "".join(rest).strip(),
        )
        if name not in USAGES:
            hint = did_you_mean(f":{name}", [f":{each}" for each in USAGES]) or "`:help` lists them"
            raise refusal(f"there is no command `:{name}`", hint)
        usage = USAGES[name]
        if bool(argument) != bool(usage) and not usage.startswith("["):
            raise refusal(f"`:{name}` takes {usage or 'nothing'}", f"write `{f':{name} {usage}'.strip()}`")
        getattr(self, f"_{name.replace('!', '_over')}")(*[argument] * bool(usage))

    def tell(self, words: str) -> None:
        """For a person only: piped output is what the entries print."""
        if self._is_typed:
            self._write(words)

    def _write(self, text: str) -> None:
        self._interpreter.console.output.write(text + "\n")
        self._interpreter.console.output.flush()

    def _help(self, topic: str) -> None:
        from flatlang.repl.topics import explained

        self._write(explained(topic, self._interpreter))

    def _load(self, file: str) -> None:
        self._interpreter.load(_path(file))

    def _input(self, file: str) -> None:
        self._interpreter.set_input(_path(file).open("rb"))

    def _save_over(self, file: str) -> None:
        self._save(file, replace=True)

    def _save(self, file: str, replace: bool = False) -> None:
        if problem := self._interpreter.save(_path(file), replace=replace):
            raise refusal(f"`{file}` is saved, but will not give this world again: {problem.title}", problem.help)
        self.tell(f"saved {printable(file)}")

    def _picture(self, file: str) -> None:
        self._interpreter.picture(_path(file))
        self.tell(f"wrote {printable(file)}")

    def _rule(self, rule: str) -> None:
        from flatlang.formats.golly_files import pattern_of_world
        from flatlang.golly.scripts import script_of

        interpreter, world = self._interpreter, self._interpreter.world
        if world.shape is None:
            raise refusal("there is no world yet", "make one first, as in `world 10 by 10`")
        if world.population or len(world.outline.cells) > 1:
            hint = "to change a rule of your own and keep the world, enter its `rule` again"
            raise refusal("`:rule` keeps one cell field and no agents, and this world has more", hint)
        with interpreter.guarding(), interpreter.explaining():
            folders = [Path(), *filter(None, [interpreter.rules])]
            wrapping = world.outline.cylinder or "wrap"
            script = script_of(pattern_of_world(world), rule.strip('"'), folders, has_params=False, wrapping=wrapping)
        if script.table_file:
            interpreter.input_files.add(script.table_file, USED_FILE)
        interpreter.enter(source_of(f"{script.uses}{script.world}restore_tick({world.tick})", "<rule>"))
        self.tell(f"the world now follows {printable(rule)}")

    def _plot(self, written: str) -> None:
        from flatlang.pictures.terminal import color_system
        from flatlang.plots.curves import HOW_TO_REPORT
        from flatlang.plots.terminal import plots_text

        console = self._interpreter.console
        if not (curves := console.curves()):
            raise refusal("no number has been reported yet", HOW_TO_REPORT)
        names = written.replace(",", " ").split() or [*curves]
        for name in names:
            if name not in curves:
                hint = did_you_mean(name, curves) or f"the reported numbers are {listing(curves)}"
                raise refusal(f"no number has been reported as `{name}`", hint)
        is_colored = console.is_terminal and bool(color_system())
        self._write(plots_text({name: curves[name] for name in names}, *get_terminal_size(), is_colored))

    def _undo(self) -> None:
        title = self._interpreter.undo()
        first = title.partition("\n")[0][:LONGEST_TITLE]
        self.tell(f"undid `{printable(first)}{' ...' * (first != title)}`")

    def _back(self, written: str) -> None:
        ticks = _count(written or "1")
        if ticks is None or ticks < 1:
            raise refusal(f"cannot go back `{written}` ticks", "write a whole number from 1, as in `:back 10`")
        for name in self._interpreter.back(ticks):
            self.tell(f"`{name}` is forgotten: it held an agent that is not yet spawned")
        self.tell(f"back at tick {self._interpreter.tick}")

    def _watch(self, written: str) -> None:
        from flatlang.watching.viewer import Viewer

        endless = "run until false" if self._interpreter.world.outline.world.events else "run"
        statement = written if _count(written) is None else f"run {written}"
        with self._full_screen("watch"), (viewer := Viewer(self._interpreter)).opened():
            self._interpreter.enter(source_of(statement or endless, "<watch>"))
            viewer.wait_for_quit()

    def _drive(self, agent: str) -> None:
        from flatlang.repl.driving import drive

        with self._full_screen("drive"):
            drive(self._interpreter, agent)

    @contextmanager
    def _full_screen(self, name: str) -> Iterator[None]:
        if not self._is_typed:
            raise refusal(f"`:{name}` needs a terminal", "`run` and `send` do the same without one")
        if self._interpreter.world.shape is None:
            raise refusal("there is no world yet", "make one first, as in `world 10 by 10`")
        # The progress line would be written over the picture.
        runner = self._interpreter.runner
        observers, runner.observers = runner.observers, []
        try:
            yield
        finally:
            runner.observers = observers

    def _quit(self) -> None:
        self.has_quit = True


def _count(written: str) -> int | None:
    try:
        count: int = imported(written, INT, False)
    except ValueError:
        return None
    return count
