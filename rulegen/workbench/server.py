"""Serves the page on this machine until it is interrupted."""

import logging
import os
import socket
import sys
import webbrowser
from contextlib import suppress
from functools import partial
from threading import Thread

import uvicorn
from fastapi import FastAPI, Response
from nicegui import core, ui

from rulegen.support.errors import RulegenError
from rulegen.support.files import reason
from rulegen.support.formatting import visible
from rulegen.support.limits import MAX_EDITED_CHARACTERS
from rulegen.support.notes import collecting_notes, logger
from rulegen.support.options import mention
from rulegen.workbench.guard import LOOPBACK, Guard
from rulegen.workbench.options import EditOptions
from rulegen.workbench.page.editor import completions
from rulegen.workbench.page.layout import ICON, build_page
from rulegen.workbench.workspace import Workspace


def serve(options: EditOptions) -> None:
    """Open the files, print the address, and answer until Ctrl+C. Then print what is unsaved."""
    with _listening(options.port or 0) as listener:
        with collecting_notes() as notes:
            workspace = Workspace(options)
        workspace.notes = notes
        guard = Guard(_app(workspace), listener.getsockname()[1])
        print(guard.address, flush=True)
        print("The workbench is at that address. Ctrl+C ends it.", file=sys.stderr)
        logger.setLevel(logging.ERROR)  # From here on, notes are shown on the page.
        if not options.no_browser:
            Thread(target=webbrowser.open, args=[guard.one_time_address()], daemon=True).start()
        config = uvicorn.Config(
            guard, log_level="warning", proxy_headers=False, timeout_graceful_shutdown=1
        )
        try:
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])
        finally:
            _print_unsaved(workspace)


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = reason(OSError(error.errno, os.strerror(error.errno or 0)))
        help = f"give another {mention('port')}, or leave it out"
        raise RulegenError(f"cannot listen on port {port}: {cause}", help) from None


def _app(workspace: Workspace) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.post("/completions")(completions)

    @app.get("/downloads/{name}")
    def download(name: str) -> Response:
        content = workspace.downloads.pop(name, None)
        return Response(content, 404 if content is None else 200, None, "application/octet-stream")

    core.sio.eio.max_http_buffer_size = 8 * MAX_EDITED_CHARACTERS  # bytes, once it is JSON
    ui.page("/")(partial(build_page, workspace))
    ui.run_with(
        app,
        title="rulegen",
        favicon=ICON,
        language="en-US",
        dark=None,
        tailwind=False,
        reconnect_timeout=30,  # Long work must not pass for a lost connection.
        binding_refresh_interval=None,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    return app


def _print_unsaved(workspace: Workspace) -> None:
    for draft in dict.fromkeys(each for each in workspace.drafts.values() if each.is_unsaved):
        changes = visible(draft.changes(workspace.file.name), keep="\n\t")
        print(f"These changes were not saved:\n{changes}", file=sys.stderr)
