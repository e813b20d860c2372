from datetime import datetime

import pytest

from mlexam.errors import MlexamError
from mlexam.files.answers import match_students
from mlexam.files.answers.moodle_quiz import cloze_fields
from mlexam.files.tables import csv_text
from tests.files.answers.test_hand_made import workbook

QUESTION = "Question code: 1939-9358-DD63\n1a: the slope"
ENGLISH = (
    "Last name|First name|ID number|Email address|Status|Started|Completed|Duration|Grade/10.00|Question {}|Response {}"
)
LANGUAGES = [
    ENGLISH,
    "Cognome|Nome|Codice|Email|Stato|Iniziato|Completato|Tempo|Valutazione/10,00|Domanda {}|Risposta {}",
    "Επώνυμο|Όνομα|Μητρώο|Ταχυδρομείο|Κατάσταση|Έναρξη|Ολοκλήρωση|Διάρκεια|Βαθμός/10,00|Ερώτηση {}|Απάντηση {}",
    "Vezetéknév|Keresztnév|Azonosító|Cím|Állapot|Kezdés|Befejezés|Idő|Pont/10|{}. kérdés|{}. válasz",
    "姓|名|番号|メール|状態|開始|完了|時間|評点/10.00|問題{}|解答{}",
]
SAVED = {
    "commas": csv_text,
    "semicolons": lambda rows: csv_text(rows, ";"),
    "workbook": workbook,
    "page": lambda rows: (
        "<table>"
        + "".join("<tr>" + "".join(f"<td>{cell.replace('<', '&lt;')}</td>" for cell in row) + "</tr>" for row in rows)
    ),
}


def header(language=ENGLISH, numbers=("1",)):
    *start, question, response = language.split("|")
    return [*start, *(heading.format(number) for number in numbers for heading in (question, response))]


def attempt(*cells, started="4 March 2026 9:00 AM", completed="4 March 2026 9:30 AM"):
    took, grade = ("-", "-") if completed == "-" else ("30 min", "5.00")
    return ["King", "Ada", "007", "a@x.edu", "any word", started, completed, took, grade, *cells]


@pytest.mark.parametrize(
    ("response", "fields"),
    [
        ("part 1: 0.889; part 2: ; part 3: 8/9", ("0.889", "", "8/9")),
        ("partie 1 : 0,5; partie 2 : ", ("0,5", "")),
        ("1. rész: 3; 2. rész: 4", ("3", "4")),
        ("part 1: 1; 2; part 7: x; part 2: 3", ("1; 2; part 7: x", "3")),
        ("part 1: -; part 2: A; C", ("-", "A; C")),
        ("-", ()),
    ],
)
def test_a_cloze_question_is_split_into_its_fields(response, fields):
    assert cloze_fields(response) == fields


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("language", LANGUAGES, ids=range(5))
def test_a_report_is_read_by_its_structure(read, language, saved):
    many = "; ".join(f"part {number}: x <1; name; id" for number in range(1, 12))
    cells = (QUESTION, many, "What is your name?", "Ada\nKing", QUESTION.replace("63", "64"), "-")
    rows = [
        header(language, ("2a", "A1", "2a")),
        ["Li", "Bo", "008", "b@x.edu", *["-"] * 11],
        attempt(*cells),
        attempt(*cells, completed="-"),
        attempt(*cells, started="-", completed="-"),
    ]
    found = read(SAVED[saved](rows))
    [script] = found.scripts
    assert (script.student, script.aliases, script.name) == ("007", ("a@x.edu",), "Ada King")
    assert script.quiz_responses == tuple(zip(cells[::2], cells[1::2], strict=True))
    assert script.time == datetime(2026, 3, 4, 9, 30)
    assert ["'007' was never submitted" in notice for notice in found.notices] == [True, True]


@pytest.mark.parametrize(("times", "counted"), [(("5 March", "4 March"), "1"), (("4 marzo", "5 marzo"), "2")])
def test_the_latest_attempt_counts_or_else_the_last_row(read, times, counted):
    rows = (attempt(QUESTION, str(number), completed=f"{day} 2026 9:30") for number, day in enumerate(times, 1))
    matched = match_students(read(csv_text([header(), *rows])).scripts, {"007": ()})
    assert matched.scripts["007"].quiz_responses == ((QUESTION, counted),)


def test_right_answers_and_overall_feedback_are_passed_over(read):
    top = [*header(numbers=()), "Feedback", "Question 1", "Response 1", "Right answer 1"]
    [script] = read(csv_text([top, attempt("Good", QUESTION, "mine", "the key")])).scripts
    assert script.quiz_responses == ((QUESTION, "mine"),)


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        (["Response 1"], ["3"]),
        (["Question 1"], [QUESTION]),
        (["Question 1", "Question 2a"], [QUESTION, QUESTION]),
        (["Question 1", "Right answer 1"], [QUESTION, "3"]),
    ],
)
def test_a_report_without_questions_or_responses_is_refused(read, headings, cells):
    with pytest.raises(MlexamError, match="'question text' and 'response'"):
        read(csv_text([header(numbers=()) + headings, attempt(*cells)]))


def test_a_student_number_in_the_shape_of_a_code_makes_no_report(read):
    assert read("name,id,1a\nAda,2026-0001-0002,x\n").scripts[0].answers == {"1a": "x"}
