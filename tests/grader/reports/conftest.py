import pytest

from mlexam import generate
from tests.support import HEAD, SCREENING, write

ROSTER = """id,name,email
s101,Ada,ada@example.org
s202,Bo,bo@example.org
s303,Cy,cy@example.org
s404,Di,di@example.org
"""
ANSWERS = """student,1a,1b,1c,1d
s101,0.85,4/5,88.9%,0.842
s202,0.85,0.7,0.889,0.783
s303,-,0.8 or 0.9,0.89,0.844
"""


@pytest.fixture
def folder(tmp_path):
    """An exam with fixed data, whose keys are 0.85, 0.8, 0.889 and 0.842."""
    roster = write(tmp_path / "class.csv", ROSTER)
    return generate(write(tmp_path / "exam.toml", HEAD + SCREENING), tmp_path / "out", roster=roster, pdf=False).folder


@pytest.fixture
def answers(tmp_path):
    """Full marks, one slip, and a provisional total. The fourth student is absent."""
    return write(tmp_path / "answers.csv", ANSWERS)
