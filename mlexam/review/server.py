"""Serves a site, and opens it in a browser."""

import logging
import socket
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from waitress import wasyncore
from waitress.server import create_server

from mlexam.errors import MlexamError
from mlexam.review.app import Site
from mlexam.review.guard import HOST
from mlexam.review.markers import new_token

LAUNCH_FILE = ".review.html"
MAX_UPLOAD_BYTES = 2_000_000_000

_THREADS = 12
_EVERY_ADDRESS = ("0.0.0.0", "::")


@dataclass(frozen=True)
class Server:
    """`address` is the lecturer's link."""

    address: str
    http: Any

    def run(self) -> None:
        """Until Ctrl+C or `stop`."""
        self.http.run()
        self.http.task_dispatcher.shutdown()

    def stop(self) -> None:
        self.http.trigger.pull_trigger(lambda: wasyncore.close_all(self.http._map))


def listen(site: Site, port: int = 0, host: str = HOST) -> Server:
    """Port 0 is any free one."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause, options = error.strerror, "--port" if host == HOST else "--port, or check --host"
        raise MlexamError(f"Cannot listen on {host}, port {port}: {cause}. Leave out {options}.") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A page of pictures makes a queue, and that is fine.
    token = new_token()
    http = create_server(
        site.application(token, host), sockets=[listener], threads=_THREADS, max_request_body_size=MAX_UPLOAD_BYTES
    )
    name = socket.gethostname() if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    return Server(f"http://{name}:{listener.getsockname()[1]}/{token}/", http)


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
