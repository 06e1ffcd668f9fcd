"""One version of a text in an editor, and the answers to what the editor asks. Offsets count in `source.text`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from flatlang.base.diagnostics import Diagnostic, FlatError, ParseError, Source, Span
from flatlang.check.checker import check
from flatlang.check.modules import Declarations
from flatlang.editing.completion import Suggestion, suggestions
from flatlang.editing.files import ScriptFolder
from flatlang.editing.parsing import syntax_mistakes, tree_of
from flatlang.editing.tokens import Colored, lexical_tokens
from flatlang.runtime.recursion import deep_recursion
from flatlang.syntax import tree
from flatlang.syntax.sources import source_of


class Document:
    def __init__(
        self,
        text: str,
        path: Path = Path("<script>"),
        unsaved: Mapping[Path, str] | None = None,
        earlier: Declarations | None = None,
    ) -> None:
        """`use` looks beside `path`, first among the `unsaved` texts. With `earlier`, it is a live script's entry."""
        self.folder, self._earlier = ScriptFolder(path.parent, unsaved or {}), earlier
        try:
            self.source = source_of(text, str(path))
        except ParseError as error:
            self.source = Source(str(path), "")
            self.folder.failures += error.diagnostics

    @cached_property
    def nodes(self) -> list[tree.Stmt]:
        with deep_recursion():
            return tree_of(self.source)

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """What `flatlang check` reports. Each has a span in this text."""
        with deep_recursion():
            if not (found := syntax_mistakes(self.source)):
                try:
                    check(self.source, self.nodes, self._earlier or Declarations(), self.folder, bool(self._earlier))
                except FlatError as error:
                    found = list(error.diagnostics)
        return [self._brought_here(each) for each in self.folder.failures[:1] or found]

    def _brought_here(self, diagnostic: Diagnostic) -> Diagnostic:
        """A mistake in a used file is shown where the file is used."""
        if (span := diagnostic.span) and span.source == self.source:
            return diagnostic
        used = [name for node in self.nodes if isinstance(node, tree.UseDecl) for name in node.names]
        used.sort(key=lambda name: not (span and Path(span.source.name).stem == name.value))
        title = f"{span}: {diagnostic.title}" if span else diagnostic.title
        return replace(diagnostic, title=title, span=used[0].span if used else Span(self.source, 0, 0))

    def suggestions(self, at: int) -> list[Suggestion]:
        """The words that could stand at the cursor, and that start as the word before it does."""
        with deep_recursion():
            return suggestions(self.source, at, self.folder, self._earlier)

    def tokens(self) -> list[Colored]:
        return list(lexical_tokens(self.source.text))
