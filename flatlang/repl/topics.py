"""Takes a word and leaves what `:help` says of it."""

from __future__ import annotations

from textwrap import fill

from flatlang.api import Interpreter
from flatlang.base.diagnostics import did_you_mean, printable
from flatlang.check.functions import FUNCTIONS, METHODS
from flatlang.editing.help import built_in_help, help_for, written_topics
from flatlang.repl.usage import USAGES, refusal
from flatlang.syntax.sources import standard_rules, standard_source
from flatlang.syntax.tokens import keywords

WIDTH = 78


def _own(interpreter: Interpreter) -> dict[str, str]:
    declared = interpreter.script.program.declarations
    modules = [module for module in declared.script.visible() if not (module.source and module.source.standard)]
    return {name: node.text.rstrip() for module in reversed(modules) for name, node in module.declarations.items()}


def topics(interpreter: Interpreter) -> set[str]:
    return {
        *written_topics(),
        *FUNCTIONS,
        *(word for methods in METHODS.values() for word in methods if built_in_help(word)),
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
    found.append(help_for(word))
    found += [written_topics()[f":{word}"]] if word in USAGES else []
    if not any(found):
        hint = did_you_mean(word, topics(interpreter)) or "`:help keywords`, `functions` and `rules` list the topics"
        raise refusal(f"there is no help on `{word}`", hint)
    return "\n".join(map(printable, "\n\n".join(filter(None, found)).split("\n")))
