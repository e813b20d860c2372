"""A made-up exam that uses every kind of block. `student` varies its numbers."""

from fractions import Fraction
from random import Random

import numpy as np
import pypdfium2

from mlexam import render
from mlexam.core.document import Beside, Bullets, Equation, Math, Paragraph, Table, Text
from mlexam.core.figure import Circle, Figure, Label, Polygon, Polyline
from mlexam.core.kinds.widgets import NumberGrid, PickEach, PickOne, Writing
from mlexam.frozen.sheet import Rect
from mlexam.render.layout.elements import Drawing, FlowItem
from mlexam.render.page import Panel

PIXELS_PER_MM = 4
COVER = render.Cover(
    "Midterm Examination",
    "University of Example",
    "CS 229: Machine Learning",
    "12 March 2027",
    "90 minutes",
    ("Answer every question in the boxes provided.", "A calculator is allowed. Books and notes are not."),
)
CANDIDATE = render.Candidate("0012345", "José García Núñez", (("Room", "B12"),))


def line(source):
    return tuple(Math(part) if index % 2 else Text(part) for index, part in enumerate(source.split("$")) if part)


def table(header, rows, row_headers=False):
    return Table(tuple(map(line, header)), tuple(tuple(map(line, row)) for row in rows), row_headers)


def plot(points):
    shapes = [Polygon(((8, 8), (68, 8), (68, 48), (8, 48)), "pale", None), Polyline(((8, 48), (8, 8), (68, 8)))]
    shapes += [Label((8 + 10 * tick, 5), str(tick)) for tick in range(7)]
    shapes += [Circle((8 + 6 * x, 8 + 4 * y), 0.9, "blue") for x, y in points]
    shapes += [
        Polyline(((8, 12), (68, 44)), "orange", 0.4, dashed=True),
        Label((3, 28), "Height ≤ μ", upward=True),
        Label((68, 11), "x", "end", 10, subscript="1", italic=True),
        Label((10, 45), "Start", "start", colour="green", bold=True),
    ]
    return Figure(70, 50, tuple(shapes), "A scatter plot")


def calculation(number, rng):
    points = [(rng.randint(1, 9), rng.randint(1, 9)) for _ in range(6)]
    data = table(
        ["Point", "$x_1$", "$x_2$"], [[name, f"${x}$", f"${y}$"] for name, (x, y) in zip("ABCDEF", points, strict=True)]
    )
    story = line(
        "A shop records two measurements for each of six customers. Fit the line $\\hat y = a + bx$ by least squares, "
        "and use the squared Euclidean distance $\\|x - \\mu_k\\|^2$ wherever a distance is needed."
    )
    boxes = [NumberGrid(), NumberGrid((2,)), NumberGrid((2, 2)), PickEach(("1", "2"), 6)]
    parts = tuple(
        render.PaperPart(
            f"{number}{letter}", line("The centroid $\\mu_1$ after one step"), Fraction(5, 2), "3 decimal places", box
        )
        for letter, box in zip("abcd", boxes, strict=True)
    )
    values = [f"{rng.random():.3f}" for _ in parts]
    steps = [
        render.WorkedStep(
            part.prompt,
            (
                Paragraph(line("Put the numbers into the formula for $H(S)$:")),
                Equation(
                    "H(S) = -\\sum_i p_i \\log_2 p_i = "
                    + " ".join(
                        f"- \\frac{{{x}}}{{{x + y}}} \\log_2 \\frac{{{x}}}{{{x + y}}}" for x, y in points[index:]
                    )
                    + f" \\approx {value}"
                ),
            ),
            part.label,
        )
        for index, (part, value) in enumerate(zip(parts, values, strict=True))
    ]
    shares = table(
        ["Point", "Share", "Root"], [["P", f"$\\frac{{{x}}}{{{y}}}$", f"$\\sqrt{{{x * y}}}$"] for x, y in points]
    )
    steps.append(render.WorkedStep(line("The picture"), (Beside((shares, plot(points))),)))
    question = render.PaperQuestion(number, "Least squares", 10, (Paragraph(story), data), parts, working=60)
    return render.SolvedQuestion(question, tuple(line(f"${value}$") for value in values), tuple(steps))


def theory(number, box):
    options = Bullets(tuple(map(line, ["More data", "A larger $\\lambda$", "More features"])), ("A", "B", "C"))
    part = render.PaperPart(
        f"{number}a", line("Your answer"), 1, "Tick one box" if hasattr(box, "options") else "", box
    )
    question = render.PaperQuestion(
        number, "Overfitting", 1, (Paragraph(line("What raises variance?")), options), (part,)
    )
    return render.SolvedQuestion(question, (line("C"),), (render.WorkedStep((), (Paragraph(line("More freedom.")),)),))


def solved(student=0, calculations=2):
    rng = Random(student)
    return [
        *(calculation(number + 1, rng) for number in range(calculations)),
        render.Section("Theory", "Answer any 1 of the following 2."),
        theory(calculations + 1, PickOne(("A", "B", "C"))),
        theory(calculations + 2, Writing(4)),
    ]


def asked(questions):
    return [getattr(question, "question", question) for question in questions]


def answer_sheet(size, new_sheet=True):
    width, height = render.PAGE_SIZES[size]
    corners = [(x, y) for x in (10, width / 4, width * 3 / 4, width - 15) for y in (10, height - 15)]
    squares = (Polygon(((x, y), (x + 5, y), (x + 5, y + 5), (x, y + 5)), "black", None) for x, y in corners)
    figure = Figure(width, height, (*squares, *plot([(4, 4)]).shapes[2:], Label((100, 200), "Answer sheet")), "")
    return render.FullPage((Panel(Rect(0, 0, width, height), (FlowItem(Drawing(figure), 0),)),), new_sheet=new_sheet)


def pages(pdf):
    """The text of each page, with single spaces."""
    return [" ".join(page.get_textpage().get_text_bounded().split()) for page in pypdfium2.PdfDocument(pdf)]


def ink(pdf, page):
    picture = pypdfium2.PdfDocument(pdf)[page].render(scale=PIXELS_PER_MM * 25.4 / 72).to_pil()
    return np.asarray(picture.convert("L")) < 128
