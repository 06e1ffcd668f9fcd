"""Takes the text before the cursor and leaves what could come next, as the live script knows it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from flatlang.api import Interpreter
from flatlang.check import names, owners
from flatlang.check.functions import FUNCTIONS, METHODS
from flatlang.language.outline import Kind
from flatlang.language.types import POINT
from flatlang.repl.topics import topics
from flatlang.repl.usage import USAGES
from flatlang.session.stages import type_of
from flatlang.syntax import tree
from flatlang.syntax.sources import standard_rules
from flatlang.syntax.tokens import keywords

# What a dot is put after: names, with calls, indexes and points that have no more than one bracket inside.
HOLDER = re.compile(r"(?:[\w.]|\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])+$")
LONGEST_HOLDER = 200

# Each word, with what it is.
Words = dict[str, str]


class LiveCompleter(Completer):
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        line = document.current_line_before_cursor
        command = re.fullmatch(r":(\S+)\s+(.*)", line)
        if command and USAGES.get(command[1]) == "FILE":
            yield from PathCompleter(expanduser=True).get_completions(Document(command[2]), event)
            return
        start = len(re.split(r"\W", line)[-1])
        before, begun = line[: len(line) - start], line[len(line) - start :]
        for word, meaning in sorted(self._words(before, document.text).items()):
            if word.startswith(begun):
                yield Completion(word, -len(begun), display_meta=meaning)

    def _words(self, before: str, entry: str) -> Words:
        if before == ":":
            return {name: usage for name, usage in USAGES.items() if name.isalpha()}
        if before.split() == [":help"]:
            return dict.fromkeys([topic.lstrip(":") for topic in topics(self._interpreter)], "")
        if before.endswith(".") and not before.endswith(".."):
            return self._after_dot(before[-LONGEST_HOLDER:-1])
        declared = self._declared()
        if re.match(r"\s*use\b", before):
            return {file.stem: "file" for file in Path().glob("*.flat")} | dict.fromkeys(standard_rules(), "rule")
        if re.search(r"\bfollows\b[^(]*(\([^()]*\)[^(]*)*$", before) and ":" not in before:
            return {name: kind for name, kind in declared.items() if kind == "rule"}
        if re.search(r"\b(spawn|agent)\s+$", before):
            return {name: kind for name, kind in declared.items() if kind == "agent"}
        if before.split() == ["on"]:
            return dict.fromkeys([*owners.AGENT_EVENTS, *owners.WORLD_EVENTS, "glyph"], "event")
        outline = self._interpreter.world.outline
        # An agent's own names are bare in its block, and in an `ask` or a `plan`.
        is_inside = re.search(r"\b(agent|rule|ask|plan)\b", entry)
        return {
            **dict.fromkeys(re.findall(r"(?:let|var|hidden|cell|for|def) +(\w+) *(?:[:=(]|in\b)", entry), ""),
            **dict.fromkeys([*names.BUILT_IN_VALUES, *owners.AGENT_WORDS], "built in"),
            **dict.fromkeys(FUNCTIONS, "function"),
            **dict.fromkeys([*keywords(), "wrap", "hex"], "keyword"),
            **{value: field.name for field in outline.fields for value in field.type.values},
            **{
                name: each
                for kind in outline.owners[: None if is_inside else 1]
                for name, each in _fields(kind).items()
            },
            **declared,
        }

    def _declared(self) -> Words:
        declared = self._interpreter.script.program.declarations
        nodes = {node.name.value: node.rule for node in declared.script.declared()}
        return nodes | {name: str(variable.type) for name, variable in declared.variables.items()}

    def _after_dot(self, before: str) -> Words:
        outline, found = self._interpreter.world.outline, HOLDER.search(before)
        type = type_of(found.group(), self._interpreter.script) if found else None
        of_point = dict.fromkeys(owners.POINT_WORDS, "built in") | {n: str(f.type) for n, f in outline.cells.items()}
        of_point = dict.fromkeys(names.POINT_METHODS, "method") | of_point
        if type == POINT or re.search(r"\b(here|ahead|there)$", before):
            return of_point
        if type and type.name == "plan":
            return dict.fromkeys(names.PLAN_VALUES, "built in")
        if type and type.name != "agent":
            return dict.fromkeys(METHODS.get(type.name, ()), "method")
        words = dict.fromkeys([*names.AGENT_VALUES, *names.PLACE_WORDS], "built in")
        for kind in [outline.kinds[type.kind]] if type else outline.kinds.values():
            words |= _fields(kind) | self._methods(kind)
        # The type of a local is not known until its entry is whole.
        return words if type or before.endswith("self") else words | of_point

    def _methods(self, kind: Kind) -> Words:
        script = self._interpreter.script.program.declarations.script
        parts = [node for name in (kind.name, *kind.rules) for _, node in script.find(name)]
        members = [each for node in parts if isinstance(node, tree.AgentDecl | tree.RuleDecl) for each in node.members]
        return {member.name.value: "method" for member in members if isinstance(member, tree.FunctionDecl)}


def _fields(kind: Kind) -> Words:
    return {name: str(field.type) for name, field in kind.fields.items()}
