"""Scripts worked out in NumPy, each with one error that runs through them."""

import numpy as np
import pytest

from mlexam.core.dealer import Dealer
from mlexam.core.parts import Demands
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.marking.verdict import Status
from mlexam.grader.simulation import keys_of
from mlexam.templates.catalogue import find_template
from tests.templates.students import STUDENTS, answers


def written(value, precision):
    """Rounded as asked, while the student goes on with every digit."""
    if isinstance(value, str):
        return value
    form = f"#.{precision.digits}g" if precision.significant else f".{precision.digits}f"
    return "; ".join(
        ", ".join(f"{n:g}" if n == round(n) else format(n, form) for n in row) for row in np.atleast_2d(value)
    )


def scripts(name, seed):
    """The verdicts of the student with no error, and then of each with one."""
    template, options, student = STUDENTS[name]
    problem, errors = Dealer(find_template(template), options).deal("students", seed), {None: None}
    given = problem.given.to_data()
    right = answers(student, given, lambda error, wrong, right: errors.setdefault(error) or right)
    parts = Demands(tuple(right)).parts(problem)
    for made in errors:
        values = answers(student, given, lambda error, wrong, right, made=made: wrong if error == made else right)
        typed = {part.id: written(values[part.id], part.accuracy.precision) for part in parts}
        yield made, mark_question(parts, keys_of(problem, parts), typed, lambda: problem)


@pytest.mark.parametrize("name", STUDENTS)
def test_one_error_costs_once(name):
    right, *wrong = (
        (error, [verdict.status for verdict in verdicts.values() if verdict.share < 1])
        for error, verdicts in scripts(name, 1)
    )
    assert right == (None, [])
    assert any(statuses for _, statuses in wrong)
    # An answer of 0 shows no work, so a person judges it.
    assert [error for error, statuses in wrong if len(statuses) - statuses.count(Status.REVIEW) > 1] == []
    assert sum(statuses.count(Status.REVIEW) for _, statuses in wrong) <= 1
