"""Who may reach the studio, and what it writes."""

import json
import re
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from support.running import command
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect


def request(studio, path="", body=None, token=None, **headers):
    address = urlsplit(studio.address)
    connection = HTTPConnection(address.hostname, address.port, timeout=30)
    prefix = address.path if token is None else token
    connection.request(
        "GET" if body is None else "POST", prefix + path, body is not None and json.dumps(body) or None, headers
    )
    with connection.getresponse() as response:
        return response.status, response.read()


def ask(studio, question, **fields):
    status, answer = request(studio, f"ask/{question}", fields)
    return status, json.loads(answer)


def socket_of(studio, **settings):
    return connect(settings.pop("address", studio.address).replace("http", "ws") + "world", proxy=None, **settings)


def test_it_listens_on_loopback_alone_behind_a_long_token(studio):
    port = int(re.fullmatch(r"http://127\.0\.0\.1:(\d+)/[\w-]{32}/", studio.address)[1])
    assert request(studio)[0] == request(studio, "viewer/frames.js", Origin=f"http://127.0.0.1:{port}")[0] == 200
    listening = [each.laddr for child in psutil.Process().children() for each in child.net_connections()]
    assert {address.ip for address in listening if address.port == port} == {"127.0.0.1"}
    assert f"cannot listen on port {port}" in command("studio", "--no-browser", "--port", port).stderr


@pytest.mark.parametrize(
    "settings",
    [
        {"token": "/"},
        {"token": f"/{'x' * 32}/"},
        {"token": "/%C3%A9/"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "example.test"},
        {"Host": "example.test", "Origin": "http://example.test"},
    ],
)
def test_strangers_are_refused(studio, settings):
    document = ask(studio, "document")[1]
    saving = {"key": document["key"], "version": document["version"], "text": "lost"}
    assert request(studio, **settings)[0] == request(studio, "ask/save", saving, **settings)[0] == 403
    assert studio.file.read_text() != "lost"


def test_a_socket_needs_the_token_and_the_origin(studio):
    origin = studio.address.rsplit("/", 2)[0]
    for settings in {"address": f"{origin}/"}, {"address": f"{origin}/x/"}, {"origin": "http://example.test"}:
        with pytest.raises(InvalidStatus, match="403"), socket_of(studio, **settings):
            pass
    with socket_of(studio, origin=origin) as world:
        assert any(message.startswith(b'{"kind":"frame"') for message in world)


def test_saving_keeps_line_endings_and_never_passes_over_a_change(studio):
    studio.file.write_bytes(b"\xef\xbb\xbfprint 1\r\n")
    document = ask(studio, "document")[1]
    assert document["text"] == "print 1\n"
    status, saved = ask(studio, "save", key=document["key"], version=document["version"], text="print 2\nprint 3\n")
    assert (status, studio.file.read_bytes()) == (200, b"\xef\xbb\xbfprint 2\r\nprint 3\r\n")
    studio.file.write_text("theirs")
    assert ask(studio, "save", key=saved["key"], version=saved["version"], text="mine")[0] == 409
    assert studio.file.read_text() == "theirs"


def test_only_the_open_script_is_written_and_a_new_one_replaces_nothing(studio):
    first = ask(studio, "document")[1]
    (studio.folder / "glider.rle").write_text("x = 3, y = 3\nbo$2bo$3o!")
    assert ask(studio, "open", kind="file", name="../model.flat")[0] == 422
    pattern = ask(studio, "open", kind="file", name="glider.rle")[1]
    assert "follows life(" in pattern["text"] and not pattern["hasFile"]
    assert ask(studio, "save", key=first["key"], version=first["version"], text="lost")[0] == 422
    for name, status in ("model", 422), ("../out", 422), ("a/b", 422), ("", 422), ("glider", 200):
        assert ask(studio, "save", key=pattern["key"], version="", text="new", name=name)[0] == status
    contents = {path.name: path.read_text()[:3] for path in studio.folder.iterdir()}
    assert (contents.pop("glider.rle"), contents.pop("glider.flat"), [*contents]) == ("x =", "new", ["model.flat"])
    assert contents["model.flat"] not in ("new", "los")
    ask(studio, "open", kind="file", name="model.flat")


def wait_for(world, text):
    heard = ""
    with suppress(TimeoutError):
        while text not in heard:
            heard += world.recv(timeout=30).partition(b"\n")[0].decode()
    assert text in heard


SETTINGS = 'param a = 1\nparam b = 1\nprint "got", a, b, read_all()\n'


@pytest.mark.parametrize(
    ("asked", "printed", "seed"),
    [
        ({"do": "reset", "text": SETTINGS + "# edited"}, "got 5 1 typed", 7),
        ({"do": "reset", "text": "print mistaken"}, "got 5 1 typed", 7),
        ({"do": "apply", "text": SETTINGS.replace("a = 1", "a = 2")}, "got 2 1 typed", 7),
        ({"do": "param", "name": "b", "text": "6"}, "got 5 6 typed", 7),
        ({"do": "seed", "text": "8"}, "got 5 1 typed", 8),
        ({"do": "run"}, "got 5 1 typed", 7),
    ],
)
def test_params_seed_and_input_outlast_the_process_of_the_world(studio, asked, printed, seed):
    studio.file.write_text(SETTINGS)
    ask(studio, "open", kind="file", name="model.flat")
    with socket_of(studio) as world:
        for setting in {"do": "seed", "text": "7"}, {"do": "input", "text": "typed"}:
            world.send(json.dumps(setting))
        world.send(json.dumps({"do": "param", "name": "a", "text": "5"}))
        wait_for(world, "got 5 1 typed")
        (process,) = (each for each in psutil.Process(studio.pid).children() if "spawn_main" in str(each.cmdline()))
        process.kill()
        wait_for(world, '"kind":"ended"')
        world.send(json.dumps(asked))
        wait_for(world, printed)
        world.send(json.dumps({"do": "greet"}))
        wait_for(world, f'"seed":"{seed}","input":"typed"')
