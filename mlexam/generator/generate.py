"""Make an exam's papers, solutions, key and frozen exam, or add to those already made."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.roster import read_roster
from mlexam.frozen.model import FrozenExam, Paper
from mlexam.frozen.store import EXAM_FILE, ExamFolder, NewerRelease
from mlexam.generator.answer_sheet import answer_sheet
from mlexam.generator.candidates import Cohort
from mlexam.generator.changes import changes
from mlexam.generator.exam_file import read_exam_file
from mlexam.generator.folder import Output
from mlexam.generator.making import make_all
from mlexam.generator.plan import Plan, plan_exam
from mlexam.generator.seeds import random_seed, seed_notices
from mlexam.progress import Progress, silent
from mlexam.render import Engine


@dataclass(frozen=True)
class Generated:
    """`papers` are the ids of all papers in `folder`, in print order, and `new` those that this run added."""

    folder: Path
    papers: tuple[str, ...]
    new: tuple[str, ...]
    roster_summary: str
    notices: tuple[str, ...]


def generate(
    exam_file: Path | str,
    out: Path | str,
    *,
    roster: Path | str | None = None,
    count: int | None = None,
    versions: int | None = None,
    spares: int = 0,
    order_by: Sequence[str] = (),
    large_print: Sequence[str] = (),
    names: bool = True,
    id_column: str | None = None,
    name_columns: Sequence[str] = (),
    encoding: str | None = None,
    engine: Engine = "typst",
    pdf: bool = True,
    jobs: int = 1,
    force: bool = False,
    progress: Progress = silent,
) -> Generated:
    """Write an exam into the folder `out`, for a `roster` or as `count` numbered papers.

    The keywords are the options of `mlexam generate`. A refusal raises MlexamError and leaves `out` as it was.
    """
    if (roster is None) == (count is None):
        raise MlexamError("give either a roster (--roster FILE) or a number of papers (--count N).")
    if min(1 if count is None else count, 1 if versions is None else versions, spares + 1) < 1:
        raise MlexamError("the count and the versions must be at least 1, and the spares at least 0.")
    if engine not in ("typst", "latex"):
        raise MlexamError(f"the engine is 'typst' or 'latex', not '{engine}'.")
    file = read_exam_file(exam_file)
    listed = read_roster(roster, id_column, name_columns, encoding) if roster is not None else None
    cohort = Cohort(listed.students if listed else (), count or 0, spares, versions, order_by, large_print)
    notices = [*seed_notices(file.settings.seed, exam_file), *(listed.notices if listed else ())]
    home = ExamFolder(Path(out), notices)
    with home.locked():
        earlier = _earlier_exam(Path(out), force, notices)
        plan = plan_exam(file, file.settings.seed or (earlier.seed if earlier else random_seed()), names)
        notices += plan.notices
        papers, kept = _papers(plan, cohort, earlier, force, Path(out), notices)
        folder = Output(Path(out), earlier, kept is not None, notices)
        sheet = kept.sheet if kept else answer_sheet(plan)
        wanted = [paper for paper in papers if folder.lacks(paper, pdf)]
        with home.staged(folder.outdated(papers)) as stage:
            variants = dict(kept.variants) if kept else {}
            for done, made in enumerate(make_all(plan, wanted, sheet, kept, stage, engine, pdf, jobs), 1):
                variants[made.paper.variant] = made.variant
                notices += filter(None, [made.notice])
                progress("Making papers", done, len(wanted))
            exam = plan.frozen(papers, {paper.variant: variants[paper.variant] for paper in papers}, sheet)
            exam = exam.model_copy(update={"id": kept.id, "questions": kept.questions}) if kept else exam
            folder.complete(stage, exam, plan.logo, pdf)
    old = {paper.id for paper in kept.papers} if kept else set()
    ids = tuple(paper.id for paper in papers)
    new = tuple(id for id in ids if id not in old)
    return Generated(Path(out), ids, new, listed.summary if listed else "", tuple(notices))


def _earlier_exam(out: Path, force: bool, notices: list[str]) -> FrozenExam | None:
    if not (out / EXAM_FILE).exists():
        if not force and (taken := Output.foreign_files(out)):
            raise MlexamError(f"{out} already has {taken[0]}, but no exam. Choose another folder, or use --force.")
        return None
    try:
        return ExamFolder(out).exam()
    except MlexamError as error:
        if not force or isinstance(error, NewerRelease):
            raise
    notices.append(
        f"the {EXAM_FILE} in {out} could not be read, and was replaced. Papers printed earlier fit the new keys "
        "only if the exam file sets the same seed and questions."
    )
    return None


def _papers(
    plan: Plan, cohort: Cohort, earlier: FrozenExam | None, force: bool, out: Path, notices: list[str]
) -> tuple[list[Paper], FrozenExam | None]:
    """All the papers, and the earlier exam if this run only adds to it."""
    made = {paper.id: paper for paper in earlier.papers} if earlier else {}
    # Versions stay with their papers, unless --force comes with more versions than there were.
    more_versions = (cohort.versions or 0) > len({paper.variant for paper in made.values()})
    papers = cohort.papers({} if force and more_versions else made)
    if earlier is None:
        return papers, None
    found = list(changes(earlier, plan.frozen(), papers))
    if plan.file.settings.answer_sheet != (earlier.sheet is not None):
        found.append("the answer sheet")
    if force:
        if found and (
            marking := [name for name in ("overrides.csv", "scanned.csv", "results") if (out / name).exists()]
        ):
            notices.append(
                f"{', '.join(marking)} in {out} belong to the papers that were replaced. Remove or check them."
            )
        return papers, None
    if found:
        listing = "; ".join(found[:4]) + (f"; and {len(found) - 4} more" if len(found) > 4 else "")
        raise MlexamError(
            f"this would change papers already made in {out}: {listing}. If they are not printed yet, use --force. "
            "To add papers, repeat the options of the first run. To change only the marking, use marking.toml."
        )
    shared = {paper.variant for paper in papers}
    if len(shared) < min(cohort.versions or 0, len(papers)):
        notices.append(f"the papers already made keep their versions, so there are {len(shared)}. --force deals anew.")
    listed = {paper.id for paper in papers}
    if gone := [paper for paper in earlier.papers if paper.id not in listed]:
        notices.append(
            f"kept {len(gone)} papers that this run does not list, such as {gone[0].id}. --force drops them."
        )
    return papers + gone, earlier
