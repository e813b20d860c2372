"""The text of the page that a learning platform makes of what a student typed online."""

import re
from html.parser import HTMLParser

_MARKUP = re.compile(
    r"\s*<(!doctype|\?xml|html|head|meta|body|div|p|pre|span|table|h\d|ul|ol)\b|[^\n]*<br\s*/?>", re.IGNORECASE
)
_LINES = dict.fromkeys(["p", "div", "br", "li", "tr", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"], "\n")
_OPENING = _LINES | {"sup": "^("}
_CLOSING = _LINES | {"sup": ")", "td": "\t", "th": "\t"}
# What is struck through is not part of the answer.
_UNREAD = {"title", "script", "style", "s", "del", "strike"}


def is_html(text: str) -> bool:
    return bool(_MARKUP.match(text))


def text_of_html(html: str) -> str:
    """A line for each paragraph, tabs between the cells of a table, and `10^(-3)` for a raised exponent."""
    page = _Page()
    # The parser raises on a section such as `<![x]>`, which a browser skips as a comment.
    page.feed(html.replace("<![", "<! ["))
    page.close()
    return "\n".join(filter(str.strip, "".join(page.pieces).replace("\xa0", " ").split("\n")))


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._is_read = True

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_read = tag in _LINES or (self._is_read and tag not in _UNREAD)
        self.handle_data(_OPENING.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._is_read = self._is_read or tag in _UNREAD
        self.handle_data(_CLOSING.get(tag, ""))

    def handle_data(self, data: str) -> None:
        if self._is_read:
            self.pieces.append(data)
