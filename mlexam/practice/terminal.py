"""The drill in a terminal, marked by the grader itself."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from mlexam.core.document import Blocks, Line, Paragraph, Text
from mlexam.core.words import Language
from mlexam.grader.formulas import mistake_name
from mlexam.grader.marking.verdict import Status
from mlexam.grader.reasons import cause_text
from mlexam.practice.exercise import Exercise, Stage
from mlexam.practice.marking import judge
from mlexam.render import blocks_text
from mlexam.render.practice_words import say

HINT = "?"
QUIT = "quit"


@dataclass
class Tutor:
    """`read` shows a prompt and returns a line, as `input` does."""

    read: Callable[[str], str]
    write: Callable[[str], None]
    language: Language
    width: int = 100
    _first_tries: list[bool] = field(default_factory=list)

    def drill(self, exercises: Iterable[Exercise]) -> None:
        """Runs until the exercises or the input end, or the student stops."""
        self._say("practice_commands")
        with suppress(EOFError, KeyboardInterrupt):
            for number, exercise in enumerate(exercises, 1):
                self._work_through(exercise, number)
        self.write("")
        self._say("practice_score", right=sum(self._first_tries), tried=len(self._first_tries))

    def _work_through(self, exercise: Exercise, number: int) -> None:
        heading = f"{number}. {exercise.topic}"
        self._show((Paragraph((Text(heading),)),))
        self.write("═" * min(len(heading), self.width))
        self._show(exercise.solved.question.statement)
        accepted: dict[str, str] = {}
        for position, stage in enumerate(exercise.stages, 1):
            self._show((self._prompt(exercise, stage, position), *stage.printed.below))
            if typed := self._ask(exercise, stage, accepted):
                accepted[stage.part.id] = typed
            self._show((_labelled(say(self.language, "practice_answer"), stage.answer), *stage.working))
        self._show(exercise.closing)

    def _prompt(self, exercise: Exercise, stage: Stage, position: int) -> Paragraph:
        request, count = exercise.request(stage.printed), len(exercise.stages)
        line = (*stage.printed.prompt, Text(f" ({request})" if stage.printed.prompt else f"({request})"))
        label = say(self.language, "practice_part", number=position, count=count)
        return _labelled(label, line) if count > 1 else Paragraph(line)

    def _ask(self, exercise: Exercise, stage: Stage, accepted: dict[str, str]) -> str | None:
        """Asks until the part is settled. Returns the student's answer if it is right."""
        misses, right, hints = 0, None, iter(stage.hints.items())
        while right is None and misses < stage.tries:
            typed = self.read("> ").strip()
            if typed.casefold() == QUIT:
                raise EOFError
            if typed == HINT:
                self._hint(hints, "practice_no_more_hints" if stage.hints else "practice_no_hint")
                continue
            if not stage.part.kind.automatic:
                self._say("practice_open")
                return None
            verdict = judge(exercise, stage, typed, accepted)
            if verdict.status is Status.BLANK:
                break
            if verdict.status is Status.REVIEW:
                self._say("practice_unread", cause=cause_text(verdict.reason, self.language))
                continue
            self._say(f"practice_{verdict.status}")
            if verdict.status is Status.CORRECT:
                right = typed
                continue
            misses += 1
            if verdict.mistake:
                self._say("practice_mistake", mistake=mistake_name(verdict.mistake, self.language))
            if misses < stage.tries:
                if verdict.status is not Status.IMPRECISE:
                    self._hint(hints)
                self._say("practice_retry")
        self._first_tries.append(right is not None and not misses)
        return right

    def _hint(self, hints: Iterator[tuple[str, Blocks]], otherwise: str = "") -> None:
        if hint := next(hints, None):
            self._say(f"practice_hint_{hint[0]}")
            self.write(blocks_text(hint[1], self.width))
        elif otherwise:
            self._say(otherwise)

    def _say(self, key: str, **fields: object) -> None:
        self.write(blocks_text([Paragraph((Text(say(self.language, key, **fields)),))], self.width))

    def _show(self, blocks: Blocks) -> None:
        if blocks:
            self.write(f"\n{blocks_text(blocks, self.width)}")


def _labelled(label: str, line: Line) -> Paragraph:
    return Paragraph((Text(f"{label}: "), *line))
