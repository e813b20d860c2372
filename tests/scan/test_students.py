import pytest

from mlexam.scan.students import identify
from mlexam.scan.transcript import Transcript

ROSTER = ["0012", "s345", "346", "a77", "b77"]


def written(*cells, doubts=("writing in the box",)):
    return Transcript(cells=[cell if isinstance(cell, dict) else {cell.strip(): 1} for cell in cells], doubts=doubts)


@pytest.mark.parametrize(
    ("transcript", "student"),
    [
        (written(*"0012"), "0012"),
        (written(*"12  "), "0012"),
        (written(*" 345"), "s345"),
        (written(*"34", {"5": 0.9, "8": 0.1}), "s345"),
        (written(*"34", {"5": 0.99, "6": 0.01}), None),
        (written(*"345", doubts=("across lines",)), None),
        (written(*"347"), None),
        (written(*"77"), None),
        (written(*"    "), None),
    ],
)
def test_only_a_clear_id_on_the_roster_is_taken(transcript, student):
    assert identify({"1": transcript}, ROSTER, {}).get("1") == student


@pytest.mark.parametrize("decided", [{}, {"2": "346"}])
def test_no_student_gets_two_papers(decided):
    assert identify({"1": written(*"346"), "2": written(*"346")}, ROSTER, decided) == decided
