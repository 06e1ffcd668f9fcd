"""The text of `use NAME from TEXT`, in which a saved script carries the files that it uses."""

import re
from collections.abc import Iterator, Mapping

from flatlang.base.diagnostics import Source

# A line that gives the order of all kinds of agent. In a live script that is the order in which they were entered.
KINDS = "agents:"


def bundled(sources: Mapping[str, Source], kinds: list[str]) -> Iterator[str]:
    """A backslash goes between two quotes, so that three of them never end the text."""
    yield from [" ".join([KINDS, *kinds])] if kinds else ()
    for name, source in sources.items():
        if not source.standard:
            yield f"{name}.flat"
            escaped = re.sub(r'("\\*)(?=")', r"\1\\", source.text.removesuffix("\n"))
            yield from (f"| {line}" if line else "|" for line in escaped.split("\n"))


def unbundled(text: str) -> tuple[dict[str, Source], list[str]]:
    sources = {}
    for name, lines in re.findall(r"(?m)^(\w+)\.flat\n((?:\|.*\n)*)", text + "\n"):
        contents = re.sub(r'("\\*)\\(?=")', r"\1", re.sub(r"(?m)^\| ?", "", lines))
        sources[name] = Source(f"<saved>/{name}.flat", contents)
    return sources, " ".join(re.findall(rf"(?m)^{KINDS}(.*)", text)).split()
