"""The statistics on the page, against other formulas and SciPy, on the marks in `marks.csv`."""

import statistics
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from scipy import stats

from benchmarks.class_report import findings, marked_pool
from mlexam import generate, grade
from mlexam.frozen.store import load_exam
from mlexam.grader.amendments import Amendments
from mlexam.grader.reports.analysis import Analysis
from mlexam.grader.reports.statistics import chance_of_at_most, chance_of_so_low
from mlexam.grader.scheme import Scheme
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


def parts(folder):
    """The cells of each part's row by heading, by label."""
    rows = page(report(folder)).select("tr[id^=part-]")
    return {
        row["id"][5:]: {
            name.text: cell.text
            for name, cell in zip(row.find_parent("table").thead.tr, row.select("th, td"), strict=True)
        }
        for row in rows
    }


def test_a_part_has_its_prompt_mean_discrimination_and_statuses(marked):
    folder, marks = marked
    shown = parts(folder)
    assert set(shown) == set(marks.students[0].parts) - {"1b"}
    assert "at x = …" in shown["2e"]["Part"]
    for label, row in shown.items():
        statuses = [student.parts[label].status for student in marks.students]
        decided = np.array(statuses) != "review"
        points, totals = column(folder, label)[decided], column(folder, "points")[decided]
        assert row["Mean"] == f"{points.mean() / marks.students[0].parts[label].max_points:.0%}"
        assert stats.pearsonr(points, totals - points).statistic == number(row["Discrimination"])
        for heading, status in (("Right", "correct"), ("Wrong", "wrong"), ("Blank", "blank")):
            assert row[heading] == str(statuses.count(status) or "·")


def test_distribution_and_grades(marked):
    folder, marks = marked
    totals, out_of = column(folder, "points"), marks.students[0].max_points
    ((mean, others),) = table(report(folder), "Mean").items()
    expected = totals.mean(), statistics.median(totals), stats.tstd(totals), totals.min(), totals.max()
    assert list(expected) == [number(text) for text in (mean, *others)]
    percents = (100 * totals / out_of).round(6)
    counts, _ = np.histogram(percents, range(0, 101, 10))
    assert [int(bar.text) for bar in page(report(folder)).select(".histogram b")] == list(counts)
    grades = {grade: int(row[-1].split()[0]) for grade, row in table(report(folder), "Grade").items()}
    below, middle, top = np.histogram(percents, [0, 60, 85, 100])[0]
    assert list(grades.items()) == [("A", top), ("B", middle), ("Below every boundary", below)]


def test_a_mistake_leads_to_its_scripts_and_the_report_itself_names_nobody(marked):
    folder, marks = marked
    made = {
        (s.id, part.mistake)
        for s in marks.students
        for label, part in s.parts.items()
        if part.mistake and label[0] == "2"
    }
    mistake = Counter(name for _, name in sorted(made)).most_common(1)[0][0]
    row = next(row for row in page(report(folder)).select("tr") if row.text.lower().startswith(mistake.lower()))
    file, anchor = row.a["href"].split("#")
    links = page(folder / "results" / file).find(id=anchor).select("a")
    assert {link.text for link in links} == {id for id, name in made if name == mistake}
    assert int(row.a.text) == len(links)
    assert all((folder / "results" / link["href"].partition("#")[0]).is_file() for link in links)
    assert "feedback/" not in report(folder).read_text(encoding="utf-8")


def small_class(tmp_path, text, answers, marking=""):
    """`answers` gives the script of the student at a position, from their key and their data."""
    folder = generate(write(tmp_path / "exam.toml", HEAD + text), tmp_path / "out", count=4, pdf=False).folder
    write(folder / "marking.toml", marking)
    keys, variants = read_grid(folder / "key.csv"), load_exam(folder).variants
    grade(folder, write_grid(tmp_path / "a.csv", {id: answers(n, keys[id], variants[id]) for n, id in enumerate(keys)}))
    return folder


def test_a_blank_question_comes_first_and_a_dropped_one_is_left_out(tmp_path):
    def answers(position, key, data):
        return key | {"1b": "0.7" if position else "0.8"} | {label: "-" for label in key if label[0] != "1"}

    folder = small_class(tmp_path, SCREENING * 3, answers, "[question.2]\ndrop = true")
    assert list(table(report(folder), "Question").items()) == [
        ("Question 3: Confusion matrix", ["8", "0 of 8", "4"]),
        ("Question 1: Confusion matrix", ["1.5", "6.5 of 8", "0"]),
    ]
    assert "3 answered “0.7”" in parts(folder)["1b"]["Part"]
    assert "No key looks wrong" in words(report(folder))


def test_answers_are_counted_across_shuffled_options_and_different_data(tmp_path):
    def answers(position, key, data):
        letter = "ABC"[data[0].given["order"].index(min(position, 1))]
        return key | {"1a": letter, "2b": f"-{key['2b']}"}

    theory = (
        '[[question]]\nkind = "single"\ntext = "Which <b>?"\noptions = [{ text = "Up", right = true }, "Down", "Out"]\n'
    )
    shown = parts(small_class(tmp_path, theory + questions("least-squares"), answers))
    assert (
        " ".join(shown["1a"]["Part"].split())
        == "1a Which <b>? 3 answered “Down” 1 answered “Up” (right) 0 answered “Out”"
    )
    assert "4 answered “the key with the opposite sign”" in shown["2b"]["Part"]


def test_each_option_of_a_multiple_choice_is_counted(tmp_path):
    def answers(position, key, data):
        return {"1a": ", ".join("ABC"[data[0].given["order"].index(option)] for option in {0, position % 3})}

    options = '[{ text = "Up", right = true }, { text = "Down", right = true }, "Out"]'
    shown = parts(
        small_class(tmp_path, f'[[question]]\nkind = "multiple"\ntext = "Which?"\noptions = {options}', answers)
    )
    assert " ".join(shown["1a"]["Part"].split()).endswith(
        "4 answered “Up” (right) 1 answered “Down” (right) 1 answered “Out”"
    )


@pytest.mark.parametrize("size", [3, 25, 300, 5000])
def test_the_tests_agree_with_scipy(size):
    random = np.random.default_rng(size)
    for rate in (0.1, 0.3, 0.5):
        for count in (0, 1, int(0.9 * rate * size), size):
            assert chance_of_at_most(count, size, rate) == pytest.approx(stats.binom.cdf(count, size, rate), abs=1e-9)
    group = np.arange(size) % 3 == 0
    scores = (random.normal(size=size) - 0.2 * group).round(1)
    expected = stats.mannwhitneyu(scores[group], scores[~group], alternative="less", method="asymptotic").pvalue
    assert chance_of_so_low(scores, group) == pytest.approx(expected)


def test_faults_are_found_in_a_simulated_class_and_sound_parts_are_left_alone(tmp_path):
    scheme, pool = marked_pool(tmp_path, 300, faulty=True, choices=8, families=("confusion-matrix",))
    small = findings(scheme, pool, 25, 20)
    assert (
        small["wrong formula found"] >= 18 and small["wrong option found"] >= 10 and small["another part suspect"] <= 2
    )
    analysis = Analysis(scheme, pool)
    assert {each.part.label: each.flag for each in analysis.parts if each.flag} == {"1a": "suspect", "2a": "suspect"}
    assert ("version 1", "Question 3") in [variant[:2] for variant in analysis.uneven_variants]
    assert {variant.scope for variant in analysis.uneven_variants} <= {"Question 3", "Whole exam"}


def test_easy_and_hard_need_a_large_enough_class(folder, answers):
    best = grade(folder, answers, reports=False).students[0]
    blank = replace(best.parts["1b"], status="blank", points=0, value=None)
    student = replace(best, parts={**best.parts, "1b": blank})
    scheme = Scheme.of(load_exam(folder), Amendments())
    flags = {size: [each.flag for each in Analysis(scheme, [student] * size).parts[:2]] for size in (12, 13, 41, 42)}
    # With four parts, 0.7 ** 13 and 0.9 ** 42 are the first powers below 0.05 / 4.
    assert flags == {12: ["", ""], 13: ["", "hard"], 41: ["", "hard"], 42: ["easy", "hard"]}


def test_an_optional_question_is_judged_on_those_for_whom_it_counted(tmp_path):
    one = SCREENING + 'section = "B"\n'
    text = HEAD + '[[section]]\ntitle = "B"\nchoose = 1\n' + one + one
    folder = generate(write(tmp_path / "exam.toml", text), tmp_path / "out", count=3, pdf=False).folder
    first, second, third = read_grid(folder / "key.csv")
    rows = f"student,1a,2a\n{first},0.85,-\n{second},0.85,-\n{third},-,0.85\n"
    grade(folder, write(tmp_path / "a.csv", rows))
    assert [(parts(folder)[label]["Right"], parts(folder)[label]["Mean"]) for label in ("1a", "2a")] == [
        ("2", "100%"),
        ("1", "100%"),
    ]
    assert "0 of 8 (not counted)" in words(feedback_file(folder, third))
    losses = page(report(folder)).find("h2", string="Where points were lost").find_next("table").select("tr:has(td)")
    assert [[cell.text for cell in row.select("td")[:2]] for row in losses] == [["6", "2 of 8"]] * 2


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
        assert parts(folder)["1a"]["Discrimination"] == "–"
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
