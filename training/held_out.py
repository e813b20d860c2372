"""Writes digits that were not trained on, for the benchmark: python -m training.held_out MNIST_FOLDER SEMEION.npz OUT

Models and thresholds are chosen on these, so that the test digits stay unseen. OUT is a folder. It gets a file for
each source, in other hands and with pens from fine to broad.
"""

import argparse
from pathlib import Path

import numpy as np

from training.samples import Samples, read_digits

COUNT = 8000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("mnist", "semeion", "out"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    samples = Samples(read_digits(arguments.mnist, arguments.semeion, held_out=True), np.random.default_rng(1))
    arguments.out.mkdir(parents=True, exist_ok=True)
    for source in samples.digits:
        images, labels = zip(*(samples.picture(source) for _ in range(COUNT)), strict=True)
        np.savez_compressed(arguments.out / f"{source}.npz", images=images, labels=labels)


if __name__ == "__main__":
    main()
