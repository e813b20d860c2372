"""Measures `mlexam scan` from end to end: python -m benchmarks.scanning DIGITS.npz [--papers N]

Generates an exam, writes simulated answers on its sheets with the digits of DIGITS.npz (`images`, where 255 is ink,
and `labels`), degrades the pages, scans them, and compares the marks with those of the same answers typed in.
Needs Linux or macOS.
"""

import argparse
import re
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.speed import MLEXAM, cost
from mlexam.files.storage import write_atomically
from mlexam.frozen.reopen import Reopened
from mlexam.frozen.store import ExamFolder, load_exam
from mlexam.generator.generate import generate
from mlexam.grader.class_answers import ClassAnswers
from mlexam.grader.simulation import worked_answers
from mlexam.review.queue import queue_order, waiting_parts
from mlexam.scan import scanned_pages
from mlexam.scan.store import PageReading, Store, load
from mlexam.scan.transcript import DOUBTFUL
from training.filling import symbols_for
from training.simulation import Pen, black_and_white, digits_from, flatbed, photograph, print_pages

TEMPLATES = "confusion-matrix", "naive-bayes", "id3", "k-means", "least-squares", "svm", "five-number-summary"
# How a page is degraded, and the file it is saved as.
CONDITIONS = {
    "grey PDF": (flatbed, "pdf", {"resolution": 200}),
    "black-and-white TIFF": (black_and_white, "tif", {"compression": "group4"}),
    "phone JPEG": (photograph, "jpg", {"quality": 75}),
}
# The chances of a named mistake in a question, and in a part of a slip that is carried on and of one that is not.
MISTAKE, SLIP, MISCOPY = 0.15, 0.05, 0.22


def simulated_answers(problem, question, rng):
    """By label. A miscopied answer has one digit changed, which is the hardest error to tell from a misreading."""
    names = sorted({m for part in question.parts for m in problem.mistakes_behind(problem.nodes[part.id])}, key=str)
    mistakes = [names[rng.integers(len(names))]] if names and rng.random() < MISTAKE else []
    slips = [part.id for part in question.parts if rng.random() < SLIP]
    typed = worked_answers(problem, question.parts, slips=slips, mistakes=mistakes)
    answers = {}
    for part in question.parts:
        text = typed.get(part.id, "-")
        places = [found.start() for found in re.finditer(r"\d", text)]
        if places and part.kind.numeric and rng.random() < MISCOPY:
            place = rng.choice(places)
            text = f"{text[:place]}{(int(text[place]) + rng.integers(1, 10)) % 10}{text[place + 1 :]}"
        answers[part.label] = text
    return answers


def sit_exam(folder, digits, rng):
    """Writes the scans. Returns the answers by paper and label, and the contents of their cells."""
    exam = load_exam(folder)
    reopened = [Reopened.of(question) for question in exam.questions]
    kinds = {part.label: part.kind for _, part in exam.parts}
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
    return cost(*MLEXAM, "scan", folder, folder / "in", "--jobs", "1", *options)


def review(work, submission, written):
    """The labels that the queue of `mlexam review` shows, and the marks once a person has typed what was written."""
    shown = set()
    while True:
        marks = work.marks(submission)
        waiting = set(waiting_parts(work.scheme, submission, marks)) - shown
        if not waiting:
            return shown, marks
        label = next(label for label in queue_order(work.scheme) if label in waiting)
        shown.add(label)
        submission = replace(submission, answers={**submission.answers, label: written[label]})


def cause(flagged, transcript, true):
    """Why an answer was reviewed. `true` is its mark when typed in."""
    if transcript is None or transcript.doubts:
        return transcript.doubts[0] if transcript else "page not read"
    if true.status == "review":
        return "also reviewed when typed"
    if not flagged.startswith(DOUBTFUL):
        return "follow-through from an unsure reading"
    return "unsure, right" if true.status in ("correct", "follow_through") else "unsure, loses marks"


def count_outcomes(folder, answers, transcripts, tallies, mode):
    """A mark is wrong if, after review, it differs from the mark of the same answers typed in."""
    work = ClassAnswers(ExamFolder.open(folder), [folder / "scanned.csv"])
    for submission in work.submissions:
        written, tally = answers[submission.paper], tallies[submission.paper]
        shown, marks = review(work, submission, written)
        for label, true in work.marks(replace(submission, answers=written)).parts.items():
            tally[mode, "answers"] += 1
            tally[mode, "right"] += true.status == "correct"
            tally[mode, "reviewed"] += label in shown
            tally[mode, "wrong"] += marks.parts[label].points != true.points
            tally[mode, "too low"] += (marks.parts[label].points or 0) < (true.points or 0)
            if label in shown and mode == "usual":
                tally["cause", cause(submission.answers[label], transcripts.get((submission.paper, label)), true)] += 1


def count_digits(folder, written, tallies):
    """Returns the transcripts, by paper and label."""
    transcripts = {}
    for page in scanned_pages(folder):
        if page.status == "read":
            tallies[page.paper]["pages"] += 1
            reading = load(Store(folder).reading_file(page.id, page.page_number), PageReading)
            for label, transcript in reading.transcripts.items():
                transcripts[page.paper, label] = transcript
                for symbol, read in zip(written.get((page.paper, label), ()), transcript.likeliest, strict=False):
                    tallies[page.paper].update(digits=symbol.isdigit(), read=symbol.isdigit() and read == symbol)
    return transcripts


def print_table(tallies):
    groups = {name: list(tallies.values())[turn :: len(CONDITIONS)] for turn, name in enumerate(CONDITIONS)}
    print("| Scans | Pages | Answers | Right | Digits read | Reviewed | Wrong marks | Strict: reviewed | Wrong marks |")
    for name, group in (groups | {"all": tallies.values()}).items():
        total = sum(group, Counter())
        answers = total["usual", "answers"]
        cells = [name, total["pages"], answers, f"{total['usual', 'right'] / answers:.0%}"]
        cells.append(f"{total['read'] / total['digits']:.1%} of {total['digits']}")
        for mode in ("usual", "strict"):
            cells += [
                f"{total[mode, 'reviewed'] / answers:.1%}",
                f"{total[mode, 'wrong']} ({total[mode, 'too low']} too low)",
            ]
        print("|", " | ".join(map(str, cells)), "|")
    causes = (f"{key[1]} {count / answers:.1%}" for key, count in total.most_common() if key[0] == "cause")
    print("Reviewed, of all answers:", "; ".join(causes))


def prepare(folder, papers, digits_file, seed, engine):
    """Generates the exam and sits it."""
    questions = "".join(f'[[question]]\ntemplate = "{template}"\n' for template in TEMPLATES)
    write_atomically(folder / "exam.toml", f'title = "Scanning"\nseed = {830174655209113 + seed}\n{questions}')
    write_atomically(folder / "roster.csv", "id\n" + "".join(f"s{n:04}\n" for n in range(papers)))
    generate(folder / "exam.toml", folder, roster=folder / "roster.csv", engine=engine)
    (folder / "in").mkdir()
    rng = np.random.default_rng(seed)
    cv2.setNumThreads(1)
    return sit_exam(folder, digits_from(digits_file, rng), rng)


def measure(folder, *settings):
    # A child inherits its parent's peak memory, so the pages are made in another process.
    with ProcessPoolExecutor(1) as pool:
        answers, written = pool.submit(prepare, folder, *settings).result()
    tallies = {paper: Counter() for paper in answers}
    scanning = timed_scan(folder)
    transcripts = count_digits(folder, written, tallies)
    count_outcomes(folder, answers, transcripts, tallies, "usual")
    timed_scan(folder, "--strict")
    count_outcomes(folder, answers, transcripts, tallies, "strict")
    print_table(tallies)
    pages = len(list((folder / "in").iterdir()))
    print(f"{pages} pages in {scanning}, start-up included: {scanning.cpu / pages:.3f} CPU s a page")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("digits", type=Path)
    parser.add_argument("--papers", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--engine", choices=("typst", "latex"), default="typst")
    parser.add_argument("--keep", type=Path, help="a new folder to work in, which is kept")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(arguments.keep or Path(scratch), arguments.papers, arguments.digits, arguments.seed, arguments.engine)


if __name__ == "__main__":
    main()
