"""What there is to say of a word of the language, for `:help` and for editors."""

from functools import cache
from importlib import resources

from flatlang.check.functions import METHODS
from flatlang.language.primitives import HOLE, help_on, spelled
from flatlang.language.types import NOTHING
from flatlang.syntax.sources import library_help


@cache
def written_topics() -> dict[str, str]:
    """In the file, a line that starts with `==` names the topics of the text below it."""
    text = resources.files("flatlang.editing").joinpath("topics.txt").read_text(encoding="utf-8")
    sections = [section.partition("\n") for section in f"\n{text}".split("\n== ")[1:]]
    return {word: body.strip("\n") for words, _, body in sections for word in words.split()}


def help_for(word: str, holder: str = "") -> str:
    """With `holder`, the name of a type, a method of any other type is left out."""
    return "\n".join(filter(None, [*built_in_help(word, holder), written_topics().get(word)]))


def built_in_help(word: str, holder: str = "") -> list[str]:
    """Its spellings in the registry, and its line of help."""
    lines = []
    for key in [f"{holder}.{word}()"] if holder else [f"{word}()", *(f"{type}.{word}()" for type in METHODS)]:
        rows = spelled(key) if help_on(key) or word.startswith("restore") else []
        lines += [HOLE.sub(r"\2", row.phrase) + f" -> {row.result}" * (row.result != NOTHING) for row in rows]
        lines += filter(None, [help_on(key)])
    return lines + [library_help()[word]] if word in library_help() else lines
