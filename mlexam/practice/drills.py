"""What a practice set is made of, and how its exercises are dealt."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, Self

from mlexam.core.dealer import Dealer
from mlexam.core.distractors import OptionDealer
from mlexam.core.options import with_choices
from mlexam.core.rng import Rng
from mlexam.core.words import Language
from mlexam.frozen.model import Front
from mlexam.practice.exercise import Exercise
from mlexam.render.practice_words import say
from mlexam.render.problems import Presentation
from mlexam.templates.own import template_from_definition, without_orders

MAX_REPEATS = 30
"""After this many draws in a row that are not new, a question is taken to have no more variants."""


def identity(template_id: str, given: Mapping[str, Any]) -> str:
    return json.dumps([template_id, without_orders(given)], sort_keys=True)


@dataclass(frozen=True, eq=False)
class Variants:
    """Variants of one question, in the template's words or a lecturer's."""

    topic: str
    dealer: Dealer
    presentation: Presentation

    @classmethod
    def of(cls, topic: str, dealer: Dealer, language: Language, choices: int = 0) -> Self:
        language = language.for_families([dealer.template.id])
        parts = [replace(part, kind=part.kind.worded(language)) for part in dealer.parts]
        parts = [with_choices(part, choices) if choices and part.kind.arithmetic else part for part in parts]
        return cls(topic, dealer, Presentation(1, parts, language))

    def exercises(self, seed: str, taken: set[str]) -> Iterator[Exercise]:
        """Variants whose identities are not in `taken`, to which each is added."""
        template_id, draws, repeats = self.dealer.template.id, 0, 0
        options = OptionDealer(self.dealer, self.presentation.parts)
        while repeats < MAX_REPEATS:
            # An exam seeds a draw with three values, so its own seed cannot bring back its papers here.
            problem = self.dealer.deal("practice", seed, template_id, draws)
            data = identity(template_id, problem.given.to_data())
            draws, repeats = draws + 1, repeats + 1 if data in taken else 0
            if not repeats:
                taken.add(data)
                yield Exercise(self.topic, options.offer(problem, "practice", seed, draws), self.presentation)


@dataclass(frozen=True, eq=False)
class Theory:
    """Questions from the bank, each asked once."""

    topic: str
    definitions: Sequence[Mapping[str, Any]]
    language: Language

    def exercises(self, seed: str, taken: set[str]) -> Iterator[Exercise]:
        for definition in Rng("practice", seed, self.topic).shuffled(self.definitions):
            variants = Variants.of(self.topic, Dealer(template_from_definition(definition)), self.language)
            yield from islice(variants.exercises(seed, taken), 1)


Drill = Variants | Theory


def theory_topic(topic: str, language: Language) -> str:
    return say(language, "practice_theory", topic=topic.replace("-", " "))


@dataclass(frozen=True)
class Syllabus:
    """What is to be practised. `barred` are the identities of data that is on somebody's exam paper.

    A drill that is listed twice gives twice as many exercises.
    """

    front: Front
    drills: tuple[Drill, ...]
    barred: frozenset[str] = frozenset()
    notices: tuple[str, ...] = ()
    spares_an_exam: bool = False

    def exercises(self, seed: str, count: int) -> Iterator[Exercise]:
        """One from each drill in turn, `count` times, so that a mock exam comes as whole papers."""
        taken = set(self.barred)
        dealing = {drill: drill.exercises(seed, taken) for drill in self.drills}
        for _ in range(count):
            paper = (exercise for drill in self.drills for exercise in islice(dealing[drill], 1))
            if (first := next(paper, None)) is None:
                return
            yield from chain([first], paper)
