"""What people draw over a character that they take back. Each is a picture of the size of `training.strokes`."""

import cv2
import numpy as np

from training.strokes import CANVAS, draw, write


def slash(rng, thickness):
    """One stroke that overshoots the character, most often rising to the right."""
    angle = rng.choice([-0.95, 0.95, 0], p=[0.55, 0.25, 0.2]) + rng.normal(0, 0.17)
    return draw([_line(rng, angle)], thickness)


def slashes(rng, thickness):
    angle, count = rng.uniform(-1.2, 1.2), rng.integers(2, 5)
    across = np.array([-np.sin(angle), np.cos(angle)]) * rng.uniform(7, 13)
    return draw([_line(rng, angle) + across * (index - (count - 1) / 2) for index in range(count)], thickness)


def cross(rng, thickness):
    return write("x", rng, 0.7, thickness)


def scribble(rng, thickness):
    """A zigzag or a tangle."""
    if rng.random() < 0.5:
        return draw([rng.uniform(8, 56, (rng.integers(8, 20), 2))], thickness)
    turns = rng.integers(5, 14)
    points = np.column_stack([np.resize([12, 52], turns), np.linspace(10, 54, turns)])
    return draw([points[:, :: rng.choice([1, -1])] + rng.normal(0, 3, (turns, 2))], thickness)


def blot(rng, thickness):
    """The character, or the whole cell, inked over."""
    picture = np.zeros((CANVAS, CANVAS), np.uint8)
    across, down = int(rng.uniform(17, 24)), int(rng.uniform(20, 27))
    middle = CANVAS // 2
    if rng.random() < 0.5:
        return cv2.ellipse(picture, (middle, middle), (across, down), rng.normal(0, 20), 0, 360, 255, -1)
    return cv2.rectangle(picture, (middle - across, middle - down), (middle + across, middle + down), 255, -1)


def _line(rng, angle):
    reach = np.array([np.cos(angle), np.sin(angle)]) * rng.uniform(24, 33)
    return CANVAS / 2 + rng.normal(0, 2, 2) + np.array([-reach, (0, 0), reach]) + rng.normal(0, 1.2, (3, 2))


MARKS = {mark.__name__: mark for mark in (slash, slashes, cross, scribble, blot)}
