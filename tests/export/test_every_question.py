"""Every family and theory kind: the key earns full marks on each platform and from the report, and others do not."""

import re
from fractions import Fraction

import pytest

from mlexam.frozen.store import load_exam
from mlexam.grader.grade import grade
from mlexam.templates.catalogue import template_ids
from tests.export.exams import THEORY, exported
from tests.export.platforms import canvas_groups, moodle_pools, shown, write_report
from tests.support import questions

RARE_KINDS = '\n[[question]]\ntemplate = "id3"\nparts = ["rules"]\n'
EXAMS = {"theory": THEORY + RARE_KINDS} | {template: questions(template) for template in template_ids()}


def flat(value):
    return [entry for item in value for entry in flat(item)] if isinstance(value, list) else [value]


@pytest.mark.parametrize("name", EXAMS)
def test_moodle(tmp_path, name):
    made = exported(tmp_path, EXAMS[name], count=2)
    drawn = [pool[-1] for pool in moodle_pools(made.file).values()]
    clozes = [question for question in drawn if question.type == "cloze"]
    wrong = {question: [field.wrong for field in question.fields] for question in clozes}
    assert [question.share(question.keys) for question in clozes] == [1] * len(clozes)
    assert [question.share(wrong[question]) for question in clozes] == [0] * len(clozes)
    attempts = [("right", [(each, each.keys) for each in clozes]), ("wrong", list(wrong.items()))]
    right, other = grade(made.folder, write_report(tmp_path / "report.csv", attempts), reports=False).students
    closed = [part.label for _, part in load_exam(made.folder).parts if part.kind.automatic]
    assert {right.parts[label].status for label in closed} == {"correct"}
    assert "correct" not in {other.parts[label].status for label in closed}


@pytest.mark.parametrize("name", EXAMS)
def test_canvas(tmp_path, name):
    made = exported(tmp_path, EXAMS[name], to="canvas")
    exam, groups = load_exam(made.folder), canvas_groups(made.file)
    assert sum(float(group.findtext(".//points_per_item")) for group, _ in groups) == pytest.approx(exam.max_points)
    for question, instance in zip(exam.questions, exam.variants["v1"], strict=True):
        for part, key in zip(question.parts, instance.key_values(question).values(), strict=True):
            items = [item for group, [item] in groups if group.get("title").split()[0] == part.label]
            kind, precision = part.kind, part.accuracy.precision
            if items[0].type == "essay_question":
                assert any(part.label in notice and "essay" in notice for notice in made.notices)
            elif items[0].type == "numerical_question":
                for item, number in zip(items, flat(kind.plain(kind.rounded(key, precision))), strict=True):
                    factor = re.search(r"Multiply your result by (\d+)", shown(item.html))
                    assert item.accepts(Fraction(str(number)) * int(factor[1] if factor else 1))
                    assert not item.accepts(Fraction(str(number)) * int(factor[1] if factor else 1) + 1)
            else:
                picked = items[0].right_options
                typed = picked[0] if items[0].type == "short_answer_question" else ", ".join(picked)
                assert kind.compare(kind.read(typed), key, part.accuracy).right
