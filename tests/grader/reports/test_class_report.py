"""The statistics on the page, against other formulas and SciPy, on the marks in `marks.csv`."""

import statistics
from collections import Counter

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from scipy import stats

from mlexam import generate, grade
from mlexam.frozen.store import load_exam
from mlexam.grader.simulation import simulated_class
from tests.grader.reports.pages import feedback_file, page, table, words
from tests.support import HEAD, SCREENING, questions, read_grid, write, write_grid


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    home = tmp_path_factory.mktemp("class")
    text = HEAD + questions("confusion-matrix", "least-squares", "five-number-summary")
    folder = generate(write(home / "exam.toml", text), home / "out", count=30, versions=5, pdf=False).folder
    write(folder / "marking.toml", "boundaries = { B = 60, A = 85 }\n[part.1b]\ndrop = true\n")
    return folder, grade(folder, write_grid(home / "a.csv", dict(simulated_class(load_exam(folder)))))


def report(folder):
    return folder / "results" / "report.html"


def column(folder, name):
    return np.array([float(row[name]) for row in read_grid(folder / "results" / "marks.csv").values()])


def number(text):
    return pytest.approx(float(text.replace("−", "-")), abs=0.005001)


def hoyt(scores):
    """Reliability by analysis of variance, which equals alpha."""
    students, items = scores.shape
    between = items * ((scores.mean(axis=1) - scores.mean()) ** 2).sum() / (students - 1)
    residuals = scores - scores.mean(axis=1, keepdims=True) - scores.mean(axis=0) + scores.mean()
    return 1 - (residuals**2).sum() / ((students - 1) * (items - 1)) / between


def test_alpha(marked):
    folder, marks = marked
    shown = table(report(folder), "Cronbach's alpha")
    parts = [label for label in marks.students[0].parts if label != "1b"]
    for row, items in (("Over parts", parts), ("Over questions", ["Q1", "Q2", "Q3"])):
        assert hoyt(np.column_stack([column(folder, item) for item in items])) == number(shown[row][0])


def test_difficulty_and_discrimination(marked):
    folder, marks = marked
    shown = {name.split()[0]: row for name, row in table(report(folder), "Part").items()}
    assert list(shown) == list(marks.students[0].parts)
    assert shown.pop("1b")[-1] == "dropped"
    for label, (students, difficulty, discrimination, _) in shown.items():
        decided = [student.parts[label].status != "review" for student in marks.students]
        points, totals = column(folder, label)[decided], column(folder, "points")[decided]
        assert int(students) == sum(decided)
        assert points.mean() / marks.students[0].parts[label].max_points == number(difficulty)
        assert stats.pearsonr(points, totals - points).statistic == number(discrimination)


def test_distribution_and_grades(marked):
    folder, marks = marked
    totals, out_of = column(folder, "points"), marks.students[0].max_points
    ((mean, others),) = table(report(folder), "Mean").items()
    expected = totals.mean(), statistics.median(totals), stats.tstd(totals), totals.min(), totals.max()
    assert list(expected) == [number(text) for text in (mean, *others)]
    percents = (100 * totals / out_of).round(6)
    counts, _ = np.histogram(percents, range(0, 101, 10))
    assert page(report(folder)).svg["aria-label"].endswith(f": {', '.join(map(str, counts))}.")
    grades = {grade: int(row[-1].split()[0]) for grade, row in table(report(folder), "Grade").items()}
    below, middle, top = np.histogram(percents, [0, 60, 85, 100])[0]
    assert list(grades.items()) == [("A", top), ("B", middle), ("Below every boundary", below)]


def test_a_mistake_counts_once_for_a_student(marked):
    folder, marks = marked
    made = {(s.id, label[0], part.mistake) for s in marks.students for label, part in s.parts.items() if part.mistake}
    counts = Counter(f"Q{question}: {mistake}" for _, question, mistake in made)
    chart = page(report(folder)).find_all("svg")[1]["aria-label"]
    name, count = counts.most_common(1)[0]
    assert f"{name}: {count} (" in chart
    assert f": {count} (" in chart.split("%)")[0]


def test_an_optional_question_is_judged_on_those_for_whom_it_counted(tmp_path):
    one = SCREENING + 'section = "B"\n'
    text = HEAD + '[[section]]\ntitle = "B"\nchoose = 1\n' + one + one
    folder = generate(write(tmp_path / "exam.toml", text), tmp_path / "out", count=3, pdf=False).folder
    first, second, third = read_grid(folder / "key.csv")
    rows = f"student,1a,2a\n{first},0.85,-\n{second},0.85,-\n{third},-,0.85\n"
    grade(folder, write(tmp_path / "a.csv", rows))
    shown = table(report(folder), "Part")
    assert (shown["1a accuracy"][:2], shown["2a accuracy"][:2]) == (["2", "1.00"], ["1", "1.00"])
    assert "0 of 8 (not counted)" in words(feedback_file(folder, third))


@pytest.mark.parametrize(
    ("students", "marking"),
    [([], ""), (["s101"], ""), (["s101", "s202", "s303"], ""), (["s101"], "[question.1]\ndrop = true")],
)
def test_what_is_undefined_is_not_given_a_number(folder, tmp_path, students, marking):
    write(folder / "marking.toml", marking)
    rows = "".join(f"{student},0.85,0.8,0.889,0.842\n" for student in [*students, "nobody"])
    grade(folder, write(tmp_path / "a.csv", f"student,1a,1b,1c,1d\n{rows}"))
    if students and not marking:
        assert list(table(report(folder), "Cronbach's alpha").values()) == [["–"], ["–"]]
        assert table(report(folder), "Part")["1a accuracy"] == [str(len(students)), "1.00", "–", ""]
    else:
        assert "no marks to report" in words(report(folder))


def test_the_pages_need_no_other_file_and_fit_a_phone(marked, chromium):
    folder, marks = marked
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 380, "height": 800})
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        addresses = [path.as_uri() for path in (report(folder), feedback_file(folder, marks.students[0].id))]
        for address in addresses:
            tab.goto(address)
            assert tab.evaluate("document.documentElement.scrollWidth") == 380
    assert requests == addresses
