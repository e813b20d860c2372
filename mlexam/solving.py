"""Solve one problem from its data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mlexam.core.document import Block, Paragraph
from mlexam.core.parts import Demands
from mlexam.core.problem import Problem
from mlexam.core.template import Template
from mlexam.core.wording.solution import worked_solution
from mlexam.core.wording.writer import statement
from mlexam.render.text import blocks_text
from mlexam.templates.catalogue import find_template


@dataclass(frozen=True)
class Solution:
    """`answers` has every part by id, as plain JSON values."""

    answers: Mapping[str, Any]
    _problem: Problem

    def text(self) -> str:
        """The question and its worked solution, as plain text."""
        blocks: list[Block] = list(statement(self._problem))
        for step in worked_solution(self._problem, Demands(("*",)).parts(self._problem)):
            blocks += [Paragraph(step.title), *step.blocks] if step.title else step.blocks
        return blocks_text(blocks)


def solve(template: str | Template, given: Mapping[str, Any]) -> Solution:
    """Solve the problem that `given` describes. Raises MlexamError if it is malformed or has no answer."""
    family = find_template(template) if isinstance(template, str) else template
    problem = Problem(family, family.given.from_data(given))
    return Solution({node.id: problem.answer_kind(node).plain(problem.key(node)) for node in problem.parts}, problem)
