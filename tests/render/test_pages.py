from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageColor

from mlexam import render
from mlexam.core.document import Equation, Math, Paragraph, Table, Text
from mlexam.core.figure import Figure, Label, Polyline
from mlexam.core.kinds.widgets import PickOne
from mlexam.core.words import Language
from mlexam.errors import MlexamError
from mlexam.frozen.sheet import Rect
from mlexam.render.layout.elements import FlowItem, Prose
from mlexam.render.page import Panel
from tests.render.samples import CANDIDATE, COVER, PIXELS_PER_MM, answer_sheet, asked, ink, line, pages, solved, table

SYNTAX = r"""a_b & 5% $x$ #1 {q} \input{x} -- << 'a' "c" <b> *d* @x // ] #eval("1") {{ 7 }} <% if %>"""


def paragraphs(count):
    return tuple(Paragraph(line(f"Line {number}.")) for number in range(count))


@pytest.mark.parametrize("formula", [r"\begin{pmatrix}1&2\\3&4\\5&6\end{pmatrix}", r"\dfrac{a}{\sqrt{b}}"])
def test_tall_formulas_keep_clear_of_a_tables_rules(pdf, formula):
    row = line("A long name for this row"), (Math(formula),)
    page = pypdfium2.PdfDocument(pdf(render.Document("", (Table((), (row, row)),), page_label="")))[0]
    scale = 10 * 25.4 / 72
    widths = (np.array(page.render(scale=scale, grayscale=True).to_pil())[230:-300] < 245).sum(axis=1)
    is_rule = widths > 0.95 * widths.max()
    gaps = np.flatnonzero((widths > 0) & ~is_rule)[:, None] - np.flatnonzero(is_rule)
    assert np.abs(gaps).min() > 10, "in tenths of a millimetre"


def test_paper(pdf):
    document = render.paper_document(
        COVER, CANDIDATE, asked(solved()), render.Style(layout="sheet"), appendix=[answer_sheet("a4")]
    )
    printed = pages(pdf(document))
    cover = "University of Example", "José García Núñez", "Room B12", "Total: 22 points", "Points 10 10 1 1 22"
    questions = [
        ("Question 1: Least squares", "10 points", "1d", "[2.5]", "3 decimal places", "Question 1: Working"),
        ("Question 2", "2d", "Question 2: Working"),
        ("Answer any 1 of the following 2.", "Question 3", "3a"),
        ("Question 4", "4a"),
    ]
    assert all(phrase in printed[0] for phrase in cover) and "Answer sheet" in printed[-1]
    # The engines need not break the pages alike, but neither splits a question.
    for phrases in questions:
        assert any(all(phrase in page for phrase in phrases) for page in printed[1:3])
    for number, page in enumerate(printed, 1):
        assert "Paper 0012345" in page and f"Page {number} of 5" in page


def test_solutions_are_marked_on_every_page(pdf):
    questions = solved()
    printed = pages(pdf(render.solution_document(COVER, CANDIDATE, questions)))
    assert len(printed) > 1
    assert all("SOLUTIONS" in page for page in printed)
    assert "".join(printed).count(questions[0].answers[0][0].latex) == 2


def test_practice_keeps_answers_at_the_back():
    exercises = solved()[:2]
    printed = pages(render.to_pdf(render.practice_document(COVER, exercises)))
    back = next(index for index, page in enumerate(printed) if "Answers" in page)
    answer = exercises[1].answers[0][0].latex
    assert "Exercise 2" in "".join(printed[:back])
    assert answer not in "".join(printed[:back])
    assert answer in printed[back]


def test_every_fixed_word_can_be_replaced():
    style = render.Style(language=Language({key: f"«{key}»" for key in render.SHEET_WORDS}))
    documents = [
        render.paper_document(COVER, render.Candidate("7", numbered=True), asked(solved()), style),
        render.solution_document(COVER, CANDIDATE, solved(), style),
        render.practice_document(COVER, solved()[:1], style),
    ]
    source = "".join(map(render.to_typst, documents))
    assert [key for key in render.SHEET_WORDS if f"«{key}»" not in source] == ["data_from"]


def test_users_text_stays_text(pdf):
    assert SYNTAX in pages(pdf(render.Document("", (Paragraph((Text(SYNTAX),)),))))[0]
    cover = render.Cover(SYNTAX, SYNTAX, instructions=(SYNTAX,))
    part = render.PaperPart("[1]", (Text(SYNTAX),), 1, SYNTAX, PickOne((SYNTAX, "*")))
    question = render.PaperQuestion(1, SYNTAX, 1, (table(["[a]", "*"], [["[b]", "&"]]),), (part,))
    printed = pages(pdf(render.paper_document(cover, render.Candidate(SYNTAX, SYNTAX), [question])))
    assert len(printed) == 2
    assert "[b] &" in printed[1]


@pytest.mark.parametrize(("size", "large_print"), [("a4", False), ("letter", True)])
def test_nothing_runs_into_the_margins(pdf, size, large_print):
    blocks = (
        table([], [["$x$", *(f"${number}.25$" for number in range(30))]], row_headers=True),
        table(["Words", "Sum"], [["word " * 40, f"${'+'.join(['0.123'] * 20)}$"]]),
        Equation("S = " + " + ".join(["(10 - 3.25)^2"] * 12) + rf" = \frac{{{'+'.join(['12.5'] * 20)}}}{{20}}"),
        Paragraph(line(f"${', '.join(map(str, range(60)))}$")),
        render.PartPrompt("1a", line("A long prompt " * 30), "a number", "[10]"),
        render.MarkerGrid(("Question", "Points", "Mark"), (("10", "12.5"),) * 25),
    )
    output = pdf(render.Document("A long title " * 20, blocks, "7", size=size, large_print=large_print))
    margin = 19 * PIXELS_PER_MM
    for page in range(len(pages(output))):
        marks = ink(output, page)
        assert marks.any()
        assert not marks[:, :margin].any()
        assert not marks[:, -margin:].any()


def test_kept_blocks_move_together_and_long_ones_still_break(pdf):
    long_table = table(["Header"], [[f"row{number}"] for number in range(60)])
    kept = render.Keep((render.Heading(line("Kept")), *paragraphs(10)))
    blocks = (*paragraphs(33), kept, render.PageBreak(), render.PageBreak(), render.Keep((long_table, *paragraphs(50))))
    printed = pages(pdf(render.Document("", blocks)))
    assert "Kept" in printed[1]
    assert "Line 9." in printed[1]
    assert "Header row0" in printed[2]
    assert "Header" in printed[3]
    assert "row59" in printed[3]
    assert "Line 49." in printed[-1]


@pytest.mark.parametrize(("size", "large_print"), [("a4", False), ("letter", True)])
def test_a_full_page_is_at_exact_coordinates(pdf, size, large_print):
    blocks = (*paragraphs(1), answer_sheet(size), answer_sheet(size, new_sheet=False), *paragraphs(1))
    output = pdf(render.Document("", blocks, size=size, large_print=large_print))
    # The first sheet is not the back of another page.
    assert ["Answer sheet" in page for page in pages(output)] == [False, False, True, True, False]
    rows, columns = np.nonzero(ink(output, 2)[:100, -100:])
    edges = [rows.min(), rows.max() + 1, 100 - columns.max() - 1, 100 - columns.min()]
    assert np.array(edges) / PIXELS_PER_MM == pytest.approx([10, 15, 10, 15], abs=0.3)


def test_text_that_is_too_tall_for_its_panel_shrinks_into_it(pdf):
    items = tuple(FlowItem(Prose(line(f"Line {number}.")), 0) for number in range(20))
    panels = Panel(Rect(20, 237, 100, 40), items), Panel(Rect(130, 237, 60, 40), items[:2])
    output = pdf(render.Document("", (render.FullPage(panels),), page_label=""))
    marks = ink(output, 0)
    rows = [np.nonzero(half)[0].max() / PIXELS_PER_MM for half in np.array_split(marks, 2, axis=1)]
    assert rows == pytest.approx([59, 28], abs=1.5)
    assert "Line 19." in pages(output)[0]


def test_a_shape_may_reach_beyond_its_figure(pdf):
    figure = Figure(30, 10, (Polyline(((-10, 5), (40, 5)), width=1),), "")
    marks = ink(pdf(render.Document("", (figure,), page_label="")), 0)[round(24 * PIXELS_PER_MM) :]
    assert marks.any(axis=0).sum() / PIXELS_PER_MM == pytest.approx(50, abs=1)


def test_the_same_document_gives_the_same_bytes(pdf):
    first, other = (render.solution_document(COVER, CANDIDATE, solved(student, 1)) for student in (1, 2))
    before = pdf(first)
    assert pdf(other) != before
    assert pdf(first) == before


@pytest.mark.parametrize(("suffix", "colour"), [("png", "red"), ("png", "blue"), ("jpg", "red"), ("pdf", "blue")])
def test_logo(pdf, tmp_path, suffix, colour):
    path = tmp_path / f"crest.{suffix}"
    Image.new("RGB", (60, 30), colour).save(path)
    output = pdf(render.Document("", (render.Title("Exam", logo=render.Logo.read(path)),)))
    picture = pypdfium2.PdfDocument(output)[0].render().to_pil().convert("RGB")
    assert picture.getpixel((picture.width // 2, 95)) == pytest.approx(ImageColor.getrgb(colour), abs=9)


@pytest.mark.parametrize(("data", "message"), [(None, "cannot be read"), (b"GIF89a", "not a PNG, JPEG or PDF")])
def test_an_unfit_logo_is_refused(tmp_path, data, message):
    if data:
        (tmp_path / "logo.png").write_bytes(data)
    with pytest.raises(MlexamError, match=message):
        render.Logo.read(tmp_path / "logo.png")


def test_a_damaged_logo_is_named(pdf):
    cover = replace(COVER, logo=render.Logo(b"\x89PNG\r\n\x1a\nbroken", "png"))
    with pytest.raises(MlexamError, match="logo"):
        pdf(render.paper_document(cover, CANDIDATE, []))


@pytest.mark.parametrize(
    ("text", "typst", "latex"),
    [
        ("Siobhán O'Connell, Łukasz Şahin", True, True),
        ("Zoe\u0308 Müller", True, True),
        ("α ≤ x² − H₂ × 3 → Ω", True, True),
        ("Иван Петров", True, False),
        ("ليلى حداد", True, False),
        ("\U0010fffd", False, False),
    ],
)
def test_printable(text, typst, latex):
    assert (render.printable(text, "typst"), render.printable(text, "latex")) == (typst, latex)


def test_pdflatex_prints_all_that_is_said_to_be_printable(pdflatex):
    characters = [chr(code) for code in range(0x20, 0x2800) if render.printable(chr(code), "latex")]
    document = render.Document("", (Paragraph((Text(" ".join(characters)),)),))
    assert len(characters) > 600
    assert "Ž" in pages(next(render.latex_pdfs([document])))[0]


def test_an_unprintable_character_is_named(pdf):
    with pytest.raises(MlexamError, match=r"U\+10FFFD"):
        pdf(render.Document("Exam \U0010fffd", paragraphs(1)))


def test_missing_pdflatex(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MlexamError, match="--engine typst"):
        render.latex_pdfs([])


@pytest.mark.parametrize("kept", [False, True])
@pytest.mark.parametrize("rows", [8, 60, None])
def test_a_sentence_stays_with_the_table_or_figure_that_it_introduces(pdf, rows, kept):
    figure = Figure(50, 50, (Label((20, 20), "shown0"),), "")
    shown = table(["Header"], [[f"shown{number}"] for number in range(rows)]) if rows else figure
    blocks = []
    for count in range(32, 43):
        group = (*paragraphs(count), Paragraph(line("Caption")), shown)
        blocks += *([render.Keep(group)] if kept else group), render.PageBreak()
    printed = pages(pdf(render.Document("", tuple(blocks))))
    assert all(("Caption" in page) == ("shown0" in page) for page in printed)
    assert all("Line" in page or "shown" in page for page in printed)


def test_a_short_formula_is_not_broken_at_the_end_of_a_line(pdf):
    blocks = tuple(Paragraph(line("word " * count + "$7 = 8 + 9$ ends it.")) for count in range(12, 26))
    document = pypdfium2.PdfDocument(pdf(render.Document("", blocks, page_label="")))
    lines = [each for page in document for each in page.get_textpage().get_text_bounded().splitlines()]
    assert sum("7=8+9" in each.replace(" ", "") for each in lines) == len(blocks)
