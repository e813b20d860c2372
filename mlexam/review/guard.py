"""Keeps out other users of the machine, and other pages in the browser.

The token is the first part of every path. A cookie would also go to every other server on this machine.
"""

import secrets

from flask import Flask, Response, request

HOST = "127.0.0.1"

_HOST_NAMES = (HOST, "localhost")
_HEADERS = {
    # Figures and formulas carry their styles inline.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guard(app: Flask, token: str) -> None:
    @app.before_request
    def admit() -> Response | None:
        if _has_token(token) and _is_for_this_machine() and _is_from_our_page():
            return None
        return Response(
            "Open the address that `mlexam review` printed. Each run has its own.", 403, mimetype="text/plain"
        )

    @app.after_request
    def seal(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _has_token(token: str) -> bool:
    given = request.path.removeprefix("/").partition("/")[0]
    return secrets.compare_digest(given.encode(), token.encode())


def _is_for_this_machine() -> bool:
    """Another site can point its own name at this address. Any port will do, since a tunnel may change it."""
    return request.headers.get("Host", "").partition(":")[0] in _HOST_NAMES


def _is_from_our_page() -> bool:
    """Following a link changes nothing and shows nothing to the page that held it, so that may come from anywhere."""
    own = f"http://{request.headers['Host']}"
    if request.headers.get("Origin", own) != own:
        return False
    is_visit = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    return is_visit or request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
