"""Time the app's pages for a class of 300, and its live preview for every family.

The papers share 5 versions and have no PDFs, which makes them quick to prepare. Usage: python benchmarks/app.py
"""

import json
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from mlexam import generate, grade, template_ids
from mlexam.app.site import course_site
from mlexam.files.tables import csv_text

STUDENTS = 300
CORE = ("confusion-matrix", "naive-bayes", "id3", "k-means", "least-squares", "svm", "five-number-summary")
PAGES = ("", "totals", *(f"exams/exam/{page}" for page in ("set", "library", "print", "collect", "return")))


def milliseconds(request, *arguments, **options) -> float:
    started = time.process_time()
    assert request(*arguments, **options).status_code == 200
    return 1000 * (time.process_time() - started)


def main(home: Path) -> None:
    (home / "exam.toml").write_text("".join(f'[[question]]\ntemplate = "{id}"\n' for id in CORE))
    (home / "class.csv").write_text(csv_text([["id", "name"], *([1000 + n, f"Student {n}"] for n in range(STUDENTS))]))
    generate(home / "exam.toml", home / "exam", roster=home / "class.csv", versions=5, pdf=False, solutions=False)
    grade(home / "exam", home / "exam/key.csv", reports=False)
    client = course_site(home).application("token").test_client()
    for page in PAGES:
        first, *later = (milliseconds(client.get, f"/token/{page}") for _ in range(4))
        print(f"/{page}: {median(later):.0f} ms, and {first:.0f} ms the first time")

    times = {}
    for id in template_ids():
        opened = json.dumps({"index": len(CORE), "values": {"template": id}, "is_new": True})
        times[id] = milliseconds(client.post, "/token/exams/exam/edit", data={"opened": opened, "f.points": "12"})
    slowest = max(times, key=times.__getitem__)
    print(f"Preview after a change: median {median(times.values()):.0f} ms, and {times[slowest]:.0f} ms for {slowest}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
