"""Examples to learn from: one place on a scrap of paper, printed, written in and scanned in every likely way."""

import re
import string

import cv2
import numpy as np

from mlexam.frozen.sheet import Rect, bounds
from mlexam.scan import numerals, ticks
from mlexam.scan.aligning import darkness
from mlexam.scan.locating import SCALE
from training import behaviours, marks
from training.simulation import DOTS_PER_MM, dots, print_cells, sensed, show_through
from training.writer import Character, Manner, Pen, Writer

BEHAVIOURS = {
    behaviours.plain: 69,
    behaviours.retraced: 0.4,
    behaviours.underlined: 1,
    behaviours.withdrawn: 3,
    behaviours.corrected: 4,
    behaviours.digit_corrected: 4,
    behaviours.corrected_above: 1,
    behaviours.overwritten: 3,
    behaviours.stacked: 2,
    behaviours.lettered: 4,
    behaviours.raised: 0.7,
    behaviours.slipped: 2,
    behaviours.overflowing: 1.5,
    None: 3,
}
TICK_BEHAVIOURS = {behaviours.chosen: 45, behaviours.cancelled: 20, behaviours.hesitant: 10, None: 25}
_BORDER = 5


class Samples:
    def __init__(self, hands, rng):
        self.hands, self.rng = hands, rng
        self._back = self._other_side()

    def number(self, widths, zoom):
        """The view of a place that is `widths` times as wide as it is high, and what it holds."""
        rng = self.rng
        released = rng.random() < 0.25
        height = 8.5 if released else 12
        page, cells, point = (self._released if released else self._place)(widths * height, height)
        writer = self._writer(rng.uniform(3.3, 7) if released else self._height())
        behaviour = self._weighted(BEHAVIOURS)
        if released and rng.random() < 0.8:
            text = self._digits_only(len(cells), point)
        else:
            room = len(cells) if len(cells) > 1 else int(widths * height / (0.8 * writer.height))
            text = self._text(max(min(room, 10) - 2 * (behaviour is behaviours.corrected), 1))
        characters = behaviour(writer, page, text, cells) if behaviour else []
        for side in (1, -1):
            if rng.random() < 0.07:
                behaviours.working(writer, page, cells, side)
        ink = self._scanned(page, writer.pen)
        return numerals.NETWORK.view(ink, cells, len(page) / DOTS_PER_MM, zoom=zoom), _label([*characters, *point])

    def tick(self):
        """The view of a tick box among its neighbours and captions, and its mark."""
        rng, side = self.rng, self.rng.uniform(3.8, 5.5)
        page, box = self._paper(side + 4, side + 4), Rect(_BORDER + 2, _BORDER + 2, side, side)
        writer, shade = self._writer(4), rng.uniform(0.3, 1)
        across, down = side + rng.uniform(2.2, 5), side + rng.uniform(1.8, 4.5)
        neighbours = [box.moved(0, down), box.moved(0, -down)] if rng.random() < 0.6 else []
        if rng.random() < 0.35:
            neighbours += [each.moved(step, 0) for each in (box, *neighbours) for step in (across, -across)]
        else:
            for each in (box, *neighbours):
                self._print_text(page, each.right + rng.uniform(1, 2.5), each.centre[1] - 1.2)
                if rng.random() < 0.4:
                    self._print_text(page, each.left - rng.uniform(1, 3), each.centre[1] - 1.2, before=True)
        for each in (box, *neighbours):
            print_cells(page, [each], shade, 0, rng.uniform(0.15, 0.35))
        for each in neighbours:
            if rng.random() < 0.25:
                writer.pick((behaviours.chosen,) * 5 + (behaviours.cancelled,))(writer, page, each)
        behaviour = self._weighted(TICK_BEHAVIOURS)
        mark = behaviour(writer, page, box) if behaviour else ""
        return ticks.NETWORK.view(self._scanned(page, writer.pen), [box], len(page) / DOTS_PER_MM), mark

    def _weighted(self, shares):
        limits = np.cumsum(list(shares.values()))
        return list(shares)[limits.searchsorted(self.rng.random() * limits[-1])]

    def _height(self):
        return np.clip(5.8 * np.exp(self.rng.normal(0, 0.24)), 2.8, 11)

    def _writer(self, height):
        rng = self.rng
        fine, broad = min(0.18 + rng.exponential(0.25), 0.18 * height), rng.uniform(0.12, 0.24) * min(height, 6.5)
        width = self._weighted({fine: 67, broad: 10, None: 23})
        pen = Pen(width, rng.uniform(0.18, 0.45) if rng.random() < 0.2 else rng.uniform(0.45, 1), rng.uniform(0, 0.28))
        manner = Manner(
            height=height,
            height_spread=0,
            unevenness=rng.uniform(0.04, 0.22),
            off_centre=(0.2, 0.7 if rng.random() < 0.75 else 1.8),
            pens=(pen,),
            choices=(marks.cross, marks.cross, marks.tick, marks.tick, marks.ring, marks.fill),
            freehand=0.12,
            tight_points=0.25,
            commas=0.4,
        )
        return Writer(rng, manner, self.hands)

    def _text(self, room):
        """Mostly a number, but with no digit likelier than another, so that only the ink decides between them."""
        rng = self.rng
        length = room if rng.random() < 0.45 else rng.integers((room + 2) // 3, room + 1)
        text = list(map(str, rng.integers(10, size=length)))
        if length > 1 and rng.random() < 0.3:
            text[0] = "-" if rng.random() < 0.88 else "+"
        first = int(not text[0].isdigit())
        if length - first > 2 and rng.random() < 0.78:
            text[rng.integers(first + 1, length - 1)] = self._weighted({".": 75, "/": 22, " ": 3})
        if length - first > 1 and rng.random() < 0.1:
            text[rng.integers(length)] = self._weighted({".": 4, "/": 1, "-": 1, " ": 3})
        return "".join(text) if any(map(str.isdigit, text)) else "0"

    def _digits_only(self, count, point):
        """What a released sheet asks for: a sign in the first cell, and a digit in each of the others."""
        rng = self.rng
        if count == 1:
            return str(rng.integers(10))
        skipped = rng.integers(min(count - 1, 3))
        digits = "".join(map(str, rng.integers(10, size=count - 1 - skipped)))
        padded = digits.ljust(count - 1) if point and rng.random() < 0.3 else digits.rjust(count - 1)
        return self._weighted({" ": 60, "-": 36, "+": 4}) + padded

    def _paper(self, width, height):
        return np.full([round((length + 2 * _BORDER) * DOTS_PER_MM) for length in (height, width)], 255, np.uint8)

    def _place(self, width, height):
        rng, page = self.rng, self._paper(width, height)
        count = 1 if rng.random() < 0.08 else max(round(width / rng.uniform(6.3, 9.3)), 1)
        cells = [Rect(_BORDER + index * width / count, _BORDER, width / count, height) for index in range(count)]
        outline, dividers = rng.uniform(0.12, 1), rng.uniform(0, 0.45) if rng.random() < 0.85 else 1
        style = outline, min(dividers, outline), rng.uniform(0.1, 0.4)
        print_cells(page, cells, *style)
        self._print_around(page, cells, style)
        return page, cells, []

    def _released(self, width, height):
        """Dark cells with a narrow one for the sign, and a printed point in a gap."""
        rng, page = self.rng, self._paper(width, height)
        count, with_point = round((width - 7) / 6.5), rng.random() < 0.75
        with_point &= count > 1
        wholes = rng.integers(1, count) if with_point else count
        pitch = (width - 5.8 - 2.6 * with_point) / max(count, 1)
        lefts = [_BORDER + 5.8 + index * pitch + 2.6 * (index >= wholes) for index in range(count)]
        cells = [
            Rect(_BORDER, _BORDER, 5 if count else width, height),
            *(Rect(x, _BORDER, pitch, height) for x in lefts),
        ]
        style = rng.uniform(0.5, 1), 0, rng.uniform(0.2, 0.4)
        for cell in cells:
            print_cells(page, [cell], *style)
        self._print_around(page, cells, style)
        if not with_point:
            return page, cells, []
        point = Rect(lefts[wholes] - 1.3, _BORDER + rng.uniform(0.9, 2.2), 0, 0)
        x, y = map(int, dots(page, point.centre))
        cv2.circle(page, (x, y), int(rng.integers(2, 5)), 20, -1, cv2.LINE_AA)
        if rng.random() < 0.3:
            cv2.line(page, (x + 2, y), (x - 2, y + 9), 20, 2, cv2.LINE_AA)
        return page, cells, [Character(".", point)]

    def _print_around(self, page, cells, style):
        """Neighbouring places, and lines of text."""
        rng, frame = self.rng, bounds(cells)
        for side in (1, -1):
            if rng.random() < 0.25:
                gap = rng.uniform(1.5, 4)
                neighbour = Rect(frame.centre[0] + side * (frame.width / 2 + gap + 3.5) - 3.5, _BORDER, 7, frame.height)
                print_cells(page, [neighbour], *style)
                if rng.random() < 0.6:
                    self._writer(5).write(page, str(rng.integers(10)), [neighbour])
            elif rng.random() < 0.15:
                x = frame.centre[0] + side * (frame.width / 2 + rng.uniform(1.5, 3.5))
                self._print_text(page, x, frame.centre[1] + rng.uniform(-3, 1), before=side < 0)
            if rng.random() < 0.2:
                step = side * (frame.height + rng.uniform(0, 2.5))
                print_cells(page, [cell.moved(0, step) for cell in cells], *style)
            elif rng.random() < 0.12:
                self._print_text(page, rng.uniform(0, 20), frame.centre[1] + side * (frame.height / 2 + 2.2) - 1.2)

    def _print_text(self, page, x, y, before=False):
        rng = self.rng
        text = "".join(rng.choice(list(string.ascii_letters + string.digits + "=().  "), rng.integers(1, 16)))
        style = cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.55, 0.95)
        left = dots(page, (x, y)).astype(int) - (before * cv2.getTextSize(text, *style, 1)[0][0], 0)
        cv2.putText(page, text, left.tolist(), *style, int(rng.integers(60)), int(rng.integers(1, 3)), cv2.LINE_AA)

    def _other_side(self):
        page = self._paper(400, 300)
        for left, bottom in self.rng.uniform(0, (390, 300), (450, 2)):
            cells = [Rect(left + 7 * index, bottom, 7, self.rng.choice([8.5, 12])) for index in range(5)]
            if self.rng.random() < 0.4:
                print_cells(page, cells, 1, 1)
            self._writer(self._height()).write(page, self._text(5), cells)
            self._print_text(page, *self.rng.uniform(0, (390, 300)))
        return page

    def _scanned(self, page, pen):
        """The darkness of the page as the reader gets it: a little out of place, and at SCALE."""
        rng = self.rng
        if rng.random() < 0.2:
            top, left = rng.integers(np.subtract(self._back.shape, page.shape))
            back = self._back[top:, left:][: len(page), : page.shape[1]]
            page = show_through(page, back, min(rng.uniform(0.05, 0.35), 0.55 * pen.darkness), rng.uniform(0.9, 3))
        for _ in range(rng.poisson(page.size / 40_000) if rng.random() < 0.3 else 0):
            cv2.circle(page, rng.integers(page.shape[::-1]).tolist(), int(rng.integers(2)), int(rng.integers(150)), -1)
        zoom = rng.uniform(0.55, 1)
        scan = cv2.resize(cv2.blur(page, (2, 2)), None, fx=zoom, fy=zoom)
        light = cv2.resize(rng.uniform(0.75, 1, (2, 3)).astype(np.float32), scan.shape[::-1])
        blur, noise = rng.uniform(0.25, 1.3 * zoom), rng.uniform(0, min(7, 16 * pen.darkness))
        if rng.random() < 0.22 and pen.darkness > 0.4:
            scan = sensed(scan.astype(np.float32), rng, min(blur, 0.7), noise)
            # Dark enough to lose faint lines, and light enough to keep most of a stroke.
            level = rng.uniform(0.14, max(0.15, min(0.45, pen.darkness * min(1.4 * (pen.width or 0.5) * zoom, 0.6))))
            scan = np.uint8(255) * (scan > 255 * (1 - level))
        else:
            scan = sensed(scan * light, rng, blur, noise)
            if rng.random() < 0.4:
                scan = cv2.imdecode(
                    cv2.imencode(".jpg", scan, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))))[1], 0
                )
        size = [round(length * SCALE / DOTS_PER_MM) for length in page.shape[::-1]]
        placing = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 0.25), SCALE / DOTS_PER_MM / zoom)
        placing[:, 2] += rng.normal(0, 0.2 * SCALE, 2)
        return darkness(cv2.warpAffine(scan, placing, size, borderMode=cv2.BORDER_REPLICATE))


def _label(characters):
    """From left to right. A gap counts only inside a number, and a run of anything but a character counts once."""
    text = "".join(each.symbol for each in sorted(characters, key=lambda each: each.rect.centre[0]))
    return re.sub(r"([ #?])\1+", r"\1", re.sub(r"(?<![\d. ]) +| +(?![\d ])", "", text))
