import pytest

from mlexam.files.answers.labels import Labels

HEADINGS = {
    "1a": ["1a", "1A", "Q1a", "q1_a", "1 (a)", "1(a)", "1.a", "1 a", "Question 1a", "1a) The slope", "1. a) Why?"],
    "3a": ["3", "Q3", "Question 3: why?", "3) Why?", "3. A test finds"],
    "12c": ["12c", "[12c]", "Question 12, part c"],
    "12aa": ["12aa"],
    None: ["1", "12", "2c", "12a", "1. A test finds", "1 a slope", "1ab", "1a2", "3 attempts", "3.5", "30", "a", ""],
}


@pytest.mark.parametrize(("heading", "label"), [(text, label) for label, texts in HEADINGS.items() for text in texts])
def test_headings(labels, heading, label):
    assert Labels(labels).heading(heading) == label
