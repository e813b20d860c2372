"""Every built-in family passes the common checks on a few draws. `mlexam check` takes more."""

import pytest

from mlexam.checks.suite import check
from mlexam.templates.catalogue import find_template, template_ids


@pytest.mark.parametrize("template_id", template_ids())
def test_common_checks(template_id):
    report = check(find_template(template_id), draws=4, choices=0)
    assert [finding for finding in report.findings if not finding.passed] == []


@pytest.mark.parametrize("template_id", template_ids())
def test_names_two_mistakes_and_hints_at_every_part(template_id):
    template = find_template(template_id)
    steps = template.steps.values()
    assert len(template.mistakes) >= 2
    asked = [step for step in steps if step.askable]
    assert [step.name for step in asked if not (step.hint or step.symbol or step.formula or step.rule.formula)] == []
