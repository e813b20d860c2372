"""What a student is told about each mark."""

from fractions import Fraction

import pytest

from mlexam import generate, grade
from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.kinds import Labels, Matrix, Members, NumberSet, Ordering, Vector
from mlexam.core.words import ENGLISH
from mlexam.frozen.model import Credits
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.reasons import Reasons
from mlexam.grader.scheme import PartScheme
from tests.support import HEAD, SCREENING, read_grid, write, write_grid

# The keys of SCREENING are 0.85, 0.8, 0.889 and 0.842.
SWAPPED = {"1a": "0.85", "1b": "0.889", "1c": "0.8", "1d": "0.842"}


def reasons(tmp_path, typed, marking="", exam=SCREENING):
    folder = generate(write(tmp_path / "exam.toml", HEAD + exam), tmp_path / "out", count=1, pdf=False).folder
    write(folder / "marking.toml", marking)
    (id,) = read_grid(folder / "key.csv")
    (student,) = grade(folder, write_grid(tmp_path / "a.csv", {id: typed}), reports=False).students
    return {label: mark.reason for label, mark in student.parts.items()}


@pytest.mark.parametrize(
    ("kind", "key", "typed", "ending"),
    [
        (Vector(3), (1, 2, 3), "1, 5, 3", "2/3 of the part. You have 2 of the 3 entries right. Wrong: entry 2."),
        (Vector(3), (1, 2, 3), "7, 8", "The answer must have 3 entries."),
        (Matrix(2, 3), ((1, 2, 3), (4, 5, 6)), "[1 2 9; 9 5 6]", "Wrong: row 1, column 3; row 2, column 1."),
        (
            Labels((1, 2), 6),
            (1, 1, 1, 1, 2, 2),
            "1 1 2 1 2 2",
            "1/2 of the part. You have 5 of the 6 labels right. The same label everywhere would get 4 right, "
            "so only those above 4 earn marks. Wrong: entry 3.",
        ),
        (Ordering(tuple("ABC")), tuple("ABC"), "B, A, C", "only those above half earn marks."),
        (
            NumberSet(),
            (3, 5, 8),
            "8, 4, 3",
            "1/3 of the part. You found 2 of 3. Missing: {5}. Wrong: {4}. Each wrong one cancels a right one.",
        ),
        (Members(tuple("ABC")), tuple("AB"), "A, B, C", "Choosing every option earns nothing."),
    ],
)
def test_a_share_says_which_entries_were_wrong_and_how_it_was_counted(kind, key, typed, ending):
    part = PartScheme(
        "x", kind, Accuracy(Precision()), label="1a", printed_points=Fraction(1), credits=Credits(),
        dropped=False, full_marks=False, key=None, also_accepted=(), amended=False, reason="",
        printed_rubric=(), method_marks=False,
    )  # fmt: skip
    keys = {"x": kind.normal(key)}
    verdicts = mark_question([part], keys, {"x": typed}, lambda: None)
    assert Reasons({"x": part}, keys, verdicts, lambda: None, ENGLISH).of(part).endswith(ending)


@pytest.mark.parametrize(
    ("typed", "label", "reason"),
    [
        ({"1b": "0.7", "1c": "0.889", "1d": "0.783"}, "1b", "Not right. You lose no more marks for that in 1d."),
        (
            {"1b": "0.7", "1c": "0.889", "1d": "0.5"},
            "1d",
            "Not right. With your own 1b, 1c, the right method gives 0.783.",
        ),
        (
            {"1b": "0.8", "1c": "0.889", "1d": "0.5"},
            "1d",
            "Not right. You had 1b, 1c right, so the error came after that.",
        ),
        ({"1a": "-0.85"}, "1a", "Not right. Your answer is the key with the opposite sign."),
        ({"1a": "0.803"}, "1a", "Not right."),
    ],
)
def test_a_wrong_answer_says_what_is_known_about_it(tmp_path, typed, label, reason):
    assert reasons(tmp_path, typed)[label] == reason


def test_a_rounded_follow_through_says_what_it_was_marked_against_and_what_it_earns(tmp_path):
    reason = reasons(tmp_path, {"1b": "0.7", "1c": "0.889", "1d": "0.78"})["1d"]
    assert "It was marked against 0.783, which follows from your own 1b, 1c." in reason
    assert reason.endswith("such an answer earns 1/2 of the points.")


@pytest.mark.parametrize(
    ("marking", "ending"),
    [
        ("", "You lose no more marks for it."),
        ("[part.1b]\nfull_marks = true", "You lose no marks for it."),
        ("credits = { follow_through = 0.5 }", "such an answer earns 1/2 of the points."),
    ],
)
def test_a_repeated_mistake_tells_the_truth_about_its_cost(tmp_path, marking, ending):
    told = reasons(tmp_path, SWAPPED, marking)
    assert told["1c"].startswith("This is the same mistake as in 1b: ") and told["1c"].endswith(ending)
    assert ("no more marks for that in 1c" in told["1b"]) == (not marking)


def test_a_slip_in_a_value_that_has_no_box_is_named(tmp_path):
    exam = """
[[question]]
kind = "numeric"
text = "The values are << a >> and << b >>."
variables = { a = [11], b = [25] }
parts = ["square", "seventh"]
steps = [
  { name = "m", formula = "(a + b) / 2", prompt = "The mean" },
  { name = "square", formula = "m^2 + a", prompt = "Its square plus the first" },
  { name = "seventh", formula = "m / 7 + b", prompt = "Its seventh plus the second" },
]
"""
    assert reasons(tmp_path, {"1a": "300", "1b": "27.429"}, exam=exam) == {
        "1a": "Not right. It looks as if you took the mean as 17, not 18. You lose no more marks for that in 1b.",
        "1b": "This follows from the same slip as in 1a. You lose no more marks for it.",
    }


def test_a_reworded_sentence_can_still_be_replaced_with_its_released_fields(tmp_path):
    table = '[words]\nreason_repeated = "Wie zuvor: {mistake}."\n'
    assert reasons(tmp_path, SWAPPED, exam=table + SCREENING)["1c"].startswith("Wie zuvor: swapping")
