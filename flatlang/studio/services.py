"""Takes the editor's text and leaves its tokens, mistakes and completions, as JSON."""

from pathlib import Path
from typing import Any

from flatlang.editing.document import Document
from flatlang.editing.tokens import Colored, lexical_tokens


def tokens(text: str) -> list[Colored]:
    return [token for token in lexical_tokens(text) if token.role not in ("variable", "operator")]


def mistakes(text: str, path: Path) -> list[dict[str, Any]]:
    return [
        {"span": each.span[1:], "title": each.title, "advice": [*filter(None, [each.label, *each.notes, each.help])]}
        for each in Document(text, path).diagnostics
        if each.span
    ]


def completions(text: str, offset: int, path: Path) -> list[tuple[str, str]]:
    return [(each.word, each.detail or each.role) for each in Document(text, path).suggestions(offset)]
