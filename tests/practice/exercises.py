"""Exercises whose answers are known by hand, and do not change when a family's draws do."""

from mlexam.authoring import Given, Template
from mlexam.core.dealer import Dealer
from mlexam.core.parts import Demands
from mlexam.core.words import ENGLISH
from mlexam.practice.drills import Variants
from mlexam.templates.catalogue import find_template
from mlexam.templates.own import template_from_definition


def fixed(name, given, parts, topic=None):
    dealer = Dealer(find_template(name), demands=Demands(parts), given=given)
    return next(Variants.of(topic or name, dealer, ENGLISH).exercises("1", set()))


def screening(tp=40, topic="Screening"):
    """With 40 true positives: precision 8/9, recall 4/5 and F1 16/19."""
    return fixed("confusion-matrix", {"tp": tp, "fn": 10, "fp": 5, "tn": 45}, ("precision", "recall", "f1"), topic)


def theory(kind, **definition):
    dealer = Dealer(template_from_definition({"id": kind, "kind": kind, "text": "Which?", **definition}))
    return next(Variants.of(kind, dealer, ENGLISH).exercises("1", set()))


def asking(kind, key):
    family = Template("asking", "Asking", Given, "Answer.")

    @family.part("The answer", kind)
    def answer():
        return key

    return next(Variants.of(f"{kind.name} {len(key)}", Dealer(family, given={}), ENGLISH).exercises("1", set()))


def in_turn(exercise, **typed):
    """The answers, in the order in which their parts are asked."""
    return [typed[stage.part.id] for stage in exercise.stages]
