"""Takes the text before the cursor and leaves what could come next, as the live script knows it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document as Typed

from flatlang.api import Interpreter
from flatlang.editing.document import Document
from flatlang.repl.topics import topics
from flatlang.repl.usage import USAGES


class LiveCompleter(Completer):
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter

    def get_completions(self, typed: Typed, event: CompleteEvent) -> Iterator[Completion]:
        line = typed.current_line_before_cursor
        command = re.fullmatch(r":(\S+)\s+(.*)", line)
        if command and USAGES.get(command[1]) == "FILE":
            yield from PathCompleter(expanduser=True).get_completions(Typed(command[2]), event)
            return
        begun = re.split(r"\W", line)[-1]
        for word, meaning in sorted(self._words(line.removesuffix(begun), typed).items()):
            if word.startswith(begun):
                yield Completion(word, -len(begun), display_meta=meaning)

    def _words(self, before: str, typed: Typed) -> dict[str, str]:
        """Each with what it is."""
        if before == ":":
            return {name: usage for name, usage in USAGES.items() if name.isalpha()}
        if before.split() == [":help"]:
            return dict.fromkeys([topic.lstrip(":") for topic in topics(self._interpreter)], "")
        # What follows a command such as `:watch` is code.
        code = re.sub(r"^:\S+ *", "", typed.text)
        entry = Document(code, earlier=self._interpreter.script.program.declarations)
        found = entry.suggestions(max(0, len(code) - len(typed.text_after_cursor)))
        return {each.word: each.detail or each.role for each in found}
