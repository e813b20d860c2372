"""Time the marking pages for a class, and kill the server at random while five markers work. Needs Linux or macOS.

Usage: python benchmarks/review.py [--students 300] [--kills 6]
"""

import argparse
import csv
import json
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from importlib.resources import files
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

from speed import MLEXAM, cost, report

from mlexam.frozen.store import load_exam
from mlexam.grader.simulation import simulated_class
from mlexam.parallel import collect_garbage_seldom
from mlexam.review.app import create_app
from mlexam.review.markers import Markers
from mlexam.review.session import ReviewSession

ESSAY = """
[[question]]
kind = "open"
text = "Why keep a test set?"
model_answer = "Unseen data gives a fair estimate."
rubric = [{ points = 1, text = "Training error is optimistic" }, { points = 2, text = "Unseen data is fair" }]
"""
DOUBTFUL_SHARE = 0.15
REPEATS = 10

fetch = build_opener(ProxyHandler({})).open


def half_reviewed_class(exam: Path, students: int) -> None:
    """As scanned, but without pictures. Half of the doubtful readings have been confirmed."""
    source = exam.with_suffix(".toml")
    source.write_text(files("mlexam.demo").joinpath("demo.toml").read_text("utf-8") + ESSAY, "utf-8")
    cost(*MLEXAM, "generate", source, "--count", students, "--out", exam, "--no-pdf", "--no-solutions", "--jobs", 1)
    frozen, rng, confirmed = load_exam(exam), random.Random(0), []
    with (exam / "scanned.csv").open("w", encoding="utf-8", newline="") as file:
        (writer := csv.DictWriter(file, ["student", *frozen.labels])).writeheader()
        for student, script in simulated_class(frozen):
            doubtful = {label: text for label, text in script.items() if text and rng.random() < DOUBTFUL_SHARE}
            confirmed += [(student, label, text) for label, text in doubtful.items() if rng.random() < 0.5]
            flagged = {label: f"?{text}" for label, text in doubtful.items()}
            writer.writerow({"student": student, **script, **flagged, frozen.labels[-1]: "It shows overfitting."})
    with (exam / "overrides.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("student", "part", "reading"), *confirmed])
    cost(*MLEXAM, "grade", exam, "--no-reports", "--jobs", 1)
    report("Decisions made before", str(len(confirmed)))


def time_pages(session: ReviewSession) -> None:
    client, essay = create_app(session, "token").test_client(), session.scheme.exam.labels[-1]
    handles = list(session.scripts)[: REPEATS + 1]
    for path, values in {
        "?at={at}00": None,
        "grid?all=1&start={at}0": None,
        "open?at={at}": None,
        "students": None,
        "students/{handle}": None,
        "students/{handle}/1a": None,
        "enter/{handle}": None,
        "scheme/1": None,
        "team": None,
        "decide/{handle}/1a": {"reading": "0.5"},
        f"decide/{{handle}}/{essay}": {"met": [0]},
        "undo": {},
        f"rubric/{essay}": {"changes": {"text.new": "More", "points.new": "0"}},
    }.items():
        times = []
        for at, handle in enumerate(handles):
            address, started = f"/token/{path.format(at=at, handle=handle)}", time.process_time()
            response = client.get(address) if values is None else client.post(address, json=values)
            times.append(1000 * (time.process_time() - started))
            assert response.status_code == 200, response.text
        first, *later = times
        report(f"/{path}", f"median {median(later):.0f}, slowest {max(later):.0f}, first {first:.0f} CPU ms")


def mark_until_killed(link: str, handles: list[str], essay: str, run: int) -> list[tuple[str, str]]:
    """The script and the comment of each decision that the server acknowledged."""
    acknowledged = []
    for number in count():
        handle, comment = handles[number % len(handles)], f"Run {run}, decision {number}"
        content = json.dumps({"met": [number % 2], "reason": comment}).encode()
        try:
            json.load(fetch(Request(f"{link}decide/{handle}/{essay}", content, {"Content-Type": "application/json"})))
            acknowledged.append((handle, comment))
            fetch(f"{link}open").read()
        except (OSError, HTTPException):
            break
    return acknowledged


def kill_at_random(session: ReviewSession, kills: int) -> None:
    markers, essay, rng = Markers(), session.scheme.exam.labels[-1], random.Random(0)
    for name in "ABCDE":
        markers.add(name)
    markers.save(session.folder)
    handles, acknowledged = list(session.scripts)[REPEATS + 1 :], []
    for run in range(kills):
        command = [*MLEXAM, "review", session.folder, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            origin = server.stdout.readline().rsplit("/", 2)[0]
            with ThreadPoolExecutor(5) as pool:
                working = {
                    name: pool.submit(mark_until_killed, f"{origin}/{token}/", handles[at::5], essay, run)
                    for at, (name, token) in enumerate(markers.tokens.items())
                }
                time.sleep(rng.uniform(1, 3))
                server.kill()
        acknowledged += [(name, *each) for name, work in working.items() for each in work.result()]
    after = ReviewSession(session.folder)
    kept = {(r.signature.who, h, r.reason) for h in handles for r in after.rows(h, essay) if r.signature}
    report(
        f"Five markers, {kills} kills",
        f"{len(set(acknowledged) - kept)} of {len(acknowledged)} acknowledged decisions lost",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--kills", type=int, default=6)
    options = parser.parse_args()
    collect_garbage_seldom()  # As the command does.
    with TemporaryDirectory() as temporary:
        half_reviewed_class(exam := Path(temporary, "exam"), options.students)
        time_pages(session := ReviewSession(exam))
        kill_at_random(session, options.kills)
