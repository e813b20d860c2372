"""Drawings, from the paper to the marker."""

import re
import shutil
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import mlexam
from mlexam.core.dealer import Dealer
from mlexam.core.document import Picture
from mlexam.core.figure import Figure, Polyline
from mlexam.core.parts import Demands
from mlexam.core.problem import Problem
from mlexam.core.wording.solution import model_drawing, worked_solution
from mlexam.core.wording.writer import prompt_and_below
from mlexam.core.words import ENGLISH
from mlexam.errors import MlexamError
from mlexam.review.app import create_app
from mlexam.review.session import ReviewSession
from mlexam.templates.catalogue import find_template
from tests.own.lecturing import SatExam, example, planned
from tests.review.classroom import TOKEN, Lecturer
from tests.support import write

FAMILIES = ["five-number-summary", "id3", "svm", "least-squares", "hierarchical-clustering", "roc-auc"]
LINE = """
[[question]]
template = "least-squares"
parts = ["slope", "intercept"]
also = ["drawing"]
given = { x = [1, 2, 3, 6], y = [3, 5, 7, 13] }
"""
OWN = '[[question]]\nkind = "drawing"\ntext = "Draw it."\nrubric = [{ points = 2, text = "It rises." }]\n'


def marker(exam):
    session = ReviewSession(exam.folder)
    return Lecturer(session, create_app(session, TOKEN).test_client())


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_has_a_drawing_that_follows_from_each_slip_behind_it(family):
    dealer = Dealer(find_template(family), demands=Demands(also=("drawing",)))
    problem, (*numbers, drawing) = dealer.deal(1), dealer.parts
    (right,) = model_drawing(problem, "drawing", ENGLISH, {})
    assert [block for step in worked_solution(problem, dealer.parts) for block in step.blocks].count(right) == 1
    assert problem.key(problem.nodes["drawing"]) == right.description
    last = [part for part in numbers if part.id in drawing.needs][-1]
    node = problem.nodes[last.id]
    (own,) = model_drawing(problem, "drawing", ENGLISH, {node: last.kind.slip(problem.key(node), last.accuracy)})
    assert own.shapes != right.shapes


@pytest.mark.parametrize(
    ("family", "first", "second"),
    [
        ("five-number-summary", {"data": [12, 30, 31, 33, 34, 36, 58]}, {"data": [13, 15, 20, 40, 50, 55, 57]}),
        ("least-squares", {"x": [1, 2, 3, 6], "y": [3, 5, 7, 13]}, {"x": [1, 2, 3, 6], "y": [13, 7, 5, 3]}),
        ("roc-auc", {"scores": [1, 2, 3], "labels": [0, 1, 1]}, {"scores": [1, 2, 3], "labels": [1, 0, 0]}),
        (
            "hierarchical-clustering",
            {"points": {"A": [0], "B": [1], "C": [9.5]}, "linkage": "complete", "k": 2},
            {"points": {"A": [0], "B": [9], "C": [6]}, "linkage": "complete", "k": 2},
        ),
    ],
)
def test_data_with_other_answers_has_the_same_axes(family, first, second):
    template = find_template(family)
    problems = [Problem(template, template.given.from_data(data)) for data in (first, second)]
    assert len({problem.key(problem.nodes["drawing"]) for problem in problems}) == 2
    assert len({prompt_and_below(problem, "drawing")[1] for problem in problems}) == 1


@pytest.mark.parametrize(("positive", "negative"), [([[2, 2], [3, 4]], [[0, 0]]), ([3, 5], [-1])])
def test_the_points_of_a_machine_are_printed_without_a_boundary(positive, negative):
    template = find_template("svm")
    problem = Problem(template, template.given.from_data({"positive": positive, "negative": negative}))
    (axes,), (right,) = prompt_and_below(problem, "drawing")[1], model_drawing(problem, "drawing", ENGLISH, {})
    assert "green" in repr(right.shapes)
    assert "green" not in repr(axes.shapes)


def test_the_right_drawing_of_a_machine_has_no_query():
    problem = Dealer(find_template("svm"), demands=Demands(also=("drawing",))).deal(1)
    assert problem.given.query and "query" not in repr(model_drawing(problem, "drawing", ENGLISH, {}))


@pytest.mark.parametrize("cell", [{"1c": ""}, {"1c": "-"}, {"1c": "see the paper"}, {}])
def test_whatever_the_file_says_a_person_marks_it(tmp_path, cell):
    exam = SatExam.of(tmp_path, LINE)
    assert exam.mark({"1a": "2", "1b": "1"} | cell).parts["1c"].status == "review"
    lecturer = marker(exam)
    page = lecturer.page("open")
    assert len(page.select(".criterion")) == 2
    assert "through (1, 3) and (6, 13)" in page.select_one("#right svg")["aria-label"]
    assert not page.select("#followed")
    lecturer.decide("001", "1c", met=[0, 1])
    assert mlexam.grade(exam.folder, reports=False).students[0].points == 4


@pytest.mark.parametrize(
    ("answers", "waits"),
    [({"1a": "2", "1b": "1"}, False), ({"1a": "2"}, True), ({"1a": "2", "1b": "1", "2a": "7"}, True)],
)
def test_a_drawing_that_was_not_chosen_waits_only_if_it_could_count(tmp_path, answers, waits):
    exam = SatExam.of(tmp_path, '[[section]]\ntitle = "A"\nchoose = 1\n' + 2 * f'{LINE}section = "A"\n')
    exam.mark(answers)
    lecturer = marker(exam)
    lecturer.decide("001", "1c", points="0")
    assert mlexam.grade(exam.folder, reports=False).students[0].provisional == waits
    assert bool(lecturer.page("open/2c").select(".rubric")) == waits


def test_a_rubric_has_the_students_own_values_until_it_is_reworded(tmp_path):
    step = 'name = "own"\nkind = "drawing"\nprompt = "Draw."\nmodel_answer = "A line."\n'
    rubric = 'rubric = [{ text = "It ends at << max(y) >>." }, { text = "It starts at << min(y) >>." }]'
    exam = SatExam.of(tmp_path, f"{LINE.replace('also', '# also')}[[question.steps]]\n{step}{rubric}")
    exam.mark({"1a": "2"})
    write(
        exam.folder / "marking.toml",
        "[part.1c]\n"
        + rubric.replace("<< max(y) >>", "…").replace("<< min(y) >>", "0").replace("{ ", "{ points = 1, "),
    )
    lecturer = marker(exam)
    assert [item.text for item in lecturer.page("open").select(".criterion span")] == [
        "It ends at 13.",
        "It starts at 0.",
    ]
    lecturer.decide("001", "1c", met=[0])
    assert "[x] It ends at 13." in mlexam.grade(exam.folder, reports=False).students[0].parts["1c"].reason


def test_a_total_from_before_the_marking_is_no_earlier_result(tmp_path):
    exam = SatExam.of(tmp_path, LINE)
    exam.mark({"1a": "2", "1b": "1"})
    for points, earlier in [("1", None), ("2", 3)]:
        marker(exam).decide("001", "1c", points=points)
        assert mlexam.grade(exam.folder, reports=False).students[0].earlier_points == earlier


def test_the_marker_sees_what_follows_from_the_students_own_numbers(tmp_path):
    exam = SatExam.of(tmp_path, LINE)
    exam.mark({"1a": "1", "1b": "4"})
    assert "through (1, 5) and (6, 10)" in marker(exam).page("open").select_one("#followed svg")["aria-label"]


def test_a_ticked_option_is_followed_into_the_drawing(tmp_path):
    exam = SatExam.of(tmp_path, f"{LINE}choices = 4\n")
    key = exam.keys["001"]
    exam.mark(key | {"1b": "A" if key["1b"] != "A" else "B", "1c": ""})
    page = marker(exam).page("open")
    assert page.select_one("#followed svg")["aria-label"] != page.select_one("#right svg")["aria-label"]


def test_the_marker_is_told_of_answers_that_cannot_be_drawn(tmp_path):
    data = 'given = { points = { A = [0], B = [1], C = [5], D = [11] }, linkage = "single", k = 2 }'
    question = f'[[question]]\ntemplate = "hierarchical-clustering"\nparts = ["merge1.members"]\n{data}\n'
    exam = SatExam.of(tmp_path, f'also = ["drawing"]\n{question}')
    exam.mark({"1a": "A, B, C"})
    assert "cannot be drawn" in marker(exam).page("open").text


@pytest.mark.parametrize("engine", ["typst", "latex"])
def test_what_is_drawn_on_is_on_the_sheet_and_reaches_the_marker(tmp_path, engine):
    Image.fromarray(np.tile(np.repeat([True, False], 3), (200, 66))).save(tmp_path / "map.png")
    roster = write(tmp_path / "roster.csv", "id\n001\n")
    text = f'{LINE}{OWN}on = "![A map](map.png)"\n'
    exam = SatExam.of(tmp_path, text, count=None, roster=roster, pdf=True, engine=engine, jobs=1)
    mlexam.scan_sheets(exam.folder, [shutil.copy(exam.folder / "papers/001.pdf", tmp_path / "scan.pdf")])
    (student,) = mlexam.grade(exam.folder, reports=False).students
    assert [mark.status for mark in student.parts.values()] == ["blank", "blank", "review", "review"]
    lecturer = marker(exam)
    crop = lecturer.client.get(lecturer.page("open/2a").select_one(".crop")["src"]).data
    assert 0.1 < (np.array(Image.open(BytesIO(crop)).convert("L")) < 100).mean() < 0.6


@pytest.mark.parametrize(
    ("settings", "block", "lines"),
    [("", Figure, 0), ('on = "grid"\nheight = 20', Figure, 33), ('on = "![A map](map.png)"', Picture, None)],
)
def test_a_lecturer_chooses_what_is_drawn_on(tmp_path, settings, block, lines):
    Image.new("RGB", (40, 20)).save(tmp_path / "map.png")
    (question,) = planned(tmp_path, OWN + settings).questions
    canvas = question.presentation.question(question.dealer.sample).parts[0].canvas
    assert isinstance(canvas, block)
    assert lines is None or sum(isinstance(shape, Polyline) for shape in canvas.shapes) == lines


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('on = "map.png"', "or a picture such as"),
        ('on = "![A map](map.png)"', "line 5, question 1: the picture"),
        ("axes = { x = [5, 0], y = [0, 1] }", "lowest value"),
        ("height = 500", "'height'"),
    ],
)
def test_a_canvas_that_cannot_be_printed_is_refused(tmp_path, settings, message):
    with pytest.raises(MlexamError, match=message):
        planned(tmp_path, OWN + settings)


def test_the_example_in_the_docs_earns_full_marks_with_its_key(tmp_path):
    assert SatExam.of(tmp_path, example("drawings.md", 'kind = "drawing"')).key_totals() == {(3, 3)}


@pytest.mark.parametrize("target", ["moodle", "canvas"])
def test_an_export_says_that_nobody_can_draw_there(tmp_path, target):
    exported = mlexam.export_quiz(write(tmp_path / "exam.toml", LINE), tmp_path / "quiz", to=target, count=1)
    assert any(re.search("1c: students cannot draw", notice) for notice in exported.notices)
