"""What a person's decision is worth under the present rubric and points, so that earlier marks follow a change."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from mlexam.core.wording.solution import rubric_lines
from mlexam.grader.marks import exact_points
from mlexam.grader.overrides import Override
from mlexam.grader.scheme import PartScheme, Scheme
from mlexam.render import line_text

_TICKED, _UNTICKED = "[x]", "[ ]"


def awarded(row: Override, part: PartScheme) -> Fraction | None:
    """None if the row only corrects the reading. Points that were given on the marking pages keep their share."""
    row = with_ticks(row, part)
    if row.points is not None:
        out_of = row.signature and row.signature.out_of
        return row.points * part.points / exact_points(out_of) if out_of else row.points
    if row.ticks is None:
        return None
    return min(max(sum((part.rubric[position][0] for position in row.ticks), Fraction(0)), Fraction(0)), part.points)


def stays_as_written(row: Override, part: PartScheme) -> bool:
    """Whether nothing tells how many points the part had when these were given."""
    return bool(with_ticks(row, part).points) and not (row.signature and row.signature.out_of)


def for_paper(part: PartScheme, scheme: Scheme, variants: Sequence[str]) -> PartScheme:
    """`part` with a student's own values where its stored rubric has dots. An item that was reworded stays."""
    if not any("…" in text for _, text in part.rubric):
        return part
    question = next(each for each in scheme.questions if any(part is other for other in each.parts))
    if (problem := question.problem(scheme.instance(question, variants))) is None:
        return part
    lines = rubric_lines(problem, part.id, question.question.language(scheme.exam.front.language))
    rubric = list(part.rubric)
    for position, ((worth, text), (_, printed), line) in enumerate(
        zip(rubric, part.printed_rubric, lines, strict=False)
    ):
        if text == printed:
            rubric[position] = worth, line_text(line)
    return replace(part, rubric=tuple(rubric))


def explained(row: Override, part: PartScheme) -> str:
    """The rubric with its ticks, and the comment. A deduction is shown only to those who got it."""
    row = with_ticks(row, part)
    if row.ticks is None:
        return row.reason
    items = (
        _box(position in row.ticks, text)
        for position, (worth, text) in enumerate(part.rubric)
        if worth > 0 or position in row.ticks
    )
    return " ".join((*items, row.reason)).strip()


def with_ticks(row: Override, part: PartScheme) -> Override:
    """Format 1 wrote the ticks into the reason, and their sum as the points."""
    if row.ticks is not None or not row.reason.startswith((_TICKED, _UNTICKED)):
        return row
    ticks, comment = [], row.reason
    for position, (_, text) in enumerate(part.printed_rubric):
        if comment.startswith(_box(True, text)):
            ticks.append(position)
        elif not comment.startswith(_box(False, text)):
            return row
        comment = comment[len(_box(True, text)) :].lstrip()
    is_sum = row.points == sum(part.printed_rubric[position][0] for position in ticks)
    return replace(row, ticks=tuple(ticks), reason=comment, points=None if is_sum else row.points)


def _box(is_ticked: bool, text: str) -> str:
    return " ".join((_TICKED if is_ticked else _UNTICKED, *text.split()))
