"""Values as Typst code. Users' text only ever appears inside a string."""

import re
from functools import lru_cache

from mlexam.core.document import tidy

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


@lru_cache(maxsize=8192)
def string(text: str, isolated: bool = True) -> str:
    """An `isolated` right-to-left name does not draw the numbers after it to its left."""
    escaped = tidy(text).replace("\\", "\\\\").replace('"', '\\"')
    return f'"\\u{{2068}}{escaped}\\u{{2069}}"' if isolated and _RIGHT_TO_LEFT.search(text) else f'"{escaped}"'


def mm(length: float) -> str:
    return f"{length:.2f}mm"
