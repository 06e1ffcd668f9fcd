"""`:drive`: puts an agent's commands on the keyboard. Each press is an entry of its own."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flatlang.api import Interpreter
from flatlang.base.diagnostics import FlatError, printable
from flatlang.language.values import quoted
from flatlang.repl.usage import refusal
from flatlang.session.stages import type_of
from flatlang.syntax.sources import source_of
from flatlang.watching.viewer import Viewer

ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
# Commands that suit the arrows, in that order. The set that an agent has most of is used.
ARROW_SETS = [
    ("u", "d", "l", "r"),
    ("n", "s", "w", "e"),
    ("^", "v", "<", ">"),
    ("f", "b", "l", "r"),
    ("m", "b", "l", "r"),
    ("up", "down", "left", "right"),
    ("north", "south", "west", "east"),
    ("forward", "back", "left", "right"),
]
SPARE_KEYS = "1234567890abcdefghijklmnoprstuvwxyz"


def keys_for(commands: list[str]) -> dict[str, str]:
    """The command for each key."""
    by_lower_case = {command.lower(): command for command in commands}
    fitting = max(ARROW_SETS, key=lambda each: len(by_lower_case.keys() & each))
    keys = {arrow: by_lower_case[word] for arrow, word in zip(ARROWS, fitting, strict=True) if word in by_lower_case}
    keys = keys if len(keys) > 1 else {}
    letters = [command for command in commands if len(command) == 1]
    keys |= {letter.swapcase(): letter for letter in letters} | {letter: letter for letter in letters}
    for command in commands:
        free = (key for key in (command[0].lower(), *SPARE_KEYS) if key not in keys)
        if command not in keys.values() and (key := next(free, "")):
            keys[key] = command
    return keys


def drive(interpreter: Interpreter, who: str) -> None:
    type = type_of(who, interpreter.script)
    if type is None:
        interpreter.evaluate(who)  # raises the error that says what is wrong with it
    if type and type.name == "list":
        who, type = f"first({who})", type.items[0]
    if type is None or type.name != "agent" or "spawn" in who.replace("(", " ").split():
        raise refusal(f"`{who}` is not an agent", "give a variable that holds one, or a kind of agent")
    kind = interpreter.world.outline.kinds[type.kind]
    if not kind.commands:
        raise refusal(f"`{kind.name}` has no commands", 'give it one, such as `on "F": move`, or `follows arrows`')
    record, _ = interpreter.enter(source_of(who, "<drive>"))
    presses = 0

    def enter(statement: str) -> None:
        nonlocal presses
        try:
            interpreter.enter(source_of(statement, "<drive>"))
            presses += 1
            viewer.message = "" if interpreter.world.kernel.is_alive(record) else "it has been removed"
        except FlatError as error:
            viewer.message = error.diagnostic.title

    def undo() -> None:
        nonlocal presses
        if presses and interpreter.history.can_undo:
            presses, viewer.message = presses - 1, f"undid {interpreter.undo()}"

    commands = keys_for(kind.commands)
    keys: dict[str, Callable[[], object]] = {" ": partial(enter, "run 1"), "c-h": undo}
    keys |= {key: partial(enter, f"send {quoted(command)} to {who}") for key, command in commands.items()}
    shown = {command: ARROWS.get(key, key) for key, command in reversed(commands.items())}
    hints = [f"{shown[command]} {command}" for command in kind.commands if command in shown]
    viewer = Viewer(interpreter, keys, printable("  ".join([*hints, "space tick", "backspace undo", "esc quit"])))
    viewer.steering.subject = record
    with viewer.opened():
        viewer.wait_for_quit(f"driving {interpreter.console.name_of(record)}")
