"""From a frozen question back to live problems of today's family, whose steps are found by their ids."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mlexam.core.dealer import Dealer
from mlexam.core.options import key_of
from mlexam.core.parts import Demands
from mlexam.core.problem import Problem
from mlexam.core.template import Template
from mlexam.errors import MlexamError
from mlexam.frozen.model import Instance, Question
from mlexam.templates.catalogue import find_template, unchecked_templates_in_file
from mlexam.templates.own import Earlier, read_question, template_from_definition, with_additions


@dataclass(frozen=True)
class Reopened:
    """`template` is None if it is not at hand. `doubt` then says why."""

    question: Question
    template: Template | None
    doubt: str = ""

    @classmethod
    def of(cls, question: Question, template_files: Sequence[Path] = ()) -> Self:
        """Runs no Python file but the `template_files`, which the user has named."""
        try:
            return cls(question, template_of(question, template_files))
        except MlexamError as error:
            return cls(question, None, str(error))

    def problem(self, instance: Instance) -> Problem | None:
        """The live problem, if today's steps still give the stored keys."""
        problem = self.as_installed(instance)
        if problem is None:
            return None
        stored = instance.key_values(self.question)
        same = (
            agree(part.kind.plain(key_of(problem, part)), part.kind.plain(stored[part.id]))
            for part in self.question.parts
            if part.kind.automatic  # A model answer is wording, which may be improved.
        )
        return problem if all(same) else None

    def as_installed(self, instance: Instance) -> Problem | None:
        """The problem as today's code solves it, whatever was stored: the source of a corrected key."""
        if self.template is None:
            return None
        try:
            problem = Problem(self.template, self.template.given.from_data(instance.given))
            problem.options = instance.option_values(self.question)
            for part in self.question.parts:
                problem.key(problem.nodes[part.id])
        except Exception:  # Changed code can fail on old data in any way.
            return None
        return problem


def agree(first: Any, second: Any) -> bool:
    """Whether two plain JSON values are the same, but for the last digits of floats."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(agree(first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(agree, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-12)
    return bool(first == second)


def written(question: Question) -> dict[str, Any] | None:
    """The lecturer's steps and variables in it, as a definition."""
    return with_additions(question.definition, question.additions, question.text)


def fixed_parts(question: Question) -> set[str]:
    """The ids of the lecturer's steps that ask every student the same."""
    own = written(question)
    return {step.name for step in read_question(own).steps if step.is_fixed} if own else set()


def template_of(question: Question, template_files: Sequence[Path], own: Mapping[str, Any] | None = None) -> Template:
    """`own` stands in for what was `written`. Raises MlexamError."""
    own = own or written(question)
    if question.definition is None:
        family = _family(question, template_files)
        return template_from_definition(own, family) if own else family
    source = question.data_from
    earlier = Earlier(template_of(source, template_files), source.text) if source else None
    return template_from_definition(own or {}, earlier=earlier)


def dealer_for(
    question: Question, template_files: Sequence[Path], like: Problem | None = None, earlier: Dealer | None = None
) -> Dealer:
    """Deals new data for the stored parts, on that of the `earlier` dealer or of one like it."""
    if question.data_from and not earlier:
        earlier = dealer_for(question.data_from, template_files)
    demands = Demands.like({part.id: part for part in question.parts})
    return Dealer(template_of(question, template_files), question.options, demands, question.given, like, earlier)


def _family(question: Question, template_files: Sequence[Path]) -> Template:
    if question.file is None:
        return find_template(question.template)
    for template in (template for path in template_files for template in unchecked_templates_in_file(path)):
        if template.id == question.template:
            return template
    raise MlexamError(
        f"its template is in {question.file}, which is run only if you name it: --templates {question.file}"
    )
