"""The commands that start with a colon, and how one is refused."""

from flatlang.base.diagnostics import Diagnostic, RunError, printable

# What each takes. Brackets mean that it may be left out.
USAGES = {
    "help": "[TOPIC]",
    "load": "FILE",
    "input": "FILE",
    "save": "FILE",
    "save!": "FILE",
    "picture": "FILE",
    "rule": "RULE",
    "plot": "[NAMES]",
    "undo": "",
    "back": "[N]",
    "watch": "[N or STATEMENT]",
    "drive": "AGENT",
    "quit": "",
}


def refusal(title: str, hint: str = "") -> RunError:
    return RunError(Diagnostic(printable(title), help=hint))
