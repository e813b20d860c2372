"""The cover, the appendix and `avoid`."""

import json

import pytest
import typst
from pypdf import PdfReader
from scipy import stats

import mlexam
from mlexam.core.words import ENGLISH
from mlexam.errors import MlexamError
from mlexam.render import line_text
from mlexam.render.statistical_tables import statistical_table
from tests.support import HEAD, SCREENING, write

PAGES = """cover = "cover.pdf"
[[appendix]]
title = "Formulas"
text = 'Remember that $x^2$ is a square.'
pdf = "sheet.pdf"
"""
DOUBLING = """
[[question]]
kind = "numeric"
text = "Double << n >>."
variables.n = { from = 1, to = 12 }
steps = [{ name = "twice", formula = "2 * n", prompt = "The result" }]
"""
THEORY = '[[question]]\ntopic = "generalisation"\ncount = 2\n'


def made(home, name, text, count=1, **options):
    mlexam.generate(write(home / f"{name}.toml", HEAD + text), home / name, count=count, **{"pdf": False} | options)
    return json.loads((home / name / "exam.json").read_text(encoding="utf-8"))


@pytest.fixture
def home(tmp_path):
    (tmp_path / "cover.pdf").write_bytes(typst.compile(b"Faculty"))
    (tmp_path / "sheet.pdf").write_bytes(typst.compile(b"#set page(flipped: true)\nSideways"))
    return tmp_path


@pytest.mark.parametrize("engine", ["typst", "latex"])
def test_the_pages_are_in_order_and_the_answer_sheet_is_a_sheet_of_its_own(home, engine):
    made(home, "exam", 'layout = "sheet"\n' + PAGES + SCREENING, pdf=True, engine=engine)
    pages = [page.extract_text() for page in PdfReader(home / "exam/papers/001.pdf").pages]
    words = "Faculty", "Instructions", "Question 1:", "Remember", "Sideways", "Answer sheet"
    assert [next(at for at, page in enumerate(pages) if word in page) for word in words] == [0, 1, 2, 3, 4, 6]
    assert "Paper 001" in pages[0]


def test_another_cover_would_change_the_papers(home):
    made(home, "exam", PAGES + SCREENING)
    made(home, "exam", PAGES + SCREENING, count=2)
    (home / "cover.pdf").write_bytes(typst.compile(b"School"))
    with pytest.raises(MlexamError, match="the setting 'cover'"):
        made(home, "exam", PAGES + SCREENING, count=3)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('cover = "none.pdf"', "line 3.*cannot be read"),
        ('cover = "exam.toml"', "line 3.*not a PDF"),
        ('appendix = "half.pdf"', "line 3.*damaged"),
        ('appendix = { tables = "chi" }', "line 3.*chi2"),
        ("appendix = '$\\nosuch$'", "line 3.*nosuch"),
        ('avoid = "nowhere"', "line 3.*holds no exam.json"),
    ],
)
def test_a_fault_names_its_place(home, setting, message):
    (home / "half.pdf").write_bytes((home / "sheet.pdf").read_bytes()[:300])
    with pytest.raises(MlexamError, match=message):
        made(home, "exam", setting + SCREENING)


@pytest.mark.parametrize(
    ("name", "expected", "places"),
    [
        ("normal", lambda row, column: stats.norm.cdf(row + column), 4),
        ("t", lambda row, column: stats.t.ppf(column, row), 3),
        ("chi2", lambda row, column: stats.chi2.ppf(column, row), 3),
        ("f", lambda row, column: stats.f.ppf(0.95, column, row), 2),
    ],
)
def test_tables_agree_with_scipy(name, expected, places):
    _, (_, table) = statistical_table(name, ENGLISH)
    columns = [float(line_text(cell)) for cell in table.header[1:]]
    for row, *cells in ([float(line_text(cell)) for cell in each] for each in table.rows):
        assert cells == pytest.approx([expected(row, column) for column in columns], abs=0.501 / 10**places)


def test_a_resit_with_the_same_seed_repeats_nothing(tmp_path):
    first = made(tmp_path, "first", DOUBLING + THEORY, count=6)
    made(tmp_path, "resit", 'avoid = "first"' + DOUBLING + THEORY, count=3)
    resit = made(tmp_path, "resit", 'avoid = "first"' + DOUBLING + THEORY, count=9)
    numbers = ({variant[0]["given"]["n"] for variant in exam["variants"].values()} for exam in (first, resit))
    theory = ({question["template"] for question in exam["questions"][1:]} for exam in (first, resit))
    assert not set.intersection(*numbers)
    assert not set.intersection(*theory)


def test_a_resit_that_must_repeat_is_refused(tmp_path):
    first = made(tmp_path, "first", DOUBLING.replace("12", "2") + THEORY + SCREENING, count=12)
    bank = f'\n[[question]]\nbank = "{first["questions"][1]["template"]}"'
    for question, message in (
        (bank, "asked in 'first'"),
        (SCREENING, "asked in"),
        (DOUBLING.replace("12", "2"), "wider"),
    ):
        with pytest.raises(MlexamError, match=message):
            made(tmp_path, "resit", 'avoid = ["first"]' + question)
