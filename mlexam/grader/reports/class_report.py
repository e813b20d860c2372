"""`report.html`: how the class did. It names no student."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, median, stdev
from typing import SupportsFloat

from mlexam.core.document import Line, Paragraph, Table, Text
from mlexam.core.drawing import Bars, Dots, Straight, bar_chart, plot
from mlexam.core.figure import Figure
from mlexam.grader.marks import Marks, StudentMarks
from mlexam.grader.reports.analysis import Analysis, Item
from mlexam.grader.scheme import Scheme
from mlexam.render import Document, Heading, PageBlock, Title, to_html

HARD = 0.3
WEAK = 0.2
SMALL_CLASS = 30
MISTAKES_SHOWN = 10
BINS = 10

_WIDTH, _HEIGHT = 135, 70


def class_report(scheme: Scheme, marks: Marks) -> str:
    front, students = scheme.exam.front, marks.students
    issuer = tuple(filter(None, (front.institution, front.course)))
    facts = f"Handed in: {len(students)} · Absent: {len(marks.absent)} · Out of {_points(scheme.max_points)} points"
    blocks: list[PageBlock] = [Title(f"{front.title}: Class report", issuer, (facts,))]
    if waiting := sum(student.provisional for student in students):
        note = f"Provisional totals: {waiting} of {len(students)}. An answer in review adds nothing to a total yet."
        blocks.append(Paragraph((Text(note, bold=True),)))
    if students and scheme.max_points:
        analysis = Analysis(scheme, students)
        blocks += *_scores(scheme, students), *_grades(scheme, students), *_mistakes(analysis)
        blocks += *_reliability(analysis), *_parts(analysis)
    else:
        blocks.append(_paragraph("There are no marks to report on."))
    return to_html(Document(front.title, tuple(blocks), marking="PROVISIONAL" * bool(waiting)))


def score_counts(students: Sequence[StudentMarks]) -> list[int]:
    """How many totals lie in each tenth of the points. A bar holds its lower edge, and the last one full marks."""
    bins = Counter(min(int(round(BINS * each.points / each.max_points, 7)), BINS - 1) for each in students)
    return [bins[position] for position in range(BINS)]


def _scores(scheme: Scheme, students: Sequence[StudentMarks]) -> Iterator[PageBlock]:
    totals, counts = [student.points for student in students], score_counts(students)
    figures = fmean(totals), median(totals), stdev(totals) if len(totals) > 1 else None, min(totals), max(totals)
    edges = [100 * position // BINS for position in range(BINS + 1)]
    limits = sorted(limit for limit in scheme.amendments.boundaries.values() if limit)
    yield _heading("Scores")
    yield _table(("Mean", "Median", "Standard deviation", "Lowest", "Highest"), [map(_points, figures)], named=False)
    yield plot(
        Bars(edges, counts),
        *(Straight((1, 0), -limit, True, 1, "Grade boundaries" * (limit == limits[0])) for limit in limits),
        description=f"Students in each tenth of the points, from the lowest: {', '.join(map(str, counts))}.",
        x_label="Total (% of the points)",
        y_label="Students",
        x_range=(0, 100),
        width=_WIDTH,
        height=_HEIGHT,
    )


def _grades(scheme: Scheme, students: Sequence[StudentMarks]) -> Iterator[PageBlock]:
    if not (boundaries := scheme.amendments.boundaries):
        return
    counts = Counter(student.grade for student in students)
    rows = [
        (grade, f"{float(limit):g}%", _points(limit * scheme.max_points / 100), _share(counts[grade], len(students)))
        for grade, limit in sorted(boundaries.items(), key=lambda pair: -pair[1])
    ]
    rows += [("Below every boundary", "–", "–", _share(counts[None], len(students)))] * bool(counts[None])
    yield _heading("Grades")
    yield _table(("Grade", "From", "From points", "Students"), rows)


def _mistakes(analysis: Analysis) -> Iterator[PageBlock]:
    yield _heading("What to teach again")
    if not (mistakes := analysis.mistakes[:MISTAKES_SHOWN]):
        yield _paragraph("No answer fits a known mistake.")
        return
    yield _paragraph("The most common mistakes that answers are consistent with. A student counts once for each.")
    names = [f"Q{number}: {mistake}" for number, mistake, _ in mistakes]
    shares = [_share(count, len(analysis.students)) for *_, count in mistakes]
    description = "; ".join(f"{name}: {share}" for name, share in zip(names, shares, strict=True))
    yield bar_chart(names, [count for *_, count in mistakes], description, "Students", value_labels=shares)


def _reliability(analysis: Analysis) -> Iterator[PageBlock]:
    alphas = ("Over questions", analysis.alpha_of_questions), ("Over parts", analysis.alpha_of_parts)
    yield _heading("Reliability")
    yield _table(("Cronbach's alpha", "Value"), ((name, _decimal(alpha)) for name, alpha in alphas))
    yield _paragraph(
        "Alpha is near 1 when the items rank students alike. The parts of a question build on each other, which "
        "raises it, so the figure over questions is the safer one. Optional questions are left out."
    )
    if len(analysis.students) < SMALL_CLASS:
        yield _paragraph(f"With under {SMALL_CLASS} students, alpha and discrimination owe much to chance.")


def _parts(analysis: Analysis) -> Iterator[PageBlock]:
    yield _heading("Difficulty and discrimination")
    yield _paragraph(
        "Difficulty is the mean share of a part's points that students earned, so a low value is a hard part. "
        "Discrimination is the correlation of its mark with the rest of the total. Answers in review, and questions "
        f"that did not count for a student, are left out. A part is called hard below a difficulty of {HARD}, and "
        f"weak below a discrimination of {WEAK}: check its wording and key."
    )
    if placed := {label: item for label, item in analysis.items.items() if item.discrimination is not None}:
        yield _parts_plot(placed)
    header = "Part", "Students", "Difficulty", "Discrimination", "Note"
    for scheme in analysis.scheme.questions:
        question, rows = scheme.question, []
        for part in scheme.parts:
            name = f"{part.label} {part.id}"
            if item := analysis.items.get(part.label):
                figures = str(item.students), _decimal(item.difficulty), _decimal(item.discrimination)
                rows.append((name, *figures, _note(item)))
            else:
                rows.append((name, "–", "–", "–", "dropped" if part.dropped else "given to all" * part.full_marks))
        yield Heading((Text(": ".join(filter(None, (f"Question {question.number}", question.title)))),), 2)
        yield _table(header, rows)


def _parts_plot(items: dict[str, Item]) -> Figure:
    points = {label: (item.difficulty, item.discrimination) for label, item in items.items()}
    noted = [label for label, item in items.items() if _note(item)]
    others = [point for label, point in points.items() if label not in noted]
    return plot(
        Straight((0, 1), -WEAK, dashed=True, series=4),
        Straight((1, 0), -HARD, dashed=True, series=4),
        Dots(others, name="Other parts" * bool(others and noted)),
        Dots([points[label] for label in noted], 1, noted, "Hard or weak" * bool(noted)),
        description="The discrimination of each part against its difficulty, as in the tables below.",
        x_label="Difficulty (mean share of the points)",
        y_label="Discrimination",
        x_range=(0, 1),
        width=_WIDTH,
        height=_HEIGHT + 15,
    )


def _note(item: Item) -> str:
    tests = ("hard", item.difficulty, HARD), ("weak", item.discrimination, WEAK)
    return ", ".join(word for word, value, limit in tests if value is not None and round(value, 2) < limit)


def _heading(text: str) -> Heading:
    return Heading((Text(text),), 1)


def _paragraph(text: str) -> Paragraph:
    return Paragraph((Text(text),))


def _table(header: Iterable[str], rows: Iterable[Iterable[str]], named: bool = True) -> Table:
    def cells(texts: Iterable[str]) -> tuple[Line, ...]:
        return tuple((Text(text),) for text in texts)

    return Table(cells(header), tuple(map(cells, rows)), named)


def _points(points: SupportsFloat | None) -> str:
    return "–" if points is None else f"{round(float(points), 2):g}"


def _decimal(value: float | None) -> str:
    return "–" if value is None else f"{value:z.2f}".replace("-", "−")


def _share(count: int, total: int) -> str:
    return f"{count} ({count / total:.0%})"
