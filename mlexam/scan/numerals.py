"""Reads a whole handwritten number, in a row of cells or in a plain box.

The network gives the chance of each symbol, and of none, at every millimetre. As in connectionist temporal
classification (Graves and others, 2006), a spelling's chance is the sum over all the ways to lay it along the line.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np

from mlexam.frozen.sheet import Entry
from mlexam.scan.locating import Array
from mlexam.scan.network import Layer, Network
from mlexam.scan.transcript import CROSSED_OUT, GAP, ILLEGIBLE, Chances

SYMBOLS = "0123456789+-./" + GAP + CROSSED_OUT + ILLEGIBLE
"""A comma is read as a point."""
CLASSES = len(SYMBOLS) + 1
NETWORK = Network(
    "numerals",
    height=48,
    margins=(8, 16),
    layers=(
        Layer(32, (5, 5), (2, 2)),
        Layer(64, (3, 3), (2, 2)),
        Layer(64, (3, 3)),
        Layer(96, (3, 3), (2, 2)),
        Layer(96, (3, 3)),
        Layer(96, (3, 3)),
        Layer(128, (3, 3), (2, 1)),
        Layer(160, (4, 1)),
        Layer(160, (1, 5)),
        Layer(160, (1, 5)),
        # Each column is 2 mm wide, and narrow characters need two steps in it.
        Layer(2 * CLASSES, (1, 1)),
    ),
)
_NEGLIGIBLE = 1e-5
# For each look: the most that it enlarges the writing; how far it moves the view, in pixels down and across; and the
# chance, over the looks so far, at which a spelling is plain.
_LOOKS = (1.5, (0, 0), 0.998), (1, (0, 0), 0.9), (1.5, (2, 4), 0)
_QUIET = 0.999
_MOST_SPELLINGS = 24
_FRACTION = re.compile(r"-?\d+/\d+\.?")
# The chances that a slash outside a plain fraction is a 1, and that a plus sign is a 4.
_LEANING_ONE, _OPEN_FOUR = 0.8, 0.02
# The weight of a spelling that does not suit its cells.
_UNUSUAL = 0.1


def read_number(view: Callable[[float], Array], run: Entry) -> Chances:
    """`view` gives the NETWORK's view, at some zoom, of the `run` or of the box that replaces it."""
    seen, usual = _looked_at(view), _usual(run)
    weights: dict[str, float] = defaultdict(float)
    for spelling, chance in seen.items():
        text = re.sub(r"\.+", ".", spelling).removeprefix("+").strip()
        text = "" if text == "." else text
        if spelling.startswith("+"):
            weights[f"4{text}"] += chance * _OPEN_FOUR
        if "/" in text and not (run[0].role != "digit" and _FRACTION.fullmatch(text)):
            weights[text] += chance * (1 - _LEANING_ONE)
            text, chance = text.replace("/", "1"), chance * _LEANING_ONE
        if usual.fullmatch(text) or set(text) & {"/", CROSSED_OUT, ILLEGIBLE}:
            weights[text] += chance
        else:
            weights[text + ILLEGIBLE] += chance * _UNUSUAL
    scale = sum(seen.values()) / (sum(weights.values()) or 1)
    return {text: float(f"{scale * weight:.4g}") for text, weight in Counter(weights).most_common()} or {ILLEGIBLE: 1}


def _looked_at(view: Callable[[float], Array]) -> dict[str, float]:
    """A character may fall badly between the network's columns, so what is not plain is looked at in other ways too."""
    total: Counter[str] = Counter()
    for count, (zoom, shift, plain) in enumerate(_LOOKS, 1):
        total.update(spellings(NETWORK.chances(np.roll(view(zoom), shift, (0, 1)), CLASSES)))
        if max(total.values(), default=0) > plain * count:
            break
    return {text: chance / count for text, chance in total.items()}


def _usual(run: Entry) -> re.Pattern[str]:
    """What people write in these cells. Format 1 printed the point, and limited the digits to each side of it."""
    counts = Counter(cell.role for cell in run)
    if counts["digit"]:
        return re.compile(rf"[\d ]{{0,{len(run)}}}")
    if counts["decimal"]:
        return re.compile(rf"(-?\d{{0,{counts['whole'] + 1}}}\.[\d ]{{0,{counts['decimal']}}})?")
    return re.compile(r"-?(?!0\d)\d*\.?\d*" if counts["number"] else r"-?[\d ]*")


def spellings(steps: Array) -> dict[str, float]:
    """The likely spellings with their chances. A step has the chance of each of SYMBOLS and, last, of none."""
    # Most steps are pauses, and several in a row say no more than one.
    quiet = steps[:, -1] > _QUIET
    steps = np.where(quiet[:, np.newaxis], np.eye(CLASSES)[-1], steps)[~(quiet & np.append(True, quiet[:-1]))]
    # Each beginning has a chance with a pause after its last symbol, and one with that symbol still going on.
    beginnings = [("", [1.0, 0.0])]
    for *chances, pause in steps.tolist():
        likely = sorted((pair for pair in zip(chances, SYMBOLS, strict=True) if pair[0] > _NEGLIGIBLE), reverse=True)
        longer = {text: [(paused + going) * pause, 0.0] for text, (paused, going) in beginnings}
        for text, (paused, going) in beginnings:
            for chance, symbol in likely:
                if (share := (paused + going) * chance) < _NEGLIGIBLE:
                    break
                if text.endswith(symbol):
                    longer[text][1] += going * chance
                    share = paused * chance
                longer.setdefault(text + symbol, [0.0, 0.0])[1] += share
        beginnings = [item for item in longer.items() if item[1][0] + item[1][1] > _NEGLIGIBLE]
        if len(beginnings) > _MOST_SPELLINGS:
            beginnings = sorted(beginnings, key=lambda item: -sum(item[1]))[:_MOST_SPELLINGS]
    return {text: sum(chances) for text, chances in beginnings}
