"""Write an exam's pools for a platform, and beside them the frozen exam that marks the quiz."""

import filecmp
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from mlexam.errors import MlexamError
from mlexam.export.canvas import CANVAS
from mlexam.export.moodle import MOODLE
from mlexam.export.pools import deal_all
from mlexam.export.target import Target, exam_losses, named
from mlexam.files.storage import move
from mlexam.frozen.model import FrozenExam, Instance
from mlexam.frozen.store import ExamFolder, NewerRelease, save_exam
from mlexam.generator.exam_file import read_exam_file
from mlexam.generator.plan import Plan, plan_exam
from mlexam.generator.replacing import own_questions_can_stay
from mlexam.generator.seeds import random_seed, seed_notices
from mlexam.progress import Progress, silent

MAX_VARIANTS = 20_000
"""Of all questions together."""

TARGETS = {"moodle": MOODLE, "canvas": CANVAS}


@dataclass(frozen=True)
class Pool:
    """`size` counts the variants that differ, which may be fewer than were asked for."""

    question: int
    title: str
    points: float
    size: int


@dataclass(frozen=True)
class Exported:
    """`file` is for the platform, and `folder` holds the frozen exam, for `grade`."""

    file: Path
    folder: Path
    pools: tuple[Pool, ...]
    notices: tuple[str, ...]
    next_steps: str = ""


def export_quiz(
    exam_file: Path | str,
    out: Path | str,
    *,
    to: Literal["moodle", "canvas"],
    count: int,
    jobs: int = 1,
    force: bool = False,
    progress: Progress = silent,
) -> Exported:
    """Write `count` variants of each question to the file `out`, and the frozen exam to a folder beside it.

    The keywords are the options of `mlexam export`. A refusal raises MlexamError and leaves both as they were.
    """
    out = Path(out)
    if (target := TARGETS.get(to)) is None:
        raise MlexamError(f"the platform is {' or '.join(map(repr, TARGETS))}, not '{to}'.")
    if out.is_dir():
        raise MlexamError(f"{out} is a folder. Name a file, such as {out / f'quiz{target.extension}'}.")
    file = read_exam_file(exam_file)
    if out.exists() and out.samefile(exam_file):
        raise MlexamError(f"{out} is the exam file. Name another, such as {out.with_suffix(target.extension)}.")
    folder = ExamFolder(out.with_name(f"{out.stem}-exam"))
    earlier = _earlier_exam(folder, force)
    made = earlier if earlier and own_questions_can_stay(earlier, file, True, is_sat=not force) else None
    plan = plan_exam(file, file.settings.seed or (earlier.seed if earlier else random_seed()), made=made)
    if not 1 <= count <= (most := MAX_VARIANTS // len(plan.questions)):
        raise MlexamError(f"the count for this exam is from 1 to {most}: an export holds {MAX_VARIANTS} questions.")
    notices = list(seed_notices(file, folder, earlier))
    if out.suffix.lower() != target.extension:
        notices.append(f"{to.title()} takes this file only if its name ends in {target.extension}.")
    if earlier and earlier.id != plan.id:
        _require_force(folder, force)
    with folder.locked(), _draft(folder) as draft:
        if _earlier_exam(folder, force) != earlier:
            raise MlexamError(f"another export has just written {folder}. Run this one again.")
        dealing = _Dealing(plan, count, target, jobs, progress)
        with draft.open("wb") as stream:
            target.write_pools(stream, plan.frozen(), dealing.pools())
        exam = dealing.frozen()
        adding = earlier and _agree(exam, earlier)
        if earlier and adding:
            # A larger pool that was exported before may be in use, so its variants stay.
            exam = exam.model_copy(update={"variants": earlier.variants | exam.variants})
        elif earlier:
            _require_force(folder, force)
        if out.exists() and not force and not filecmp.cmp(draft, out, shallow=False):
            raise MlexamError(f"{out} exists, and this export differs from it. Choose another name, or use --force.")
        # The frozen exam goes first, so that there is never a quiz that cannot be marked.
        with folder.staged() as stage:
            if folder.has_exam and not adding:
                kept = folder.keep_exam(stage, with_marking=True)
                notices.append(f"{folder} was replaced. To mark the earlier quiz, name {kept} as its folder.")
            save_exam(exam, stage)
        move(draft, out)
    pools = (
        Pool(question.number, question.title or question.id, float(question.points), size)
        for question, size in zip(exam.questions, dealing.sizes, strict=True)
    )
    notices += [*plan.notices, *exam_losses(plan), *target.losses(exam.questions), *dealing.warnings]
    return Exported(out, folder.path, tuple(pools), tuple(notices), target.next_steps.format(folder=folder))


@dataclass
class _Dealing:
    """Hands the pools to a writer one at a time, and keeps what the frozen exam and the summary need."""

    plan: Plan
    count: int
    target: Target
    jobs: int
    progress: Progress
    instances: dict[str, list[Instance]] = field(default_factory=dict)
    sizes: list[int] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def pools(self) -> Iterator[list[Any]]:
        dealt = enumerate(deal_all(self.plan, self.count, self.target.write_variant, self.jobs), 1)
        for question in self.plan.questions:
            by_code: dict[str, Any] = {}
            warned: dict[str, set[str]] = {}
            for done, variant in islice(dealt, self.count):
                self.instances.setdefault(variant.name, []).append(variant.instance)
                by_code.setdefault(variant.code, variant.written)
                for label, warning in variant.warnings:
                    warned.setdefault(warning, set()).add(label)
                self.progress("Making variants", done, self.count * len(self.plan.questions))
            pool = list(by_code.values())
            self.sizes.append(len(pool))
            self.warnings += (
                f"{named([question.frozen])}, {', '.join(sorted(labels))}: {text}" for text, labels in warned.items()
            )
            yield pool

    def frozen(self) -> FrozenExam:
        variants = {name: tuple(instances) for name, instances in self.instances.items()}
        return self.plan.frozen(variants=variants).model_copy(update={"pools": True})


@contextmanager
def _draft(folder: ExamFolder) -> Iterator[Path]:
    """It has one name, so that the next run clears what a killed one left."""
    draft = folder / ".draft"
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _earlier_exam(folder: ExamFolder, force: bool) -> FrozenExam | None:
    if not folder.has_exam:
        return None
    try:
        earlier = folder.exam()
    except MlexamError as error:
        if force and not isinstance(error, NewerRelease):
            return None
        raise
    if not earlier.pools:
        raise MlexamError(f"{folder} holds an exam on paper, which an export never replaces. Give --out another name.")
    return earlier


def _agree(exam: FrozenExam, earlier: FrozenExam) -> bool:
    shared = earlier.variants.keys() & exam.variants.keys()
    return exam.id == earlier.id and all(_data(exam, name) == _data(earlier, name) for name in shared)


def _data(exam: FrozenExam, variant: str) -> str:
    """As JSON, in which the tuples of a new exam equal the lists of a stored one."""
    return json.dumps([(each.data, each.keys) for each in exam.variants[variant]])


def _require_force(folder: ExamFolder, force: bool) -> None:
    if not force:
        raise MlexamError(
            f"{folder} holds an earlier export with other questions or data, and its quiz can be marked only with "
            "that. Give --out another name or, if nobody has sat that quiz, use --force."
        )
