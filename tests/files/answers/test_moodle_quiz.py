from datetime import datetime

import pytest

from mlexam.errors import MlexamError
from mlexam.files.answers.moodle_quiz import cloze_fields

HEADER = "Last name,First name,ID number,Email address,State,Started on,Completed,Grade/10.00,Question 3,Response 3\n"
QUESTION = "Variant K7\n1a: the slope"


def attempt(response, state="Finished"):
    return f'King,Ada,007,a@x.edu,{state},4 March 2026 9:00 AM,4 March 2026 9:30 AM,5.00,"{QUESTION}","{response}"\n'


@pytest.mark.parametrize(
    ("response", "fields"),
    [
        ("part 1: 0.889; part 2: ; part 3: 8/9", ("0.889", "", "8/9")),
        ("Teil 1: 0,5; Teil 2: ", ("0,5", "")),
        ("part 1: 1; 2; part 7: x; part 2: 3", ("1; 2; part 7: x", "3")),
        ("part 1: -; part 2: A; C", ("-", "A; C")),
        ("-", ()),
    ],
)
def test_a_cloze_question_is_split_into_its_fields(read, response, fields):
    [script] = read(HEADER + attempt(response)).scripts
    assert script.quiz_responses == ((QUESTION, response.strip()),)
    assert cloze_fields(response.strip()) == fields
    assert (script.student, script.aliases, script.answers) == ("007", ("a@x.edu",), {})
    assert script.time == datetime(2026, 3, 4, 9, 30)


def test_the_semicolons_of_many_fields_are_not_taken_for_the_delimiter(read):
    response = "; ".join(f"part {number}: 1; name; id" for number in range(1, 12))
    row = attempt(response).replace(f'"{QUESTION}"', "Variant").replace('"', "")
    [script] = read(HEADER + row).scripts
    assert script.quiz_responses == (("Variant", response),)


def test_a_report_as_an_html_table_keeps_its_lines_and_signs(read):
    header = "".join(f"<th>{heading}</th>" for heading in ("ID number", "State", "Question 1", "Response 1"))
    row = f"<td>007</td><td>Finished</td><td>{QUESTION}</td><td>x &lt;3\nand y &gt; 2</td>"
    [script] = read(f"<!DOCTYPE html><html><body><table><tr>{header}</tr><tr>{row}</tr></table></body></html>").scripts
    assert (script.student, script.quiz_responses) == ("007", ((QUESTION, "x <3\nand y > 2"),))


def test_an_unfinished_attempt_is_listed_and_not_marked(read):
    scripts = read(HEADER + attempt("1") + attempt("2", "In progress"))
    assert len(scripts.scripts) == 1
    assert "never submitted" in scripts.notices[0]


def test_a_report_without_question_texts_is_refused(read):
    with pytest.raises(MlexamError, match="question text"):
        read("Last name,First name,State,Response 1\nKing,Ada,Finished,3\n")
