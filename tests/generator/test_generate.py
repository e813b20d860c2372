import json
import re
from pathlib import Path

import openpyxl
import pypdf
import pypdfium2
import pytest

from mlexam import MlexamError, generate, grade
from mlexam.core.dealer import Dealer
from mlexam.frozen.store import load_exam
from tests.support import CORE, HEAD, SCREENING, digests, questions, read_grid, run, write

ROSTERS = Path(__file__).parents[1] / "data" / "rosters"
CLASS = "id,name,seat\n01,Ada,10\n02,Bo,2\n03,Cy,1\n"


@pytest.fixture
def exam(tmp_path):
    return write(tmp_path / "exam.toml", HEAD + questions("least-squares", "confusion-matrix"))


@pytest.fixture
def roster(tmp_path):
    return write(tmp_path / "class.csv", CLASS)


def pages(path):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path.read_bytes())]


def test_writes_every_file_and_the_key_earns_full_marks(tmp_path):
    exam = write(tmp_path / "exam.toml", HEAD + questions(*CORE))
    out = tmp_path / "out"
    assert run("generate", exam, "--count", 2, "--out", out).exit_code == 0
    per_paper = ["papers/{}.pdf", "papers/{}.tex", "papers/{}.txt", "solutions/{}.pdf", "solutions/{}.tex"]
    expected = {name.format(id) for name in per_paper for id in ("001", "002")}
    assert set(digests(out)) == expected | {"exam.json", "key.csv", "answers.xlsx", "print.pdf", "extra-page.pdf"}
    for student in grade(out, out / "key.csv").students:
        assert student.points == student.max_points
    paper = pages(out / "papers" / "001.pdf")
    assert all("001" in text and f"{number} of {len(paper)}" in text for number, text in enumerate(paper, 1))
    assert len(pages(out / "print.pdf")) == 2 * (len(paper) + len(paper) % 2)
    assert "SOLUTIONS" in pages(out / "solutions" / "001.pdf")[-1]
    assert openpyxl.load_workbook(out / "answers.xlsx").active.column_dimensions["B"].number_format == "@"


def test_the_latex_engine_prints_the_same_paper(pdflatex, exam, tmp_path):
    generate(exam, tmp_path / "typst", count=1)
    generate(exam, tmp_path / "latex", count=1, engine="latex")
    assert len(pages(tmp_path / "latex" / "papers" / "001.pdf")) == len(
        pages(tmp_path / "typst" / "papers" / "001.pdf")
    )
    assert "pdfTeX" in pypdf.PdfReader(tmp_path / "latex" / "papers" / "001.pdf").metadata.get("/Producer", "pdfTeX")
    assert digests(tmp_path / "latex")["key.csv"] == digests(tmp_path / "typst")["key.csv"]


def test_the_same_bytes_for_any_number_of_jobs(exam, tmp_path, monkeypatch):
    monkeypatch.setattr("mlexam.generator.papers.PAPERS_PER_JOB", 1)
    generate(exam, tmp_path / "one", count=6, jobs=1)
    generate(exam, tmp_path / "two", count=6, jobs=2)
    assert digests(tmp_path / "one") == digests(tmp_path / "two")


def test_nothing_a_student_gets_holds_a_key_or_the_seed(tmp_path):
    exam = write(tmp_path / "exam.toml", HEAD + "decimals = 5\n" + questions(*CORE))
    out = generate(exam, tmp_path / "out", count=3).folder
    for student, keys in read_grid(out / "key.csv").items():
        given = "".join(pages(out / "papers" / f"{student}.pdf"))
        given += "".join(
            (out / "papers" / f"{student}.{ending}").read_text(encoding="utf-8") for ending in ("tex", "txt")
        )
        long_keys = [number for key in keys.values() for number in re.findall(r"\d+\.\d{3}[1-9]\d", key)]
        assert len(long_keys) > 3
        assert [secret for secret in [*long_keys, "830174655209113"] if secret in given] == []


def test_a_paper_does_not_change_when_its_keys_do(tmp_path, monkeypatch):
    exam = write(tmp_path / "exam.toml", HEAD + questions(*CORE))
    honest = digests(generate(exam, tmp_path / "honest", count=1, pdf=False).folder)
    deal = Dealer.deal

    def deal_with_other_keys(dealer, *seed):
        problem = deal(dealer, *seed)
        if "001" in seed:
            last = dealer.parts[-1]
            node = problem.nodes[last.id]
            problem._keys[node] = last.kind.slip(problem.key(node), last.accuracy)
        return problem

    monkeypatch.setattr(Dealer, "deal", deal_with_other_keys)
    tampered = digests(generate(exam, tmp_path / "tampered", count=1, pdf=False, solutions=False).folder)
    assert tampered["key.csv"] != honest["key.csv"]
    assert [tampered[f"papers/001.{ending}"] for ending in ("tex", "txt")] == [
        honest[f"papers/001.{e}"] for e in ("tex", "txt")
    ]


def test_every_name_prints_or_is_warned_about(exam, tmp_path):
    made = generate(exam, tmp_path / "out", roster=ROSTERS / "plain-id-name.csv")
    for paper in load_exam(made.folder).papers:
        front = pages(made.folder / "papers" / f"{paper.id}.pdf")[0].replace("’", "'")
        warned = any(paper.id in notice for notice in made.notices)
        assert paper.id in front
        assert warned or set(paper.name) <= set(front) or (paper.id == "240000031907" and "ل" in front)


def test_a_late_student_changes_nobody_else(exam, roster, tmp_path):
    before = digests(generate(exam, tmp_path / "out", roster=roster).folder)
    made = generate(exam, tmp_path / "out", roster=write(roster, CLASS.replace("02,", "00,Late,4\n02,")))
    after = digests(made.folder)
    assert made.new == ("00",)
    assert {name: after[name] for name in before if "/" in name} == {n: d for n, d in before.items() if "/" in n}
    assert after == digests(generate(exam, tmp_path / "fresh", roster=roster).folder)


def test_an_added_question_changes_no_other_data(exam, tmp_path):
    first = load_exam(generate(exam, tmp_path / "a", count=2, pdf=False).folder)
    write(exam, HEAD + questions("id3", "least-squares", "confusion-matrix"))
    second = load_exam(generate(exam, tmp_path / "b", count=2, pdf=False).folder)
    assert [each.given for each in first.variants["002"]] == [each.given for each in second.variants["002"][1:]]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("830174655209113", "930174655209113", "the seed"),
        ("Quiz", "Test", "title"),
        ("least-squares", "svm", "question 1"),
    ],
)
def test_a_change_is_refused_without_force(exam, tmp_path, old, new, named):
    before = digests(generate(exam, tmp_path / "out", count=2, pdf=False).folder)
    write(exam, exam.read_text(encoding="utf-8").replace(old, new))
    with pytest.raises(MlexamError, match=f"{named}.*--force"):
        generate(exam, tmp_path / "out", count=2, pdf=False)
    assert digests(tmp_path / "out") == before
    forced = generate(exam, tmp_path / "out", count=1, pdf=False, force=True)
    after = digests(forced.folder)
    assert after.pop("replaced/1/exam.json") == before["exam.json"]
    assert after == digests(generate(exam, tmp_path / "fresh", count=1, pdf=False).folder)


def test_a_random_seed_is_kept_for_the_next_run(tmp_path):
    exam = write(tmp_path / "exam.toml", questions("least-squares"))
    first = read_grid(generate(exam, tmp_path / "out", count=2, pdf=False).folder / "key.csv")
    again = read_grid(generate(exam, tmp_path / "out", count=3, pdf=False).folder / "key.csv")
    other = read_grid(generate(exam, tmp_path / "other", count=2, pdf=False).folder / "key.csv")
    assert {id: again[id] for id in first} == first != other


def test_typed_answers_survive_even_force(exam, roster, tmp_path):
    out = generate(exam, tmp_path / "out", roster=roster, pdf=False).folder
    book = openpyxl.load_workbook(out / "answers.xlsx")
    book.active["B2"] = "3/4"
    book.save(out / "answers.xlsx")
    write(out / "papers" / "01.txt", "student: 01\n1a: 12\n")
    before = digests(out)
    made = generate(exam, out, roster=roster, pdf=False, force=True)
    assert [digests(out)[name] == before[name] for name in ("answers.xlsx", "papers/01.txt")] == [True, True]
    assert len(made.notices) == 2


def test_a_failed_run_leaves_the_earlier_output(exam, tmp_path, monkeypatch):
    before = digests(generate(exam, tmp_path / "out", count=2, pdf=False).folder)

    def disk_full(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("mlexam.generator.generate.save_exam", disk_full)
    result = run(
        "generate", write(exam, HEAD + SCREENING), "--count", 3, "--out", tmp_path / "out", "--no-pdf", "--force"
    )
    assert result.exit_code == 1
    assert "No space left" in result.stderr
    assert digests(tmp_path / "out") == before


def test_a_run_stopped_while_moving_files_is_finished_by_the_next(exam, tmp_path, monkeypatch):
    replace, moved = Path.replace, []

    def stop_midway(path, target):
        moved.extend([path] if ".ready" in path.parts else [])
        if len(moved) == 4:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stop_midway)
        generate(exam, tmp_path / "out", count=3, pdf=False)
    generate(exam, tmp_path / "out", count=3, pdf=False)
    assert digests(tmp_path / "out") == digests(generate(exam, tmp_path / "fresh", count=3, pdf=False).folder)


def test_somebody_elses_files_are_not_replaced(exam, tmp_path):
    write(tmp_path / "out" / "key.csv", "mine")
    with pytest.raises(MlexamError, match=r"already has key\.csv"):
        generate(exam, tmp_path / "out", count=1, pdf=False)


def test_exam_day_options(exam, roster, tmp_path):
    made = generate(exam, tmp_path / "out", roster=roster, spares=1, order_by=["Seat"], names=False, large_print=["02"])
    assert made.papers == ("03", "02", "01", "spare-1")
    fronts = [text for text in pages(made.folder / "print.pdf") if "Instructions" in text]
    assert [id in front for id, front in zip(made.papers, fronts, strict=True)] == [True] * 4
    assert "Ada" not in fronts[2]
    assert [paper.large_print for paper in load_exam(made.folder).papers] == [False, True, False, False]


def test_versions_are_shared_evenly_and_kept(exam, roster, tmp_path):
    keys = read_grid(generate(exam, tmp_path / "out", roster=roster, versions=2, pdf=False).folder / "key.csv")
    assert keys["01"] == keys["03"] != keys["02"]
    write(roster, CLASS.replace("01,", "00,Late,4\n01,"))
    later = read_grid(generate(exam, tmp_path / "out", roster=roster, versions=2, pdf=False).folder / "key.csv")
    assert later == {**keys, "00": keys["02"]}


def test_ids_make_safe_file_names(exam, tmp_path):
    roster = write(tmp_path / "class.csv", "id,name\n../up,A\nCON,B\na/b,C\n=1+1,D\n")
    out = generate(exam, tmp_path / "out", roster=roster, pdf=False).folder
    assert len(list((out / "papers").glob("*.tex"))) == 4
    assert [student.id for student in grade(out, out / "key.csv").students] == ["../up", "CON", "a/b", "=1+1"]


def test_another_language_and_a_choice_of_questions(tmp_path):
    text = (
        HEAD + 'decimal_mark = ","\nwords = { question = "Aufgabe {number}" }\n[[section]]\ntitle = "A"\nchoose = 1\n'
    )
    own = 'section = "A"\npoints = 4\ntext = "Gegeben: $x = << x >>$ {{ 7 * 7 }} <% if %>"\n'
    exam = write(tmp_path / "exam.toml", text + 2 * (questions("least-squares") + own))
    out = generate(exam, tmp_path / "out", count=1).folder
    printed = " ".join(pages(out / "papers" / "001.pdf"))
    assert [phrase in printed for phrase in ("Aufgabe 2", "{{ 7 * 7 }} <% if %>", "Answer any 1")] == [True] * 3
    (student,) = json.loads(run("grade", out, out / "key.csv", "--json").stdout)["students"]
    assert (student["points"], student["max_points"], "," in student["parts"]["1c"]["typed"]) == (4, 4, True)


@pytest.mark.parametrize("column", ["Name", "Last name"])
def test_ordering_by_name_does_not_print_the_name(exam, tmp_path, column):
    rows = "id,First name,Last name,seat\n01,Ada,Zwick,1\n02,Bo,Young,2\n"
    roster = write(tmp_path / "class.csv", rows)
    made = generate(exam, tmp_path / "out", roster=roster, order_by=[column, "seat"], names=False, pdf=False)
    source = (made.folder / "papers" / "01.tex").read_text(encoding="utf-8")
    assert ("Zwick" in source, "seat" in source) == (False, True)
    assert made.papers == (("01", "02") if column == "Name" else ("02", "01"))


def test_a_shared_version_is_dealt_once(exam, tmp_path, monkeypatch):
    deal, dealt = Dealer.deal, []
    monkeypatch.setattr(Dealer, "deal", lambda dealer, *seed: dealt.append(seed) or deal(dealer, *seed))
    generate(exam, tmp_path / "out", count=6, versions=2, pdf=False)
    assert sum("version 1" in seed for seed in dealt) == len(load_exam(tmp_path / "out").questions)


def test_more_versions_than_before_need_force(exam, tmp_path):
    out = generate(exam, tmp_path / "out", count=4, versions=2, pdf=False).folder
    assert "so there are 2" in generate(exam, out, count=4, versions=3, pdf=False).notices[0]
    assert len(load_exam(out).variants) == 2
    generate(exam, out, count=4, versions=3, pdf=False, force=True)
    assert len(load_exam(out).variants) == 3


def test_forcing_over_a_damaged_exam_warns_and_leaves_no_stale_pdf(tmp_path):
    exam = write(tmp_path / "exam.toml", questions("confusion-matrix"))
    out = generate(exam, tmp_path / "out", count=1).folder
    write(out / "exam.json", "{")
    assert "same seed" in generate(exam, out, count=1, pdf=False, force=True).notices[0]
    assert list(out.rglob("*.pdf")) == []


def test_mistaken_commands_say_what_to_type(exam, tmp_path):
    assert "Did you mean 'generate'" in run("genrate").output
    out = tmp_path / "out"
    run("generate", exam, "--count", 1, "--large-print", "001", "--out", out)
    assert "repeat the options" in run("generate", exam, "--count", 2, "--out", out).output
    assert "only the new ones" in run("generate", exam, "--count", 2, "--large-print", "001", "--out", out).output
    assert "folder first" in run("grade", out / "key.csv", out).output


def test_the_summary_rounds_its_totals(tmp_path):
    exam = write(tmp_path / "exam.toml", HEAD + SCREENING + 'part.accuracy = { points = "1/3" }')
    out = generate(exam, tmp_path / "out", count=1, pdf=False).folder
    answers = write(tmp_path / "a.csv", "student,1a,1b,1c,1d\n001,0.85,-,-,-\n")
    assert "median 0.33, from 0.33 to 0.33." in run("grade", out, answers, "--no-reports").output


def test_solutions_can_be_added_later(exam, tmp_path):
    at_once, later = tmp_path / "at-once", tmp_path / "later"
    generate(exam, at_once, count=1)
    assert generate(exam, later, count=1, solutions=False).solved == ()
    assert sorted(path.name for path in later.glob("*/*")) == ["001.pdf", "001.txt"]
    assert generate(exam, later, count=1).solved == ("001",)
    for path in (at_once / "exam.json", *at_once.glob("*/*")):
        assert (later / path.relative_to(at_once)).read_bytes() == path.read_bytes()
