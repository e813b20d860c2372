"""A small class, typed and scanned, and a lecturer who reviews it."""

import shutil
from dataclasses import dataclass, replace

import numpy as np
from bs4 import BeautifulSoup
from flask.testing import FlaskClient
from PIL import Image

from mlexam import grade
from mlexam.frozen.store import load_exam
from mlexam.review.markers import Markers
from mlexam.review.session import ReviewSession
from mlexam.scan import scan_sheets
from tests.support import HEAD, SCREENING
from training.filling import symbols_for
from training.simulation import DOTS_PER_MM, print_pages
from training.writer import Writer

TOKEN = "the-token"
EXAM = f"""{HEAD}id_digits = 4
layout = "sheet"
{SCREENING}
[[question]]
kind = "open"
text = "Why keep a test set?"
lines = 4
model_answer = "Training error is optimistic, and unseen data gives a fair estimate."
rubric = [{{ points = 1, text = "Training error is optimistic" }}, {{ points = 2, text = "Unseen data is fair" }}]
"""
ROSTER = "id,name\n01,Ada Lovelace\n02,<b>Bo</b> Müller\n03,Cy Young\n04,Di Prince\n"
# The key is 0.850, 0.800, 0.889, 0.842. With a recall of 0.7, F1 comes to 0.783.
ANSWERS = """student,1a,1b,1c,1d,2a
01,0.85,0.8,0.889,0.842,It shows overfitting.
02,0.85,0.7 or so,0.889,0.783,<script>document.body.remove()</script>
03,<i>most</i>,0.8,0.889,0.842,-
04,,,,,
"""


def scan_class(printed, folder):
    """01 has a smudged recall and an essay. The code on 02's page is torn off. The spare bears an unknown id."""
    shutil.copy(printed / "exam.json", folder)
    exam = load_exam(folder)
    kinds = [part.kind for _, part in exam.parts]
    right = "0.850", "0.800", "0.889", "0.842"
    written = {"01": ("0.850", "0.700", "0.889", "0.783"), "02": right, "spare-1": right}
    for paper, answers in written.items():
        (page,), pen = print_pages(printed / "papers" / f"{paper}.pdf", last=1), Writer(np.random.default_rng(0))
        sheet = exam.sheet_of(paper)
        for slot, kind, text in zip(sheet.slots, kinds, answers, strict=False):
            pen.fill(page, slot, symbols_for(slot, kind, text))
        if paper == "01":
            pen.write(page, "7", [sheet.slots[1].box.grown(-1)])
            pen.write(page, "8", [sheet.slots[-1].box])
        elif paper == "02":
            _paint(page, sheet.code.grown(1), 255)
        else:
            pen.fill(page, sheet.student, list("9999"))
        Image.fromarray(page).save(folder / f"{paper}.png")
    scan_sheets(folder, sorted(folder.glob("*.png")))
    return folder


def _paint(page, rect, shade):
    left, bottom, width, height = (round(length * DOTS_PER_MM) for length in rect)
    page[len(page) - bottom - height : len(page) - bottom, left : left + width] = shade


def graded(folder):
    """What `mlexam grade` makes of the folder, by student."""
    return {student.id: student for student in grade(folder, reports=False).students}


@dataclass
class Lecturer:
    session: ReviewSession
    client: FlaskClient
    token: str = TOKEN

    def page(self, path=""):
        return BeautifulSoup(self.client.get(f"/{self.token}/{path}").text, "html.parser")

    def post(self, path, **values):
        return self.client.post(f"/{self.token}/{path}", json=values).json

    def agree(self, path, **values):
        return self.post(path, **values, agreed=self.post(path, **values)["agreed"])

    def invite(self, name):
        self.post("team/add", name=name)
        return replace(self, token=Markers.read(self.session.folder).tokens[name])

    def decide(self, student, label, action="decide", **values):
        return self.post(f"{action}/{self.session.handle(student)}/{label}", **values)

    @property
    def marks(self):
        with self.session.current():
            return {script.marks.id: script.marks for script in self.session.scripts.values() if script.marks}
