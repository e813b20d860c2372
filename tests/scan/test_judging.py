import pytest

from mlexam.core.words import ENGLISH
from mlexam.frozen.reopen import Reopened
from mlexam.frozen.store import load_exam
from mlexam.generator.generate import generate
from mlexam.scan.judging import judge
from mlexam.scan.transcript import Transcript
from training.filling import symbols_for

# Recall is 0.800, precision 0.889 and F1 0.842. A recall of 0.300 leads to an F1 of 0.449.
EXAM = """
title = "Test"
seed = 830174655209113
[[question]]
template = "confusion-matrix"
parts = ["recall", "precision", "f1"]
given = { tp = 40, fn = 10, fp = 5, tn = 45 }
"""


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exam")
    (folder / "exam.toml").write_text(EXAM, encoding="utf-8")
    generate(folder / "exam.toml", folder, count=1, pdf=False)
    return load_exam(folder)


def seen(text, other=None, chance=0.0, doubts=()):
    """A reading, with another that differs in one cell and has the given chance."""
    return text, other or text, chance, doubts


def transcript(slot, text, other, chance, doubts):
    first, second = (symbols_for(slot, None, each) or [""] * len(slot.cells) for each in (text, other))
    cells = [{a: 1} if a == b else {a: 1 - chance, b: chance} for a, b in zip(first, second, strict=True)]
    return Transcript(cells=cells, doubts=doubts)


@pytest.mark.parametrize(
    ("recall", "f1", "usual", "strict"),
    [
        (seen("0.800"), seen("0.842"), "0.800 0.842", "0.800 0.842"),
        # The key settles a reading that is plausible, even if another is likelier.
        (seen("0.800", "0.300", 0.2), seen("0.342", "0.842", 0.45), "0.800 0.842", "?0.800 ?0.842"),
        (seen("0.800"), seen("0.342", "0.842", 0.1), "0.800 ?0.342", "0.800 ?0.342"),
        (seen("-"), seen("0.123"), "- 0.123", "- ?0.123"),
        (None, seen("0.842"), "? 0.842", "? 0.842"),
        # Follow-through from a sure reading.
        (seen("0.300"), seen("0.449"), "0.300 0.449", "?0.300 0.449"),
        # Follow-through from a likely reading, but not from an unlikely one.
        (seen("0.300", "0.500", 0.2), seen("0.449"), "0.300 0.449", "?0.300 0.449"),
        (seen("0.300", "0.500", 0.4), seen("0.449"), "?0.300 0.449", "?0.300 0.449"),
        # The later answer would follow from another reading, whether or not this one is the key.
        (seen("0.500", "0.300", 1e-3), seen("0.449"), "?0.500 0.449", "?0.500 ?0.449"),
        (seen("0.800", "0.300", 1e-3), seen("0.449"), "?0.800 0.449", "?0.800 ?0.449"),
        (seen("0.500", "0.600", 0.1), seen("0.449"), "0.500 0.449", "?0.500 ?0.449"),
        # Perhaps misread, but worth nothing either way.
        (seen("0.300", "0.500", 0.1), seen("0.842"), "!0.300 0.842", "?0.300 0.842"),
        # Perhaps the key, or what follows from the student's own recall, or a shorter rounding.
        (seen("0.300", "0.800", 1e-3), seen("0.842"), "?0.300 0.842", "?0.300 0.842"),
        (seen("0.800", "-0.800", 0.01), seen("-0.842", "0.842", 1e-3), "0.800 ?-0.842", "0.800 ?-0.842"),
        (seen("0.300"), seen("0.949", "0.449", 1e-3), "0.300 ?0.949", "?0.300 ?0.949"),
        (seen("0.800"), seen("0.34", "0.84", 1e-3), "0.800 ?0.34", "0.800 ?0.34"),
        # What would earn marks is not known until the recall is.
        (seen("0.300", "0.800", 0.1), seen("0.123", "0.128", 0.1), "?0.300 ?0.123", "?0.300 ?0.123"),
        (seen("0.800", doubts=["copies differ"]), seen("0.842", doubts=["writing in the box"]), "?0.800 ?", "?0.800 ?"),
        (seen("-", doubts=["hidden"]), seen("0.84"), "? 0.84", "? ?0.84"),
    ],
)
def test_what_goes_to_review(exam, recall, f1, usual, strict):
    readings = zip(exam.sheet_of("001").slots, (recall, seen("0.889"), f1), strict=True)
    transcripts = {slot.label: (slot, transcript(slot, *reading)) for slot, reading in readings if reading}
    for is_strict, expected in ((False, usual), (True, strict)):
        answers = judge(Reopened.of(exam.questions[0]), exam.variants["001"][0], transcripts, ENGLISH, is_strict)
        assert f"{answers['1a']} {answers['1c']}" == expected


@pytest.mark.parametrize(("recall", "f1"), [("10.3", "0.449?"), ("-0.3", "0.449")])
def test_a_slip_of_the_pen_does_not_hide_follow_through(exam, recall, f1):
    transcripts = {
        slot.label: (slot, Transcript(cells=[{text: 1}, *[{"": 1}] * (len(slot.cells) - 1)]))
        for slot, text in zip(exam.sheet_of("001").slots, (recall, "0.889", f1), strict=True)
    }
    answers = judge(Reopened.of(exam.questions[0]), exam.variants["001"][0], transcripts, ENGLISH, False)
    assert answers["1a"] == f"?{recall}"


def test_an_unsure_reading_of_a_known_mistake_still_counts_as_that_mistake(exam):
    # The precision in place of the recall. A later part that repeats a mistake is not charged again.
    slot = exam.sheet_of("001").slots[0]
    transcripts = {"1a": (slot, transcript(slot, *seen("0.889", "0.389", 0.1)))}
    assert judge(Reopened.of(exam.questions[0]), exam.variants["001"][0], transcripts, ENGLISH, False)["1a"] == "0.889"


@pytest.mark.parametrize(
    ("chances", "answer"),
    [
        ({"4/5": 1}, "4/5"),
        ({"#0.8": 1}, "0.8"),
        ({"0.3": 1}, "0.3"),
        # A correction that loses marks, and what may be no number or no blank.
        ({"#0.3": 1}, "?0.3"),
        ({"#": 1}, "?_"),
        ({"0.8?": 1}, "?0.8"),
        ({"0.3": 0.6, "0.3?": 0.4}, "?0.3"),
        ({"": 0.8, "7": 0.2}, "?"),
        # A slash that looks like a 1, a slip of the pen, and a point that the scanner lost.
        ({"415": 1}, "?415"),
        ({"41.5": 1}, "?41.5"),
        ({"10.8": 1}, "?10.8"),
        ({"0800": 1}, "?800"),
    ],
)
def test_a_number_that_is_read_whole(exam, chances, answer):
    slot = exam.sheet_of("001").slots[0]
    transcript = Transcript(cells=[chances, *[{"": 1}] * (len(slot.cells) - 1)])
    answers = judge(Reopened.of(exam.questions[0]), exam.variants["001"][0], {"1a": (slot, transcript)}, ENGLISH, False)
    assert answers["1a"] == answer
