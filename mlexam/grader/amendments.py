"""`marking.toml`: changes to the marking after the exam."""

from fractions import Fraction
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mlexam.core.validation import complaint, main_fault
from mlexam.errors import MlexamError
from mlexam.files.toml import line_of, read_toml
from mlexam.frozen.model import Amount, Credits
from mlexam.frozen.settings import Limits, Settings, Text, Texts
from mlexam.frozen.store import MARKING_FILE


class Change(Settings):
    """`drop` takes points out of the total, and `full_marks` gives them to everyone who handed in.

    With `method_marks`, a wrong answer waits for a person, who can give points for its working.
    """

    reason: Text = ""
    tolerance: Limits | None = None
    credits: Credits | None = None
    points: Amount | None = None
    drop: bool = False
    full_marks: bool = False
    method_marks: bool = False


class RubricItem(Settings):
    """Its points are on the scale of the printed part. One that is a `deduction` takes them away."""

    text: Text
    points: Amount
    deduction: bool = False

    @property
    def worth(self) -> Fraction:
        return -self.points if self.deduction else self.points


class PartChange(Change):
    rubric: tuple[RubricItem, ...] | None = None
    key: Text | None = None
    also_accept: Texts = ()


class QuestionChange(Change):
    """`recompute` takes the keys from the installed template. `corrected` amends a question's definition."""

    recompute: bool = False
    corrected: dict[str, Any] | None = None


class Amendments(Settings):
    """`question` is by number or id, `part` by label, and `papers` gives the paper that a student really sat."""

    reason: Text = ""
    tolerance: Limits | None = None
    credits: Credits | None = None
    method_marks: bool = False
    boundaries: dict[str, Amount] = {}
    question: dict[str, QuestionChange] = {}
    part: dict[str, PartChange] = {}
    papers: dict[str, Text] = {}


def read_amendments(folder: Path) -> Amendments:
    path = folder / MARKING_FILE
    if not path.exists():
        return Amendments()
    values, lines = read_toml(path)
    try:
        return Amendments.model_validate(values)
    except ValidationError as error:
        keys = [key for key in main_fault(error)["loc"] if isinstance(key, str)]
        tables: dict[str, Any] = {
            "tolerance": Limits,
            "credits": Credits,
            "rubric": RubricItem,
            "part": PartChange,
            "question": QuestionChange,
        }
        table = next((tables[key] for key in reversed(keys[:-1]) if key in tables), Amendments)
        line = line_of(lines, keys[-1]) if keys else None
        example = (
            " Name each in its own table, such as [part.1a] or [question.2]."
            if keys in (["part"], ["question"])
            else ""
        )
        raise MlexamError(
            f"{path}{f', line {line}' if line else ''}: {complaint(error, table.model_fields)}{example}"
        ) from None
