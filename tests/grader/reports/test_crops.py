"""Feedback on sheets that went through the real scanner."""

import shutil
from base64 import b64decode

import numpy as np
import pypdfium2
import pytest
from PIL import Image

from mlexam import generate, grade, render
from mlexam.frozen.store import load_exam
from mlexam.scan import scan_sheets
from mlexam.scan.store import Store
from tests.grader.reports.pages import feedback_file, page, words
from tests.support import HEAD, questions, read_grid, write, write_grid
from training.filling import symbols_for
from training.simulation import print_pages
from training.writer import Writer

LABELS = ("1a", "1b", "1c")


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    home = tmp_path_factory.mktemp("scanned")
    text = HEAD + questions("confusion-matrix") + 'parts = ["recall", "precision", "f1"]\n'
    roster = write(home / "class.csv", "id\ns101\ns202\n")
    folder = generate(write(home / "exam.toml", text), home / "out", roster=roster, spares=1).folder
    exam, pen = load_exam(folder), Writer(np.random.default_rng(0))
    for paper, keys in read_grid(folder / "key.csv").items():
        (sheet,) = print_pages(folder / "papers" / f"{paper}.pdf")
        for slot, (_, part) in zip(exam.sheet_of(paper).slots, exam.parts, strict=True):
            pen.fill(sheet, slot, symbols_for(slot, part.kind, keys[slot.label]))
        Image.fromarray(sheet).save(home / f"{paper}.png")
    scan_sheets(folder, sorted(home.glob("*.png")))
    return folder


@pytest.fixture
def folder(scanned, tmp_path):
    return shutil.copytree(scanned, tmp_path / "out")


def shown(folder, student):
    return [b64decode(image["src"].partition(",")[2]) for image in page(feedback_file(folder, student)).find_all("img")]


def crops(folder, paper, labels=LABELS):
    return [Store(folder).crop(paper, label).read_bytes() for label in labels]


def count_pictures(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        return sum(isinstance(found, pypdfium2.PdfImage) for each in document for found in each.get_objects())


def test_each_student_sees_their_own_crops(folder):
    grade(folder)
    assert [shown(folder, student) for student in ("s101", "s202")] == [crops(folder, "s101"), crops(folder, "s202")]
    grade(folder, feedback="pdf")
    assert count_pictures(feedback_file(folder, "s101", "pdf").read_bytes()) == len(LABELS)


def test_after_a_swap_the_crops_follow_the_writer(folder):
    rows = read_grid(folder / "scanned.csv")
    write_grid(folder / "scanned.csv", {"s101": rows["s202"], "s202": rows["s101"]})
    grade(folder)
    assert shown(folder, "s101") == []
    write(folder / "marking.toml", '[papers]\ns101 = "s202"\ns202 = "s101"\n')
    grade(folder)
    assert shown(folder, "s101") == crops(folder, "s202")


def test_a_spare_s_crops_go_to_the_student_who_sat_it(folder):
    rows = read_grid(folder / "scanned.csv")
    (spare,) = rows.keys() - {"s101", "s202"}
    write_grid(folder / "scanned.csv", {"s101": rows[spare]})
    grade(folder)
    assert shown(folder, "s101") == crops(folder, spare)


def test_typed_answers_get_no_crop(folder):
    grade(folder, folder / "key.csv")
    assert shown(folder, "s101") == []


def test_a_lost_or_damaged_crop_is_left_out(folder):
    Store(folder).crop("s101", "1a").unlink()
    Store(folder).crop("s101", "1b").write_bytes(crops(folder, "s101", ["1b"])[0][:50])
    grade(folder)
    assert shown(folder, "s101") == crops(folder, "s101", ["1c"])


def test_the_examiner_s_reading_stands_under_the_crop(folder):
    write(folder / "overrides.csv", "student,part,reading\ns101,1a,0.111\n")
    grade(folder)
    assert "Read as 0.111 Key" in words(feedback_file(folder, "s101"))
    assert shown(folder, "s101") == crops(folder, "s101")


def test_latex_prints_a_picture_too(scanned, pdflatex):
    picture = render.Picture(crops(scanned, "s101")[0], 60, "An answer")
    assert count_pictures(next(render.latex_pdfs([render.Document("A", (render.Keep((picture,)),))]))) == 1
