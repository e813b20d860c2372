from io import BytesIO
from xml.etree.ElementTree import fromstring

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from mlexam import render
from mlexam.core.document import Bullets, Equation, Math, Paragraph, Text
from mlexam.core.figure import PALETTE, Figure, Label, Polygon
from tests.render.samples import CANDIDATE, COVER, asked, line, plot, solved, table

MARKUP = '<script>alert("x")</script> &amp;'


@pytest.mark.parametrize(
    "block",
    [
        Paragraph((Text(MARKUP, bold=True),)),
        Paragraph((Math(r"\text{" + MARKUP.replace("&", r"\&") + "}"),)),
        Bullets((line("item"),), (MARKUP,)),
        table([MARKUP], [[MARKUP]]),
        Figure(10, 10, (Label((5, 5), MARKUP, subscript=MARKUP),), MARKUP),
    ],
)
def test_users_text_stays_text_in_html(block):
    root = fromstring(f"<div>{render.blocks_html([block])}</div>")
    assert root.find(".//script") is None
    assert MARKUP in "".join(root.itertext()).replace("\u00a0", " ")


def test_a_page_stands_alone_and_describes_its_figures():
    paper = BeautifulSoup(render.to_html(render.paper_document(COVER, CANDIDATE, asked(solved()))), "html.parser")
    assert paper.h1.text == COVER.title
    assert len(paper.select(".answer")) == 10
    solutions = BeautifulSoup(render.to_html(render.solution_document(COVER, CANDIDATE, solved())), "html.parser")
    assert [svg["aria-label"] for svg in solutions.select("svg[role=img]")] == ["A scatter plot"] * 2
    assert not solutions.select("[src], [href]")


@pytest.mark.parametrize(
    ("block", "text"),
    [
        (table(["Name", "$x_1$"], [["王", "$-1$"]]), "  Name   x₁\n  ────   ──\n  王     −1"),
        (table([], [["x", "1" * 12, "2" * 12]], row_headers=True), f"  x   {'1' * 12}\n\n  x   {'2' * 12}"),
        (Bullets((line("yes"), line("no")), ("A", "B")), "  A  yes\n  B  no"),
        (Equation("S = (10 - 3)^2 + (20 - 3)^2"), "    S = (10 − 3)²\n      + (20 − 3)²"),
        (plot([]), "[A scatter plot]"),
    ],
)
def test_terminal_text(block, text):
    assert render.blocks_text([block], width=24) == text


@pytest.mark.parametrize("copies", [1, 10])
def test_png_fills_overlapping_polygons_whichever_way_they_wind(copies):
    corners = ((0, 0), (10, 0), (10, 10), (0, 10))
    shapes = (Polygon(corners, "blue", None), Polygon(corners[::-1], "blue", None)) * copies
    picture = Image.open(BytesIO(render.figure_png(Figure(20, 20, shapes, ""), ppi=254))).convert("RGB")
    assert picture.size == (220, 220)
    assert [picture.getpixel(at) for at in ((12, 112), (112, 112), (12, 108))] == [PALETTE["blue"], *[(255,) * 3] * 2]
