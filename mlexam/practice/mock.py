"""Practice in the likeness of an exam, which gives none of that exam away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from mlexam.core.dealer import Dealer
from mlexam.core.problem import Problem
from mlexam.core.rng import Rng
from mlexam.errors import MlexamError
from mlexam.frozen.model import Front, FrozenExam, Question
from mlexam.frozen.reopen import Reopened, dealer_for, fixed_parts, written
from mlexam.frozen.store import ExamFolder, load_exam
from mlexam.generator.exam_file import ExamFile, read_exam_file
from mlexam.generator.plan import plan_exam
from mlexam.practice.drills import Drill, Theory, Variants, identity, theory_topic
from mlexam.practice.similar_questions import dealer_like
from mlexam.render.practice_words import say
from mlexam.render.problems import Presentation
from mlexam.templates.catalogue import run_template_files
from mlexam.templates.own import read_question
from mlexam.templates.theory import Bank, folded

FEWEST_UNSEEN_VARIANTS = 40
"""A lecturer's own question is left out if this many draws repeat one, unless the papers can be compared."""


@dataclass(frozen=True)
class MockExam:
    """`generated` are the exams whose papers have been made from this one. `reserved` are ids in the bank."""

    name: str
    exam: FrozenExam
    generated: tuple[FrozenExam, ...]
    reserved: frozenset[str]
    template_files: tuple[Path, ...]

    @classmethod
    def of_folder(cls, folder: Path, template_files: Sequence[Path] = ()) -> Self:
        run_template_files(template_files)
        exam = load_exam(folder)
        return cls(str(folder), exam, (exam,), _bank_ids([exam]), tuple(template_files))

    @classmethod
    def of_file(cls, path: Path) -> Self:
        file = read_exam_file(path)
        generated = tuple(_generated_from(file))
        seed = file.settings.seed or next((exam.seed for exam in generated), "")
        exam = plan_exam(file, seed).frozen()
        reserved = _bank_ids([exam, *generated])
        if not seed:  # Until it has a seed, the exam may draw any question on its topics.
            bank = Bank.load()
            topics = {folded(question.topic) for question in file.questions if question.topic} & set(bank.topics())
            reserved |= {each["id"] for topic in topics for each in bank.on_topic(topic)}
        return cls(str(path), exam, generated, reserved, file.template_files)

    @property
    def front(self) -> Front:
        front = self.exam.front
        wording = {"language_code", "catalogue", "decimal_mark", "words", "phrases", "macros"}
        kept = front.model_dump(include={"institution", "course", "paper", *wording})
        return Front(title=say(front.language, "practice_for", title=front.title), **kept)

    def barred(self) -> Iterator[str]:
        """The identities of all data that is known to be on a paper."""
        for exam in (self.exam, *self.generated):
            yield from (identity(each.template, each.given) for each in exam.questions if each.given is not None)
            for instances in exam.variants.values():
                for question, instance in zip(exam.questions, instances, strict=True):
                    yield identity(question.template, instance.given)

    def drills(self, reserved: frozenset[str], notices: list[str]) -> dict[str, Drill]:
        """A stand-in for each question that can have one, by id. None asks a bank question that is `reserved`.

        Theory questions on one topic share a drill. Otherwise no two drills have the same topic.
        """
        drills: dict[str, Drill] = {}
        theory: dict[str, Theory] = {}
        for question in self.exam.questions:
            try:
                if topic := folded((question.definition or {}).get("topic", "")):
                    drills[question.id] = theory[topic] = theory.get(topic) or self._theory(topic, reserved)
                else:
                    variants = self._variants(question, notices)
                    if any(other.topic == variants.topic for other in drills.values()):
                        number = say(self.exam.front.language, "practice_question", number=question.number)
                        variants = replace(variants, topic=f"{variants.topic} ({number})")
                    drills[question.id] = variants
            except MlexamError as cause:
                notices.append(f"{self.name}: question {question.number} is left out: {str(cause).rstrip('.')}.")
        if not self.generated:
            notices.append(
                f"{self.name}: no papers were found beside it, so a draw could match one by chance. "
                "To rule that out, generate the exam first and name its folder."
            )
        return drills

    def _theory(self, topic: str, reserved: frozenset[str]) -> Theory:
        bank, language = Bank.load(), self.exam.front.language.without_phrases()
        others = [each for each in bank.on_topic(topic) if each["id"] not in reserved] if topic in bank.topics() else []
        if not others:
            remedy = "" if self.exam.seed else " Give the exam a seed, which settles the questions that it draws."
            raise MlexamError(f"the built-in bank has no question on its topic that is sure not to be asked.{remedy}")
        # The bank is public, so showing all the others would name the exam's questions by their absence.
        others.sort(key=lambda each: Rng(self.exam.seed, "mock", each["id"]).integer(0, 2**60))
        return Theory(theory_topic(topic, language), others[: (len(others) + 1) // 2], language)

    def _variants(self, question: Question, notices: list[str]) -> Variants:
        reopened, language = Reopened.of(question, self.template_files), self.exam.front.language
        if (template := reopened.template) is None:
            raise MlexamError(reopened.doubt)
        fixed = fixed_parts(question)
        parts = [part for part in question.parts if part.id not in fixed]
        if not (parts and (question.first.given is None if question.data_from else template.drawer)):
            raise MlexamError("it has no other data to draw, so practice would give it away")
        if question.given is not None and not question.data_from:
            template = template.base if question.additions and template.base else template
            sample = Problem(template, template.given.from_data(question.given))
            parts = [part for part in parts if part.id in sample.nodes]
            alike = dealer_like(sample, parts) if parts else None
            if alike is None:
                notices.append(
                    f"{self.name}: question {question.number} has fixed data of another form than {template.id} "
                    "draws by default, so its practice asks the family's usual parts."
                )
            # The lecturer's own title and wording may quote the data.
            topic = language.translated_whole(template.title) or template.id
            choices = max((len(part.kind.alternatives) for part in parts if part.calculation), default=0)
            return Variants.of(topic, alike or Dealer(template), language, choices)
        if left := [part.label for part in question.parts if part.id in fixed]:
            notices.append(
                f"{self.name}: {', '.join(left)} would be the same as in the exam, so practice leaves that out."
            )
        own = {step.name for step in read_question(each).steps} if (each := written(question)) else set()
        if shown := [part.label for part in parts if part.id in own and not part.kind.automatic]:
            notices.append(f"{self.name}: practice shows your model answer to {', '.join(shown)}, with other numbers.")
        question = question.model_copy(update={"parts": tuple(parts)})
        dealer = dealer_for(question, self.template_files)
        if (question.definition or question.file) and not self.generated and _repeats_soon(dealer):
            raise MlexamError("it has so few variants that practice could repeat a paper")
        topic = question.title or language.translated_whole(template.title)
        topic = topic or say(language, "practice_question", number=question.number)
        return Variants(topic, dealer, Presentation.of(question, language))


def _generated_from(file: ExamFile) -> Iterator[FrozenExam]:
    """The exams in and just below the file's folder that have its seed or, if it has none, its title."""
    home, settings = file.source.path.parent, file.settings
    for folder in ExamFolder.all_in(home):
        try:
            exam = folder.exam()
        except MlexamError:  # Other programs use this file name too.
            continue
        if exam.seed == settings.seed if settings.seed else exam.front.title == settings.title:
            yield exam


def _bank_ids(exams: Sequence[FrozenExam]) -> frozenset[str]:
    return frozenset(folded(each.template) for exam in exams for each in exam.questions if each.definition)


def _repeats_soon(dealer: Dealer) -> bool:
    seen = {identity("", dealer.deal("variety", draw).given.to_data()) for draw in range(FEWEST_UNSEEN_VARIANTS)}
    return len(seen) < FEWEST_UNSEEN_VARIANTS
