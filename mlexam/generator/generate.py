"""Make an exam's papers, solutions, key and frozen exam, or add to those already made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.roster import Roster, read_roster
from mlexam.files.storage import safe_file_name, write_atomically
from mlexam.frozen.model import FrozenExam, Paper
from mlexam.frozen.sheet import SheetLayout
from mlexam.frozen.store import (
    EXAM_FILE,
    EXTRA_FILE,
    GRID_FILE,
    KEY_FILE,
    PAPERS,
    PRINT_FILE,
    SOLUTIONS,
    ExamFolder,
    NewerRelease,
    holds_answers,
    save_exam,
)
from mlexam.generator.answer_files import empty_grid, key_csv
from mlexam.generator.changes import paper_changes, question_changes, setting_changes
from mlexam.generator.cohort import Cohort
from mlexam.generator.exam_file import ExamFile, read_exam_file
from mlexam.generator.papers import Printing, file_names, make_papers
from mlexam.generator.phrases import list_untranslated
from mlexam.generator.plan import Plan, plan_exam
from mlexam.generator.replacing import carry_over, keep_replaced, own_questions_can_stay, sat_papers, some_ids
from mlexam.generator.seeds import random_seed, seed_notices
from mlexam.progress import Progress, silent
from mlexam.render import Engine, merge_pdfs
from mlexam.sheets import extra_page


class WouldChangePapers(MlexamError):
    def __init__(self, folder: Path, changes: Sequence[str]) -> None:
        super().__init__(folder, changes)
        self.folder = folder
        self.listing = "; ".join(changes[:4]) + (f"; and {len(changes) - 4} more" if len(changes) > 4 else "")

    def __str__(self) -> str:
        return (
            f"this would change papers already made in {self.folder}: {self.listing}. If they are not printed yet, use "
            "--force. To add papers, repeat the options of the first run. To change only the marking, use marking.toml."
        )


@dataclass(frozen=True)
class Generated:
    """`papers` are the ids of all papers in `folder`, in print order, and `new` those that this run added.

    `solved` are those whose solutions it made.
    """

    folder: Path
    papers: tuple[str, ...]
    new: tuple[str, ...]
    roster_summary: str
    notices: tuple[str, ...]
    solved: tuple[str, ...] = ()


def generate(
    exam_file: Path | str,
    out: Path | str,
    *,
    roster: Path | str | Roster | None = None,
    count: int | None = None,
    versions: int | None = None,
    spares: int = 0,
    order_by: Sequence[str] = (),
    large_print: Sequence[str] = (),
    rename: Mapping[str, str] | None = None,
    names: bool = True,
    id_column: str | None = None,
    name_columns: Sequence[str] = (),
    encoding: str | None = None,
    engine: Engine = "typst",
    pdf: bool = True,
    solutions: bool = True,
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
    listed = read_roster(roster, id_column, name_columns, encoding) if isinstance(roster, Path | str) else roster
    cohort = Cohort(listed.students if listed else (), count or 0, spares, versions, order_by, large_print)
    folder = ExamFolder(Path(out), list(listed.notices) if listed else [])
    with folder.locked():
        stored = _stored_exam(folder, force)
        folder.notices.extend(seed_notices(file, folder, stored))
        earlier = stored and cohort.with_corrected_ids(stored, rename or {}, force, folder.notices)
        papers = cohort.papers(earlier.papers if earlier else (), deal_anew=force)
        if earlier is None:
            plan = plan_exam(file, file.settings.seed or random_seed(), names)
        elif force:
            plan, papers = _replacing(folder, earlier, file, names, papers)
        else:
            plan, papers = _adding(folder, earlier, file, names, papers, versions)
        unchanged = {paper.id for paper in stored.papers} if stored and not force else set()
        # A paper's files go unless it stays as it is. With no record of an earlier exam, those named like the new ones.
        staying = unchanged & {paper.id for paper in papers}
        outdated = [name for paper in (stored.papers if stored else papers) for name in _files(paper, staying)]
        outdated += [PRINT_FILE, EXTRA_FILE] * (not unchanged)
        with folder.staged(outdated) as stage:
            printing = Printing(folder, stage, staying, engine, pdf, solutions)
            solved = tuple(
                paper.id for paper in papers if any(SOLUTIONS in Path(n).parts for n in printing.lacks(paper))
            )
            exam = _make(plan, papers, earlier, printing, jobs, progress)
            if force and folder.has_exam:
                outdated += keep_replaced(folder, stage, earlier, exam)
            _write_class_files(plan, carry_over(folder, stage, earlier, exam), printing)
    ids = tuple(paper.id for paper in papers)
    new = tuple(id for id in ids if id not in unchanged)
    return Generated(folder.path, ids, new, listed.summary if listed else "", tuple(folder.notices), solved)


def _files(paper: Paper, staying: set[str]) -> list[str]:
    return [] if paper.id in staying else file_names(paper)


def _stored_exam(folder: ExamFolder, force: bool) -> FrozenExam | None:
    if not folder.has_exam:
        for name in () if force else (KEY_FILE, GRID_FILE, PRINT_FILE, EXTRA_FILE, PAPERS, SOLUTIONS):
            if (folder / name).exists():
                raise MlexamError(f"{folder} already has {name}, but no exam. Choose another folder, or use --force.")
        return None
    try:
        return folder.exam()
    except MlexamError as error:
        if not force or isinstance(error, NewerRelease):
            raise
    folder.notices.append(
        f"the {EXAM_FILE} in {folder} could not be read, and was replaced. Papers printed earlier fit the new keys "
        "only if the exam file sets the same seed and questions."
    )
    return None


def _adding(
    folder: ExamFolder, earlier: FrozenExam, file: ExamFile, names: bool, papers: list[Paper], versions: int | None
) -> tuple[Plan, list[Paper]]:
    """The folder's own questions, and all its papers. Refuses if any of them would change."""
    found = [*setting_changes(earlier, file, names), *question_changes(earlier, file), *paper_changes(earlier, papers)]
    if found:
        raise WouldChangePapers(folder.path, found)
    if (shared := len({paper.variant for paper in papers})) < min(versions or 0, len(papers)):
        folder.notices.append(
            f"the papers already made keep their versions, so there are {shared}. --force deals anew."
        )
    if unlisted := _unlisted(earlier, papers):
        folder.notices.append(
            f"kept the papers that this run does not list: {some_ids(unlisted)}. "
            "If you corrected an id, run again with --rename OLD NEW, so that the student keeps the same paper."
        )
    return replace(plan_exam(file, earlier.seed, names, earlier), front=earlier.front), papers + unlisted


def _replacing(
    folder: ExamFolder, earlier: FrozenExam, file: ExamFile, names: bool, papers: list[Paper]
) -> tuple[Plan, list[Paper]]:
    """With --force. The questions and data stay if the exam file still asks for them. So do papers that were sat."""
    sat = sat_papers(folder, earlier)
    if unlisted := [paper for paper in _unlisted(earlier, papers) if paper.id in sat]:
        folder.notices.append(f"kept the papers that this run does not list but that were sat: {some_ids(unlisted)}.")
    made = earlier if own_questions_can_stay(earlier, file, names, bool(sat)) else None
    return plan_exam(file, file.settings.seed or earlier.seed, names, made), papers + unlisted


def _unlisted(earlier: FrozenExam, papers: Sequence[Paper]) -> list[Paper]:
    listed = {paper.id for paper in papers}
    return [paper for paper in earlier.papers if paper.id not in listed]


def _make(
    plan: Plan, papers: list[Paper], earlier: FrozenExam | None, printing: Printing, jobs: int, progress: Progress
) -> FrozenExam:
    """Write the files that single papers lack, and return the whole exam."""
    notices = printing.folder.notices
    exam = plan.frozen()
    if earlier and _what_is_drawn(earlier) == _what_is_drawn(exam):
        # Sheets that are printed already go on scanning. Their fingerprints tell if the data has changed.
        exam = exam.model_copy(update={"id": earlier.id})
    sheets: dict[str, SheetLayout] = {}
    if earlier and (earlier.id, earlier.front.paper) == (exam.id, exam.front.paper):
        exam, sheets = exam.model_copy(update={"sheet": earlier.sheet}), dict(earlier.sheets)
    wanted = [paper for paper in papers if printing.lacks(paper)]
    variants = dict(plan.made.variants) if plan.made else {}
    if any(paper.variant not in variants for paper in wanted):
        notices += plan.notices
    if plan.front.phrases is not None:
        notices += filter(None, [list_untranslated(plan.file, plan.questions, printing.stage)])
    by_id = {paper.id: paper for paper in papers}
    for done, (paper, instances, layout, notice) in enumerate(make_papers(plan, exam, wanted, printing, jobs), 1):
        variants[paper.variant] = instances
        own = layout.fingerprint if layout and layout.edition > 1 else None
        if layout and own:
            sheets[own] = layout
        if paper.id not in printing.staying or (own and not paper.sheet and not exam.sheet):
            by_id[paper.id] = paper.model_copy(update={"sheet": own})
        notices += filter(None, [notice])
        progress("Making papers", done, len(wanted))
    if printing.pdf and exam.front.layout == "write-on" and (wanted or not (printing.folder / EXTRA_FILE).exists()):
        front = exam.front
        page, layout = extra_page(front.title, front.paper, exam.id, front.language, plan.file.settings.id_digits)
        write_atomically(printing.stage / EXTRA_FILE, printing.typeset(page))
        sheets[layout.fingerprint] = layout
    used = {paper.variant: variants[paper.variant] for paper in papers}
    sheets = dict(sorted(sheets.items()))
    return exam.model_copy(update={"papers": tuple(by_id.values()), "variants": used, "sheets": sheets})


def _what_is_drawn(exam: FrozenExam) -> object:
    return exam.seed, [(each.id, each.options, each.given, [part.id for part in each.parts]) for each in exam.questions]


def _write_class_files(plan: Plan, exam: FrozenExam, printing: Printing) -> None:
    folder, stage = printing.folder, printing.stage
    has_new_papers = len(exam.papers) > len(printing.staying)
    write_atomically(stage / KEY_FILE, key_csv(exam))
    if has_new_papers or not holds_answers(folder / GRID_FILE):
        write_atomically(stage / GRID_FILE, empty_grid(exam))
    if plan.logo:
        write_atomically(stage / PAPERS / plan.logo.filename, plan.logo.data)
    if plan.logo and printing.solutions:
        write_atomically(stage / SOLUTIONS / plan.logo.filename, plan.logo.data)
    if printing.pdf:
        names = (f"{PAPERS}/{safe_file_name(paper.id)}.pdf" for paper in exam.papers)
        merge_pdfs((stage / name if (stage / name).exists() else folder / name for name in names), stage / PRINT_FILE)
    elif printing.staying and has_new_papers and (folder / PRINT_FILE).exists():
        folder.notices.append(f"{PRINT_FILE} lacks the new papers. Run again without --no-pdf to add them.")
    save_exam(exam, stage)
