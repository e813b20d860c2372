"""How often the class report flags a sound exam, and how often it finds a fault, in simulated classes.

A pool of simulated students sits an exam and is marked by `grade`. Classes are then drawn from the pool.
Usage: python benchmarks/class_report.py
"""

import csv
from collections import Counter
from math import exp
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from mlexam import generate, grade
from mlexam.frozen.store import load_exam
from mlexam.grader.amendments import Amendments
from mlexam.grader.marks import StudentMarks
from mlexam.grader.reports.analysis import Analysis
from mlexam.grader.scheme import Scheme
from mlexam.grader.simulation import worked_answers

FAMILIES = ("confusion-matrix", "least-squares", "five-number-summary", "naive-bayes")
OPTIONS = ("true", "tempting", "unlikely", "absurd")
WRONG_FORMULA, WRONG_OPTION, UNEVEN = "1a", "2a", "Question 3"


def exam_text(faulty: bool, choices: int, families: tuple[str, ...]) -> str:
    """The faults are a wrong formula in the first question and a wrong option in the second."""

    def choice(number: int) -> str:
        key = OPTIONS[faulty and not number]
        options = ", ".join(f'{{ text = "{text}", right = {str(text == key).lower()} }}' for text in OPTIONS)
        return f'kind = "single"\npoints = 1\ntext = "Claim {number}?"\noptions = [{options}]'

    numeric = (
        'kind = "numeric"\npoints = 1\ntext = "<< a >> and << b >>"\n'
        "variables = { a = { from = 2, to = 20 }, b = { from = 21, to = 50 } }\n"
        f'steps = [{{ name = "m", formula = "(a + b) / {3 if faulty else 2}", prompt = "The mean" }}]'
    )
    tables = [numeric, choice(0), *(f'template = "{name}"' for name in families), *map(choice, range(1, choices))]
    return 'title = "Simulated"\nseed = 830174655209113\n' + "".join(f"[[question]]\n{table}\n" for table in tables)


def marked_pool(
    home: Path, size: int, faulty: bool, choices: int = 17, families: tuple[str, ...] = FAMILIES
) -> tuple[Scheme, tuple[StudentMarks, ...]]:
    """A student knows a part with a chance that is logistic in ability, and else slips, guesses or leaves it blank.

    Parts are known by about 35% to 85% of students. With `faulty`, version 1 of the third question is harder.
    """
    (home / "exam.toml").write_text(exam_text(faulty, choices, families), encoding="utf-8")
    folder = generate(home / "exam.toml", home / "out", count=size, versions=4, pdf=False).folder
    scheme, random = Scheme.of(load_exam(folder), Amendments()), Random(1)
    exam = scheme.exam
    ease = {label: random.uniform(-0.7, 2) for label in exam.labels} | {WRONG_FORMULA: 1, WRONG_OPTION: 1}
    problems = {
        name: [question.problem(instance) for question, instance in zip(scheme.questions, variant, strict=True)]
        for name, variant in exam.variants.items()
    }
    rows = []
    for paper in exam.papers:
        ability, row = random.gauss(0, 1), [paper.id]
        for question, problem in zip(exam.questions, problems[paper.variant], strict=True):
            handicap = faulty and question.number == 3 and paper.variant == min(problems)
            unknown = [
                p.id for p in question.parts if random.random() < 1 / (1 + exp(ability + ease[p.label] - handicap))
            ]
            given = exam.variants[paper.variant][question.number - 1].given
            if "order" in given:
                option = random.choices(range(4), (2, 4, 1, 1))[0] if unknown else 0
                typed = {question.parts[0].id: "ABCD"[given["order"].index(option)]}
            elif question.number == 1:
                typed = {"m": str((given["a"] + given["b"]) / 2 + bool(unknown) * random.randint(1, 9))}
            else:
                typed = worked_answers(problem, question.parts, slips=unknown)
            row += ("-" if p.id in unknown and random.random() < 0.2 else typed.get(p.id, "-") for p in question.parts)
        rows.append(row)
    with (home / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["student", *exam.labels], *rows])
    return scheme, grade(folder, home / "answers.csv", reports=False).students


def findings(scheme: Scheme, pool: tuple[StudentMarks, ...], size: int, classes: int) -> Counter[str]:
    """The number of classes with each finding."""
    counts, random = Counter[str](), Random(size)
    for _ in range(classes):
        analysis = Analysis(scheme, random.sample(pool, size))
        flags = {each.part.label: each.flag for each in analysis.parts if each.flag}
        suspect = {label for label in flags if flags[label] == "suspect"}
        uneven = {variant.scope for variant in analysis.uneven_variants}
        found = {
            "any part flagged": flags,
            "any part suspect": suspect,
            "wrong formula found": WRONG_FORMULA in suspect,
            "wrong option found": WRONG_OPTION in suspect,
            "another part suspect": suspect - {WRONG_FORMULA, WRONG_OPTION},
            "any variant uneven": uneven,
            "harder version found": UNEVEN in uneven,
        }
        counts.update(name for name in found if found[name])
    return counts


if __name__ == "__main__":
    for faulty in (False, True):
        with TemporaryDirectory() as home:
            scheme, pool = marked_pool(Path(home), 2000, faulty)
        for size, classes in ((25, 400), (300, 100)):
            shares = ", ".join(f"{name} {n / classes:.0%}" for name, n in findings(scheme, pool, size, classes).items())
            print(f"{faulty=}, {len(scheme.parts)} parts, {classes} classes of {size}: {shares}", flush=True)
