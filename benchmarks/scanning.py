"""Measures `mlexam scan` from end to end: python -m benchmarks.scanning DIGITS.npz [--papers N]

Generates an exam, writes simulated answers on its sheets with the digits of DIGITS.npz (`images`, where 255 is ink,
and `labels`), degrades the pages, scans them, and compares the marks with those of the same answers typed in.
"""

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from mlexam.core.replay import mistakes_behind
from mlexam.files.storage import write_atomically
from mlexam.files.tables import csv_text
from mlexam.frozen.reopen import Reopened
from mlexam.frozen.store import load_exam
from mlexam.generator.generate import generate
from mlexam.grader.grade import grade
from mlexam.grader.simulation import worked_answers
from mlexam.scan import scanned_pages
from mlexam.scan.store import PageReading, Store, load
from training.filling import symbols_for
from training.simulation import Pen, black_and_white, flatbed, photograph, print_pages

TEMPLATES = "confusion-matrix", "naive-bayes", "id3", "k-means", "least-squares", "svm", "five-number-summary"
# How a page is degraded, and the file it is saved as.
CONDITIONS = {
    "grey PDF": (flatbed, "pdf", {"resolution": 200}),
    "black-and-white TIFF": (black_and_white, "tif", {"compression": "group4"}),
    "phone JPEG": (photograph, "jpg", {"quality": 75}),
}
# The chances of a named mistake in a question, and in a part of a slip that is carried on and of one that is not.
MISTAKE, SLIP, MISCOPY = 0.15, 0.05, 0.15


def simulated_answers(problem, question, rng):
    """By label. A miscopied answer has one digit changed, which is the hardest error to tell from a misreading."""
    names = sorted({name for ask in question.asks for name in mistakes_behind(problem, problem.nodes[ask.id])})
    mistakes = [rng.choice(names)] if names and rng.random() < MISTAKE else []
    slips = [ask.id for ask in question.asks if rng.random() < SLIP]
    typed = worked_answers(problem, question.asks, slips=slips, mistakes=mistakes)
    answers = {}
    for part in question.parts:
        text = typed.get(part.id, "-")
        places = [found.start() for found in re.finditer(r"\d", text)]
        if places and part.ask.kind.numeric and rng.random() < MISCOPY:
            place = rng.choice(places)
            text = f"{text[:place]}{(int(text[place]) + rng.integers(1, 10)) % 10}{text[place + 1 :]}"
        answers[part.label] = text
    return answers


def sit_exam(folder, digits, rng):
    """Writes the scans. Returns the answers by paper and label, and the contents of their cells."""
    exam = load_exam(folder)
    reopened = [Reopened.of(question) for question in exam.questions]
    kinds = {part.label: part.ask.kind for _, part in exam.parts}
    answers, written = {}, {}
    for turn, paper in enumerate(exam.papers):
        answers[paper.id] = {}
        for each, instance in zip(reopened, exam.variants[paper.variant], strict=True):
            answers[paper.id] |= simulated_answers(each.problem(instance), each.question, rng)
        pages, pen = print_pages(folder / "papers" / f"{paper.id}.pdf", last=exam.sheet.pages), Pen(rng, digits)
        for slot in exam.sheet.slots:
            if (text := answers[paper.id][slot.label]) == "-":
                continue
            if symbols := symbols_for(slot, kinds[slot.label], text):
                pen.fill(pages[slot.page - 1], slot, symbols)
                written[paper.id, slot.label] = symbols
            else:
                pen.write(pages[slot.page - 1], "8", slot.box.centre)
        degrade, suffix, options = list(CONDITIONS.values())[turn % len(CONDITIONS)]
        for number, page in enumerate(pages):
            picture = Image.fromarray(degrade(page, rng)).convert("1" if suffix == "tif" else "L")
            picture.save(folder / "in" / f"{paper.id}-{number}.{suffix}", **options)
    return answers, written


def timed_scan(folder, *options):
    """The CPU seconds that the command takes."""
    program = [sys.executable, "-c", "from mlexam.cli import main; main()"]
    before = os.times()
    subprocess.run([*program, "scan", folder, folder / "in", "--jobs", "1", *options], check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def marks(folder, answers):
    """The grader's result for each paper and label. It heeds `?` and `!` only in a file of this name."""
    path = folder / "graded" / "scanned.csv"
    header = ["student", *next(iter(answers.values()))]
    write_atomically(path, csv_text([header, *([paper, *row.values()] for paper, row in answers.items())]))
    return {
        (each.id, label): part
        for each in grade(folder, path, reports=False).students
        for label, part in each.parts.items()
    }


def count_outcomes(folder, answers, true_marks, tallies, mode):
    """A reviewer is taken to type what was written. Whatever mark then differs from the true one is wrong."""
    with (folder / "scanned.csv").open(newline="", encoding="utf-8") as file:
        scanned = {row.pop("student"): row for row in csv.DictReader(file)}
    reviewed = {place for place, part in marks(folder, scanned).items() if part.status == "review"}
    for paper, label in reviewed:
        scanned[paper][label] = answers[paper][label]
    for place, part in marks(folder, scanned).items():
        reviewed |= {place} if part.status == "review" else set()
        tallies[place[0]][f"{mode} reviewed"] += place in reviewed
        tallies[place[0]][f"{mode} wrong"] += place not in reviewed and part.points != true_marks[place].points


def count_digits(folder, written, tallies):
    for page in scanned_pages(folder):
        if page.status == "read":
            tallies[page.paper]["pages"] += 1
            reading = load(Store(folder).reading_file(page.id, page.page_number), PageReading)
            for label, transcript in reading.transcripts.items():
                for symbol, read in zip(written.get((page.paper, label), ()), transcript.likeliest, strict=False):
                    tallies[page.paper].update(digits=symbol.isdigit(), read=symbol.isdigit() and read == symbol)


def measure(folder, papers, digits, seed, engine):
    questions = "".join(f'[[question]]\ntemplate = "{template}"\n' for template in TEMPLATES)
    (folder / "exam.toml").write_text(
        f'title = "Scanning"\nseed = {830174655209113 + seed}\n{questions}', encoding="utf-8"
    )
    (folder / "roster.csv").write_text("id\n" + "".join(f"s{n:04}\n" for n in range(papers)), encoding="utf-8")
    generate(folder / "exam.toml", folder, roster=folder / "roster.csv", engine=engine)
    (folder / "in").mkdir()
    answers, written = sit_exam(folder, digits, np.random.default_rng(seed))
    true_marks = marks(folder, answers)
    tallies = {paper: Counter() for paper in answers}
    for (paper, _), part in true_marks.items():
        tallies[paper].update(answers=1, right=part.status == "correct")

    seconds = timed_scan(folder)
    count_digits(folder, written, tallies)
    count_outcomes(folder, answers, true_marks, tallies, "usual")
    timed_scan(folder, "--strict")
    count_outcomes(folder, answers, true_marks, tallies, "strict")

    rows = {name: list(tallies.values())[turn :: len(CONDITIONS)] for turn, name in enumerate(CONDITIONS)}
    print(
        "| Scans | Pages read | Answers | Right | Digits read | Reviewed | Wrongly marked | Strict: reviewed | Wrongly marked |"
    )
    for name, group in (rows | {"all": tallies.values()}).items():
        total = sum(group, Counter())
        shares = " | ".join(
            f"{total[f'{mode} reviewed'] / total['answers']:.1%} | {total[f'{mode} wrong']}"
            for mode in ("usual", "strict")
        )
        print(
            f"| {name} | {total['pages']} | {total['answers']} | {total['right'] / total['answers']:.0%} "
            f"| {total['read'] / total['digits']:.1%} of {total['digits']} | {shares} |"
        )
    pages = len(list((folder / "in").iterdir()))
    print(f"{pages} pages in {seconds:.1f} CPU s, start-up included: {seconds / pages:.3f} s a page")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("digits", type=Path)
    parser.add_argument("--papers", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--engine", choices=("typst", "latex"), default="typst")
    parser.add_argument("--keep", type=Path, help="a new folder to work in, which is kept")
    arguments = parser.parse_args()
    with np.load(arguments.digits) as stored:
        images, labels = stored["images"], stored["labels"]
    rng = np.random.default_rng([arguments.seed, 1])

    def digits(digit):
        return cv2.resize(images[rng.choice(np.flatnonzero(labels == int(digit)))], (64, 64))

    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        measure(folder, arguments.papers, digits, arguments.seed, arguments.engine)


if __name__ == "__main__":
    main()
