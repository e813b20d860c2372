"""Finds a page in a picture by the marks round its edge, sets it upright and reads its QR code."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, product
from typing import Any, TypeAlias

import cv2
import numpy as np
import zxingcpp
from numpy.typing import NDArray

from mlexam.frozen.sheet import Rect, code_place, page_marks
from mlexam.sheets.code import PageCode

Array: TypeAlias = NDArray[Any]

SCALE = 6
"""Pixels to the millimetre on an upright sheet."""
_SEARCH_SIDE = 1200
# How far, in pixels of the upright sheet, a mark's corner may lie from where the other marks put it.
_WORST_FIT = 9
# A page that is not flat bends between its marks, and `aligning` takes that out.
_WORST_FIT_OF_MANY = 20
_FIRST_EDITION_MARKS, _ALL_MARKS = 4, 10


@dataclass(frozen=True)
class Located:
    """`marks` counts the corner marks seen. `sheet` is the upright page, if they were enough to place one."""

    marks: int
    sheet: Array | None
    code: PageCode | None


def locate(picture: Array, width: float, height: float) -> Located:
    """`width` and `height` are those of the page as it was made."""
    marks = _find_marks(picture, _SEARCH_SIDE)
    code = _read_code(picture) if len(marks) < _FIRST_EDITION_MARKS else None
    if code or 0 < len(marks) < _FIRST_EDITION_MARKS:
        marks = max(marks, _find_marks(picture, max(picture.shape)), key=len)
    count = sum(map(len, marks.values()))
    several_sheets = sum(len(places) > 1 for places in marks.values()) > 2
    edition = max((2, 1), key=lambda each: len(page_marks(width, height, each).keys() & marks.keys()))
    homography = None if several_sheets else _fit(marks, page_marks(width, height, edition), height)
    if homography is None:
        return Located(count, None, code)
    size = round(width * SCALE), round(height * SCALE)
    sheet = cv2.warpPerspective(picture, homography, size, borderMode=cv2.BORDER_REPLICATE)
    # Only a code in its own place counts: another may belong to a sheet that lies beneath.
    patch = sheet[window(code_place(width, height, edition).grown(6), height)]
    enlarged = (cv2.resize(cv2.GaussianBlur(patch, (0, 0), blur), None, fx=2, fy=2) for blur in (0.3, 1.2))
    return Located(count, sheet, _read_code(patch) or next(filter(None, map(_read_code, enlarged)), None))


@lru_cache(maxsize=8192)
def window(rect: Rect, page_height: float) -> tuple[slice, slice]:
    """The rows and columns of `rect` on an upright sheet."""
    top, bottom, left, right = (
        max(round(length * SCALE), 0)
        for length in (page_height - rect.top, page_height - rect.bottom, rect.left, rect.right)
    )
    return slice(top, bottom), slice(left, right)


@cache
def _detector() -> cv2.aruco.ArucoDetector:
    settings = cv2.aruco.DetectorParameters()
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 23
    settings.minMarkerPerimeterRate, settings.maxMarkerPerimeterRate = 0.03, 0.3
    settings.polygonalApproxAccuracyRate = 0.05
    settings.minDistanceToBorder = 0
    return cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50), settings)


def _find_marks(picture: Array, side: int) -> dict[int, list[Array]]:
    """For each mark, the corners of each place where it is seen, in a search at `side` pixels."""
    shrink = max(max(picture.shape) / side, 1)
    size = [max(round(length / shrink), 1) for length in picture.shape[::-1]]
    corners, ids, _ = _detector().detectMarkers(cv2.resize(cv2.blur(picture, (2, 2)), size))
    marks = defaultdict(list)
    for place, mark in zip(corners, np.ravel(ids) if corners else (), strict=True):
        if mark < _ALL_MARKS:
            marks[int(mark)].append((place.reshape(4, 2) + 0.5) * shrink - 1)
    return marks


def _fit(marks: dict[int, list[Array]], printed: dict[int, Rect], height: float) -> Array | None:
    """The map from the picture to the upright sheet, from as many marks as agree.

    Marks along one edge cannot show perspective, but are enough for a page from a scanner that has lost its foot.
    """
    known = sorted(marks.keys() & printed.keys())
    for count in range(len(known), 1, -1):
        fits = []
        for chosen in combinations(known, count):
            corners = np.array([printed[mark].corners for mark in chosen]).reshape(-1, 2)
            wanted = (corners * (1, -1) + (0, height)) * SCALE - 0.5
            is_spread = count > 2 and len({printed[mark].left for mark in chosen}) > 1
            for places in product(*(marks[mark][:2] for mark in chosen)):
                seen = np.vstack(places)
                homography = cv2.findHomography(seen, wanted)[0] if is_spread else _turned_and_scaled(seen, wanted)
                if homography is not None:
                    error = np.abs(cv2.perspectiveTransform(seen[np.newaxis], homography)[0] - wanted).max()
                    fits.append((error, homography))
        if good := [fit for fit in fits if fit[0] < (_WORST_FIT_OF_MANY if count > 4 else _WORST_FIT)]:
            return min(good, key=lambda fit: fit[0])[1]
    return None


def _turned_and_scaled(seen: Array, wanted: Array) -> Array:
    """By least squares. With points as complex numbers, the map is a straight line."""
    factor, shift = np.polyfit(seen @ (1, 1j), wanted @ (1, 1j), 1)
    return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag], [0, 0, 1]])


def _read_code(picture: Array) -> PageCode | None:
    # The stubs know only sets of formats, but one format is what every release accepts.
    found = zxingcpp.read_barcodes(np.ascontiguousarray(picture), zxingcpp.BarcodeFormat.QRCode)  # type: ignore[arg-type]
    codes = {PageCode.parse(barcode.text) for barcode in found} - {None}
    return codes.pop() if len(codes) == 1 else None
