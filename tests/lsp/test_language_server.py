"""A real client talks to `flatlang lsp`. Columns are counted by hand, in UTF-16, where 🐑 is two."""

import sys
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from lsprotocol.types import Position, TextDocumentIdentifier
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

pytestmark = pytest.mark.asyncio(loop_scope="module")

FLOCK = """use scent
world 3 by 3
agent Sheep follows scent:
    # What is left to walk on.
    var énergie = 3
let dolly = spawn Sheep at (0, 0)
print "🐑\f {dolly.énergie}"
while true: pass
"""


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "flatlang", "lsp"]), scope="module")
async def client(lsp_client: pytest_lsp.LanguageClient):
    started = types.InitializeParams(pytest_lsp.client_capabilities("visual-studio-code"))
    lsp_client.offered = (await lsp_client.initialize_session(started)).capabilities
    yield
    await lsp_client.shutdown_session()


def opened(client, path, text):
    item = types.TextDocumentItem(path.as_uri() if isinstance(path, Path) else path, "flatlang", 1, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    return TextDocumentIdentifier(item.uri)


def change(client, document, text):
    whole = types.TextDocumentContentChangeWholeDocument(text)
    version = types.VersionedTextDocumentIdentifier(2, document.uri)
    client.text_document_did_change(types.DidChangeTextDocumentParams(version, [whole]))


async def errors(client, document):
    client.diagnostics.pop(document.uri, None)
    while document.uri not in client.diagnostics:
        await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    return [(corners(each.range), each.message) for each in client.diagnostics[document.uri]]


def corners(range):
    return range.start.line, range.start.character, range.end.line, range.end.character


@pytest.mark.parametrize("saved", [FLOCK, "\ufeff" + FLOCK.replace("\n", "\r\n")], ids=["plain", "BOM and CRLF"])
async def test_a_session(client, tmp_path, saved):
    document, in_text = opened(client, tmp_path / "flock.flat", saved), Position(6, 19)
    assert await errors(client, document) == []

    hover = await client.text_document_hover_async(types.HoverParams(document, in_text))
    assert "var énergie: int" in hover.contents.value and "left to walk on" in hover.contents.value
    assert corners(hover.range) == (6, 18, 6, 25)

    (place,) = await client.text_document_definition_async(types.DefinitionParams(document, in_text))
    assert (place.uri, corners(place.range)) == (document.uri, (4, 8, 4, 15))
    (place,) = await client.text_document_definition_async(types.DefinitionParams(document, Position(2, 22)))
    assert Path(to_fs_path(place.uri)).read_text().split("\n")[place.range.start.line].startswith("rule scent")

    asked = types.ReferenceParams(types.ReferenceContext(include_declaration=False), document, in_text)
    assert [corners(each.range) for each in await client.text_document_references_async(asked)] == [(6, 18, 6, 25)]
    edit = await client.text_document_rename_async(types.RenameParams(document, in_text, "e"))
    assert [corners(each.range) for each in edit.changes[document.uri]] == [(4, 8, 4, 15), (6, 18, 6, 25)]
    with pytest.raises(JsonRpcException, match="already has `here`"):
        await client.text_document_rename_async(types.RenameParams(document, in_text, "here"))

    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(document))
    assert [each.name for each in (*symbols, *symbols[1].children)] == ["world", "Sheep", "dolly", "énergie"]

    data = (await client.text_document_semantic_tokens_full_async(types.SemanticTokensParams(document))).data
    legend, tokens, line, column = client.offered.semantic_tokens_provider.legend.token_types, [], 0, 0
    for down, right, length, kind, _ in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, right + (0 if down else column)
        tokens.append((line, column, length, legend[kind]))
    assert tokens[0] == (0, int(saved != FLOCK), 3, "keyword")
    assert {(6, 6, 6, "string"), (6, 12, 5, "variable"), (6, 18, 7, "property")} <= {*tokens}

    change(client, document, saved.replace("énergie}", "energie}"))
    ((where, message),) = await errors(client, document)
    assert where == (6, 18, 6, 25) and "did you mean `énergie`?" in message

    change(client, document, saved.replace('énergie}"', ""))
    found = await client.text_document_completion_async(types.CompletionParams(document, Position(6, 18)))
    assert {each.label: each.detail for each in found.items}["énergie"] == "int"


async def test_a_used_file_is_read_from_the_editor_while_it_is_open(client, tmp_path):
    (tmp_path / "tools.flat").write_bytes(b"\xef\xbb\xbfdef old(): pass\r\n")
    main = opened(client, tmp_path / "main.flat", "use tools\nnew()")
    assert len(await errors(client, main)) == 1
    tools = opened(client, tmp_path / "tools.flat", "def new(): pass")
    assert await errors(client, main) == []
    client.text_document_did_close(types.DidCloseTextDocumentParams(tools))
    change(client, main, "use tools\nold()")
    edit = await client.text_document_rename_async(types.RenameParams(main, Position(1, 0), "new"))
    assert {uri: corners(each.range) for uri, (each,) in edit.changes.items()} == {
        main.uri: (1, 0, 1, 3),
        tools.uri: (0, 4, 0, 7),
    }


async def test_a_text_with_no_file(client):
    document = opened(client, "untitled:Untitled-1", "let a = 1\nprint a")
    (place,) = await client.text_document_definition_async(types.DefinitionParams(document, Position(1, 99)))
    assert (place.uri, corners(place.range)) == (document.uri, (0, 4, 0, 5))
