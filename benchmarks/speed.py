"""Time the installed commands on an exam of the seven core families. Needs pdflatex, and Linux or macOS.

Usage: python benchmarks/speed.py [--students 300] [--large 3000] [--only-generate]
"""

import argparse
import csv
import os
import platform
import re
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

BASELINE_STUDENTS = 5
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


def time_generating(exam_file: Path, scratch: Path, students: int, by_the_clock: bool) -> None:
    """A class of one gives the start-up, so that what each further student costs can be told from a small class."""
    baseline = 0.0
    for job, flag in (("Papers and solutions", "--solutions"), ("Papers, --no-solutions", "--no-solutions")):
        command = *MLEXAM, "generate", exam_file, flag, "--count"
        one, whole = (cost(*command, n, "--jobs", 1, "--out", scratch / f"{n}{flag}") for n in (1, students))
        baseline = baseline or pdflatex_seconds_per_student(scratch / f"{students}{flag}", scratch)
        each = (whole.cpu - one.cpu) / (students - 1)
        report(job, f"{one.cpu:.1f} CPU s to start, then {each:.3f} a student; {whole.megabytes:.0f} MB")
        report(f"  against pdflatex, {baseline:.2f} CPU s a student", f"{baseline / each:.1f} times as fast")
        if by_the_clock:
            spread = cost(*command, students, "--out", scratch / f"all-cores{flag}")
            report(
                "  by the clock, on all cores", f"{spread}; {students * baseline / spread.seconds:.1f} times as fast"
            )


def time_grading(exam: Path, students: int) -> None:
    # A child inherits its parent's peak memory, so this process must never hold a class.
    call = "from speed import *; write_answers(*map(Path, sys.argv[1:]))"
    cost(sys.executable, "-c", call, exam, exam / "simulated.csv", folder=Path(__file__).parent)
    report(
        f"Grade {students:,} scripts, --no-reports",
        str(cost(*MLEXAM, "grade", exam, exam / "simulated.csv", "--no-reports")),
    )


def main(students: int, large: int, only_generate: bool, scratch: Path) -> None:
    print(f"{platform.platform()}, Python {platform.python_version()}, {all_cores()} cores")
    exam_file = scratch / "exam.toml"
    demo = files("mlexam.demo").joinpath("demo.toml").read_text(encoding="utf-8")
    exam_file.write_text(re.sub("(?m)^also = .*", "", demo), encoding="utf-8")
    report("mlexam --help", f"{median(cost(*MLEXAM, '--help').cpu for _ in range(5)):.2f} CPU s")

    time_generating(exam_file, scratch, students, by_the_clock=not only_generate)
    if only_generate:
        return
    time_grading(scratch / f"{students}--solutions", students)
    export = cost(*MLEXAM, "export", exam_file, "--to", "moodle", "--count", students, "--out", scratch / "quiz.xml")
    report(f"Export {students:,} variants to Moodle", str(export))
    if large:
        making = cost(*MLEXAM, "generate", exam_file, "--count", large, "--out", scratch / "large")
        disk = sum(path.stat().st_size for path in (scratch / "large").rglob("*")) / 1e6
        report(f"{large:,} papers and solutions", f"{making}; {disk:.0f} MB on disk")
        time_grading(scratch / "large", large)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--large", type=int, default=0, help="the size of a second class")
    parser.add_argument("--only-generate", action="store_true", help="in processor time only")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        main(options.students, options.large, options.only_generate, Path(temporary))
