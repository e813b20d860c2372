"""Finds an answer sheet in a picture by its corner marks, sets it upright and reads its QR code."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, product
from typing import Any, TypeAlias

import cv2
import numpy as np
import zxingcpp
from numpy.typing import NDArray

from mlexam.frozen.sheet import Rect, SheetLayout
from mlexam.sheets.code import PageCode

Array: TypeAlias = NDArray[Any]

SCALE = 6
"""Pixels to the millimetre on an upright sheet."""
_SEARCH_SIDE = 800
# How far, in pixels of the upright sheet, a mark's corner may lie from where the other marks put it.
_WORST_FIT = 9


@dataclass(frozen=True)
class Located:
    """`marks` counts the corner marks seen. `sheet` is the upright page, if they were enough to place one."""

    marks: int
    sheet: Array | None
    code: PageCode | None


def locate(picture: Array, layout: SheetLayout) -> Located:
    marks = _find_marks(picture, _SEARCH_SIDE)
    code = _read_code(picture) if len(marks) < len(layout.marks) else None
    if code or 0 < len(marks) < len(layout.marks):
        marks = max(marks, _find_marks(picture, max(picture.shape)), key=len)
    count = sum(map(len, marks.values()))
    several_sheets = sum(len(places) > 1 for places in marks.values()) > 2
    homography = None if several_sheets else _fit(marks, layout)
    if homography is None:
        return Located(count, None, code)
    size = round(layout.width * SCALE), round(layout.height * SCALE)
    sheet = cv2.warpPerspective(picture, homography, size, borderMode=cv2.BORDER_REPLICATE)
    # Only a code in its own place counts: another may belong to a sheet that lies beneath.
    patch = sheet[window(layout.code.grown(6), layout.height)]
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
    settings.minMarkerPerimeterRate, settings.maxMarkerPerimeterRate = 0.04, 0.3
    settings.polygonalApproxAccuracyRate = 0.05
    settings.minDistanceToBorder = 0
    return cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50), settings)


def _find_marks(picture: Array, side: int) -> dict[int, list[Array]]:
    """For each of the four marks, the corners of each place where it is seen, in a search at `side` pixels."""
    shrink = max(max(picture.shape) / side, 1)
    size = [max(round(length / shrink), 1) for length in picture.shape[::-1]]
    corners, ids, _ = _detector().detectMarkers(cv2.resize(cv2.blur(picture, (2, 2)), size))
    marks = defaultdict(list)
    for place, mark in zip(corners, np.ravel(ids) if corners else (), strict=True):
        if mark < 4:
            marks[int(mark)].append((place.reshape(4, 2) + 0.5) * shrink - 1)
    return marks


def _fit(marks: dict[int, list[Array]], layout: SheetLayout) -> Array | None:
    """The map from the picture to the upright sheet, from all four marks or else from three that agree."""
    for count in (4, 3):
        fits = []
        for chosen in combinations(sorted(marks), count):
            corners = np.array([layout.marks[mark].corners for mark in chosen]).reshape(-1, 2)
            wanted = (corners * (1, -1) + (0, layout.height)) * SCALE - 0.5
            for places in product(*(marks[mark][:3] for mark in chosen)):
                seen = np.vstack(places)
                homography, _ = cv2.findHomography(seen, wanted)
                if homography is not None:
                    error = np.abs(cv2.perspectiveTransform(seen[np.newaxis], homography)[0] - wanted).max()
                    fits.append((error, homography))
        if good := [fit for fit in fits if fit[0] < _WORST_FIT]:
            return min(good, key=lambda fit: fit[0])[1]
    return None


def _read_code(picture: Array) -> PageCode | None:
    # The stubs know only sets of formats, but one format is what every release accepts.
    found = zxingcpp.read_barcodes(np.ascontiguousarray(picture), zxingcpp.BarcodeFormat.QRCode)  # type: ignore[arg-type]
    codes = {PageCode.parse(barcode.text) for barcode in found} - {None}
    return codes.pop() if len(codes) == 1 else None
