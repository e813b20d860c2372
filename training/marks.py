"""What people draw that is no character. Each mark gives strokes that cover a `size`, around (0, 0) with y upwards."""

import numpy as np


def strike(rng, size):
    """A line through the middle, which overshoots."""
    return [_line(rng, (size[0] / 2 + rng.uniform(0.4, 2), rng.normal(0, 0.1 * size[1])), 0.07 * size[1])]


def slash(rng, size):
    """From corner to corner, most often rising."""
    return [_line(rng, (size / 2 + rng.uniform(0.2, 1.2, 2)) * (1, rng.choice([1, 1, -1])), 0.2)]


def strikes(rng, size):
    (line,), count = (strike, slash)[rng.integers(2)](rng, size), rng.integers(2, 5)
    steps = np.linspace(-0.5, 0.5, count) * size[1] * rng.uniform(0.25, 0.7)
    return [line + rng.normal((0, step), 0.2, line.shape) for step in steps]


def cross(rng, size):
    return [_line(rng, size / 2 * (1, side) * rng.uniform(0.8, 1.1, 2), 0.05 * size[1]) for side in (1, -1)]


def zigzag(rng, size):
    axis = int(rng.random() < 0.4)
    turns = max(int(size[axis] / rng.uniform(0.45, 1.1)), 5)
    along, across = np.linspace(-0.5, 0.5, turns), np.resize([-0.5, 0.5], turns) * rng.uniform(0.7, 1.15)
    points = np.column_stack([along + across * rng.normal(0, 1.2) / size[axis], across])
    return [points[:, :: 1 - 2 * axis] * size + rng.normal(0, 0.3, (turns, 2))]


def loops(rng, size):
    angles = np.arange(5 * max(int(size[0] / rng.uniform(1, 2.2)), 3)) * 2 * np.pi / 5
    along = np.linspace(-0.5, 0.5, len(angles)) * 0.7 * size[0] + np.cos(angles) * size[1] * rng.uniform(0.2, 0.4)
    return [np.column_stack([along, np.sin(angles) * size[1] / 2]) + rng.normal(0, 0.35, (len(angles), 2))]


def tangle(rng, size):
    return [rng.uniform(-0.56, 0.56, (int(rng.uniform(8, 16) * max(size[0] / size[1], 1) ** 0.6), 2)) * size]


def fill(rng, size):
    """Coloured in, as a square or as an oval, with hardly a gap."""
    along = np.linspace(-0.5, 0.5, int(size[0] / rng.uniform(0.07, 0.2)) + 2)
    across = np.resize([-0.5, 0.5], len(along)) * (np.sqrt(1 - 3.7 * along**2) if rng.random() < 0.35 else 1)
    return [np.column_stack([along, across]) * size + rng.normal(0, rng.uniform(0.02, 0.15), (len(along), 2))]


def tick(rng, size):
    """Its long arm may run far out of the box, and a left-handed one runs to the left."""
    foot, arm = np.array([-0.12, -0.4]), rng.uniform(0.8, 1.5) * np.array([rng.uniform(0.4, 0.9), 0.9])
    points = np.array(
        [foot + rng.uniform(0.6, 1.3, 2) * (-0.3, 0.4), foot, foot, foot + arm * (0.42, 0.55), foot + arm]
    )
    points[2] += rng.random() * 0.08, 0
    return [points * size * (-1 if rng.random() < 0.08 else 1, 1)]


def ring(rng, size):
    """Round all of `size`. Its ends overlap or fail to meet."""
    angles = rng.uniform(0, 2 * np.pi) + np.linspace(0, 2 * np.pi * rng.uniform(0.9, 1.25), 10)
    radii = size * rng.uniform(0.65, 0.95) * rng.uniform(0.9, 1.1, 2) * rng.normal(1, 0.04, (10, 1))
    return [np.column_stack([np.cos(angles), np.sin(angles)]) * radii]


def slip(rng, size):
    """A short stroke that was not meant."""
    angle = rng.uniform(0, np.pi)
    return [_line(rng, np.array([np.cos(angle), np.sin(angle)]) * size[1] * rng.uniform(0.14, 0.3), 0.1)]


def _line(rng, reach, wobble):
    return np.outer((-1, 0, 1), reach) + rng.normal(0, wobble, 2) + rng.normal(0, wobble / 2, (3, 2))


SCRIBBLES = zigzag, loops, tangle
CROSS_OUTS = strike, strike, slash, strikes, strikes, cross, fill, *SCRIBBLES
