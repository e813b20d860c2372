"""An exam file and a seed, settled into questions and a front page: everything but the students."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby

from mlexam.core.kinds import REQUEST_WORDS
from mlexam.core.wording.typesetter import WORKING_WORDS
from mlexam.core.words import Language, fields_of
from mlexam.errors import MlexamError, suggestion
from mlexam.frozen.model import FORMAT, Front, FrozenExam, Instance, Paper, Question
from mlexam.frozen.quiz import QUIZ_WORDS
from mlexam.frozen.sheet import Layout
from mlexam.generator.appendix import ExtraPages, read_extra_pages
from mlexam.generator.avoided import Avoided
from mlexam.generator.choices import penalty_notices
from mlexam.generator.exam_file import ExamFile
from mlexam.generator.fields import answer_fields
from mlexam.generator.minutes import duration_notices
from mlexam.generator.phrases import check_names, read_language, read_phrases
from mlexam.generator.questions import PlannedQuestion, plan_question, resume_question
from mlexam.generator.shared_data import SharedData
from mlexam.generator.sources import sourced_questions
from mlexam.generator.wording import WordingReader, front_warnings
from mlexam.render import SHEET_WORDS, Logo
from mlexam.render.feedback_words import FEEDBACK_WORDS, REASON_WORDS
from mlexam.render.practice_words import PRACTICE_WORDS
from mlexam.render.statistical_tables import TABLE_WORDS
from mlexam.sheets import SCAN_WORDS, Field

EXAM_WORDS = {
    "minutes": "{minutes} minutes",
    "choose": "Answer any {count} of the following {offered} questions. Only your best {count} will count.",
    "form": "Type each answer after its label and colon. Lines that start with # are not read.",
    "instruction_data": "Your paper has its own data. Use only the numbers printed on it.",
    "instruction_boxes": "Write each answer in its box, in the form and to the precision that it asks for.",
    "instruction_sheet": "Write your answers on the answer sheet at the end of the paper. Only that sheet is marked.",
    "instruction_labels": "Give each answer with its label, such as 1a, in the form and to the precision asked for.",
    "instruction_penalty": "Where a part says so, a wrong choice loses points. Leaving it blank loses none.",
    "instruction_not_below_zero": "Your points for a question never go below 0.",
    "instruction_below_zero": "Your points for a question can go below 0, but your total cannot.",
    "instruction_method": "A right method earns its points even after an earlier slip, so fill in every step.",
}
ALL_WORDS = (
    EXAM_WORDS
    | SHEET_WORDS
    | TABLE_WORDS
    | REQUEST_WORDS
    | WORKING_WORDS
    | SCAN_WORDS
    | REASON_WORDS
    | FEEDBACK_WORDS
    | QUIZ_WORDS
    | PRACTICE_WORDS
)


@dataclass(frozen=True)
class Plan:
    """`made` is the stored exam whose own questions these are, if any."""

    file: ExamFile
    seed: str
    front: Front
    logo: Logo | None
    questions: tuple[PlannedQuestion, ...]
    made: FrozenExam | None = None
    wording: tuple[WordingReader, ...] = ()

    @property
    def again(self) -> Callable[[], "Plan"]:
        """Makes this plan in another process."""
        return partial(plan_exam, self.file, self.seed, self.front.names, self.made)

    @cached_property
    def extra_pages(self) -> ExtraPages:
        return read_extra_pages(self.file, self.front.language)

    @cached_property
    def fields(self) -> dict[str, Field]:
        """By label."""
        return {field.label: field for question in self.questions for field in answer_fields(question)}

    @property
    def notices(self) -> list[str]:
        doubts = dict.fromkeys([*front_warnings(self.file), *(each for read in self.wording for each in read.warnings)])
        penalties = penalty_notices([question.frozen.parts for question in self.questions], self.front.below_zero)
        return [
            *doubts,
            *self.extra_pages.warnings,
            *penalties,
            *duration_notices([question.frozen for question in self.questions], self.file.settings),
            *(notice for question in self.questions for notice in question.notices()),
        ]

    @cached_property
    def id(self) -> str:
        """Changes with the data that the seed and questions give, but not with the roster. It hides the seed."""
        if self.made:
            return self.made.id
        fields = {"id", "template", "definition", "options", "given", "parts"}
        frozen = [question.frozen for question in self.questions]
        content = "".join(each.model_dump_json(include=fields) for each in frozen)
        content += "".join(f"{each.additions}{each.first.id}" for each in frozen if each.additions or each.data_from)
        return hashlib.sha256(f"{self.seed}\n{content}".encode()).hexdigest()[:10].upper()

    def frozen(
        self,
        papers: Sequence[Paper] = (),
        variants: Mapping[str, tuple[Instance, ...]] | None = None,
    ) -> FrozenExam:
        return FrozenExam(
            format=FORMAT,
            id=self.id,
            seed=self.seed,
            front=self.front,
            sections=self.file.settings.section,
            questions=tuple(question.frozen for question in self.questions),
            papers=tuple(papers),
            variants=dict(variants or {}),
        )


def plan_exam(
    exam: ExamFile,
    seed: str,
    names: bool = True,
    made: FrozenExam | None = None,
    planner: Callable[..., PlannedQuestion] = plan_question,
) -> Plan:
    """`names` says whether students' names are printed. The questions are those of the exam that was `made`, if any.

    An editor's `planner` remembers the questions that have not changed.
    """
    logo = read_logo(exam)
    front = front_page(exam, logo, names, made)
    planned: dict[str, PlannedQuestion] = {}
    avoided = Avoided(exam)
    if made:
        for old in made.questions:
            planned[old.id] = resume_question(exam, made, old, planned[old.data_from.id] if old.data_from else None)
        return Plan(exam, seed, front, logo, _sharing_data(list(planned.values()), avoided), made)
    sourced = sourced_questions(exam, seed, avoided.ids)
    for number, each in enumerate(sourced, 1):
        planned[each.id] = planner(
            exam, each, number, front.language, planned[each.earlier.id] if each.earlier else None
        )
        with exam.source.at("given", each.table):
            frozen, dealer = planned[each.id].frozen, planned[each.id].dealer
            avoided.refuse_repeat(frozen, dealer.sample.given.to_data(), dealer.fixed)
    questions = _sharing_data(list(planned.values()), avoided)
    for question in questions:
        check_names(exam, question)
    _check_sections(exam, [(each.table, planned.frozen) for each, planned in zip(sourced, questions, strict=True)])
    return Plan(exam, seed, front, logo, questions, wording=tuple(each.wording for each in sourced if each.wording))


def _sharing_data(questions: Sequence[PlannedQuestion], avoided: Avoided) -> tuple[PlannedQuestion, ...]:
    shared = {
        first: SharedData([(each.frozen, each.dealer) for each in questions if each.frozen.first.id == first])
        for first in {each.frozen.first.id for each in questions if each.frozen.data_from}
    }
    return tuple(replace(each, shared=shared.get(each.frozen.first.id), avoided=avoided) for each in questions)


def front_page(exam: ExamFile, logo: Logo | None, names: bool, made: FrozenExam | None) -> Front:
    settings = exam.settings
    # In format 1, a file that said nothing asked for answer sheets.
    was_sheet = settings.answer_sheet is None and made and made.sheet and made.front.layout == "sheet"
    layout = settings.layout or ("sheet" if settings.answer_sheet or was_sheet else "write-on")
    for key, phrase in settings.words.items():
        with exam.source.at(key):
            if key not in ALL_WORDS:
                raise MlexamError(f"there is no fixed word '{key}'. {suggestion(key, ALL_WORDS)}")
            if unknown := [field for field in fields_of(phrase) if field not in fields_of(ALL_WORDS[key])]:
                raise MlexamError(f"'{key}' has no field {{{unknown[0]}}}. In English it is: {ALL_WORDS[key]}")
    base, catalogue = read_language(exam)
    mark = settings.decimal_mark if "decimal_mark" in settings.model_fields_set else base.decimal_mark
    language = Language({**base.words, **settings.words}, mark)
    minutes, digests = settings.duration.isdigit(), read_extra_pages(exam, language).digests
    return Front(
        **settings.model_dump(include={"title", "institution", "course", "date", "paper", "words", "macros"}),
        language_code=base.code,
        catalogue=catalogue,
        decimal_mark="," if mark == "," else ".",
        duration=language.say(EXAM_WORDS, "minutes", minutes=settings.duration) if minutes else settings.duration,
        layout=layout,
        instructions=(*_instructions(exam, layout, language), *_penalty_rules(exam, language)),
        logo=hashlib.sha256(logo.data).hexdigest() if logo else "",
        cover=digests["cover"],
        appendix=digests["appendix"],
        phrases=read_phrases(exam),
        names=names,
        below_zero=settings.below_zero,
        avoid=settings.avoid,
        stated=("instructions",) * (settings.instructions is not None),
    )


def _instructions(exam: ExamFile, layout: Layout, language: Language) -> Iterator[str]:
    if exam.settings.instructions is not None:
        for text in exam.settings.instructions:
            yield from (" ".join(lines.split()) for lines in text.split("\n\n") if lines.strip())
        return
    where = {"write-on": "boxes", "sheet": "sheet", "compact": "labels"}[layout]
    yield from (language.say(EXAM_WORDS, f"instruction_{topic}") for topic in ("data", where, "method"))


def _penalty_rules(exam: ExamFile, language: Language) -> Iterator[str]:
    """Students must know these, whatever else the instructions say."""
    levels = (exam.settings, *exam.questions, *(part for each in exam.questions for part in each.part.values()))
    if any(level.penalty for level in levels):
        ids = (
            "instruction_penalty",
            "instruction_below_zero" if exam.settings.below_zero else "instruction_not_below_zero",
        )
        yield " ".join(language.say(EXAM_WORDS, id) for id in ids)


def read_logo(exam: ExamFile) -> Logo | None:
    if exam.settings.logo is None:
        return None
    with exam.source.at("logo"):
        return Logo.read(exam.beside(exam.settings.logo))


def _check_sections(exam: ExamFile, questions: Sequence[tuple[int, Question]]) -> None:
    sections = {section.title: section for section in exam.settings.section}
    seen: set[str] = set()
    for title, group in groupby(questions, key=lambda pair: pair[1].section):
        tables, members = zip(*group, strict=True)
        if title is None:
            continue
        with exam.source.at("section", tables[0]):
            if sections and title not in sections:
                raise MlexamError(f"there is no [[section]] with the title '{title}'. {suggestion(title, sections)}")
            if title in seen:
                raise MlexamError(f"the questions of section '{title}' must stand together.")
            choose = sections[title].choose if sections else None
            if choose and choose > len(members):
                raise MlexamError(f"section '{title}' has {len(members)} questions, so nobody can choose {choose}.")
            if choose and len({member.points for member in members}) > 1:
                raise MlexamError(f"section '{title}' offers a choice, so give its questions the same 'points'.")
        seen.add(title)
    with exam.source.at("section"):
        if empty := [title for title in sections if title not in seen]:
            raise MlexamError(f"section '{empty[0]}' has no question. Add section = \"{empty[0]}\" to its questions.")
