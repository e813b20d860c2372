from dataclasses import astuple
from fractions import Fraction

import pytest

from mlexam import MlexamError
from mlexam.generator.exam_file import read_exam_file
from mlexam.generator.plan import plan_exam
from mlexam.generator.points import share_points
from tests.support import HEAD, SCREENING, questions, run, write

ID3 = HEAD + questions("id3")


def planned(tmp_path, content):
    path = tmp_path / "exam.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return plan_exam(read_exam_file(path), "seed").frozen()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('titel = "x"\n' + questions("id3"), r"line 1: unknown key 'titel'\. Did you mean 'title'"),
        (ID3.replace("[[question]]", "[[questions]]"), "line 4: .*Did you mean 'question'"),
        (ID3.replace("id3", "id-3"), r"line 5, question 1: .*Did you mean 'id3'"),
        (ID3 + "pionts = 3", r"line 6, question 1: .*Did you mean 'points'"),
        (ID3 + questions("svm") + 'parts = ["margin_widht"]', r"line 9, question 2: .*Did you mean 'margin_width'"),
        (ID3 + "options = { sise = 8 }", "line 6.*Did you mean 'size'"),
        (ID3 + "options = { size = 800 }", "line 6.*'size'.*less than or equal"),
        (ID3 + 'size = 8\ncriterion = "ginni"', "line 7.*Did you mean 'gini'"),
        (ID3 + "id = 2" + questions("svm"), "line 6.*the number of another question"),
        (ID3 + "tolerance = 0.01", r"line 6.*\{ abs = 0.01 \}"),
        (ID3 + "tolerance = { absolute = 0.01 }", "'absolute'.*abs"),
        (ID3 + "tolerance = { abs = -1 }", "cannot be negative"),
        (ID3 + "points = nan", "line 6.*should be a number"),
        (ID3 + "decimals = 2\nsignificant = 2", "not both"),
        (ID3 + "seed = 5", "Move it above"),
        (ID3 + "[question.part.entorpy]\npoints = 1", "Did you mean 'entropy'"),
        (ID3 + 'points = 2\n[question.part."*"]\npoints = 1', "add up to"),
        (ID3 + r"text = '<< displays >> $\fraq{1}{2}$'", "line 6, question 1"),
        (ID3 + 'text = "The root is << root >>"', "which is a key"),
        (ID3 + 'id = "a"' + questions("svm") + 'id = "a"', "two questions have the id 'a'"),
        (HEAD + SCREENING.replace("fn = 10", "fn = -10"), "line 8, question 1"),
        (HEAD + SCREENING + "options = { story = 1 }", "cannot go with 'given'"),
        (ID3.replace('"Quiz"', "Quiz"), "line 1.*\n.*Put text in quotes"),
        (ID3.replace('"Quiz"', "“Quiz”"), "straight quotes"),
        (ID3 + "points = 2,5", "decimal point"),
        ('words = { qestion = "x" }\n' + ID3, "Did you mean 'question'"),
        ('logo = "none.png"\n' + ID3, "line 1.*logo"),
        (HEAD, "there are no questions"),
        (HEAD + questions("id3") * 201, "at most 200 questions"),
        ("a = " + "[" * 5000, "nested too deeply"),
        (ID3 + "tolerance = { abs = 5 }", "no fair draw.*told from 0"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_fault_names_its_place_and_remedy(tmp_path, text, message):
    with pytest.raises(MlexamError, match=f"exam.toml.*{message}" if "\n" in message else f"(?s)exam.toml.*{message}"):
        planned(tmp_path, text)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace(" = ", "\xa0=\xa0").encode(),
        lambda text: text.replace("title", "Title").replace("[[question]]", "[[Question]]").encode(),
        lambda text: text.replace("confusion-matrix", "Confusion_Matrix").encode(),
    ],
)
def test_ordinary_ways_of_saving_give_the_same_exam(tmp_path, resave):
    text = HEAD.replace("Quiz", "Prüfung") + SCREENING
    assert planned(tmp_path, resave(text)).model_dump() == planned(tmp_path, text).model_dump()


def test_the_nearest_setting_wins(tmp_path):
    text = HEAD + "decimals = 1\ntolerance = { rel = 0.02 }\n" + SCREENING + "decimals = 2\n"
    text += "[question.part.f1]\nsignificant = 4\ntolerance = { abs = 0.001 }\npoints = 5\n" + SCREENING
    first, second = planned(tmp_path, text).questions
    settings = [
        (*astuple(p.accuracy.precision)[:2], p.accuracy.absolute, p.accuracy.relative, p.points)
        for p in (*first.parts[2:], second.parts[0])
    ]
    two_percent = Fraction(1, 50)
    assert settings == [
        (2, False, None, two_percent, 1),
        (4, True, Fraction(1, 1000), None, 5),
        (1, False, None, two_percent, 2),
    ]


@pytest.mark.parametrize(
    ("weights", "total", "expected"),
    [
        ([1, 1, 1, 1], 8, [2, 2, 2, 2]),
        ([1, 1, 1], 10, [3, 3.5, 3.5]),
        ([1, 3], None, [1, 3]),
        ([1] * 3, 1, [0.3, 0.3, 0.4]),
    ],
)
def test_points_are_shared_in_round_amounts(weights, total, expected):
    shares = share_points(dict(enumerate(map(Fraction, weights))), {}, total and Fraction(total))
    assert list(map(float, shares.values())) == expected


def test_the_starter_file_works_and_is_never_overwritten(tmp_path):
    path = tmp_path / "exam.toml"
    assert run("init", path).exit_code == 0
    made = run("generate", path, "--count", 1, "--out", tmp_path / "out", "--no-pdf")
    assert (made.exit_code, made.stderr) == (0, "")
    assert run("init", path).exit_code == 1


def test_a_short_seed_draws_a_warning(tmp_path):
    exam = write(tmp_path / "exam.toml", "seed = 42\n" + SCREENING)
    assert "seed is short" in run("generate", exam, "--count", 1, "--out", tmp_path / "out", "--no-pdf").stderr


def test_a_logo_of_too_many_pixels_is_refused(tmp_path):
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + (30_000).to_bytes(4) * 2)
    with pytest.raises(MlexamError, match=r"line 1.*megapixels"):
        planned(tmp_path, 'logo = "logo.png"\n' + ID3)
