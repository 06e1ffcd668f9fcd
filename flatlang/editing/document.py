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
from flatlang.editing.headings import Heading, headings
from flatlang.editing.hovering import Hover, hover_on_keyword, hover_on_name
from flatlang.editing.parsing import syntax_mistakes, tree_of
from flatlang.editing.paths import path_to
from flatlang.editing.resolving import Mention, Resolver
from flatlang.editing.survey import survey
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
        self.path, self.unsaved, self._earlier = path, unsaved or {}, earlier
        self.folder = ScriptFolder(path.parent, self.unsaved)
        self._too_long: list[Diagnostic] = []
        try:
            self.source = source_of(text, str(path))
        except ParseError as error:
            self.source, self._too_long = Source(str(path), ""), [error.diagnostic]

    @cached_property
    def nodes(self) -> list[tree.Stmt]:
        with deep_recursion():
            return tree_of(self.source)

    @cached_property
    def syntax_mistakes(self) -> list[Diagnostic]:
        with deep_recursion():
            return syntax_mistakes(self.source)

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """What `flatlang check` reports. Each has a span in this text."""
        with deep_recursion():
            if not (found := self._too_long or self.syntax_mistakes):
                try:
                    check(self.source, self.nodes, self._earlier or Declarations(), self.folder, bool(self._earlier))
                except FlatError as error:
                    found = list(error.diagnostics)
        return [self._brought_here(each) for each in found]

    def _brought_here(self, diagnostic: Diagnostic) -> Diagnostic:
        """A mistake in a used file is shown where the file is used."""
        used = [name for node in self.nodes if isinstance(node, tree.UseDecl) for name in node.names]
        if (span := diagnostic.span) and span.source == self.source:
            is_use = any(name.span == span for name in used)
            return replace(self.folder.failures.get(span.text, diagnostic), span=span) if is_use else diagnostic
        used.sort(key=lambda name: not (span and Path(span.source.name).stem == name.value))
        title = f"{span}: {diagnostic.title}" if span else diagnostic.title
        return replace(diagnostic, title=title, span=used[0].span if used else Span(self.source, 0, 0))

    def suggestions(self, at: int) -> list[Suggestion]:
        """The words that could stand at the cursor, and that start as the word before it does."""
        with deep_recursion():
            return suggestions(self.source, at, self.folder, self._earlier)

    @cached_property
    def resolver(self) -> Resolver:
        with deep_recursion():
            return Resolver(survey(self.source, self.nodes, self.folder, self._earlier))

    def tokens(self) -> list[Colored]:
        """In order. A name has the role of what it stands for."""
        roles = {mention.span.start: mention.role for mention in self.resolver.mentions(self.nodes)}
        tokens = lexical_tokens(self.source.text)
        return [Colored(each.start, each.end, roles[each.start]) if each.start in roles else each for each in tokens]

    def mention(self, at: int) -> Mention | None:
        """The name that the cursor is in, or just after."""
        paths = (path_to(self.nodes, offset) for offset in (at, at - 1))
        return next((self.resolver.mention(path) for path in paths if path and isinstance(path[-1], tree.Name)), None)

    def hover(self, at: int) -> Hover | None:
        if mention := self.mention(at):
            return hover_on_name(mention, self.resolver)
        return hover_on_keyword(self.source, at)

    def outline(self) -> list[Heading]:
        return headings(self.nodes)
