"""What every kind of step in an exam file has, and the question that it is added to."""

from abc import abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

from mlexam.core.given import Given
from mlexam.core.rng import Rng
from mlexam.core.template import Template
from mlexam.core.typed import Formula, parse_formula
from mlexam.templates.own.definition import Entry, Markup, Points
from mlexam.templates.own.variables import at


class Drawn(Protocol):
    """Some fields of a question's data, and how a student's values of them are drawn, beside the `data` so far."""

    given: type[Given]

    def draw(self, rng: Rng, data: Given) -> Given: ...


@dataclass(frozen=True)
class Draft:
    """The `template` with the steps so far. `unseen` are the drawn variables that no wording prints."""

    template: Template
    unseen: Collection[str] = ()

    @property
    def names(self) -> list[str]:
        """What the next step can use."""
        return [*sorted(self.template.data_names), *self.template.steps, *self.template.named_parts]

    def condition(self, text: str, place: str) -> Formula:
        with at(place):
            return parse_formula(text, self.names)

    def require_seen(self, formula: Formula, place: str) -> None:
        if unseen := sorted(formula.names.intersection(self.unseen)):
            raise ValueError(f"{place} uses '{unseen[0]}', which students never see. Put << {unseen[0]} >> in 'text'")


class OwnStep(Entry):
    """A table in `steps`. Its name and its wording are checked before `add_to` is called."""

    kind: str = "numeric"
    name: str
    prompt: Markup = ""
    why: Markup = ""
    points: Points = Fraction(1)

    @abstractmethod
    def add_to(self, draft: Draft) -> None: ...

    @property
    def place(self) -> str:
        return f"step '{self.name}'"

    @property
    def is_calculation(self) -> bool:
        """Whether students need room to work it out."""
        return True

    @property
    def is_fixed(self) -> bool:
        """Whether it is the same question, with the same answer, whatever the data."""
        return False

    def on_paper(self) -> Iterable[str]:
        """The markup that students see, apart from the prompt. It can print the data."""
        return ()

    def in_solution(self) -> Iterable[str]:
        """The markup of the solution, apart from `why`. It can also print earlier steps."""
        return ()

    def drawn(self) -> Drawn | None:
        """What the step adds to each student's data, such as the order of its options."""
        return None
