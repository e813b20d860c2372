"""Small exams on disk, for tests of whole commands."""

import csv
import hashlib

from click.testing import CliRunner

from mlexam.cli import main

HEAD = 'title = "Quiz"\nseed = 830174655209113\n'
SCREENING = """
[[question]]
template = "confusion-matrix"
points = 8
parts = ["accuracy", "recall", "precision", "f1"]
given = { tp = 40, fn = 10, fp = 5, tn = 45 }
"""
CORE = ("confusion-matrix", "naive-bayes", "id3", "k-means", "least-squares", "svm", "five-number-summary")


def questions(*templates):
    return "".join(f'\n[[question]]\ntemplate = "{template}"\n' for template in templates)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def read_grid(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row.pop("student"): row for row in csv.DictReader(file)}


def write_grid(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["student", *next(iter(rows.values()))])
        writer.writerows([student, *answers.values()] for student, answers in rows.items())
    return path


def digests(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
