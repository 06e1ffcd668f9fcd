"""The texts that an editor has open, places in them as the protocol gives them, and their diagnostics."""

from __future__ import annotations

import asyncio
import gc
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from flatlang.base.diagnostics import Diagnostic, Source, Span
from flatlang.base.version import VERSION
from flatlang.editing.document import Document
from flatlang.editing.positions import LineTable
from flatlang.syntax.sources import file_of

# A request that follows a keystroke is answered first, and a burst of keystrokes is checked once.
PAUSE_SECONDS = 0.01
# Collecting garbage would add half to an answer's time, so it waits until the typing stops, if it can.
IDLE_SECONDS, OBJECTS_BETWEEN_COLLECTIONS = 0.5, 1_000_000
BOM = "\ufeff"


class FlatServer(LanguageServer):
    def __init__(self) -> None:
        # To apply a partial change, pygls would also end lines at form feeds and the like, as editors do not.
        super().__init__("flatlang", VERSION, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self._documents: dict[str, Document] = {}
        self._tables: dict[Source, LineTable] = {}
        self._unchecked: list[str] = []
        self._timer: asyncio.TimerHandle | None = None

    def document(self, uri: str) -> Document:
        if uri not in self._documents:
            texts = {_path(each.uri): each.source for each in self.workspace.text_documents.values()}
            self._documents[uri] = Document(self.workspace.get_text_document(uri).source, _path(uri), texts)
        return self._documents[uri]

    def note_change(self, uri: str = "") -> None:
        """Any open text may use the one that has changed, which is checked first."""
        self._documents.clear()
        self._tables.clear()
        self._unchecked = sorted((each.uri for each in self.workspace.text_documents.values()), key=uri.__eq__)
        self._check_soon()

    def _check_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        later = asyncio.get_running_loop().call_later
        self._timer = later(PAUSE_SECONDS, self._check_next) if self._unchecked else later(IDLE_SECONDS, gc.collect)

    def _check_next(self) -> None:
        uri = self._unchecked.pop()
        try:
            self.publish(uri, self.document(uri).diagnostics)
        finally:
            self._check_soon()

    def serve(self) -> None:
        gc.freeze()
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        self.start_io()

    def publish(self, uri: str, diagnostics: list[Diagnostic]) -> None:
        shown = [
            types.Diagnostic(self.range(each.span), _message(each), types.DiagnosticSeverity.Error, source="flatlang")
            for each in diagnostics
            if each.span
        ]
        version = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, shown, version))

    # ---- Places

    def _uri_if_open(self, source: Source) -> str | None:
        opened = self.workspace.text_documents.values()
        return next((each.uri for each in opened if str(_path(each.uri)) == source.name), None)

    def uri(self, source: Source) -> str:
        """As the editor spells it, if it has it open."""
        return self._uri_if_open(source) or from_fs_path(str(file_of(source))) or ""

    def table(self, source: Source) -> LineTable:
        """Editors keep a file's byte order mark to themselves. One that sends it also counts it."""
        if source not in self._tables:
            uri = self._uri_if_open(source)
            has_mark = bool(uri and self.workspace.get_text_document(uri).source.startswith(BOM))
            encoding = types.PositionEncodingKind(self.workspace.position_encoding).value
            self._tables[source] = LineTable(source.text, encoding, BOM * has_mark)
        return self._tables[source]

    def offset(self, document: Document, position: types.Position) -> int:
        return self.table(document.source).offset(position.line, position.character)

    def range(self, span: Span) -> types.Range:
        table = self.table(span.source)
        return types.Range(types.Position(*table.position(span.start)), types.Position(*table.position(span.end)))

    def locations(self, spans: list[Span]) -> list[types.Location]:
        """A file that a saved script carries inside itself has none."""
        return [
            types.Location(self.uri(span.source), self.range(span))
            for span in spans
            if self._uri_if_open(span.source) or file_of(span.source).is_file()
        ]


def _path(uri: str) -> Path:
    """A text that has no file yet goes by its address."""
    return Path(to_fs_path(uri) or uri)


def _message(diagnostic: Diagnostic) -> str:
    notes = [f"note: {note}" for note in diagnostic.notes]
    return "\n".join([diagnostic.title, *notes, *([f"help: {diagnostic.help}"] if diagnostic.help else [])])
