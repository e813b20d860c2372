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
from collections import Counter
from importlib.resources import files
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, NamedTuple
from unittest import mock

from mlexam import generate
from mlexam.frozen.store import load_exam
from mlexam.grader.results import load_marks
from mlexam.grader.simulation import simulated_class
from mlexam.parallel import all_cores, collect_garbage_seldom
from mlexam.render.typst import engine

BASELINE_STUDENTS = 30
PROFILED_STUDENTS = 100
VARIANTS = 300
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


def report(job: str, figure: str, met: bool | None = None) -> None:
    print(f"{job:<42}{figure}{'' if met is None else '  [met]' if met else '  [MISSED]'}", flush=True)


def pdflatex_seconds_per_student(exam: Path, scratch: Path) -> float:
    names = sorted(path.name for path in (exam / "papers").glob("*.tex"))[:BASELINE_STUDENTS]
    command = ("pdflatex", "-no-shell-escape", "-interaction=batchmode", "-halt-on-error")
    runs = [cost(*command, exam / kind / name, folder=scratch) for name in names for kind in ("papers", "solutions")]
    return sum(run.seconds for run in runs) / len(names)


def share_outside_typst(exam_file: Path, out: Path, students: int) -> float:
    """In one process, after a first few papers have paid for imports and fonts."""
    collect_garbage_seldom()
    generate(exam_file, out / "warm", count=3)
    compiler, inside = engine._compiler(system_fonts=False), []

    def timed(*arguments: Any, **options: Any) -> Any:
        started = time.process_time()
        output = compiler.compile(*arguments, **options)
        inside.append(time.process_time() - started)
        return output

    with mock.patch.object(engine, "_compiler", lambda system_fonts: argparse.Namespace(compile=timed)):
        started = time.process_time()
        generate(exam_file, out / "timed", count=students)
        return 1 - sum(inside) / (time.process_time() - started)


def write_answers(exam: Path) -> None:
    frozen = load_exam(exam)
    with (exam / "simulated.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["student", *frozen.labels])
        writer.writeheader()
        writer.writerows({"student": student, **script} for student, script in simulated_class(frozen))


def print_statuses(exam: Path, seconds: str) -> None:
    statuses = Counter(part.status for student in load_marks(exam).students for part in student.parts.values())
    rate = statuses.total() / float(seconds)
    report("  answers a second (10,000)", f"{rate:,.0f}", rate >= 10_000)
    report("  of which", ", ".join(f"{n / statuses.total():.0%} {status}" for status, n in statuses.most_common()))


def in_own_process(function: str, exam: Path, *arguments: object) -> None:
    """A child inherits its parent's peak memory, so this process must never hold a class."""
    call = f"from speed import *; {function}(Path(sys.argv[1]), *sys.argv[2:])"
    subprocess.run([sys.executable, "-c", call, exam, *map(str, arguments)], cwd=Path(__file__).parent, check=True)


def time_class(exam_file: Path, exam: Path, students: int) -> tuple[Cost, Cost]:
    making = cost(*MLEXAM, "generate", exam_file, "--count", students, "--out", exam)
    disk = sum(path.stat().st_size for path in exam.rglob("*")) / 1e6
    report(f"Generate {students:,} papers and solutions", f"{making}; {disk:.0f} MB on disk")
    in_own_process("write_answers", exam)
    marking = cost(*MLEXAM, "grade", exam, exam / "simulated.csv", "--no-reports")
    report(f"Grade {students:,} scripts, --no-reports", str(marking))
    in_own_process("print_statuses", exam, marking.seconds)
    return making, marking


def main(students: int, large: int, scratch: Path) -> None:
    print(f"{platform.platform()}, Python {platform.python_version()}, {all_cores()} cores")
    exam_file = scratch / "exam.toml"
    exam_file.write_bytes(files("mlexam.demo").joinpath("demo.toml").read_bytes())

    helping, importing = (
        median(cost(*command).seconds for _ in range(5))
        for command in ((*MLEXAM, "--help"), (sys.executable, "-c", "import sympy"))
    )
    report("mlexam --help, against importing SymPy", f"{helping:.2f} s against {importing:.2f} s", helping < importing)

    small = time_class(exam_file, scratch / "small", students)
    baseline = students * pdflatex_seconds_per_student(scratch / "small", scratch)
    speed_up = baseline / small[0].seconds
    report("Against pdflatex in series (10 times)", f"{speed_up:.1f} times; {baseline:.0f} s", speed_up >= 10)
    report(f"Grade {students:,} scripts with all reports", str(cost(*MLEXAM, "grade", scratch / "small")))

    export = cost(*MLEXAM, "export", exam_file, "--to", "moodle", "--count", VARIANTS, "--out", scratch / "quiz.xml")
    each = 1000 * export.seconds / VARIANTS
    report("Moodle export, a variant (25 ms)", f"{each:.1f} ms; {VARIANTS} in {export}", each <= 25)

    if large:
        for job, few, many in zip(
            ("Generating", "Grading"), small, time_class(exam_file, scratch / "large", large), strict=True
        ):
            growth, limit = many.seconds / few.seconds, 1.1 * large / students
            met = growth <= limit and many.megabytes < 500
            report(f"{job} grows ({limit:.0f} times, 500 MB)", f"{growth:.1f} times, {many.megabytes:.0f} MB", met)

    outside = share_outside_typst(exam_file, scratch, min(students, PROFILED_STUDENTS))
    report("Time outside the typesetter (a third)", f"{outside:.0%}", outside < 1 / 3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--large", type=int, default=3000, help="0 leaves the large class out")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        main(options.students, options.large, Path(temporary))
