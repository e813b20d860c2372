"""The files that hold answers: the key, the empty grid, and each student's text form."""

import datetime
import io
from collections.abc import Iterator, Sequence

import xlsxwriter

from mlexam.core.kinds.widgets import PickMany, PickOne
from mlexam.files.answers.fingerprints import STAMP
from mlexam.files.tables import csv_text
from mlexam.frozen.model import Front, FrozenExam, Paper
from mlexam.generator.plan import EXAM_WORDS
from mlexam.render import PaperQuestion, line_text

# Any fixed date makes the workbook's bytes repeat.
_CREATED = datetime.datetime(2000, 1, 1)


def key_csv(exam: FrozenExam) -> str:
    return csv_text([["student", *exam.labels], *([paper.id, *_keys(exam, paper)] for paper in exam.papers)])


def _keys(exam: FrozenExam, paper: Paper) -> Iterator[str]:
    for question, instance in zip(exam.questions, exam.variants[paper.variant], strict=True):
        yield from instance.written_keys(question, exam.front.language).values()


def empty_grid(exam: FrozenExam) -> bytes:
    """Every cell is formatted as text, so that 3/4 does not become a date and 0012345 keeps its zeros."""
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        for number, (paper_id, fingerprint) in enumerate(exam.fingerprints.items(), 1):
            book.set_custom_property(f"mlexam {number}", f"{STAMP}{fingerprint} {paper_id}", "text")
        sheet = book.add_worksheet("Answers")
        text, heading = book.add_format({"num_format": "@"}), book.add_format({"num_format": "@", "bold": True})
        sheet.set_column(0, 0, 18, text)
        sheet.set_column(1, len(exam.labels), 12, text)
        sheet.freeze_panes(1, 1)
        for column, label in enumerate(["student", *exam.labels]):
            sheet.write_string(0, column, label, heading)
        for row, paper in enumerate(exam.papers, 1):
            sheet.write_string(row, 0, paper.id, text)
    return output.getvalue()


def text_form(front: Front, paper: Paper, fingerprint: str, questions: Sequence[PaperQuestion]) -> str:
    def comment(text: str) -> str:
        return "# " + " ".join(text.split())

    instruction = front.language.say(EXAM_WORDS, "form")
    lines = [comment(front.title), comment(instruction), comment(STAMP + fingerprint), f"student: {paper.id}"]
    for question in questions:
        for part in question.parts:
            options = f": {' / '.join(part.widget.options)}" if isinstance(part.widget, PickOne | PickMany) else ""
            lines += "", comment(f"{line_text(part.prompt)} ({part.request}{options})"), f"{part.label}: "
    return "\n".join(lines) + "\n"
