"""Takes a name, and leaves every place that must change with it, in all the scripts of its folder.

A renaming is tried before it is offered. It is refused unless every name then stands for what it stood for before.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from flatlang.base.diagnostics import Source, Span
from flatlang.check.functions import FUNCTIONS
from flatlang.check.names import BUILT_IN_VALUES
from flatlang.editing.document import Document
from flatlang.editing.paths import paths_to_names
from flatlang.editing.resolving import Mention
from flatlang.syntax import tree
from flatlang.syntax.tokens import RESERVED, scan


class CannotRename(Exception):
    """Its text says why."""


class TextChange(NamedTuple):
    span: Span
    text: str


def renamable(document: Document, at: int) -> Mention:
    mention = document.mention(at)
    if mention is None:
        raise CannotRename("there is no name here")
    word = mention.span.text
    if mention.role == "file":
        raise CannotRename(f"`{word}` is the name of a file")
    if not mention.declarations:
        raise CannotRename(f"`{word}` is built in, or is not declared")
    for declared in mention.declarations:
        _refuse_fixed(declared.span, document)
    return mention


def references(document: Document, mention: Mention) -> list[Mention]:
    """Declarations too. What one line of generic code reaches in several kinds of agent counts as one thing."""
    word = mention.span.text
    return _linked(mention, _spelled_alike(_neighbours(document, word), word))


def renamed(document: Document, at: int, new: str) -> list[TextChange]:
    mention = renamable(document, at)
    if [(token.kind, token.text) for token in scan(new, 0, len(new))] != [("NAME", new)] or new == "_":
        raise CannotRename(f"`{new}` is not a name: use letters, digits and `_`")
    if new == (old := mention.span.text):
        return []
    if new in (*RESERVED, *FUNCTIONS, *BUILT_IN_VALUES, "Self"):
        raise CannotRename(f"`{new}` is built in")
    documents = _neighbours(document, old)
    changes = []
    for each in _linked(mention, _spelled_alike(documents, old)):
        _refuse_fixed(each.span, document)
        # `report energy` names a column too, which stays.
        is_column = isinstance(item := each.path[-2], tree.ReportItem) and not item.value
        changes.append(TextChange(each.span, f"{old} = {new}" if is_column else new))
    trial = _Trial(changes, old, new)
    for each_document in documents:
        if not trial.texts.keys().isdisjoint(each_document.resolver.trees):
            trial.refuse_harm(each_document)
    return changes


def _refuse_fixed(span: Span, document: Document) -> None:
    if span.source.name.startswith("<") and span.source != document.source:
        raise CannotRename(f"`{span.text}` is also in {span.source.name}, which cannot be changed")


def _neighbours(document: Document, word: str) -> list[Document]:
    """The document, and the scripts beside it that may share the word with it. Each is surveyed as a script."""
    unsaved = {**document.unsaved, document.path: document.source.text}
    found = [document]
    for source in filter(None, map(document.folder.get, document.folder)):
        is_used = source in document.resolver.trees
        if source.name != document.source.name and (word in source.text if is_used else _uses_files(source, document)):
            found.append(Document(source.text, Path(source.name), unsaved))
    return found


def _uses_files(source: Source, document: Document) -> bool:
    used = re.findall(r"\w+", " ".join(re.findall(r"(?m)^use\b(.*)", source.text)))
    return any(name == document.path.stem or name in document.folder for name in used)


def _mentions(document: Document, *words: str) -> Iterator[Mention]:
    resolver = document.resolver
    nodes = [node for nodes in resolver.trees.values() for node in nodes if any(word in node.text for word in words)]
    found = (resolver.mention(path) for path in paths_to_names(nodes) if path[-1].text in words)
    return (each for each in found if each.role != "file")


def _spelled_alike(documents: list[Document], word: str) -> list[Mention]:
    """A guess gives way to a script that calls the code."""
    alike = [each for document in documents for each in _mentions(document, word)]
    certain = {each.span for each in alike if not each.is_guess}
    return [each for each in alike if not (each.is_guess and each.span in certain)]


def _linked(start: Mention, alike: list[Mention]) -> list[Mention]:
    links = defaultdict(set)
    for each in alike:
        for declared in each.declarations:
            links[each.span].add(declared.span)
            links[declared.span].add(each.span)
    found, waiting = {start.span}, [start.span]
    while waiting:
        waiting += (new := links[waiting.pop()] - found)
        found |= new
    by_place = {each.span: each for each in alike if each.span in found}
    return sorted(by_place.values(), key=lambda each: (each.span.source.name, each.span.start))


class _Trial:
    """The scripts as they would be."""

    def __init__(self, changes: list[TextChange], old: str, new: str) -> None:
        self._old, self._new = old, new
        self.texts: dict[Source, str] = {}
        # For each source, where each change starts, and how far the name there and all that follows it have moved.
        self._moves: dict[Source, list[tuple[int, int, int]]] = defaultdict(list)
        for (source, start, end), text in changes:
            before = self.texts.get(source, source.text)
            shift = len(before) - len(source.text)
            self.texts[source] = before[: start + shift] + text + before[end + shift :]
            self._moves[source].append((start, shift + len(text) - len(new), shift + len(text) - (end - start)))

    def _moved(self, span: Span) -> tuple[str, int]:
        moves = self._moves.get(span.source, [])
        index = bisect_left(moves, (span.start + 1,))
        start, of_name, of_rest = moves[index - 1] if index else (-1, 0, 0)
        return span.source.name, span.start + (of_name if start == span.start else of_rest)

    def refuse_harm(self, before: Document) -> None:
        if mistakes := before.syntax_mistakes:
            raise CannotRename(f"first mend {mistakes[0].span}: {mistakes[0].title}")
        if re.search(r"(?m)^restore_\w+\(", before.source.text):
            raise CannotRename(f"{before.source.name} is a saved world, which has names inside its data too")
        unsaved = {**before.unsaved, **{Path(source.name): text for source, text in self.texts.items()}}
        after = Document(self.texts.get(before.source, before.source.text), before.path, unsaved)
        if len(now := _titles(after)) > len(earlier := _titles(before)):
            raise CannotRename(next((title for title in now if title not in earlier), now[0]))
        mentions = _mentions(after, self._old, self._new)
        meanings = {_place(each.span): {_place(one.span) for one in each.declarations} for each in mentions}
        for each in _mentions(before, self._old, self._new):
            # What another file leaves to a guess is tried when that file is.
            if each.is_guess and each.span.source != before.source:
                continue
            if meanings.get(self._moved(each.span)) != {self._moved(one.span) for one in each.declarations}:
                raise CannotRename(f"`{self._new}` would clash at {each.span}, where a name would change its meaning")


def _place(span: Span) -> tuple[str, int]:
    return span.source.name, span.start


def _titles(document: Document) -> list[str]:
    """Of its mistakes in syntax, names and types. Unlike a check, the survey goes on after any."""
    surveyed = [mistake.diagnostic for mistake in document.resolver.survey.mistakes]
    return [each.title for each in (*document.syntax_mistakes, *surveyed)]
