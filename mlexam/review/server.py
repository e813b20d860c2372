"""Serves the application on this machine alone, and opens it in a browser."""

import os
import secrets
import socket
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from mlexam.errors import MlexamError
from mlexam.review.app import create_app
from mlexam.review.guard import HOST
from mlexam.review.session import ReviewSession

LAUNCH_FILE = ".review.html"


@dataclass(frozen=True)
class Server:
    address: str
    http: BaseWSGIServer


class _QuietHandler(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: object) -> None:
        """Every path holds the token."""


def listen(session: ReviewSession, port: int = 0) -> Server:
    """Port 0 is any free one."""
    token = secrets.token_urlsafe(24)
    try:
        # Werkzeug would end the process if it could not take the port itself.
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise MlexamError(f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Leave out --port.") from None
    with listener:
        port = listener.getsockname()[1]
        app = create_app(session, token)
        http = make_server(HOST, port, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno())
    return Server(f"http://{HOST}:{port}/{token}/", http)


@contextmanager
def opened_in_browser(address: str, folder: Path) -> Iterator[None]:
    """The browser is given a private file that leads on, since other users can read its command line."""
    path = folder.resolve() / LAUNCH_FILE
    path.unlink(missing_ok=True)
    path.touch(mode=0o600, exist_ok=False)
    try:
        path.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">', encoding="utf-8")
        # Some browsers do not return until they are closed.
        Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()
        yield
    finally:
        path.unlink(missing_ok=True)
