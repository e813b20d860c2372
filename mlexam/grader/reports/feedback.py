"""One student's feedback, made from that student's marks and data alone.

The marks come first and the worked solutions last, so the short form is the same without its end.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import floor
from typing import SupportsFloat

from mlexam.core.document import Blocks, Bullets, Line, Paragraph, Picture, Table, Text
from mlexam.core.figure import Colour
from mlexam.core.wording.spans import typeset
from mlexam.frozen.model import Instance
from mlexam.grader.formulas import readable
from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import PartMark, StudentMarks
from mlexam.grader.reports import FeedbackFormat
from mlexam.grader.reports.marked_script import Remark, marked_page
from mlexam.grader.scanned_scripts import ScriptPicture
from mlexam.grader.scheme import PartScheme, QuestionScheme, Scheme
from mlexam.grader.scripts import DOUBTFUL, UNCHECKED
from mlexam.render import printable, to_pdf
from mlexam.render.compose import working_by_part
from mlexam.render.feedback_words import FEEDBACK_WORDS, REASON_WORDS
from mlexam.render.html import to_html
from mlexam.render.page import Document, Heading, Keep, PageBlock, PageBreak, Region, Title
from mlexam.render.problems import Presentation
from mlexam.render.sheets import SHEET_WORDS, SolvedQuestion

_WORDS = SHEET_WORDS | FEEDBACK_WORDS | REASON_WORDS
_SIGNS = {"all": "✓", "some": "◐", "none": "✗", "waiting": "?", "dropped": "–"}
_INKS: dict[str, Colour] = {"all": "green", "none": "orange"}
_CROP_SCALE = 0.8
_LONG_ANSWER = 400
_LONG_WORD = re.compile(r"\S{40}(?=\S)")
_GAP = "\u00a0\u00a0"


@dataclass(frozen=True)
class Recipient:
    """`instances` are the questions that the student sat, and `crops` PNG files by label.

    `pages` are those of the scanned script, each with its JPEG file.
    """

    marks: StudentMarks
    instances: tuple[Instance, ...]
    scanned: bool
    crops: Mapping[str, bytes]
    large_print: bool
    pages: tuple[tuple[ScriptPicture, bytes], ...] = ()


class Feedback:
    """It names no paper, since the paper that a student sat may bear another student's id."""

    def __init__(self, scheme: Scheme, recipient: Recipient, format: FeedbackFormat) -> None:
        self.scheme, self.recipient, self.format = scheme, recipient, format
        self.is_short = format in ("short", "script")
        self.marks, self.language = recipient.marks, scheme.exam.front.language

    def content(self) -> bytes:
        front, student = self.scheme.exam.front, self._shown(self.marks.id)
        marking = self._say("feedback_provisional") if self.marks.provisional else ""
        whose = " · ".join(filter(None, (student, self._shown(self.marks.name))))
        issuer = tuple(filter(None, (front.institution, front.course)))
        blocks: list[PageBlock] = [Title(f"{front.title}: {self._say('feedback')}", issuer, (whose,))]
        blocks += *self._result(marking), *self._changes(), Region(tuple(self._losses()), "lost", "lost")
        blocks += (self._marked_page(page, jpeg) for page, jpeg in self.recipient.pages)
        working: list[PageBlock] = [PageBreak(), Heading((Text(self._say("feedback_solution")),), 1)]
        working += self._link("feedback_print_all", "solutions")
        for question, instance in zip(self.scheme.questions, self.recipient.instances, strict=True):
            problem = question.problem(instance)
            solved = Presentation.of(question.question, self.language).solved(problem) if problem else None
            blocks.append(
                Region(tuple(self._question(question, instance, solved)), f"question-{question.question.number}")
            )
            working += self._working(question, instance, solved)
        if not self.is_short:
            blocks.append(Region(tuple(working), "solutions"))
        pages = self._say("page"), front.paper, self.recipient.large_print
        document = Document(front.title, tuple(blocks), student, marking, *pages, language=self.language.code)
        return to_html(document).encode() if self.format == "html" else to_pdf(document)

    def _result(self, marking: str) -> Iterator[PageBlock]:
        marks, boundaries = self.marks, self.scheme.amendments.boundaries
        total = self._out_of(marks.points, marks.max_points, "feedback_total")
        # Rounded down, so that it never shows a boundary that was missed.
        tenths = floor(round(1000 * marks.points / marks.max_points, 6)) if marks.max_points else None
        percent = "" if tenths is None else self._say("feedback_percent", percent=self._number(tenths / 10))
        grade = marks.grade and self._say("feedback_grade", grade=self._shown(marks.grade))
        yield Heading((Text(" · ".join(filter(None, (total, percent, grade)))),), 1)
        if waiting := [label for label, mark in marks.parts.items() if mark.status == Status.REVIEW]:
            yield Paragraph(
                (Text(f"{marking} ", bold=True), Text(self._say("feedback_waiting", parts=", ".join(waiting))))
            )
        if sum(points for id, points in marks.questions.items() if id not in marks.not_counted) < 0:
            yield self._paragraph("feedback_total_not_below_zero")
        if boundaries:
            ranked = sorted(boundaries.items(), key=lambda pair: -pair[1])
            limits = (self._say("feedback_boundary", grade=name, percent=self._number(limit)) for name, limit in ranked)
            yield self._paragraph("feedback_boundaries", boundaries=self.language.separator.join(limits))
        if marks.earlier_points is not None:
            yield self._paragraph("feedback_earlier", points=self._number(marks.earlier_points))

    def _changes(self) -> Iterator[PageBlock]:
        """What `marking.toml` changed for everyone, with the lecturer's reasons."""
        general = self.scheme.amendments.reason
        changed: defaultdict[str, list[str]] = defaultdict(list)
        for question in self.scheme.questions:
            for part in question.parts:
                sentences = [
                    *map(self._say, _changes_to(part, question)),
                    self._why(part.reason * (part.reason != general)),
                ]
                if text := " ".join(sentences).strip():
                    changed[text].append(part.label)
        if changed or general:
            yield Heading((Text(self._say("feedback_changes")),), 3)
        if general:
            yield Paragraph((Text(self._why(general)),))
        for text, labels in changed.items():
            yield Paragraph((Text(f"{', '.join(labels)}: ", bold=True), Text(text)))

    def _losses(self) -> Iterator[PageBlock]:
        rows = []
        for question in self.scheme.questions:
            counted = question.question.id not in self.marks.not_counted
            links: list[Text] = []
            losses = self.marks.lost(question.question.id, [part.label for part in question.parts])
            for label in losses if counted else ():
                mark = self.marks.parts[label]
                if (outcome := _outcome(mark)) not in ("all", "dropped"):
                    lost = "?" if outcome == "waiting" else f"−{self._number(losses[label])}"
                    links += Text(f"{label}\u00a0({lost})", link=f"part-{label}"), Text(" ")
            name = Text(self._title(question), link=f"question-{question.question.number}")
            rows.append(((name,), (Text(self._score(question)),), tuple(links)))
        is_perfect = not any(links for *_, links in rows)
        yield Heading((Text(self._say("feedback_nothing_lost" if is_perfect else "feedback_lost")),), 3)
        yield Table((), tuple(row[:2] if is_perfect else row for row in rows), row_headers=True)
        yield self._paragraph("feedback_signs")

    @cached_property
    def _unanswered_choices(self) -> set[str]:
        """The labels of the blank parts in questions that do not count."""
        questions = (each for each in self.scheme.questions if each.question.id in self.marks.not_counted)
        labels = (part.label for each in questions for part in each.parts)
        return {label for label in labels if self.marks.parts[label].status == Status.BLANK}

    def _marked_page(self, page: ScriptPicture, jpeg: bytes) -> PageBlock:
        remarks = {}
        for label in page.places:
            mark = self.marks.parts[label]
            outcome = "dropped" if label in self._unanswered_choices else _outcome(mark)
            points = f"{self._number(mark.points)}/{self._number(mark.max_points)}"
            comment = "" if mark.reason == self._say("reason_correct") else self._shown(mark.reason)
            score = _SIGNS[outcome] if outcome in ("waiting", "dropped") else f"{_SIGNS[outcome]} {points}"
            remarks[label] = Remark(score, _INKS.get(outcome, "blue"), comment)
        return marked_page(page, jpeg, remarks, self.scheme.exam.front.paper)

    def _question(
        self, question: QuestionScheme, instance: Instance, solved: SolvedQuestion | None
    ) -> Iterator[PageBlock]:
        heading = Heading((Text(self._title(question)),), 2, self._score(question))
        # Without a prompt, as in a theory question, only the statement says what was asked.
        yield Keep((heading, *_statement(instance, solved))) if not all(instance.prompts) else heading
        keys = question.keys(instance)
        for position, part in enumerate(question.parts):
            prompt = solved.question.parts[position].prompt if solved else (Text(instance.prompts[position]),)
            below = solved.question.parts[position].below_once_answered if solved else ()
            key, precision = keys[part.id], part.accuracy.precision
            shown = part.kind.show(key, precision, self.language) if part.kind.automatic else typeset(key)
            link = self._link("feedback_to_step", f"step-{part.label}") if solved else ()
            counted = question.question.id not in self.marks.not_counted
            style = f"part {_outcome(self.marks.parts[part.label]) if counted else 'dropped'}"
            yield Region((*self._part(part, prompt, below, shown), *link), f"part-{part.label}", style)
        points = sum(self.marks.parts[part.label].points for part in question.parts)
        if round(points, 6) < 0 == self.marks.questions[question.question.id]:
            yield self._paragraph("feedback_not_below_zero", points=self._number(points))
        yield from self._link("feedback_top", "lost")

    def _part(self, part: PartScheme, prompt: Line, below: Blocks, key: Line) -> list[PageBlock]:
        mark, crop = self.marks.parts[part.label], self._crop(part.label)
        outcome, typed = _outcome(mark), self._shown(self._answer(mark))
        score = self._say("feedback_unchecked") if outcome == "waiting" else self._out_of(mark.points, mark.max_points)
        name = Text(f"{_SIGNS[outcome]}\u00a0{part.label}{_GAP}", bold=True)
        reason = f"{self._shown(mark.reason)} {self._why(part.reason)}".strip()
        if self.is_short and reason == self._say("reason_correct"):
            return [Paragraph((name, *prompt, Text(f"{': ' * bool(prompt)}{typed} ({score})")))]
        opening: tuple[PageBlock, ...] = (Heading((name, *prompt), 3, score), *below, *filter(None, [crop]))
        yours = self._say("feedback_scanned" if crop else "feedback_answer")
        lines: tuple[Line, ...] = key, (Text(reason),)
        labels: tuple[str, ...] = self._say("feedback_key"), self._say("feedback_reason")
        if len(typed) > _LONG_ANSWER:
            # Only paragraphs can run on to another page.
            return [*opening, Paragraph((Text(yours, bold=True),)), *_paragraphs(typed), Bullets(lines, labels)]
        is_handwritten = crop or part.kind.on_paper or (self.recipient.scanned and mark.status != Status.BLANK)
        if typed or not is_handwritten:
            lines, labels = ((Text(typed or "–"),), *lines), (yours, *labels)
        if self.is_short:
            run = (
                (Text(f"{label}: ", italic=True), *line, Text(_GAP + " "))
                for label, line in zip(labels, lines, strict=True)
            )
            return [Keep((*opening, Paragraph(sum(run, ()))))]
        return [Keep((*opening, Bullets(lines, labels)))]

    def _working(
        self, question: QuestionScheme, instance: Instance, solved: SolvedQuestion | None
    ) -> Iterator[PageBlock]:
        yield Keep((Heading((Text(self._title(question)),), 2), *_statement(instance, solved)))
        if not solved:
            yield self._paragraph("feedback_unsolved")
            return
        if rekeyed := [part.label for part in question.parts if part.key is not None]:
            yield self._paragraph("feedback_rekeyed", parts=", ".join(rekeyed))
        for label, blocks in working_by_part(solved.steps):
            if label:
                yield Region((*blocks, *self._link("feedback_back", f"part-{label}")), f"step-{label}")
            else:
                yield from blocks

    def _title(self, question: QuestionScheme) -> str:
        return ": ".join(
            filter(None, (self._say("question", number=question.question.number), question.question.title))
        )

    def _score(self, question: QuestionScheme) -> str:
        score = self._out_of(self.marks.questions[question.question.id], question.points)
        if any(self.marks.parts[part.label].status == Status.REVIEW for part in question.parts):
            return f"{score} ({self._say('feedback_unchecked')})"
        return (
            f"{score} ({self._say('feedback_not_counted')})"
            if question.question.id in self.marks.not_counted
            else score
        )

    def _why(self, reason: str) -> str:
        return reason and self._say("feedback_why", reason=self._shown(readable(reason)))

    def _link(self, words: str, anchor: str) -> tuple[PageBlock, ...]:
        link = Paragraph((Text(self._say(words), link=anchor),))
        return (Region((link,), style="link"),) if self.format == "html" else ()

    def _say(self, id: str, /, **fields: object) -> str:
        return self.language.say(_WORDS, id, **fields)

    def _paragraph(self, id: str, /, **fields: object) -> Paragraph:
        return Paragraph((Text(self._say(id, **fields)),))

    def _number(self, number: SupportsFloat) -> str:
        return f"{round(float(number), 2):g}".replace(".", self.language.decimal_mark).replace("-", "−")

    def _out_of(self, points: SupportsFloat, max_points: SupportsFloat, id: str = "feedback_points") -> str:
        return self._say(id, points=self._number(points), max_points=self._number(max_points))

    def _answer(self, mark: PartMark) -> str:
        """What was typed, or else how the handwriting was read in the end."""
        if not self.recipient.scanned:
            return mark.typed
        return mark.reading or mark.typed.removeprefix(DOUBTFUL).removeprefix(UNCHECKED)

    def _crop(self, label: str) -> Picture | None:
        slots = (slot for layout in self.scheme.exam.layouts for slot in layout.slots if slot.label == label)
        if label not in self.recipient.crops or (slot := next(slots, None)) is None:
            return None
        description = self._say("feedback_crop", part=label)
        return Picture(self.recipient.crops[label], _CROP_SCALE * slot.frame.width, description)

    def _shown(self, text: str) -> str:
        """Whatever a student typed must fit on the page, and a character that no font has must not stop the PDF."""
        if self.format == "html":
            return text
        if not printable(text, "typst"):
            text = "".join(one if printable(one, "typst") else f"[U+{ord(one):04X}]" for one in text)
        return _LONG_WORD.sub(r"\g<0> ", text)


def _outcome(mark: PartMark) -> str:
    """How many of its points a part earned."""
    if mark.status == Status.REVIEW:
        return "waiting"
    if not mark.max_points:
        return "dropped"
    return "all" if mark.points >= mark.max_points else "some" if mark.points > 0 else "none"


def _changes_to(part: PartScheme, question: QuestionScheme) -> list[str]:
    """The ids of the words for them."""
    if part.is_fixed:
        return ["reason_dropped" if part.dropped else "reason_full_marks"]
    rekeyed = part.key is not None or question.recompute
    changes = {
        "key": rekeyed,
        "accepted": part.amended and not rekeyed,
        "points": part.points != part.printed_points,
        "credits": part.credits.model_dump() != question.question.credits.model_dump(),
    }
    return [f"feedback_change_{name}" for name, applies in changes.items() if applies]


def _statement(instance: Instance, solved: SolvedQuestion | None) -> Blocks:
    """Where the template cannot be trusted, the frozen plain text still says what was asked."""
    return solved.question.statement if solved else _paragraphs(instance.text)


def _paragraphs(text: str) -> Blocks:
    return tuple(Paragraph((Text(line),)) for line in text.splitlines() if line.strip())
