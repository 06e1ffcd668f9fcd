"""The prompt that a person types at: editing, indenting, colours, history and the status line."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from itertools import count

from platformdirs import user_state_path
from prompt_toolkit import PromptSession
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.filters import has_completions, has_focus
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.styles import Style

from flatlang.base.version import VERSION
from flatlang.engine.world import World
from flatlang.repl.completion import LiveCompleter
from flatlang.repl.shell import Shell
from flatlang.syntax.entries import INDENT, is_complete, next_indent
from flatlang.syntax.highlighting import FlatLexer

GREETING = f"flatlang {VERSION}. `:help` shows where to start, and `:quit` leaves."
PROMPT, CONTINUATION = ">>> ", "... "
MENU_ROWS = 4
# The terminal's own colours, which suit its background whether that is light or dark.
STYLE = {
    "prompt": "bold",
    "pygments.keyword": "ansimagenta nobold",
    "pygments.keyword.constant": "ansicyan",
    "pygments.literal.number": "ansicyan",
    "pygments.literal.string": "ansigreen",
    "pygments.name.class": "bold",
    "pygments.name.function": "bold",
    "pygments.comment": "ansibrightblack",
    "pygments.error": "ansired",
}


def prompt_loop(shell: Shell) -> None:
    session: PromptSession[str] = PromptSession(
        [("class:prompt", PROMPT)],
        multiline=True,
        prompt_continuation=CONTINUATION,
        lexer=PygmentsLexer(FlatLexer),
        completer=LiveCompleter(shell.interpreter),
        complete_while_typing=False,
        reserve_space_for_menu=MENU_ROWS,
        history=_history(),
        key_bindings=_Editor().bindings(),
        bottom_toolbar=lambda: status(shell.interpreter.world),
        style=Style.from_dict(STYLE),
        include_default_pygments_style=False,
        enable_suspend=True,
    )
    shell.commands.tell(GREETING)
    numbers = count(1)
    with suppress(EOFError):
        while not shell.commands.has_quit:
            with suppress(KeyboardInterrupt):
                shell.feed(session.prompt().split("\n"), f"<entry {next(numbers)}>")


def status(world: World) -> str:
    if world.shape is None:
        return " no world yet | try `world 10 by 10`, or `:help`"
    outline = world.outline
    shape = f"{world.shape.width} by {world.shape.height}" if outline.bounded else "unbounded"
    agents = f"{world.population:,} agent{'s' * (world.population != 1)}"
    return f" tick {world.tick:,} | {agents} | {shape}{outline.options}"


class _KeptHistory(FileHistory):
    def store_string(self, string: str) -> None:
        """A full disk must not stop the prompt."""
        with suppress(OSError, UnicodeError):
            super().store_string(string.rstrip())


def _history() -> History:
    path = user_state_path("flatlang") / "history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
    except OSError:
        return InMemoryHistory()
    return _KeptHistory(path)


class _Editor:
    def __init__(self) -> None:
        # The text, as it was when Enter had just indented its new line.
        self._indented: str | None = None

    def bindings(self) -> KeyBindings:
        bindings, editing = KeyBindings(), has_focus("DEFAULT_BUFFER")
        bindings.add("enter", filter=editing)(self._enter)
        bindings.add(" ", filter=editing)(self._space)
        bindings.add("backspace", filter=editing)(self._backspace)
        bindings.add("tab", filter=editing & ~has_completions)(self._tab)
        return bindings

    def _enter(self, event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
            return
        _outdent_branch(buffer)
        is_at_end = "\n" not in buffer.text or not buffer.document.text_after_cursor.strip()
        if is_at_end and is_complete(buffer.text):
            buffer.text = buffer.text.rstrip()
            buffer.validate_and_handle()
            return
        if "\n" not in buffer.text and buffer.text.rstrip().endswith(":"):
            buffer.cursor_position = len(buffer.text)
        buffer.insert_text("\n" + next_indent(buffer.document.text_before_cursor))
        self._indented = buffer.text

    def _space(self, event: KeyPressEvent) -> None:
        """Whoever types an indent by hand gets just that, as does a terminal that pastes key by key."""
        buffer = event.current_buffer
        if buffer.text == self._indented and not (before := buffer.document.current_line_before_cursor).strip():
            buffer.delete_before_cursor(len(before))
        self._indented = None
        buffer.insert_text(" ")

    def _backspace(self, event: KeyPressEvent) -> None:
        before = event.current_buffer.document.current_line_before_cursor
        in_indent = before and not before.strip(" ")
        event.current_buffer.delete_before_cursor((len(before) - 1) % len(INDENT) + 1 if in_indent else 1)

    def _tab(self, event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.document.current_line_before_cursor.strip():
            found = list(buffer.completer.get_completions(buffer.document, CompleteEvent(completion_requested=True)))
            if len(found) == 1:
                buffer.apply_completion(found[0])
            elif found:
                buffer.start_completion(insert_common_part=True)
        else:
            buffer.insert_text(INDENT)


def _indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def _outdent_branch(buffer: Buffer) -> None:
    """An `else` or `elif` that was typed at the indent of a block moves out to its `if`."""
    document = buffer.document
    line, depth = document.current_line, _indent_of(document.current_line)
    if not re.match(r"\s*(else|elif)\b", line) or document.current_line_after_cursor:
        return
    above = [each for each in document.lines[: document.cursor_position_row] if each.strip()]
    if not above or _indent_of(above[-1]) != depth or re.match(r"\s*(if|elif)\b", above[-1]):
        return
    header = next((each for each in reversed(above) if _indent_of(each) < depth), "")
    if re.match(r"\s*(if|elif)\b", header):
        buffer.delete_before_cursor(len(line))
        buffer.insert_text(header[: _indent_of(header)] + line.lstrip())
