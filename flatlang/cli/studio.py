"""`flatlang studio`."""

import errno
import os
import secrets
import socket
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, BinaryIO

import click

from flatlang.cli import options

if TYPE_CHECKING:
    from flatlang.studio.documents import OpenScript

# A browser keeps unsaved text by the port, so the studio takes the same one when it can.
USUAL_PORTS = range(8642, 8742)


@click.command("studio")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@options.settings
@options.seed
@options.input_file
@options.rules
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Listen on this port (0 for any).")
@click.option("--no-browser", "opens_browser", flag_value=False, default=True, help="Only print the address.")
def command(
    file: Path | None,
    params: dict[str, str],
    seed: int,
    input: BinaryIO | None,
    rules: Path | None,
    port: int | None,
    opens_browser: bool,
) -> None:
    """Edit and play a script in the browser. With no FILE, it opens on the gallery."""
    from flatlang.studio.server import Studio, serve

    if not file and (params or seed or input):
        raise click.UsageError("`--set`, `--seed` and `--input` are for a script; name one")
    document = _document(file, params, seed, input, rules) if file else None
    listener, token = _listener(USUAL_PORTS if port is None else range(port, port + 1)), secrets.token_urlsafe(24)
    click.echo(address := f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/")
    click.echo("The studio is at that address. Ctrl-C ends it.", err=True)
    if opens_browser:
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        serve(Studio(document, rules), listener, token)


def _document(
    file: Path, params: dict[str, str], seed: int, input: BinaryIO | None, rules: Path | None
) -> "OpenScript":
    from flatlang.analysis.streams import check_input
    from flatlang.base.diagnostics import CheckError, ParseError
    from flatlang.session.preparing import given_params, prepare
    from flatlang.studio.gallery import opened
    from flatlang.syntax.sources import source_of

    if not (file.suffix == ".flat" and file.parent.is_dir()):
        options.SCRIPT.convert(file, None, click.get_current_context())
    document = opened(file, params, rules)
    document.params, document.seed, document.input = params, seed, input.read() if input else b""
    if params or input:
        # A script with mistakes opens all the same, to be mended.
        with suppress(ParseError, CheckError):
            script = prepare(source_of(document.text, str(file)), file.parent)
            given_params(script, params)
            check_input(script.program.functions, input is not None)
    return document


def _listener(ports: range) -> socket.socket:
    for port in ports:
        try:
            return socket.create_server(("127.0.0.1", port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE or port == ports[-1]:
                reason = os.strerror(error.errno or 0)
                raise click.UsageError(f"cannot listen on port {port}: {reason}; `--port 0` takes any") from None
    raise AssertionError("there is always a port to try")
