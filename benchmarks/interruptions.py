"""Kill `generate` and `grade` at random moments, race them, and fill the disk. Running again must finish the job.

Usage: python benchmarks/interruptions.py [--kills 20] [--small-disk DIR]

DIR is an empty file system of about 30 MB, which this fills up.
"""

import argparse
import hashlib
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

EXAM = 'seed = 830174655209113\n[[question]]\ntemplate = "confusion-matrix"\n[[question]]\ntemplate = "least-squares"\n'
OVERRIDES = "student,part,points,reading,reason\n001,1a,0.5,,Half of it.\n"
STUDENTS = 50


def start(job: str, folder: Path, exam_file: Path) -> subprocess.Popen[str]:
    arguments = {"generate": (exam_file, "--count", STUDENTS, "--out", "."), "grade": (".", "key.csv")}
    command = [sys.executable, "-m", "mlexam", job, *map(str, arguments[job])]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def finish(job: str, folder: Path, exam_file: Path) -> float:
    started, process = time.perf_counter(), start(job, folder, exam_file)
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    return time.perf_counter() - started


def digests(folder: Path, hidden: bool) -> dict[Path, str]:
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    shown = (name for name in names if hidden or not any(part.startswith(".") for part in name.parts))
    return {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in shown}


def try_job(job: str, before: Path, after: Path, exam_file: Path, kills: int, small_disk: Path | None) -> None:
    """Each trial starts from a copy of `before`. An undisturbed run makes `after`."""
    seconds = finish(job, shutil.copytree(before, after), exam_file)
    had, whole, rng = digests(before, hidden=False), digests(after, hidden=True), random.Random(job)

    def recovers(folder: Path) -> None:
        left = digests(folder, hidden=False)
        assert had.keys() <= left.keys(), "a file was lost"
        assert left.items() <= whole.items(), "a file is half written"
        finish(job, folder, exam_file)
        assert digests(folder, hidden=True) == whole, "the second run did not finish the job"
        shutil.rmtree(folder)

    trial, cut_short = after.with_name("trial"), 0
    for _ in range(kills):
        process = start(job, shutil.copytree(before, trial), exam_file)
        time.sleep(rng.uniform(0.3, 1) * seconds)
        process.kill()
        process.communicate()
        cut_short += process.returncode != 0
        recovers(trial)
    print(f"{job}: recovered from {cut_short} kills", flush=True)

    shutil.copytree(before, trial)
    for process in [start(job, trial, exam_file) for _ in range(2)]:
        assert "Traceback" not in process.communicate()[1]
    recovers(trial)
    print(f"{job}: recovered from two runs at once", flush=True)

    needed = sum((after / name).stat().st_size for name in whole.keys() - had.keys())
    for share in (0, 0.02, 0.3, 0.6, 0.95) if small_disk else ():
        trial, ballast = shutil.copytree(before, small_disk / "trial"), small_disk / "ballast"
        with suppress(OSError):
            ballast.write_bytes(bytes(shutil.disk_usage(small_disk).free - int(share * needed)))
        process = start(job, trial, exam_file)
        errors = process.communicate()[1]
        assert process.returncode and "No space left" in errors and "Traceback" not in errors, errors
        ballast.unlink()
        recovers(trial)
        print(f"{job}: recovered from a disk with room for {share:.0%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--small-disk", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        empty, generated, graded, exam_file = (Path(temporary, name) for name in ("0", "1", "2", "exam.toml"))
        exam_file.write_text(EXAM, encoding="utf-8")
        empty.mkdir()
        try_job("generate", empty, generated, exam_file, options.kills, options.small_disk)
        (generated / "overrides.csv").write_text(OVERRIDES, encoding="utf-8")
        try_job("grade", generated, graded, exam_file, options.kills, options.small_disk)
