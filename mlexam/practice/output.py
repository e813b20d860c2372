"""Write a practice set to a file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.storage import write_atomically
from mlexam.frozen.model import Front
from mlexam.generator.seeds import random_seed
from mlexam.practice.drills import Syllabus, Theory
from mlexam.practice.exercise import Exercise
from mlexam.practice.page.writer import page_html
from mlexam.practice.selection import select
from mlexam.progress import Progress, silent
from mlexam.render import Cover, Style, practice_document, to_pdf

DEFAULT_COUNT = 5
MAX_EXERCISES = 2000
"""In one file. Ten of every family and theory topic come to under a third of this."""

_FORMATS = {".pdf": "pdf", ".html": "html", ".htm": "html"}


@dataclass(frozen=True)
class PracticeSet:
    """With the same ids and count, `seed` makes the same file again."""

    path: Path
    exercises: int
    seed: str
    notices: tuple[str, ...]


def practice_set(
    ids: Sequence[str | Path] | str | Path,
    out: Path | str,
    *,
    count: int = DEFAULT_COUNT,
    seed: str | int | None = None,
    template_files: Sequence[Path | str] = (),
    language: str | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> PracticeSet:
    """Write `count` variants of each of `ids` to `out`, a .pdf or .html file. Without a `seed` the set is fresh.

    An id is a family, a topic, a bank question, an exam file or an exam's folder. `language` is a code, such as "de".
    A refusal raises MlexamError.
    """
    path = Path(out)
    if path.suffix.lower() not in _FORMATS:
        raise MlexamError(f"{path}: a practice set is a .pdf or an .html file. End the name with one of those.")
    if seed is None and not force and path.exists():
        raise _in_the_way(path)
    seed = random_seed() if seed is None else str(seed)
    syllabus = select([ids] if isinstance(ids, str | Path) else ids, [Path(file) for file in template_files], language)
    notices = list(syllabus.notices)
    exercises = deal(syllabus, seed, count, progress, notices)
    if not exercises:
        raise MlexamError(f"there is nothing to practise. {' '.join(notices)}")
    if not syllabus.spares_an_exam and any(isinstance(drill, Theory) for drill in syllabus.drills):
        notices.append(
            "this set has theory questions from the bank with their answers, and an exam may ask the same ones. "
            "To leave out those of an exam, name its folder too."
        )
    content = rendered(syllabus.front, exercises, _FORMATS[path.suffix.lower()])
    if not force:
        refuse_to_replace(path, content)
    write_atomically(path, content)
    return PracticeSet(path, len(exercises), seed, tuple(notices))


def deal(syllabus: Syllabus, seed: str, count: int, progress: Progress, notices: list[str]) -> list[Exercise]:
    """All the exercises at once. `notices` gains the topics that ran short."""
    if count < 1:
        raise MlexamError("the count must be at least 1.")
    if (total := count * len(syllabus.drills)) > MAX_EXERCISES:
        raise MlexamError(f"a set holds at most {MAX_EXERCISES} exercises, not {total}. Lower the count.")
    exercises = []
    for exercise in syllabus.exercises(seed, count):
        exercises.append(exercise)
        progress("Drawing exercises", len(exercises), total)
    notices += _shortfalls(syllabus, count, exercises)
    return exercises


def rendered(front: Front, exercises: Sequence[Exercise], format: str) -> bytes:
    if format == "html":
        return page_html(front, exercises).encode()
    solved = [exercise.numbered(number) for number, exercise in enumerate(exercises, 1)]
    cover = Cover(front.title, front.institution, front.course)
    return to_pdf(practice_document(cover, solved, Style(front.paper, language=front.language)))


def refuse_to_replace(path: Path, content: bytes) -> None:
    if path.exists() and not (path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content):
        raise _in_the_way(path)


def _in_the_way(path: Path) -> MlexamError:
    return MlexamError(f"{path} already exists, and this set is different. Choose another name, or use --force.")


def _shortfalls(syllabus: Syllabus, count: int, exercises: Sequence[Exercise]) -> list[str]:
    wanted, made = Counter(drill.topic for drill in syllabus.drills * count), Counter(e.topic for e in exercises)
    return [
        f"'{topic}' has only {made[topic]} different exercise{'s' * (made[topic] != 1)} to offer, not {wanted[topic]}."
        for topic in wanted - made
    ]
