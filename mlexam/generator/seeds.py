"""The secret from which every student's data is drawn."""

import secrets
from collections.abc import Iterator

from mlexam.frozen.model import FrozenExam
from mlexam.frozen.store import ExamFolder
from mlexam.generator.exam_file import ExamFile

SAFE_SEED_LENGTH = 10


def random_seed() -> str:
    """Fits a TOML integer."""
    return str(10**17 + secrets.randbelow(9 * 10**18 - 10**17))


def seed_notices(file: ExamFile, folder: ExamFolder, made: FrozenExam | None) -> Iterator[str]:
    """`made` is the exam that is in `folder` already."""
    seed, path = file.settings.seed, file.source.path
    if seed is None:
        return
    if len(seed) < SAFE_SEED_LENGTH:
        yield (
            f"{path}: the seed is short, so a student could guess it and work out every key. "
            f"For a real exam use {SAFE_SEED_LENGTH} or more random digits, or leave it out."
        )
    if made is None or made.seed != seed:
        nearby = (other for home in (path.parent, folder.path.parent) for other in ExamFolder.all_in(home))
        if used := next((other for other in nearby if other.seed() == seed), None):
            yield (
                f"{path}: the exam in {used} has the same seed, so a student gets the same data in a question that "
                "both ask, and its feedback gives the key away. Delete the seed, and generate into a new folder."
            )
