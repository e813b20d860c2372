"""Look at an exam before it is printed: one paper with its solution, or a document for a second examiner."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pypdf import PdfReader, PdfWriter
from pypdf.errors import PyPdfError

from mlexam.errors import MlexamError, suggestion
from mlexam.files.storage import writing
from mlexam.frozen.model import Paper
from mlexam.frozen.store import PAPERS, SOLUTIONS, ExamFolder
from mlexam.generator.exam_file import ExamFile, read_exam_file
from mlexam.generator.moderation import moderation_document
from mlexam.generator.papers import Printing, make_papers
from mlexam.generator.plan import Plan, plan_exam
from mlexam.generator.questions import PlannedQuestion
from mlexam.render import to_pdf
from mlexam.templates.catalogue import find_template, template_ids
from mlexam.templates.theory import Bank, folded

PREVIEW_SEED = "preview"
MODERATED_VARIANTS = 3
MAX_VARIANTS = 20

_CREATOR = "mlexam preview"


@dataclass(frozen=True)
class Preview:
    path: Path
    notices: tuple[str, ...]


def preview(
    source: Path | str | ExamFile,
    out: Path | str,
    *,
    question: int | None = None,
    variant: int = 1,
    moderation: bool = False,
    variants: int | None = None,
    force: bool = False,
) -> Preview:
    """Write one PDF for `source`: an exam file, or the id of a family or of a question in the bank.

    It holds a paper and its solution. With `moderation` it holds several `variants` of each question, with points,
    tolerances and rubrics. Nothing else is stored. `out` replaces an earlier preview, but another file only by `force`.
    """
    out = Path(out)
    if out.suffix.lower() != ".pdf":
        raise MlexamError(f"{out}: a preview is a PDF file, so end its name with .pdf.")
    if variants is not None and not (moderation and 1 <= variants <= MAX_VARIANTS):
        raise MlexamError(f"--variants goes with --moderation, and is from 1 to {MAX_VARIANTS}.")
    if out.exists() and not (force or _is_preview(out)):
        raise MlexamError(f"{out} already exists, and is not a preview. Choose another name, or use --force.")
    file = source if isinstance(source, ExamFile) else _exam_file(source)
    plan = plan_exam(file, file.settings.seed or PREVIEW_SEED)
    notices = plan.notices
    if not file.settings.seed and any(table.topic for table in file.questions):
        notices.append(
            f"{file.source.path} has no seed, so the papers will draw other questions by 'topic' than this preview. "
            "To keep the same ones, set a seed, or name them with 'bank'."
        )
    shown = plan.questions if question is None else _with_its_data(plan, question)
    names = [variant_name(variant + step) for step in range((variants or MODERATED_VARIANTS) if moderation else 1)]
    pdf = PdfWriter()
    with TemporaryDirectory(prefix="mlexam-") as scratch:
        if moderation:
            (path := Path(scratch, "moderation.pdf")).write_bytes(to_pdf(moderation_document(plan, shown, names)))
            pdf.append(path)
        else:
            for path in _paper_and_solution(plan, shown, names[0], Path(scratch)):
                pdf.append(path)
    pdf.add_metadata({"/Creator": _CREATOR, "/Title": plan.front.title})
    with writing(out) as stream:
        pdf.write(stream)
    return Preview(out, tuple(notices))


def variant_name(number: int) -> str:
    """No student has this id, so a preview shows nobody's data."""
    return f"preview {number}"


def _is_preview(path: Path) -> bool:
    with suppress(OSError, PyPdfError), path.open("rb") as file:
        return file.read(4) == b"%PDF" and getattr(PdfReader(file, strict=True).metadata, "creator", "") == _CREATOR
    return False


def _exam_file(source: Path | str) -> ExamFile:
    path, name = Path(source), folded(source)
    if path.suffix.lower() == ".toml" or path.is_file():
        return read_exam_file(path)
    if name in template_ids():
        return read_exam_file(path, f'title = "Preview"\n[[question]]\ntemplate = "{find_template(name).id}"')
    bank = Bank.load()
    ids = [each["id"] for topic in bank.topics() for each in bank.on_topic(topic)]
    if name not in ids:
        nearest = suggestion(name, [*template_ids(), *ids])
        raise MlexamError(f"'{source}' is no exam file, family or question of the bank. {nearest}")
    return read_exam_file(path, f'title = "Preview"\n[[question]]\nbank = "{name}"')


def _with_its_data(plan: Plan, number: int) -> list[PlannedQuestion]:
    if not 1 <= number <= len(plan.questions):
        raise MlexamError(f"{plan.file.source.path} has questions 1 to {len(plan.questions)}, so there is no {number}.")
    question = plan.questions[number - 1]
    earlier = question.frozen.data_from
    return [*(_with_its_data(plan, earlier.number) if earlier else ()), question]


def _paper_and_solution(plan: Plan, shown: Sequence[PlannedQuestion], name: str, scratch: Path) -> list[Path]:
    """By the code that makes real papers, so that the pages are the same."""
    exam = plan.frozen().model_copy(update={"questions": tuple(each.frozen for each in shown)})
    printing = Printing(ExamFolder(scratch), scratch, set(), "typst", pdf=True, solutions=True)
    list(make_papers(replace(plan, questions=tuple(shown)), exam, [Paper(id=name, variant=name)], printing, jobs=1))
    return [scratch / kind / f"{name}.pdf" for kind in (PAPERS, SOLUTIONS)]
