"""Time marking, a regrade and the opening of review, on the demo's exam. Needs Linux or macOS.

Usage: python benchmarks/marking.py [--students 300] [--against PYTHON]
PYTHON is the interpreter of another installed version, which then generates the exam and marks the same scripts.
"""

import argparse
import shutil
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from speed import MLEXAM, cost, report, write_answers

from mlexam.frozen.store import ExamFolder
from mlexam.grader.class_answers import ClassAnswers

# As `mlexam review` does, up to its first page.
OPEN_REVIEW = """
import mlexam.parallel
mlexam.parallel.collect_garbage_seldom()
import sys, pathlib, mlexam.review.app as app, mlexam.review.session as session
client = app.create_app(session.ReviewSession(pathlib.Path(sys.argv[1])), "token").test_client()
assert client.get("/token/", base_url="http://127.0.0.1", follow_redirects=True).status_code == 200
"""
TYPESETTER = ("typst", "pylatex")


def script_seconds(exam: Path) -> list[float]:
    work, seconds = ClassAnswers(ExamFolder.open(exam)), []
    for submission in work.submissions:
        started = time.process_time()
        work.marker.updated(submission, None)
        seconds.append(time.process_time() - started)
    return seconds


def main(students: int, against: str | None, scratch: Path) -> None:
    exam_file, exam, answers = scratch / "exam.toml", scratch / "exam", scratch / "answers.csv"
    demo = files("mlexam.demo").joinpath("demo.toml").read_text(encoding="utf-8")
    exam_file.write_text(demo.replace("also =", "# also ="), encoding="utf-8")  # Release 0.1.0 has no closing parts.
    # -I keeps this checkout out of the other version's path.
    other = (against, "-I", "-m", "mlexam") if against else None
    cost(*(other or MLEXAM), "generate", exam_file, "--count", students, "--out", exam, "--no-pdf", "--jobs", 1)
    write_answers(exam, answers)

    def first_run(command: tuple[str, ...], name: str, *options: str) -> float:
        return cost(*command, "grade", shutil.copytree(exam, scratch / name), answers, "--jobs", 1, *options).cpu

    marks, everything = first_run(MLEXAM, "marks", "--no-reports"), first_run(MLEXAM, "all")
    report("First marking, --no-reports", f"{marks:.1f} CPU s")
    if other:
        report("  against the other version", f"{marks / first_run(other, 'other', '--no-reports'):.2f} times")
    report("First marking with all reports", f"{everything:.1f} CPU s")

    student = answers.read_text(encoding="utf-8").splitlines()[1].partition(",")[0]
    (scratch / "all" / "overrides.csv").write_text(f"student,part,points\n{student},1a,0.5\n", encoding="utf-8")
    again = cost(*MLEXAM, "grade", scratch / "all", "--jobs", 1).cpu
    report("After one decision", f"{again:.1f} CPU s, 1/{everything / again:.1f} of the first run")
    report("Opening review", f"{cost(sys.executable, '-c', OPEN_REVIEW, scratch / 'all').cpu:.1f} CPU s")
    report("The slowest script", f"{max(script_seconds(scratch / 'all')):.2f} CPU s")

    tracing = (sys.executable, "-X", "importtime", *MLEXAM[1:], "grade", scratch / "marks", "--remark", "--no-reports")
    imports = subprocess.run(tracing, capture_output=True, text=True, check=True).stderr.split()
    report("Typesetters that marking imports", ", ".join(name for name in TYPESETTER if name in imports) or "none")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--against", metavar="PYTHON")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        main(options.students, options.against, Path(temporary))
