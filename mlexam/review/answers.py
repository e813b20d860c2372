"""One student's answer to one part, as the pages show it, and the lists that they go through."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path

from mlexam.core.document import Blocks, paragraphs
from mlexam.core.kinds.widgets import Writing
from mlexam.core.options import value_of
from mlexam.core.steps import Rubric
from mlexam.core.typed import is_blank
from mlexam.core.wording.solution import model_drawing
from mlexam.errors import MlexamError
from mlexam.frozen.model import Instance
from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import PartMark
from mlexam.grader.overrides import Override
from mlexam.grader.rubric import awarded, for_paper, with_ticks
from mlexam.grader.scheme import PartScheme, QuestionScheme
from mlexam.grader.scripts import DOUBTFUL, UNCHECKED, decimal_mark_of, question_verdicts
from mlexam.grader.stored_marks import digest_of
from mlexam.grader.totals import NOT_CHOSEN
from mlexam.render.problems import Presentation
from mlexam.render.sheets import SolvedQuestion
from mlexam.review.history import author, version
from mlexam.review.overlay import Overlay, overlay
from mlexam.review.queue import is_unconfirmed, queue_order
from mlexam.review.session import ReviewSession, StudentRecord
from mlexam.scan.store import Store


@dataclass(frozen=True)
class Answer:
    session: ReviewSession
    script: StudentRecord
    label: str

    @property
    def key(self) -> tuple[str, str]:
        return self.script.handle, self.label

    @property
    def part(self) -> PartScheme:
        if self.label not in self.session.scheme.parts:
            raise MlexamError(f"The exam has no part '{self.label}'.")
        return self.session.scheme.parts[self.label]

    @cached_property
    def question(self) -> QuestionScheme:
        return next(each for each in self.session.scheme.questions if any(part is self.part for part in each.parts))

    @property
    def instance(self) -> Instance:
        return self.session.scheme.instance(self.question, self.script.submission.variants)

    @property
    def prompt(self) -> str:
        return self.instance.prompts[self.question.parts.index(self.part)]

    @property
    def wording(self) -> Blocks:
        """The question and this part's prompt, with their formulas, tables and pictures if the template is at hand."""
        if not (solved := self.solved):
            return ()
        printed = solved.question.parts[self.question.parts.index(self.part)]
        return *solved.question.statement, *paragraphs(printed.prompt), *printed.below_once_answered

    @property
    def rubric(self) -> Rubric:
        return for_paper(self.part, self.session.scheme, self.script.submission.variants).rubric

    @property
    def request(self) -> str:
        return self.part.request(self.session.scheme.exam.front.language)

    @cached_property
    def solved(self) -> SolvedQuestion | None:
        """None where the template is not at hand, or cannot be trusted."""
        problem = self.question.problem(self.instance)
        presentation = Presentation.of(self.question.question, self.session.scheme.exam.front.language)
        return presentation.solved(problem) if problem else None

    def overlay(self, drawing: Blocks) -> Overlay | None:
        solved = self.solved
        return overlay(solved.question.parts[self.question.parts.index(self.part)].canvas, drawing) if solved else None

    def drawings(self) -> tuple[Blocks, Blocks | None]:
        """The right drawing, and the one that follows from the student's wrong answers.

        The second is empty if it would be the same, and None if those answers cannot be drawn.
        """
        scheme, submission = self.session.scheme, self.script.submission
        if (problem := self.question.problem(self.instance)) is None:
            return (), ()
        draw = partial(
            model_drawing, problem, self.part.id, self.question.question.language(scheme.exam.front.language)
        )
        verdicts = question_verdicts(scheme, self.question, submission, decimal_mark_of(scheme, submission)).verdicts
        earlier = [
            part for part in self.question.parts if part.id in self.part.needs and verdicts[part.id].value is not None
        ]
        right = draw({})
        if all(verdicts[part.id].status is Status.CORRECT for part in earlier):
            return right, ()
        own = {problem.nodes[part.id]: value_of(problem, part, verdicts[part.id].value) for part in earlier}
        try:
            followed = draw(own)
        except Exception:  # A template's figure can fail in any way on values that no solver gives.
            return right, None
        return right, () if followed == right else followed

    @property
    def is_open(self) -> bool:
        return not self.part.kind.automatic

    @property
    def mark(self) -> PartMark | None:
        return self.script.marks.parts[self.label] if self.script.marks else None

    @property
    def decision(self) -> Override | None:
        """The one in force, if any. An answer that was typed in is the script, and no decision."""
        row = self.row
        return row if row and (row.gives_points or row.reason or self.label in self.script.submission.answers) else None

    @property
    def row(self) -> Override | None:
        row = self.script.submission.overrides.get(self.label)
        return row and with_ticks(row, self.part)

    @property
    def author(self) -> str:
        return author(self.row) if self.row else ""

    @property
    def given_points(self) -> Fraction | None:
        return awarded(self.row, self.part) if self.row else None

    @property
    def seen(self) -> str:
        """A page sends this back with a decision, which shows whether the answer has changed since."""
        return digest_of(self.written, str(version(self.session.rows(*self.key))))

    @property
    def takes_lines(self) -> bool:
        widget = self.part.kind.widget()
        return isinstance(widget, Writing) and widget.lines > 1

    @property
    def is_in_review(self) -> bool:
        return self.mark is not None and self.mark.status == Status.REVIEW

    @property
    def is_unconfirmed(self) -> bool:
        return is_unconfirmed(self.script.submission, self.label)

    @property
    def is_given(self) -> bool:
        return self.label in self.script.submission.answers or self.row is not None

    @property
    def written(self) -> str:
        """What was handed in, without the scanner's flag."""
        text = self.script.submission.answers.get(self.label, "")
        return text[1:] if self.script.submission.scanned and text.startswith((DOUBTFUL, UNCHECKED)) else text

    @property
    def reading(self) -> str:
        """What is marked, on one line unless it takes more. A blank is `-`, and an unknown reading is empty."""
        text = (self.row and self.row.reading) or self.written
        is_plain_blank = not text and self.script.submission.answers.get(self.label) == ""
        if text and self.takes_lines:
            return text.strip("\r\n").replace("\r", "")
        return "-" if is_plain_blank else "; ".join(filter(None, map(str.strip, text.splitlines())))

    @property
    def crop(self) -> Path | None:
        path = Store(self.session.folder).crop(self.script.sheet, self.label) if self.script.sheet else None
        return path if path and path.is_file() else None

    @property
    def comments(self) -> list[str]:
        """Those that the class has been given on this part, the oldest first, so that each keeps its key."""
        rows = (script.submission.overrides.get(self.label) for script in self.session.scripts.values())
        dated = sorted(
            (row.signature.when if row.signature else "", with_ticks(row, self.part).reason) for row in rows if row
        )
        return list(dict.fromkeys(comment for _, comment in dated if comment))

    @property
    def siblings(self) -> list["Answer"]:
        return answers_to(self.session, self.script, self.question)


def answers_to(session: ReviewSession, script: StudentRecord, question: QuestionScheme) -> list[Answer]:
    return [Answer(session, script, part.label) for part in question.parts]


def queued(session: ReviewSession) -> list[Answer]:
    """One part at a time, across the class."""
    by_label: dict[str, list[Answer]] = {label: [] for label in queue_order(session.scheme)}
    for script in session.scripts.values():
        for label in script.waiting:
            by_label[label].append(Answer(session, script, label))
    return [answer for answers in by_label.values() for answer in answers]


def open_answers(session: ReviewSession) -> dict[str, list[Answer]]:
    """For each open part, the answers that may not be blank, in an order that tells nothing of whose they are.

    Drawings that were not scanned come in the order of the papers, since the marker has those in a pile.
    """
    as_printed = [script for script in session.scripts.values() if script.marks]
    scripts = sorted(as_printed, key=lambda script: script.handle)
    is_scanned = any(script.sheet for script in scripts)
    return {
        label: [
            Answer(session, script, label)
            for script in (as_printed if part.kind.on_paper and not is_scanned else scripts)
            if part.kind.on_paper
            or label in script.submission.overrides
            or (script.marks and script.marks.parts[label].status == Status.REVIEW)
            or not is_blank(script.submission.answers.get(label, ""))
            if script.marks and script.marks.parts[label].rule != NOT_CHOSEN
        ]
        for label, part in session.scheme.parts.items()
        if not (part.kind.automatic or part.is_fixed)
    }


def scanned_answers(session: ReviewSession, label: str) -> list[Answer]:
    """In an order that tells nothing of whose they are."""
    scripts = sorted((script for script in session.scripts.values() if script.sheet), key=lambda script: script.handle)
    return [Answer(session, script, label) for script in scripts]


def doubtful_readings(session: ReviewSession) -> dict[str, list[Answer]]:
    """For each part that the scanner reads, if anything was scanned."""
    if not any(script.sheet for script in session.scripts.values()):
        return {}
    parts: dict[str, list[Answer]] = {
        label: [] for label in queue_order(session.scheme) if session.scheme.parts[label].kind.automatic
    }
    for answer in queued(session):
        if answer.is_unconfirmed and answer.crop:
            parts[answer.label].append(answer)
    return parts
