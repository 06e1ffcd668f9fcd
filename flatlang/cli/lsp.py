"""`flatlang lsp`."""

import os

import click


@click.command("lsp")
# Some editors add it to every server's command.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command() -> None:
    """Serve an editor, by the Language Server Protocol on standard input and output."""
    import logging

    from flatlang.lsp.features import server

    # pygls would log each refused request with a traceback. The editor is told of them all anyway.
    if not os.environ.get("FLATLANG_TRACEBACK"):
        logging.disable()
    server.serve()
