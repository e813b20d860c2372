"""Scanning papers that are written on, whose answers stand in other places from one student to the next."""

import shutil

import numpy as np
import pytest

from mlexam import generate
from mlexam.frozen.sheet import Rect
from mlexam.frozen.store import ExamFolder, load_exam
from mlexam.scan import assign_page, scan_sheets, unassign_page
from mlexam.scan.scanned_pages import ScannedPages
from tests.scan.test_scan import save, scanned, stray, without
from tests.support import HEAD, questions, read_grid, write
from training.filling import symbols_for
from training.simulation import cropped_foot, flatbed, folded, photograph, print_pages, show_through
from training.writer import Writer

EXAM = HEAD + questions("confusion-matrix") + 'parts = ["recall", "f1"]\n'


def make(folder, text=EXAM, **options):
    roster = write(folder / "class.csv", "id\ns101\ns202\n")
    generate(write(folder / "exam.toml", text), folder, roster=roster, large_print=["s202"], solutions=False, **options)


def sat(folder, paper):
    """The pages of a paper with its key written on them."""
    exam, keys = load_exam(folder), read_grid(folder / "key.csv")[paper]
    layout, writer = exam.sheet_of(paper), Writer(np.random.default_rng(0))
    pages = print_pages(folder / "papers" / f"{paper}.pdf", last=layout.pages)
    for slot, (_, part) in zip(layout.slots, exam.parts, strict=True):
        writer.fill(pages[slot.page - 1], slot, symbols_for(slot, part.kind, keys[slot.label]))
    return pages


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    make(home := tmp_path_factory.mktemp("write-on"))
    return home


@pytest.fixture
def folder(printed, tmp_path):
    return shutil.copytree(printed, tmp_path / "exam")


def test_ordinary_and_large_print_are_read_in_one_pile_without_their_covers(folder):
    pages = sat(folder, "s101")[-1], sat(folder, "s202")[-1]
    report = scan_sheets(folder, save(folder / "a.tif", *pages))
    assert (scanned(folder), report.notices) == (read_grid(folder / "key.csv"), ())
    (page,) = ScannedPages.open(ExamFolder.open(folder)).script_pages("s101")
    assert (page.number, [slot.label for slot in page.slots], page.picture.is_file()) == (2, ["1a", "1b"], True)


@pytest.mark.parametrize("spoil", [cropped_foot, lambda page: folded(folded(page, 0), 1)])
def test_a_cropped_foot_and_folded_corners_spoil_nothing(folder, spoil):
    page = flatbed(spoil(sat(folder, "s101")[1]), np.random.default_rng(0))
    scan_sheets(folder, save(folder / "a.png", page))
    assert scanned(folder)["s101"] == read_grid(folder / "key.csv")["s101"]


def half_done(folder):
    """The page of s101 with only the first answer on it, and the place for the second."""
    exam, key = load_exam(folder), read_grid(folder / "key.csv")["s101"]["1a"]
    first, second = exam.sheet_of("s101").slots
    (page,) = print_pages(folder / "papers/s101.pdf")
    Writer(np.random.default_rng(0)).fill(page, first, symbols_for(first, exam.questions[0].parts[0].kind, key))
    return page, second


@pytest.mark.parametrize("scanner", [flatbed, photograph])
@pytest.mark.parametrize("shown", [0, 0.25])
def test_print_near_an_empty_answer_leaves_it_blank_even_from_the_other_side(folder, scanner, shown):
    page, _ = half_done(folder)
    scan_sheets(folder, save(folder / "a.png", scanner(show_through(page, page, shown), np.random.default_rng(0))))
    assert scanned(folder)["s101"] == {"1a": read_grid(folder / "key.csv")["s101"]["1a"], "1b": "-"}


@pytest.mark.parametrize("place", ["over the prompt", "below", "on the edge of the working space"])
def test_handwriting_near_an_empty_answer_is_shown_to_a_person(folder, place):
    page, slot = half_done(folder)
    cells = slot.cells[0].rect
    corner = {
        "over the prompt": (cells.left + 15, cells.top + 3),
        "below": (cells.left, cells.bottom - 5),
        "on the edge of the working space": (cells.left, slot.working.top - 1),
    }[place]
    Writer(np.random.default_rng(0)).write(page, "0.75", [Rect(*corner, 18, 2)], 4)
    scan_sheets(folder, save(folder / "a.png", flatbed(page, np.random.default_rng(0))))
    assert scanned(folder)["s101"]["1b"] == "?"


@pytest.mark.parametrize("spoil", [lambda pdf: pdf.unlink(), lambda pdf: pdf.write_bytes(b"%PDF")])
def test_without_the_paper_to_compare_with_a_person_checks_the_blanks(folder, spoil):
    page, _ = half_done(folder)
    spoil(folder / "papers/s101.pdf")
    scan_sheets(folder, save(folder / "a.png", page))
    assert scanned(folder)["s101"] == {"1a": read_grid(folder / "key.csv")["s101"]["1a"], "1b": "?"}


def test_pages_that_were_printed_before_the_paper_was_made_again_still_scan(folder):
    old, before = sat(folder, "s101")[1], load_exam(folder).sheet_of("s101")
    make(folder, 'layout = "sheet"\n' + EXAM, force=True)
    assert load_exam(folder).sheet_of("s101") != before
    scan_sheets(folder, save(folder / "a.tif", old, sat(folder, "s101")[0]))
    assert scanned(folder)["s101"] == read_grid(folder / "key.csv")["s101"]
    assert "another printing" in stray(folder)[0].reason


def test_a_page_without_its_code_is_read_in_the_layout_of_its_paper(folder):
    layout = load_exam(folder).sheet_of("s202")
    scan_sheets(folder, save(folder / "a.png", without(sat(folder, "s202")[-1], layout.code)))
    assign_page(folder, stray(folder)[0].id, "s202", layout.pages)
    assert scanned(folder)["s202"] == read_grid(folder / "key.csv")["s202"]


def test_extra_working_is_tied_to_a_script_by_its_id_or_by_a_person(folder):
    (blank,) = print_pages(folder / "extra-page.pdf")
    (slot,) = [layout.student for layout in load_exam(folder).layouts if not layout.slots]
    Writer(np.random.default_rng(0)).fill(named := blank.copy(), slot, [*"101", *[""] * 7])
    report = scan_sheets(folder, save(folder / "a.tif", named, blank, np.full_like(blank, 255), sat(folder, "s101")[1]))
    assert [page.status for page in report.pages] == ["read", "unidentified", "other", "read"]

    def numbers():
        return [page.number for page in ScannedPages.open(ExamFolder.open(folder)).script_pages("s101")]

    assert numbers() == [2, 0]
    for page in report.pages[1:3]:
        assign_page(folder, page.id, "s101", 0)
    assert (numbers(), stray(folder)) == ([2, 0, 0, 0], [])
    unassign_page(folder, report.pages[2].id)
    assert numbers() == [2, 0, 0]
