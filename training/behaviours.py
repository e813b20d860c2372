"""What a student may do when the answer is `text`, or when it is one tick box.

A behaviour with a number returns the characters that a perfect reader would see in the cells. One with a tick box
returns what a perfect reader would say of that box.
"""

import re

import numpy as np

from mlexam.frozen.sheet import Rect, bounds
from mlexam.scan.transcript import CROSSED_OUT, FILLED, ILLEGIBLE, TICK
from training import marks
from training.writer import Character


def plain(writer, page, text, cells):
    return writer.write(page, text, cells)


def retraced(writer, page, text, cells):
    """A digit is gone over again, and stays what it was."""
    characters = writer.write(page, text, cells)
    _write_over(writer, page, *characters[_any_digit(text, writer.rng)])
    return characters


def underlined(writer, page, text, cells):
    characters = writer.write(page, text, cells)
    span = _span(characters)
    writer.mark(page, Rect(span.left, span.bottom - writer.rng.uniform(1.2, 2), span.width, 1), marks.strike)
    return characters


def withdrawn(writer, page, text, cells):
    """Crossed out, with nothing in its place."""
    return _cross_out(writer, page, writer.write(page, text, cells))


def corrected(writer, page, text, cells):
    """A first try is crossed out, and the answer follows it."""
    first = miscopied(text, writer.rng).strip()[: max(len(cells) - len(text), 2)] + " " * writer.rng.integers(2)
    characters = writer.write(page, first + text.strip(), cells)
    return _cross_out(writer, page, characters[: len(first)]) + characters[len(first) :]


def digit_corrected(writer, page, text, cells):
    """One digit is crossed out, and the number goes on after it."""
    text = text.strip()
    index = _any_digit(text, writer.rng)
    characters = writer.write(page, text[:index] + miscopied(text[index], writer.rng) + text[index:], cells)
    characters[index : index + 1] = _cross_out(writer, page, characters[index : index + 1])
    return characters


def corrected_above(writer, page, text, cells):
    """One digit is crossed out, and the right one stands above it."""
    characters, wrong, right = _one_digit_wrong(writer, page, text, cells)
    _cross_out(writer, page, [wrong])
    above = wrong.rect.moved(writer.rng.normal(0, 1), 0.8 * wrong.rect.height + 0.7)
    writer.write(page, right, [above], 0.65 * wrong.rect.height)
    return _illegible(characters, wrong)


def overwritten(writer, page, text, cells):
    characters, wrong, right = _one_digit_wrong(writer, page, text, cells)
    _write_over(writer, page, right, wrong.rect.grown(writer.rng.uniform(0, 0.5)))
    return _illegible(characters, wrong)


def stacked(writer, page, text, cells):
    """A fraction with one number above the other."""
    frame, rng = bounds(cells), writer.rng
    parts = text.strip(" -").split("/")[:2] if re.search(r"\d/\d", text) else map(str, rng.integers(1, 20, 2))
    height = min(writer.height * rng.uniform(0.6, 1), 0.48 * frame.height)
    width = min(height * rng.uniform(1.1, 2.2), frame.width)
    middle = Rect(frame.left + rng.random() * (frame.width - width), frame.centre[1] - 1 + rng.normal(0, 0.5), width, 2)
    for part, side in zip(parts, (1, -1), strict=True):
        writer.write(page, part, [middle.moved(0, side * (height / 2 + rng.uniform(0.5, 1.1)))], height)
    writer.mark(page, middle.grown(-0.6), marks.strike)
    return [Character(ILLEGIBLE, middle)]


def lettered(writer, page, text, cells):
    """A word, a unit, a root, brackets or the like."""
    text, rng = text.strip()[: max(len(cells) - 1, 2)], writer.rng
    word = "".join(writer.pick(writer.hands.letters) for _ in range(writer.pick((1, 1, 2, 3))))
    forms = word, word + text, text + word, text + "%", "=" + text, f"({text})", f"{text}e-{rng.integers(10)}"
    characters = writer.write(page, writer.pick(forms), cells)
    return _illegible(characters, *(each for each in characters if each.symbol not in "0123456789+-./ "))


def raised(writer, page, text, cells):
    """With a power."""
    characters = writer.write(page, text.strip()[: max(len(cells) - 1, 2)], cells)
    last, height = characters[-1].rect, _span(characters).height
    place = Rect(last.right + 0.3, _span(characters).top - 1.3, height * 0.8, 2)
    power = writer.write(page, writer.pick(("", "-")) + str(writer.rng.integers(1, 10)), [place], height * 0.5)
    return characters + _illegible(power, *power)


def slipped(writer, page, text, cells):
    """A slip of the pen beside the number."""
    characters = writer.write(page, text, cells)
    span, frame, rng = _span(characters), bounds(cells), writer.rng
    left = (
        span.left - rng.uniform(2, 6)
        if span.left - frame.left > frame.right - span.right
        else span.right + rng.uniform(2, 6)
    )
    place = Rect(
        np.clip(left, frame.left, frame.right) - 1, span.bottom + rng.uniform(-0.1, 0.4) * span.height, 2, span.height
    )
    writer.mark(page, place, marks.slip)
    return [*characters, Character(ILLEGIBLE, place)]


def overflowing(writer, page, text, cells):
    """One more character stands outside the cells."""
    frame, rng = bounds(cells), writer.rng
    side = writer.pick((-1, 1))
    outside = Rect(
        frame.centre[0] + side * (frame.width / 2 + frame.height * rng.uniform(0.15, 0.28)) - 3,
        frame.bottom,
        6,
        frame.height,
    )
    extra = writer.write(page, "-" if side < 0 and rng.random() < 0.6 else str(rng.integers(10)), [outside])
    return writer.write(page, text, cells) + _illegible(extra, *extra)


def beside(writer, page, text, cells):
    """The answer stands to the right of the cells or below them, and they stay empty."""
    frame, text = bounds(cells), text.strip()
    places = (frame.right + 4.5, frame.centre[1] - 1), (frame.left, frame.bottom - 4)
    writer.write(page, text, [Rect(*writer.pick(places), 4 * len(text) + 2, 2)], 4)
    return []


def with_working(writer, page, text, cells):
    """Working below the cells comes close to them."""
    working(writer, page, cells, -1)
    return writer.write(page, text, cells)


def working(writer, page, cells, side):
    """A line of sums just above (1) or below (-1) the cells."""
    frame, height = bounds(cells), writer.rng.uniform(3, 5)
    line = Rect(frame.left - 3, frame.centre[1] - 1, frame.width + 6, 2)
    sums = "".join(
        writer.pick("0123456789.+-=x/(") for _ in range(int(line.width / height * writer.rng.uniform(0.5, 1)) + 1)
    )
    writer.write(
        page, sums, [line.moved(0, side * (frame.height / 2 + height / 2 + writer.rng.uniform(-0.2, 1.5)))], height
    )


def chosen(writer, page, box):
    writer.choose(page, box)
    return FILLED if writer.choice is marks.fill else TICK


def cancelled(writer, page, box):
    """A cross or a tick that is scribbled out."""
    writer.choose(page, box, writer.pick((marks.cross, marks.cross, marks.tick)))
    for _ in range(writer.pick((1, 1, 2))):
        writer.mark(page, box.grown(writer.rng.uniform(-0.5, 1.5)), writer.pick((*marks.SCRIBBLES, marks.strikes)))
    return CROSSED_OUT


def hesitant(writer, page, box):
    """A mark that may or may not be a choice: a lone stroke, a mark that misses the box, or two kinds at once."""
    rng, way = writer.rng, writer.rng.integers(5)
    if way == 0:
        writer.mark(page, box.grown(-0.6), writer.pick((marks.slash, marks.strike)))
    elif way == 1:
        writer.mark(page, box.moved(*rng.normal(0, 0.5, 2)), marks.slip)
    elif way == 2:
        missed = box.moved(writer.pick((-1, 1)) * box.width * rng.uniform(0.9, 1.2), 0)
        writer.mark(page, missed.grown(-0.4), writer.pick((marks.cross, marks.tick, marks.ring)))
    elif way == 3:
        writer.write(page, writer.pick("?2345ae"), [box], box.height * rng.uniform(0.8, 1.2))
    else:
        writer.choose(page, box, marks.cross)
        writer.choose(page, box, writer.pick((marks.ring, marks.strike)))
    return ILLEGIBLE


def miscopied(text, rng):
    """With one digit changed, which is the hardest error to tell from a misreading."""
    index = _any_digit(text, rng)
    return f"{text[:index]}{(int(text[index]) + rng.integers(1, 10)) % 10}{text[index + 1 :]}"


def _span(characters):
    return bounds([each.rect for each in characters if each.symbol != " "])


def _any_digit(text, rng):
    return rng.choice([index for index, symbol in enumerate(text) if symbol.isdigit()])


def _one_digit_wrong(writer, page, text, cells):
    """The characters, the wrong one among them, and the digit that it should have been."""
    index = _any_digit(text, writer.rng)
    # A 1 would vanish under most digits, and most would vanish in an 8.
    wrong = writer.pick("02345679".replace(text[index], ""))
    characters = writer.write(page, text[:index] + wrong + text[index + 1 :], cells)
    return characters, characters[index], text[index]


def _illegible(characters, *spoilt):
    return [each._replace(symbol=ILLEGIBLE) if each in spoilt else each for each in characters]


def _cross_out(writer, page, characters):
    span = _span(characters)
    span = Rect(span.centre[0] - max(span.width, 3) / 2, span.bottom, max(span.width, 3), span.height)
    writer.mark(page, span.grown(0.2), writer.pick(marks.CROSS_OUTS))
    return [each._replace(symbol=CROSSED_OUT) for each in characters if each.symbol != " "]


def _write_over(writer, page, digit, rect):
    glyph = writer.hands.glyph(digit, writer.rng)
    width = min(rect.height * glyph.width / glyph.height, 1.2 * rect.width)
    over = rect._replace(left=rect.centre[0] - width / 2, width=width)
    writer.stamp(page, glyph, over.moved(*writer.rng.normal(0, 0.25, 2)))
