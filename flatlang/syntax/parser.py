"""Takes a source and leaves its tree. Loading Lark is a third of a short run, so some trees are kept on disk."""

import io
import pickle
from functools import cache
from pathlib import Path

from flatlang.base.cache import cached
from flatlang.base.diagnostics import ParseError, Source, Span
from flatlang.syntax import tree
from flatlang.syntax.layout import Mismatch
from flatlang.syntax.tokens import grammar

# A longer script, such as a saved world, gains little by it.
KEPT_CHARACTERS = 20_000


def parse(source: Source, is_kept: bool = False) -> list[tree.Stmt]:
    """The top-level statements of a script. `is_kept` is for one that other processes are likely to run."""
    try:
        return parse_part(Span(source, 0, len(source.text)), is_kept)
    except (Mismatch, ParseError) as first:
        from flatlang.syntax.recovery import all_mistakes

        raise ParseError(*all_mistakes(source, first, _read)) from None


def parse_part(span: Span, is_kept: bool = False) -> list[tree.Stmt]:
    """Some statements of a source. It raises the first mistake, unexplained."""
    source = span.source
    if not (source.standard or is_kept) or span.end - span.start > KEPT_CHARACTERS:
        return _read(span)
    try:
        stored = cached(f"tree {_recipe()} {span.start} {span.text!a}", lambda: _stored(span))
    except RecursionError:
        return _read(span)

    class Loader(pickle.Unpickler):
        def persistent_load(self, _: object) -> Source:
            return source

    statements: list[tree.Stmt] = Loader(io.BytesIO(stored)).load()
    return statements


def _read(span: Span) -> list[tree.Stmt]:
    from flatlang.syntax.reader import read_span

    return read_span(span)


class _WithoutSource(pickle.Pickler):
    def persistent_id(self, value: object) -> str | None:
        return "source" if type(value) is Source else None


def _stored(span: Span) -> bytes:
    _WithoutSource(stored := io.BytesIO()).dump(_read(span))
    return stored.getvalue()


@cache
def _recipe() -> str:
    """All else that a tree depends on."""
    files = (Path(__file__).with_name(f"{name}.py") for name in ("tokens", "layout", "reader", "tree"))
    return grammar() + "".join(file.read_text(encoding="utf-8") for file in files)
