"""A function for each request and notification that the server answers."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Item
from lsprotocol.types import SymbolKind as Symbol
from pygls.exceptions import JsonRpcException

from flatlang.editing.document import Document
from flatlang.editing.headings import Heading
from flatlang.editing.renaming import CannotRename, references, renamable, renamed
from flatlang.editing.roles import Role
from flatlang.lsp.server import FlatServer

# For each role: its type of token, its sign in a list of completions, and that in an outline.
LOOKS: dict[Role, tuple[str, Item, Symbol]] = {
    "keyword": ("keyword", Item.Keyword, Symbol.Key),
    "comment": ("comment", Item.Text, Symbol.String),
    "text": ("string", Item.Text, Symbol.String),
    "number": ("number", Item.Value, Symbol.Number),
    "operator": ("operator", Item.Operator, Symbol.Operator),
    "variable": ("variable", Item.Variable, Symbol.Variable),
    "parameter": ("parameter", Item.Variable, Symbol.Variable),
    "field": ("property", Item.Field, Symbol.Field),
    "function": ("function", Item.Function, Symbol.Function),
    "method": ("method", Item.Method, Symbol.Method),
    "kind": ("class", Item.Class, Symbol.Class),
    "rule": ("interface", Item.Interface, Symbol.Interface),
    "value": ("enumMember", Item.EnumMember, Symbol.EnumMember),
    "type": ("type", Item.Struct, Symbol.Struct),
    "event": ("event", Item.Event, Symbol.Event),
    "file": ("namespace", Item.Module, Symbol.Module),
    "built-in": ("variable", Item.Constant, Symbol.Constant),
}
LEGEND = types.SemanticTokensLegend([*dict.fromkeys(token for token, _, _ in LOOKS.values())], ["defaultLibrary"])

server = FlatServer()


def _cursor(params: Any) -> tuple[Document, int]:
    document = server.document(params.text_document.uri)
    return document, server.offset(document, params.position)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def text_changed(params: Any) -> None:
    server.note_change(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    server.publish(params.text_document.uri, [])
    server.note_change()


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
    server.note_change()


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["."]))
def completion(params: types.CompletionParams) -> types.CompletionList:
    document, at = _cursor(params)
    found = document.suggestions(at)
    items = [types.CompletionItem(each.word, kind=LOOKS[each.role][1], detail=each.detail or None) for each in found]
    return types.CompletionList(is_incomplete=False, items=items)


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    document, at = _cursor(params)
    if not (found := document.hover(at)):
        return None
    blocks = [f"```{kind}\n{text}\n```" for kind, text in (("flatlang", found.code), ("text", found.help)) if text]
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, "\n".join(blocks)), server.range(found.span))


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> list[types.Location]:
    document, at = _cursor(params)
    mention = document.mention(at)
    return server.locations([each.span for each in mention.declarations] if mention else [])


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def uses(params: types.ReferenceParams) -> list[types.Location]:
    document, at = _cursor(params)
    found = references(document, mention) if (mention := document.mention(at)) else []
    declaring = [] if params.context.include_declaration else [one.span for each in found for one in each.declarations]
    return server.locations([each.span for each in found if each.span not in declaring])


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    def symbol(heading: Heading) -> types.DocumentSymbol:
        whole, head, kind = server.range(heading.span), server.range(heading.head), LOOKS[heading.role][2]
        children = [*map(symbol, heading.children)]
        return types.DocumentSymbol(heading.title, kind, whole, head, heading.detail, children=children)

    return [*map(symbol, server.document(params.text_document.uri).outline())]


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except CannotRename as refusal:
        raise JsonRpcException(str(refusal), types.LSPErrorCodes.RequestFailed) from None


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: types.PrepareRenameParams) -> types.Range:
    with _refusing():
        return server.range(renamable(*_cursor(params)).span)


@server.feature(types.TEXT_DOCUMENT_RENAME)
def rename(params: types.RenameParams) -> types.WorkspaceEdit:
    edits = defaultdict(list)
    with _refusing():
        for span, text in renamed(*_cursor(params), params.new_name):
            edits[server.uri(span.source)].append(types.TextEdit(server.range(span), text))
    return types.WorkspaceEdit(changes=dict(edits))


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)
def semantic_tokens(params: types.SemanticTokensParams) -> types.SemanticTokens:
    """Each is five numbers, and its place counts from the one before."""
    document, data = server.document(params.text_document.uri), []
    last_line = last_column = 0
    table = server.table(document.source)
    for start, end, role in document.tokens():
        line, column = table.position(start)
        length, number = table.width(document.source.text[start:end]), LEGEND.token_types.index(LOOKS[role][0])
        data += [line - last_line, column - last_column * (line == last_line), length, number, int(role == "built-in")]
        last_line, last_column = line, column
    return types.SemanticTokens(data)
