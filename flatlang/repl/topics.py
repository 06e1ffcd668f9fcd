"""Takes a word and leaves what `:help` says of it."""

from __future__ import annotations

from functools import cache
from importlib import resources
from textwrap import fill

from flatlang.api import Interpreter
from flatlang.base.diagnostics import did_you_mean, printable
from flatlang.check.functions import FUNCTIONS, METHODS
from flatlang.language.primitives import HOLE, help_on, spelled
from flatlang.language.types import NOTHING
from flatlang.repl.usage import USAGES, refusal
from flatlang.syntax.sources import library_help, standard_rules, standard_source
from flatlang.syntax.tokens import keywords

WIDTH = 78


@cache
def _written() -> dict[str, str]:
    """In the file, a line that starts with `==` names the topics of the text below it."""
    text = resources.files("flatlang.repl").joinpath("topics.txt").read_text(encoding="utf-8")
    sections = [section.partition("\n") for section in f"\n{text}".split("\n== ")[1:]]
    return {word: body.strip("\n") for words, _, body in sections for word in words.split()}


def _own(interpreter: Interpreter) -> dict[str, str]:
    declared = interpreter.script.program.declarations
    modules = [module for module in declared.script.visible() if not (module.source and module.source.standard)]
    return {name: node.text.rstrip() for module in reversed(modules) for name, node in module.declarations.items()}


def topics(interpreter: Interpreter) -> set[str]:
    return {
        *_written(),
        *FUNCTIONS,
        *(word for methods in METHODS.values() for word in methods if _built_in(word)),
        *standard_rules(),
        *_own(interpreter),
        "keywords",
        "functions",
        "rules",
    }


def explained(topic: str, interpreter: Interpreter) -> str:
    lists = {"keywords": keywords(), "functions": FUNCTIONS, "rules": standard_rules()}
    word = (topic or "start").removesuffix("()")
    if word in lists:
        return fill(" ".join(sorted(lists[word])), WIDTH) + "\n\n`:help WORD` explains each."
    found = [_own(interpreter).get(word)]
    if word in standard_rules() and not found[0]:
        found.append(f"use {word}    # brings in:\n\n{standard_source(word).text.rstrip()}")
    found += ["\n".join(filter(None, [*_built_in(word), _written().get(word)]))]
    found += [_written()[f":{word}"]] if word in USAGES else []
    if not any(found):
        hint = did_you_mean(word, topics(interpreter)) or "`:help keywords`, `functions` and `rules` list the topics"
        raise refusal(f"there is no help on `{word}`", hint)
    return "\n".join(map(printable, "\n\n".join(filter(None, found)).split("\n")))


def _built_in(word: str) -> list[str]:
    """Its spellings in the registry, and its line of help."""
    lines = []
    for key in [f"{word}()", *(f"{type}.{word}()" for type in METHODS)]:
        rows = spelled(key) if help_on(key) or word.startswith("restore") else []
        lines += [HOLE.sub(r"\2", row.phrase) + f" -> {row.result}" * (row.result != NOTHING) for row in rows]
        lines += filter(None, [help_on(key)])
    return lines + [library_help()[word]] if word in library_help() else lines
