"""Measures `mlexam scan` from end to end: python -m benchmarks.scanning DIGITS.npz [CLASS ...] [--papers N]

Generates an exam, lets each class (see `training.classes`) write on it with the digits of DIGITS.npz (`images`, where
255 is ink, and `labels`), degrades the pages, scans them, and compares the marks with those of the same answers typed
in. Needs Linux or macOS.
"""

import argparse
import re
import shutil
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
from mlexam.grader.class_answers import ClassAnswers
from mlexam.grader.simulation import worked_answers
from mlexam.review.queue import queue_order, waiting_parts
from mlexam.scan.scanned_pages import ScannedPages
from mlexam.scan.store import PageReading, load
from mlexam.scan.transcript import DOUBTFUL
from training.classes import CLASSES
from training.hands import Hands
from training.simulation import black_and_white, flatbed, photograph, print_pages
from training.writer import Writer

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


def sit_exam(printed, folder, habits, digits, seed):
    """Writes the scans. Returns the answers by paper and label."""
    cv2.setNumThreads(1)
    exam, hands, rng = load_exam(printed), Hands([digits]), np.random.default_rng(seed)
    reopened = [Reopened.of(question) for question in exam.questions]
    kinds = {part.label: part.kind for _, part in exam.parts}
    (folder / "in").mkdir(parents=True)
    shutil.copy(printed / "exam.json", folder)
    shutil.copytree(printed / "papers", folder / "papers")
    answers = {}
    for turn, paper in enumerate(exam.papers):
        own = answers[paper.id] = {}
        for each, instance in zip(reopened, exam.variants[paper.variant], strict=True):
            own |= simulated_answers(each.problem(instance), each.question, rng)
        pages = print_pages(printed / "papers" / f"{paper.id}.pdf", last=exam.sheet_of(paper).pages)
        writer = Writer(rng, CLASSES[habits].manner, hands)
        for slot in exam.sheet_of(paper).slots:
            if (text := own[slot.label]) != "-":
                own[slot.label] = CLASSES[habits].answer(writer, pages[slot.page - 1], slot, kinds[slot.label], text)
        degrade, suffix, options = list(CONDITIONS.values())[turn % len(CONDITIONS)]
        for number, page in enumerate(pages):
            picture = Image.fromarray(degrade(CLASSES[habits].handled(page), rng))
            picture.convert("1" if suffix == "tif" else "L").save(
                folder / f"in/{paper.id}-{number}.{suffix}", **options
            )
    return answers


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


def count_outcomes(folder, answers):
    """A tally for each paper. A mark is wrong if, after review, it differs from that of the same answers typed in."""
    scans = ScannedPages.open(ExamFolder.open(folder))
    transcripts = {
        (paper, label): transcript
        for paper, copies in scans.copies.items()
        for number, (page, *_) in copies.items()
        for reading in [load(scans.store.reading_file(page, number, scans.printed[paper]), PageReading)]
        for label, transcript in reading.transcripts.items()
    }
    tallies = {paper: Counter() for paper in answers}
    work = ClassAnswers(ExamFolder.open(folder), [folder / "scanned.csv"])
    for submission in work.submissions:
        written, tally = answers[submission.paper], tallies[submission.paper]
        shown, marks = review(work, submission, written)
        for label, true in work.marks(replace(submission, answers=written)).parts.items():
            error = (marks.parts[label].points or 0) - (true.points or 0)
            tally.update(answers=1, reviewed=label in shown, high=error > 0, low=error < 0)
            if label in shown:
                text = submission.answers[label]
                tally["proposed"] += (
                    work.marks(replace(submission, answers=written | {label: text.lstrip("?!")})).parts[label].value
                    == true.value
                )
                tally["cause", cause(text, transcripts.get((submission.paper, label)), true)] += 1
    return list(tallies.values())


def row(name, tallies, strict):
    cells = [name, sum(tally["answers"] for tally in tallies)]
    for total in (sum(tallies, Counter()), sum(strict, Counter())):
        cells += [f"{total['reviewed'] / max(total['answers'], 1):.1%}", total["high"], total["low"]]
    return "| " + " | ".join(map(str, cells)) + " |"


def measure(printed, folder, habits, arguments):
    # A child inherits its parent's peak memory, so the pages are made in another process.
    with ProcessPoolExecutor(1) as pool:
        answers = pool.submit(sit_exam, printed, folder, habits, arguments.digits, arguments.seed).result()
    scanning = timed_scan(folder)
    usual = count_outcomes(folder, answers)
    timed_scan(folder, "--strict")
    strict = count_outcomes(folder, answers)
    print(row(habits, usual, strict), flush=True)
    if len(arguments.classes) == 1:
        for turn, name in enumerate(CONDITIONS):
            print(row(name, usual[turn :: len(CONDITIONS)], strict[turn :: len(CONDITIONS)]))
        total, pages = sum(usual, Counter()), len(list((folder / "in").iterdir()))
        causes = (f"{key[1]} {n / total['answers']:.1%}" for key, n in total.most_common() if key[0] == "cause")
        print("Reviewed, of all answers:", "; ".join(causes))
        print(f"{total['proposed']} of {total['reviewed']} proposals were right.")
        print(f"{pages} pages in {scanning}, start-up included: {scanning.cpu / pages:.3f} CPU s a page")


def print_exam(folder, arguments):
    questions = "".join(f'[[question]]\ntemplate = "{template}"\n' for template in TEMPLATES)
    write_atomically(folder / "exam.toml", f'title = "Scanning"\nseed = 830174655209113\n{questions}')
    cost(*MLEXAM, "generate", folder / "exam.toml", "--out", folder, "--count", str(arguments.papers), "--no-solutions")
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("digits", type=Path)
    parser.add_argument("classes", nargs="*", default=list(CLASSES), help=f"by default all of: {', '.join(CLASSES)}")
    parser.add_argument("--papers", type=int, default=6, help="for each class")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--exam", type=Path, help="the folder of a generated exam, to use in place of a new one")
    parser.add_argument("--keep", type=Path, help="a new folder to work in, which is kept")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = arguments.keep or Path(scratch)
        printed = arguments.exam or print_exam(home / "printed", arguments)
        print("| Class | Answers | Reviewed | Too high | Too low | Strict: reviewed | Too high | Too low |")
        for habits in arguments.classes:
            measure(printed, home / habits, habits, arguments)


if __name__ == "__main__":
    main()
