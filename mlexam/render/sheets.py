"""What goes on a paper, a solution sheet or a practice set. A paper's inputs have no place for a key."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from mlexam.core.document import Blocks, Line, Picture
from mlexam.core.figure import Figure
from mlexam.core.kinds.widgets import Canvas, Widget
from mlexam.core.words import ENGLISH, Language
from mlexam.frozen.sheet import Layout, PageSize
from mlexam.render.page import Logo

Points: TypeAlias = Fraction | float

SHEET_WORDS = {
    "page": "Page {page} of {pages}",
    "paper_id": "Paper {id}",
    "date": "Date: {date}",
    "duration": "Duration: {duration}",
    "total_points": "Total: {points}",
    "point": "{points} point",
    "points": "{points} points",
    "part_points": "[{points}]",
    "name": "Name",
    "student_id": "Student ID",
    "paper": "Paper",
    "signature": "Signature",
    "instructions": "Instructions",
    "for_marker": "For the marker",
    "grid_question": "Question",
    "grid_points": "Points",
    "grid_mark": "Mark",
    "grid_total": "Total",
    "question": "Question {number}",
    "exercise": "Exercise {number}",
    "data_from": "This question uses the data of question {number}.",
    "usual_request": "Unless a part says otherwise: {request}.",
    "working": "Working",
    "solutions": "SOLUTIONS",
    "not_for_candidates": "Worked solutions. Do not hand out before the exam is over.",
    "part": "Part",
    "asked": "Asked for",
    "answer": "Answer",
    "answers": "Answers",
    "worked_solutions": "Worked solutions",
}


@dataclass(frozen=True, slots=True)
class Style:
    size: PageSize = "a4"
    large_print: bool = False
    language: Language = ENGLISH
    layout: Layout = "write-on"


@dataclass(frozen=True, slots=True)
class Cover:
    """Each of the `instructions` is one bullet. `total_points` is the sum of the questions' unless given."""

    title: str
    institution: str = ""
    course: str = ""
    date: str = ""
    duration: str = ""
    instructions: tuple[str, ...] = ()
    logo: Logo | None = None
    total_points: Points | None = None


@dataclass(frozen=True, slots=True)
class Candidate:
    """Whose paper it is. On a `numbered` paper, `id` is the paper's, and the student writes in a name and an id.

    `details` are pairs of a label and a value, such as the room and seat.
    """

    id: str
    name: str = ""
    details: tuple[tuple[str, str], ...] = ()
    numbered: bool = False


@dataclass(frozen=True, slots=True)
class Section:
    """A heading before the questions that follow it, with a note such as "Answer any 2 of the following 3"."""

    title: str
    note: str = ""


@dataclass(frozen=True, slots=True)
class PaperPart:
    """`below` is what stands between the prompt and the place for the answer, such as the options of a choice."""

    label: str
    prompt: Line
    points: Points
    request: str
    widget: Widget
    below: Blocks = ()

    @property
    def canvas(self) -> Figure | Picture | None:
        """What a drawing is made on."""
        last = self.below[-1] if isinstance(self.widget, Canvas) and self.below else None
        return last if isinstance(last, Figure | Picture) else None

    @property
    def below_once_answered(self) -> Blocks:
        """Empty axes are of no use beside a solution."""
        return self.below[:-1] if self.canvas else self.below


@dataclass(frozen=True, slots=True)
class PaperQuestion:
    """`working` is the least height of working space, in millimetres."""

    number: int
    title: str
    points: Points
    statement: Blocks
    parts: tuple[PaperPart, ...]
    working: float = 0


@dataclass(frozen=True, slots=True)
class WorkedStep:
    """`label` names the part that the step answers, if any."""

    title: Line
    blocks: Blocks
    label: str = ""


@dataclass(frozen=True, slots=True)
class SolvedQuestion:
    """`answers` line up with the question's parts."""

    question: PaperQuestion
    answers: tuple[Line, ...]
    steps: tuple[WorkedStep, ...]
