"""The web application."""

import mimetypes
from fractions import Fraction

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from markupsafe import Markup
from pydantic import ValidationError

from mlexam.core.wording.spans import typeset
from mlexam.errors import MlexamError
from mlexam.render.html import STYLESHEET, blocks_html, line_html
from mlexam.review.actions import SHOWN_PLACES, actions
from mlexam.review.guard import guard
from mlexam.review.history import History
from mlexam.review.scans import Scans
from mlexam.review.session import ReviewSession
from mlexam.review.state import State
from mlexam.review.views import views

MAX_REQUEST_BYTES = 1_000_000


def create_app(session: ReviewSession, token: str) -> Flask:
    # The registry of many Windows machines calls these plain text, which a browser would then refuse to use.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.extensions["review"] = State(session, History(session), Scans(session.folder))
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals["block_styles"] = Markup(STYLESHEET)
    app.jinja_env.filters |= {
        "blocks": lambda blocks: Markup(blocks_html(blocks)),
        "line": lambda line: Markup(line_html(line)),
        "typeset": lambda text: Markup(line_html(typeset(text))),
        "points": _points,
    }
    guard(app, token)
    for blueprint in (views, actions):
        app.register_blueprint(blueprint, url_prefix=f"/{token}")
    app.register_error_handler(MlexamError, _refusal)
    app.register_error_handler(ValidationError, lambda _: ({"error": "The request is not one of this page's."}, 400))
    return app


def _points(points: Fraction | float) -> str:
    return f"{float(round(Fraction(points), SHOWN_PLACES)):g}"


def _refusal(error: MlexamError) -> ResponseReturnValue:
    return ({"error": str(error)} if request.method == "POST" else render_template("fault.html", fault=error)), 409
