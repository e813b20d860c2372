"""Simulated printing, handling and scanning of pages. Pages are grey arrays."""

import cv2
import numpy as np
import pypdfium2

from mlexam.frozen.sheet import PAGE_SIZES, bounds

DOTS_PER_MM = 200 / 25.4


def print_pages(pdf, last=1):
    """The last pages of a PDF, given as a path or as bytes."""
    with pypdfium2.PdfDocument(pdf) as document:
        return [
            page.render(scale=200 / 72, grayscale=True).to_numpy().squeeze().copy() for page in list(document)[-last:]
        ]


def dots(page, points):
    """Where points lie on the page, as columns and rows."""
    return np.add(np.multiply(points, (DOTS_PER_MM, -DOTS_PER_MM)), (0, len(page)))


def print_cells(page, cells, outline=0.6, dividers=0.25, width=0.25):
    """A row of cells or a plain box. `outline` and `dividers` are the darkness of those lines."""
    for rects, darkness in ((cells, dividers), ([bounds(cells)], outline)):
        for rect in rects:
            (left, top), (right, bottom) = dots(page, rect.corners[::2]).astype(int) - 1
            thickness = max(round(width * DOTS_PER_MM), 1)
            area = page[max(top, 0) : max(bottom + thickness, 0), max(left, 0) : max(right + thickness, 0)]
            for line in (area[:thickness], area[-thickness:], area[:, :thickness], area[:, -thickness:]):
                np.minimum(line, round(255 * (1 - darkness)), out=line)


def show_through(page, back, strength=0.2, blur=1.5):
    """With the other side of the paper shining through it."""
    behind = cv2.GaussianBlur(255 - back[:, ::-1], (0, 0), blur)
    return cv2.multiply(page, 255 - cv2.convertScaleAbs(behind, alpha=strength), scale=1 / 255)


def cropped_foot(page):
    """An A4 page printed on Letter paper."""
    return page[: round(PAGE_SIZES["letter"][1] * DOTS_PER_MM)].copy()


def folded(page, corner, length=35):
    """With a corner folded over. Corners count clockwise from the top left."""
    turned, side = np.rot90(page, corner).copy(), round(length * DOTS_PER_MM)
    turned[:side, :side] = 240
    cv2.fillConvexPoly(turned, np.int32([(0, 0), (side, 0), (0, side)]), 200)
    return np.ascontiguousarray(np.rot90(turned, -corner))


def flatbed(page, rng):
    """A grey scan: shifted, skewed by up to 3 degrees, upside down half the time, soft and noisy."""
    height, width = page.shape
    turn = rng.uniform(-3, 3) + 180 * rng.integers(2)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), turn, rng.uniform(0.95, 1))
    matrix[:, 2] += rng.uniform(-2, 2, 2) * DOTS_PER_MM
    moved = cv2.warpAffine(_curled(page, rng, 0.5), matrix, (width, height), borderValue=255)
    return sensed(moved * np.float32(rng.uniform(0.85, 1)), rng, blur=0.7, noise=4)


def black_and_white(page, rng):
    """A scan cut to two shades, with dust."""
    grey = flatbed(page, rng)
    scan = np.where(grey > rng.uniform(0.62, 0.78) * np.median(grey[::16, ::16]), 255, 0).astype(np.uint8)
    for centre in rng.integers(0, scan.shape[::-1], (200, 2)):
        cv2.circle(scan, centre.tolist(), int(rng.integers(2)), 0, -1)
    return scan


def photograph(page, rng):
    """A phone's picture: curled by 2 mm, in perspective on a dark desk, turned any way, in uneven light and shadow."""
    height, width = page.shape
    size = 1950, 2600
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    places = (corners - corners.mean(axis=0)) * rng.uniform(0.85, 0.98) + np.divide(size, 2)
    homography = cv2.getPerspectiveTransform(corners, np.float32(places + rng.uniform(-110, 110, (4, 2))))
    photo = cv2.warpPerspective(_curled(page, rng, 2), homography, size, borderValue=70)
    light = cv2.resize(rng.uniform(0.6, 0.95, (3, 3)).astype(np.float32), size)
    shadow = np.ones((130, 98), np.float32)
    cv2.ellipse(shadow, rng.integers(0, 98, 2).tolist(), (50, 25), rng.uniform(0, 180), 0, 360, 0.7, -1)
    light *= cv2.resize(cv2.GaussianBlur(shadow, (0, 0), 1.5), size)
    return np.rot90(sensed(photo * light, rng, blur=rng.uniform(0.8, 1.3), noise=5), rng.integers(4))


def _curled(page, rng, millimetres):
    """Bent by up to `millimetres` in each direction, most in the middle of the page."""
    height, width = page.shape
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, np.newaxis]
    across, down = (float(sign * millimetres * DOTS_PER_MM) for sign in rng.choice([-1, 1], 2))
    places = x + across * np.sin(np.pi * y / height), y + down * np.sin(np.pi * x / width)
    return cv2.remap(page, *places, cv2.INTER_LINEAR, borderValue=255)


def sensed(light, rng, blur, noise):
    grain = rng.standard_normal(light.shape, np.float32) * noise
    return np.clip(cv2.GaussianBlur(light, (0, 0), blur) + grain, 0, 255).astype(np.uint8)
