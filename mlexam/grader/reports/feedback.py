"""One student's feedback, made from that student's marks and data alone."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from mlexam.core.document import Paragraph, Text
from mlexam.frozen.model import Instance
from mlexam.grader.formulas import typeset
from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import PartMark, StudentMarks
from mlexam.grader.reports import FeedbackFormat
from mlexam.grader.scheme import QuestionScheme, Scheme
from mlexam.grader.scripts import DOUBTFUL, UNCHECKED
from mlexam.render import (
    Cover,
    MarkedPart,
    MarkedQuestion,
    MarkedScript,
    Picture,
    Style,
    feedback_document,
    printable,
    to_html,
    to_pdf,
)
from mlexam.render.feedback_words import FEEDBACK_WORDS
from mlexam.render.problems import Presentation

_CROP_SCALE = 0.8
_LONG_WORD = re.compile(r"\S{40}(?=\S)")


@dataclass(frozen=True)
class Recipient:
    """`instances` are the questions that the student sat, and `crops` PNG files by label."""

    marks: StudentMarks
    instances: tuple[Instance, ...]
    scanned: bool
    crops: Mapping[str, bytes]
    large_print: bool


@dataclass(frozen=True)
class Feedback:
    scheme: Scheme
    recipient: Recipient
    format: FeedbackFormat

    def content(self) -> bytes:
        front, marks = self.scheme.exam.front, self.recipient.marks
        questions = tuple(map(self._question, self.scheme.questions, self.recipient.instances))
        student, name, grade = map(self._shown, (marks.id, marks.name, marks.grade or ""))
        document = feedback_document(
            Cover(front.title, front.institution, front.course),
            MarkedScript(student, name, marks.points, marks.max_points, grade, questions),
            Style(front.paper, self.recipient.large_print, front.language),
        )
        return to_pdf(document) if self.format == "pdf" else to_html(document).encode()

    def _question(self, scheme: QuestionScheme, instance: Instance) -> MarkedQuestion:
        question, language = scheme.question, self.scheme.exam.front.language
        problem, keys = scheme.problem(instance), scheme.keys(instance)
        # Where the template cannot be trusted, the frozen plain text still says what was asked.
        solved = Presentation.of(question, language).solved(problem) if problem else None
        plain = tuple(Paragraph((Text(line),)) for line in instance.text.splitlines() if line.strip())
        parts = []
        for position, part in enumerate(scheme.parts):
            label = part.label
            mark = self.recipient.marks.parts[label]
            key = keys[part.id]
            parts.append(
                MarkedPart(
                    label,
                    solved.question.parts[position].prompt if solved else (Text(instance.prompts[position]),),
                    self._shown(self._answer(mark)),
                    part.kind.show(key, part.accuracy.precision, language) if part.kind.automatic else typeset(key),
                    self._shown(mark.reason),
                    None if mark.status == Status.REVIEW else mark.points,
                    mark.max_points,
                    self._crop(label),
                )
            )
        return MarkedQuestion(
            question.number,
            question.title,
            solved.question.statement if solved else plain,
            tuple(parts),
            solved.steps if solved else (),
            question.id not in self.recipient.marks.not_counted,
            tuple(part.label for part in scheme.parts if part.key is not None),
        )

    def _answer(self, mark: PartMark) -> str:
        """What was typed, or else how the handwriting was read in the end."""
        if not self.recipient.scanned:
            return mark.typed
        return mark.reading or mark.typed.removeprefix(DOUBTFUL).removeprefix(UNCHECKED)

    def _crop(self, label: str) -> Picture | None:
        exam = self.scheme.exam
        if not exam.sheet or label not in self.recipient.crops:
            return None
        width = next(slot.frame.width for slot in exam.sheet.slots if slot.label == label)
        description = exam.front.language.say(FEEDBACK_WORDS, "feedback_crop", part=label)
        return Picture(self.recipient.crops[label], _CROP_SCALE * width, description)

    def _shown(self, text: str) -> str:
        """Whatever a student typed must fit on the page, and a character that no font has must not stop the PDF."""
        if self.format != "pdf":
            return text
        if not printable(text, "typst"):
            text = "".join(one if printable(one, "typst") else f"[U+{ord(one):04X}]" for one in text)
        return _LONG_WORD.sub(r"\g<0> ", text)
