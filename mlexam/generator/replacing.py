"""What stays of an exam when its papers are made again."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.answers import read_scripts
from mlexam.files.identity import Directory
from mlexam.files.tables import read_tables
from mlexam.frozen.model import FrozenExam, Paper, Record
from mlexam.frozen.reopen import Reopened
from mlexam.frozen.store import (
    OVERRIDES_FILE,
    PAPERS,
    RESULTS,
    SCANNED_FILE,
    ExamFolder,
    holds_answers,
    read_stored,
)
from mlexam.generator.changes import question_changes, setting_changes
from mlexam.generator.exam_file import ExamFile

# The parts of a question are stored in the exam's language.
_SETTINGS_OF_QUESTIONS = {
    "the seed",
    "the sections",
    *(f"the setting '{n}'" for n in ("words", "phrases", "decimal_mark", "avoid")),
}


class _Marked(Record, extra="ignore"):
    paper: str


class _Marks(Record, extra="ignore"):
    students: list[_Marked]


def sat_papers(folder: ExamFolder, exam: FrozenExam) -> set[str]:
    """The ids of the papers for which the folder has answers, marks or decisions. All, if such a file is unreadable."""
    typed = filter(holds_answers, [*folder.path.glob("answers*.xlsx"), *(folder / PAPERS).glob("*.txt")])
    scanned, overrides, marks = folder / SCANNED_FILE, folder / OVERRIDES_FILE, folder / RESULTS / "marks.json"
    try:
        scripts = read_scripts([*typed, *filter(Path.is_file, [scanned])], exam.labels).scripts
        names = [script.paper or script.student for script in scripts]
        if overrides.is_file():
            names += (cell for table in read_tables(overrides) for row in table.rows for cell in row.cells)
        if marks.is_file():
            names += (student.paper for student in read_stored(marks, _Marks, "").students)
    except MlexamError:
        return {paper.id for paper in exam.papers}
    directory = Directory({paper.id: paper.aliases for paper in exam.papers})
    return {paper for name in set(names) for paper in directory.find(name).students}


def some_ids(papers: Sequence[Paper]) -> str:
    return ", ".join(paper.id for paper in papers[:3]) + f" and {len(papers) - 3} more" * (len(papers) > 3)


def own_questions_can_stay(exam: FrozenExam, file: ExamFile, names: bool, is_sat: bool) -> bool:
    """Until an exam is sat, a lecturer may still be working on the Python templates in it."""
    if _SETTINGS_OF_QUESTIONS.intersection(setting_changes(exam, file, names)) or any(question_changes(exam, file)):
        return False
    if not is_sat and any(question.file for question in exam.questions):
        return False
    reopened = [Reopened.of(question, file.template_files) for question in exam.questions]
    return all(all(map(Reopened.problem, reopened, instances)) for instances in exam.variants.values())


def keep_replaced(folder: ExamFolder, stage: Path, earlier: FrozenExam | None, exam: FrozenExam) -> list[str]:
    """Stage the earlier exam as a folder of its own under `replaced/`. Returns the files that must not stay."""
    if earlier and earlier.model_dump_json() == exam.model_dump_json():
        return []
    now = exam.fingerprints
    changed = [id for id, old in earlier.fingerprints.items() if now.get(id, old) != old] if earlier else []
    still_fit = earlier and not changed and (earlier.id, earlier.front.paper) == (exam.id, exam.front.paper)
    home = folder.keep_exam(stage, with_marking=not still_fit)
    # Papers may have been printed and sat although the folder has no answers yet.
    remedy = f"The earlier exam is kept in {home}: to mark or scan its papers, name that folder in place of {folder}."
    if earlier and not still_fit:
        which = "papers that were sat" if sat_papers(folder, earlier) else "the papers"
        folder.notices.append(f"{which} now have other {'data' if changed else 'answer sheets'}. {remedy}")
    elif earlier and (dropped := [paper for paper in earlier.papers if paper.id not in now]):
        folder.notices.append(
            f"dropped the papers of {some_ids(dropped)}. A student who is listed under a new id has new data. {remedy}"
        )
    return [SCANNED_FILE] if changed or not earlier else []


def carry_over(folder: ExamFolder, stage: Path, earlier: FrozenExam | None, exam: FrozenExam) -> FrozenExam:
    """`exam`, in which a paper that has kept its data also keeps its scanned sheets."""
    before, now = earlier.fingerprints if earlier else {}, exam.fingerprints
    papers = []
    for paper in exam.papers:
        is_same = before.get(paper.id) == now[paper.id]
        papers.append(paper if is_same else paper.model_copy(update={"coded_by_id": False}))
        if is_same and paper.former_ids and not folder.crops(paper.id).exists():
            for crops in filter(Path.is_dir, map(folder.crops, paper.former_ids)):
                shutil.copytree(crops, ExamFolder(stage).crops(paper.id), dirs_exist_ok=True)
    return exam.model_copy(update={"papers": tuple(papers)})
