"""Generating into a folder that is in use loses no work, and never changes a paper in silence."""

import json
from pathlib import Path

import openpyxl
import pytest

from mlexam import MlexamError, generate, grade, practice_set
from mlexam.files.answers import read_scripts
from mlexam.frozen.store import load_exam
from tests.support import HEAD, digests, questions, read_grid, run, write, write_grid

CLASS = "id,name\n1001,Ada Abel\n1002,Bo Berg\n1003,Cy Chen\n"
EXAM = HEAD + questions("confusion-matrix") + 'parts = ["recall", "precision"]\n'


@pytest.fixture
def make(tmp_path):
    def make(roster=CLASS, exam=EXAM, **options):
        files = write(tmp_path / "exam.toml", exam), tmp_path / "out"
        return generate(*files, roster=write(tmp_path / "class.csv", roster), pdf=False, **options)

    return make


@pytest.fixture
def out(make):
    return make().folder


def type_key(out, row=2):
    book = openpyxl.load_workbook(out / "answers.xlsx")
    for column, key in enumerate(read_grid(out / "key.csv")[book.active.cell(row, 1).value].values(), 2):
        book.active.cell(row, column, key)
    book.save(out / "answers.xlsx")
    return (out / "answers.xlsx").read_bytes()


def while_open_in_excel(monkeypatch, name, command):
    replace = Path.replace

    def refuse(path, target):
        if target.name == name and ".building" not in target.parts:
            raise PermissionError(13, "Permission denied")
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(MlexamError, match=f"{name}.*Close it.*next command"):
        patch.setattr(Path, "replace", refuse)
        command()


def test_a_grid_filled_after_a_failed_move_is_not_replaced(make, out, monkeypatch):
    late = CLASS + "1004,Di Dunn\n"
    while_open_in_excel(monkeypatch, "answers.xlsx", lambda: make(late))
    filled = type_key(out)
    assert "answers-2.xlsx" in make(late).notices[0]
    assert (out / "answers.xlsx").read_bytes() == filled
    assert openpyxl.load_workbook(out / "answers-2.xlsx").active["A5"].value == "1004"


def test_a_form_filled_after_a_failed_move_is_not_removed(make, out, monkeypatch):
    unlink = Path.unlink

    def stop(path, **options):
        return unlink(path, **options) if path.suffix == ".tmp" else exit(1)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "unlink", stop)
        make(versions=2, force=True)
    form = write(out / "papers/1001.txt", "student: 1001\n1a: 0.5\n")
    load_exam(out)
    assert "1a: 0.5" in form.read_text(encoding="utf-8")


def test_grade_finishes_a_move(make, out, monkeypatch):
    while_open_in_excel(monkeypatch, "answers.xlsx", lambda: make(versions=2, force=True))
    marks = grade(out, out / "key.csv", reports=False)
    assert [student.variants for student in marks.students] == [("version 1",), ("version 2",), ("version 1",)]
    assert all(student.points == student.max_points for student in marks.students)


def test_force_keeps_the_exam_that_it_replaces_where_it_can_be_marked(make, out):
    type_key(out)
    before, scanned = (out / "exam.json").read_bytes(), write(out / "scanned.csv", "student,1a,1b\n1002,1,1\n")
    assert any("replaced" in notice and "other data" in notice for notice in make(versions=2, force=True).notices)
    kept = out / "replaced/1"
    assert ((kept / "exam.json").read_bytes(), scanned.exists(), (kept / "scanned.csv").exists()) == (before, 0, 1)
    (script,) = read_scripts([out / "answers.xlsx"], ["1a", "1b"]).scripts
    assert load_exam(kept).fingerprints["1001"] == script.fingerprint != load_exam(out).fingerprints["1001"]
    assert [student.points for student in grade(kept, out / "answers.xlsx", reports=False).students] == [2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_form_says_which_paper_it_is_for(out, encoding):
    form = out / "papers/1002.txt"
    form.write_text(form.read_text(encoding="utf-8").replace("1a: ", "1a: 1"), encoding=encoding)
    assert read_scripts([form], ["1a", "1b"]).scripts[0].fingerprint == load_exam(out).fingerprints["1002"]


def test_a_fingerprint_follows_the_data_and_not_the_wording_or_points(make, out):
    before = load_exam(out)
    make(exam=EXAM + 'title = "Other"\npoints = 9\ndecimals = 2\n', force=True)
    assert (load_exam(out).id, load_exam(out).fingerprints) == (before.id, before.fingerprints)
    assert len(set(before.fingerprints.values())) == 3


@pytest.mark.parametrize(
    ("new", "options"),
    [
        ("01001", {}),
        ("01001", {"force": True}),
        ("1010", {"force": True}),
        ("1010", {"rename": {"1001": "1010"}}),
    ],
)
def test_a_corrected_id_keeps_its_paper(make, out, new, options):
    keys = read_grid(out / "key.csv")
    type_key(out)
    corrected = CLASS.replace("1001", new)
    for _ in range(2):
        assert make(corrected, **options).papers == (new, "1002", "1003")
        assert read_grid(out / "key.csv")[new] == keys["1001"]
    assert sorted(path.stem for path in out.glob("papers/*.tex")) == sorted([new, "1002", "1003"])
    for answers in (out / "answers.xlsx", write_grid(out.parent / "a.csv", {new: keys["1001"]})):
        assert [(student.id, student.points) for student in grade(out, answers, reports=False).students] == [(new, 2)]


def test_a_namesake_does_not_take_over_a_paper(make, out):
    made = make("id,name\n2001,Ada Abel\n")
    assert (len(made.papers), "--rename" in made.notices[0]) == (4, True)
    with pytest.raises(MlexamError, match=r"2001 has a paper already.*--force"):
        make("id,name\n2001,Ada Abel\n", rename={"1001": "2001"})


def test_a_wrong_rename_is_refused(make, out):
    with pytest.raises(MlexamError, match="Correct it there too"):
        make(rename={"1001": "7"})
    make(CLASS.replace("1001", "7"), rename={"1001": "7"})
    with pytest.raises(MlexamError, match="'1001', which was corrected to '7'"):
        make(CLASS + "7,Ada Abel\n")


@pytest.mark.parametrize("where", ["grid", "marks", "scanned.csv", "overrides.csv"])
def test_force_drops_only_papers_that_were_not_sat(make, out, where):
    if where == "grid":
        type_key(out)
    elif where == "marks":
        grade(out, write(out.parent / "a.csv", "student,1a,1b\n1001,1,1\n"), reports=False)
    else:
        write(out / where, "student,1a,1b\n1001,1,1\n" if where == "scanned.csv" else "student,part,points\n1001,1a,1")
    keys = read_grid(out / "key.csv")
    assert make("id,name\n1003,Cy Chen\n", force=True).papers == ("1003", "1001")
    assert read_grid(out / "key.csv")["1001"] == keys["1001"]


@pytest.mark.parametrize(
    ("change", "told"),
    [({"versions": 2}, "other data"), ({"roster": CLASS.replace("1001,Ada", "1010,Adah")}, "papers of 1001")],
)
def test_force_says_where_papers_went_that_may_have_been_sat_on_paper(make, out, change, told):
    (notice,) = make(force=True, **change).notices
    assert told in notice and str(out / "replaced/1") in notice


OWN = '\n[[question]]\nkind = "true-false"\ntext = "It is so."\nanswer = true\n'
DRAWN = '\n[[question]]\ntopic = "generalisation"\nkinds = "single"\n'
FULL = EXAM + 'points = 4\ntitle = "T"\npart.recall = { points = 1, text = "R" }\n' + OWN + DRAWN


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("points = 4", "points = 5", "points"),
        ("points = 4", "", "points"),
        ('title = "T"', "", "title"),
        ('["recall", "precision"]', '["precision", "recall"]', "parts"),
        ('["recall", "precision"]', '["recall", "precision", "f1"]', "parts"),
        ("points = 1", "points = 2", "part"),
        ('"R"', '"S"', "part"),
        ("points = 4", "points = 4\ndecimals = 2", "decimals"),
        ("points = 4", "points = 4\ntolerance = { abs = 0.1 }", "tolerance"),
        ("points = 4", "points = 4\ngiven = { tp = 4, fn = 1, fp = 2, tn = 5 }", "given"),
        ("points = 4", 'points = 4\nid = "other"', "id"),
        ("answer = true", "answer = false", "question 2"),
        ("generalisation", "clustering", "topic"),
        ('"single"', '"true-false"', "kinds"),
        (DRAWN, "", "number of questions"),
        ("seed", 'instructions = "Go."\nseed', "instructions"),
        ("seed", "significant = 3\nseed", "decimals"),
        ("seed", "answer_sheet = true\nseed", "layout"),
    ],
)
def test_every_change_of_the_exam_file_is_named(make, old, new, named):
    before = digests(make(exam=FULL).folder)
    with pytest.raises(MlexamError, match=f"{named}.*--force"):
        make(exam=FULL.replace(old, new))
    assert digests(make(exam=FULL).folder) == before


def test_a_change_in_an_own_question_file_is_named(make, tmp_path):
    exam = 'question_files = ["own.toml"]\n[[question]]\nbank = "so"\n'
    write(tmp_path / "own.toml", OWN + 'id = "so"')
    make(exam=exam)
    write(tmp_path / "own.toml", OWN.replace("is so", "is not so") + 'id = "so"')
    with pytest.raises(MlexamError, match="question 1"):
        make(exam=exam)


def test_an_exam_from_a_newer_release_is_not_replaced_even_by_force(make, out):
    write(out / "exam.json", json.dumps({"format": 99}))
    with pytest.raises(MlexamError, match="Upgrade mlexam"):
        make(force=True)


def test_init_writes_no_seed(tmp_path):
    assert run("init", tmp_path / "exam.toml").exit_code == 0
    assert "seed" not in (tmp_path / "exam.toml").read_text(encoding="utf-8")


def test_a_seed_that_a_folder_nearby_has_used_draws_a_warning(make, out, tmp_path):
    assert make().notices == ()
    final = write(tmp_path / "final.toml", EXAM.replace("Quiz", "Final"))
    (notice,) = generate(final, tmp_path / "final", count=1, pdf=False).notices
    assert f"{out} has the same seed" in notice


def test_a_set_of_bank_questions_warns_unless_the_exam_is_named(make, tmp_path):
    out = make(exam=HEAD + DRAWN).folder
    assert "may ask the same" in practice_set("generalisation", tmp_path / "a.html").notices[-1]
    assert practice_set(["generalisation", out], tmp_path / "b.html", count=1).notices == ()
