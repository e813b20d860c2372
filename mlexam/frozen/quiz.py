"""What a quiz on a learning platform and its grader agree on. Imported quizzes outlive releases, so none may change."""

import hashlib
import json
from collections.abc import Sequence

from mlexam.core.accuracy import Precision
from mlexam.core.kinds import Kind
from mlexam.core.kinds.names import cell_safe
from mlexam.core.kinds.widgets import NumberGrid, Pick, PickEach, PickMany
from mlexam.core.typed import is_blank
from mlexam.frozen.model import Instance, Question

_WIDE_LESS_THAN = "＜"

QUIZ_WORDS = {
    "quiz_code": "Question code: {code}",
    "quiz_decimals": "Type each number as a decimal with a point, such as 0.75: no fractions, percentages or units.",
    "quiz_three_decimals": "If it has exactly three decimals, add a zero: type 0.1250, not 0.125.",
    "quiz_own_data": "This item has its own data. Use only the numbers shown in it.",
    "quiz_earlier": "Earlier steps, which you need not enter here:",
    "quiz_entry": "Give only number {position} of {length}.",
    "quiz_matrix_entry": "Give only the number in row {row}, column {column}.",
    "quiz_scaled": "Multiply your result by {factor} before you type it.",
    "quiz_form": "Type it in this form: {form}",
    "quiz_ascending": "Keep to numerical or alphabetical order.",
    "quiz_on_paper": "Draw it on paper, and hand the paper in. Leave this field empty.",
    "quiz_mistakes": "Common wrong answers",
}


def variant_code(seed: str, exam_id: str, question: Question, instance: Instance) -> str:
    """Follows the data, so that a report is never marked against other data, and reveals nothing without the seed."""
    content = json.dumps([seed, exam_id, question.id, instance.data])
    digest = hashlib.sha256(content.encode()).hexdigest().upper()
    return f"{digest[:4]}-{digest[4:8]}-{digest[8:12]}"


def is_essay(question: Question) -> bool:
    """Whether Moodle gets the question as an essay, whose response is plain text, and not as a cloze."""
    return len(question.parts) == 1 and not question.parts[0].kind.automatic


def nothing_ticked(kind: Kind) -> str:
    """The extra tick box that stands for the empty set, since no tick at all is a blank."""
    return kind.write((), Precision())


def listed_option(option: str) -> str:
    """Moodle's reports take `<=30` for the start of a tag, and cut the response off there."""
    return option.replace("<", _WIDE_LESS_THAN)


def joined_answer(kind: Kind, fields: Sequence[str]) -> str:
    """The responses to one part's fields, as the one line that `kind` reads. A grid's fields come row by row."""
    widget = kind.widget()
    if isinstance(widget, NumberGrid):
        return "" if all(map(is_blank, fields)) else _joined_numbers(widget, fields)
    if not (isinstance(widget, Pick) and any(fields)):
        return fields[0]
    originals = {listed_option(option): option for option in widget.options}
    if isinstance(widget, PickMany):
        ticked = "; ".join(originals.get(option, option) for option in fields[0].split("; "))
        return ticked if ticked == nothing_ticked(kind) else f"{{{ticked}}}"
    fields = [originals.get(field, field) for field in fields]
    if isinstance(widget, PickEach):
        # No label can stand for one that is left out, so a person gives the credit for the rest.
        return f"[{', '.join(field or '?' for field in fields)}]"
    return cell_safe(fields[0])


def _joined_numbers(grid: NumberGrid, fields: Sequence[str]) -> str:
    if not grid.shape:
        return fields[0]
    entries, width = ["n/a" if is_blank(field) else field for field in fields], grid.columns
    rows = [f"({'; '.join(entries[start : start + width])})" for start in range(0, len(entries), width)]
    return f"[{'; '.join(rows)}]" if len(grid.shape) > 1 else rows[0]
