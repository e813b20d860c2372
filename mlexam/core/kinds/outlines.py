"""An indented outline, as the paths from its top to each of its ends."""

import re
from collections.abc import Iterator

from mlexam.core.kinds.lists import clean

# Spaces, the lines that programs draw, and bullets. A dash that touches a digit is a sign.
_MARGIN = re.compile(r"(?:\s|[|+`\\]-+>?|[|•◦▪·\u2500-\u257f]|[-*–](?=\s+\S|[^\W\d]))*")
_TAB_WIDTH = 4


def outline_readings(text: str) -> Iterator[Iterator[str]]:
    """The ways to take `text` as an outline, each as its paths with a line for each level. None if nothing is indented.

    Files and forms strip an answer, so the second way gives the first line the margin that it may have lost.
    """
    lines = []
    for line in text.expandtabs(_TAB_WIDTH).splitlines():
        depth = margin.end() if (margin := _MARGIN.match(line)) else 0
        if content := clean(line[depth:]):
            lines.append((depth, content))
    if len({depth for depth, _ in lines}) > 1:
        yield _paths(lines)
        yield _paths([(min(depth for depth, _ in lines[1:]), lines[0][1]), *lines[1:]])


def _paths(lines: list[tuple[int, str]]) -> Iterator[str]:
    path: list[tuple[int, str]] = []
    for (depth, content), (following, _) in zip(lines, [*lines[1:], (0, "")], strict=True):
        path = [*(level for level in path if level[0] < depth), (depth, content)]
        if following <= depth:
            yield "\n".join(content for _, content in path)
