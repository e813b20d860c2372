"""Keeps out everybody without a link, and other pages in the browser.

A link's token is the first part of every path. A cookie would also go to every other server on the same machine.
"""

from collections.abc import Callable, Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from werkzeug import Request, Response

HOST = "127.0.0.1"

_LOCAL_NAMES = (HOST, "localhost", "::1")
_HEADERS = {
    # Figures and formulas carry their styles inline.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'self'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_REFUSAL = "This link does not work. Open the address that mlexam printed, or ask the lecturer for a new link."


def guarded(pages_for: Callable[[str], WSGIApplication | None], host: str = HOST) -> WSGIApplication:
    """`pages_for` gives what a token opens. Those pages see their paths without the token."""

    def admit(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def seal(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            return start_response(
                status, [*(each for each in headers if each[0] not in _HEADERS), *_HEADERS.items()], *rest
            )

        request = Request(environ, populate_request=False)
        is_welcome = _is_for_this_server(request, host) and _is_from_our_page(request)
        pages = pages_for(shift_path_info(environ) or "") if is_welcome else None
        return (pages or Response(_REFUSAL, 403))(environ, seal)

    return admit


def _is_for_this_server(request: Request, host: str) -> bool:
    """Another site can point its own name at this machine. Any port will do, since a tunnel may change it.

    A server that was opened to the network cannot know by which names it is reached.
    """
    return host not in _LOCAL_NAMES or (request.headers.get("Host", "").rsplit(":", 1)[0].strip("[]") in _LOCAL_NAMES)


def _is_from_our_page(request: Request) -> bool:
    """Following a link changes nothing and shows nothing to the page that held it, so that may come from anywhere."""
    own = request.headers.get("Host", "")
    if request.headers.get("Origin", f"://{own}").partition("://")[2] != own:
        return False
    is_visit = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    return is_visit or request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
