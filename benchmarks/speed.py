"""Time the installed commands on an exam of the seven core families. Needs pdflatex, and Linux or macOS.

Usage: python benchmarks/speed.py [--students 300] [--large 3000]
"""

import argparse
import csv
import os
import platform
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from mlexam.frozen.store import load_exam
from mlexam.grader.simulation import simulated_class
from mlexam.parallel import all_cores

BASELINE_STUDENTS = 30
MLEXAM = (sys.executable, "-m", "mlexam")


class Cost(NamedTuple):
    """`cpu` includes worker processes, and `megabytes` is the peak of the largest one."""

    seconds: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu:.1f} CPU s, {self.megabytes:.0f} MB"


def cost(*command: object, folder: Path | None = None) -> Cost:
    with TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read().decode(errors='replace')[-2000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def report(job: str, figure: str) -> None:
    print(f"{job:<42}{figure}", flush=True)


def pdflatex_seconds_per_student(exam: Path, scratch: Path) -> float:
    names = sorted(path.name for path in (exam / "papers").glob("*.tex"))[:BASELINE_STUDENTS]
    command = ("pdflatex", "-no-shell-escape", "-interaction=batchmode", "-halt-on-error")
    runs = [cost(*command, exam / kind / name, folder=scratch) for name in names for kind in ("papers", "solutions")]
    return sum(run.cpu for run in runs) / len(names)


def write_answers(exam: Path, answers: Path) -> None:
    frozen = load_exam(exam)
    with answers.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["student", *frozen.labels])
        writer.writeheader()
        writer.writerows({"student": student, **script} for student, script in simulated_class(frozen))


def time_class(exam_file: Path, exam: Path, students: int) -> Cost:
    making = cost(*MLEXAM, "generate", exam_file, "--count", students, "--out", exam)
    disk = sum(path.stat().st_size for path in exam.rglob("*")) / 1e6
    report(f"Generate {students:,} papers and solutions", f"{making}; {disk:.0f} MB on disk")
    # A child inherits its parent's peak memory, so this process must never hold a class.
    call = "from speed import *; write_answers(*map(Path, sys.argv[1:]))"
    cost(sys.executable, "-c", call, exam, exam / "simulated.csv", folder=Path(__file__).parent)
    report(
        f"Grade {students:,} scripts, --no-reports",
        str(cost(*MLEXAM, "grade", exam, exam / "simulated.csv", "--no-reports")),
    )
    return making


def main(students: int, large: int, scratch: Path) -> None:
    print(f"{platform.platform()}, Python {platform.python_version()}, {all_cores()} cores")
    exam_file = scratch / "exam.toml"
    exam_file.write_bytes(files("mlexam.demo").joinpath("demo.toml").read_bytes())
    report("mlexam --help", f"{median(cost(*MLEXAM, '--help').cpu for _ in range(5)):.2f} CPU s")

    making = time_class(exam_file, scratch / "small", students)
    baseline = students * pdflatex_seconds_per_student(scratch / "small", scratch)
    report("Generating, against pdflatex in series", f"{making.cpu / baseline:.2f} times its {baseline:.0f} CPU s")

    export = cost(*MLEXAM, "export", exam_file, "--to", "moodle", "--count", students, "--out", scratch / "quiz.xml")
    report(f"Export {students:,} variants to Moodle", str(export))
    if large:
        time_class(exam_file, scratch / "large", large)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--large", type=int, default=0, help="the size of a second class")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        main(options.students, options.large, Path(temporary))
