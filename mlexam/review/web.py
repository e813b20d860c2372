"""What all pages share, here and in `mlexam app`: the layout `base.html`, the stylesheet and the filters."""

import mimetypes
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from flask import Flask
from jinja2 import ChoiceLoader, PackageLoader, StrictUndefined
from markupsafe import Markup

from mlexam.core.wording.spans import typeset
from mlexam.render.html import STYLESHEET, blocks_html, line_html

SHOWN_PLACES = 3


@dataclass(frozen=True)
class Link:
    """An entry of the sidebar. `count` is how much waits there."""

    text: str
    href: str
    current: bool = False
    count: int = 0
    children: Sequence["Link"] = ()


def new_app(import_name: str) -> Flask:
    """It finds the `templates` of the package `import_name`, and then these. Its `static` files are these."""
    # The registry of many Windows machines calls these plain text, which a browser would then refuse to use.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__)
    app.jinja_options = {
        "loader": ChoiceLoader([PackageLoader(import_name), PackageLoader(__package__)]),
        "undefined": StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.globals |= {"block_styles": Markup(STYLESHEET), "navigation": (), "heading": ""}
    app.jinja_env.filters |= {
        "blocks": lambda blocks: Markup(blocks_html(blocks)),
        "line": lambda line: Markup(line_html(line)),
        "typeset": lambda text: Markup(line_html(typeset(text))),
        "points": shown_points,
    }
    return app


def shown_points(points: Fraction | float) -> str:
    return f"{round(float(points), SHOWN_PLACES):g}"
