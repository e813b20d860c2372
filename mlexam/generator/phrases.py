"""Check an exam's `[phrases]`, and list those of its families that it still lacks."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from mlexam.core.accuracy import Precision
from mlexam.core.dealer import Dealer
from mlexam.core.kinds import Kind
from mlexam.core.kinds.lists import clean
from mlexam.core.kinds.values import texts_in
from mlexam.core.problem import Problem
from mlexam.core.wording.hints import hints
from mlexam.core.words import Language, Phrasebook, any_of, fields_of
from mlexam.errors import MlexamError, Unreadable
from mlexam.files.storage import write_atomically
from mlexam.files.text import read_text
from mlexam.generator.exam_file import ExamFile
from mlexam.generator.questions import PlannedQuestion
from mlexam.generator.settings import MAX_QUESTIONS
from mlexam.languages import language_of, shipped_language
from mlexam.render.problems import Presentation

UNTRANSLATED_FILE = "untranslated.toml"
SAMPLES = 20
"""Wording can depend on the data, so it is gathered from this many draws."""

_WORD = re.compile(r"[^\W\d_]{2}")
# A capital by itself names a point or a class.
_RUN_OF_WORDS = re.compile(r"(?<!\w)(?![A-Z]\b)[^\W\d_]+(?:[ '’-](?![A-Z]\b)[^\W\d_]+)*(?!\w)")
_WORDS_OF_PROSE = 3
_PRIVATE_USE = re.compile("[\0\ue000-\uf8ff\U000f0000-\U0010ffff]")


def read_language(exam: ExamFile) -> tuple[Language, str]:
    """With the text of the lecturer's own catalogue, if `language` names one."""
    name = exam.settings.language
    with exam.source.at("language"):
        if name.lower().endswith(".po"):
            catalogue = read_text(exam.beside(name))
            return language_of("", catalogue), catalogue
        return shipped_language(name), ""


def read_phrases(exam: ExamFile) -> dict[str, str] | None:
    """An empty replacement is one still to be written."""
    if exam.settings.phrases is None:
        return None
    phrases = {}
    for phrase, own in exam.settings.phrases.items():
        with exam.source.at(phrase):
            if not _WORD.search(phrase):
                raise MlexamError(f"the phrase '{phrase}' has no word in it. Numbers and symbols cannot be replaced.")
            if own := " ".join(_PRIVATE_USE.sub("", own).split()):
                if set(fields_of(own)) != set(fields_of(phrase)):
                    gaps = ", ".join(f"{{{gap}}}" for gap in fields_of(phrase)) or "none"
                    raise MlexamError(f"the replacement of '{phrase}' must have the same gaps: {gaps}.")
                phrases[" ".join(phrase.split())] = own
    return phrases


def check_names(exam: ExamFile, question: PlannedQuestion) -> None:
    """Refuse replacements that would change the problem, or leave an answer that cannot be read."""
    language = question.presentation.language
    # The shipped catalogues are tested already.
    if not language.phrases or not (exam.settings.phrases or exam.settings.language.lower().endswith(".po")):
        return
    data = list(
        dict.fromkeys(text for problem in _draws(question.dealer) for text in texts_in(problem.given.to_data()))
    )
    options = [part.kind.option_names for part in question.dealer.parts]
    # A text in the data may be a document whose words are counted.
    words = [word for text in data if text not in language.phrases.table for word in text.split()]
    for word in words:
        if " " in (own := language.translated(word)) and any(word in text.split() and word != text for text in data):
            with exam.source.at(word):
                raise MlexamError(f"'{word}' is one word of a text in the data, so '{own}' must be one word too.")
    for names in (data, words, *options):
        seen: dict[str, str] = {}
        for name in names:
            own = language.translated(name)
            other = seen.setdefault(clean(own).casefold(), name)
            if other.casefold() != name.casefold():
                with exam.source.at(other if own == name else name):
                    raise MlexamError(
                        f"'{other}' and '{name}' would both be '{own}' in question {question.frozen.number}. "
                        "Give them different names."
                    )
    for part, worded in zip(question.dealer.parts, question.frozen.parts, strict=True):
        key = question.dealer.sample.key(question.dealer.sample.nodes[part.id])
        renames = {name: own for name in part.kind.option_names if (own := language.translated(name)) != name}
        for value in part.kind.alternatives or (key,):
            if renames and not _reads_back(worded.kind, value):
                with exam.source.at(next(iter(renames))):
                    raise MlexamError(
                        f"answers to {worded.label} cannot be read with the names {', '.join(renames.values())}. "
                        "Use plain words."
                    )


def _reads_back(kind: Kind, value: object) -> bool:
    try:
        return bool(kind.read(kind.write(value, Precision())).value == value)
    except Unreadable:
        return False


class Listener(Phrasebook):
    """Notes the phrases that are `used`, and those `lacking`. The `names` in the data are phrases by themselves."""

    def __init__(self, table: Mapping[str, str], names: Iterable[str]) -> None:
        super().__init__(table)
        self.used: set[str] = set()
        self.lacking: list[str] = []
        self._pieces = any_of({*table, *names})

    def whole(self, phrase: str) -> str | None:
        if (listed := self.listed_as(phrase)) in self.table:
            self.used.add(listed)
        elif _WORD.search(phrase) and not phrase.isupper():
            self.lacking.append(phrase)
        return super().whole(phrase)

    def within(self, text: str) -> str:
        known = self._pieces.findall(text)
        runs = [run for rest in self._pieces.split(text) for run in _RUN_OF_WORDS.findall(rest)]
        # A sentence is asked for whole. What has numbers in it, or is a list, differs between students.
        is_prose = not re.search(r"[\d;=]", text) and len({*" ".join(runs).split()}) >= _WORDS_OF_PROSE
        self.used.update(known)
        for phrase in [text] if is_prose else known + runs:
            self.whole(phrase)
        return super().within(text)

    def hear_paper(self, presentation: Presentation, problems: Sequence[Problem]) -> None:
        for problem in problems:
            presentation.question(problem)
            for part in presentation.parts:
                problem.answer_kind(problem.nodes[part.id]).worded(presentation.language)

    def hear_solution(self, presentation: Presentation, problems: Sequence[Problem]) -> None:
        """With the hints, and the names of mistakes."""
        for problem in problems:
            presentation.solved(problem)
            for part in presentation.parts:
                hints(problem, part.id, presentation.language)
                for mistake in filter(problem.wrong_rules, problem.mistakes_behind(problem.nodes[part.id])):
                    self.whole(mistake.name)


def names_in(problems: Iterable[Problem]) -> set[str]:
    texts = {text for problem in problems for text in texts_in(problem.given.to_data())}
    return {word for text in texts for word in text.split() if _WORD.match(word)}


@dataclass(frozen=True)
class _Survey:
    """The phrases of one question."""

    number: int
    used: set[str]
    on_paper: list[str]
    elsewhere: list[str]


def list_untranslated(exam: ExamFile, questions: Sequence[PlannedQuestion], folder: Path) -> str:
    """Write the phrases that are still English into `folder`. Returns a warning, if there is cause for one."""
    surveys = [_survey(question) for question in questions if question.presentation.language.phrases]
    groups = {f"Question {each.number}, on the paper": each.on_paper for each in surveys}
    groups |= {f"Question {each.number}, in solutions, feedback and hints": each.elsewhere for each in surveys}
    lines, listed = [f"# Copy these under [phrases] in {exam.source.path.name}, and fill them in."], set[str]()
    for heading, phrases in groups.items():
        if new := [phrase for phrase in dict.fromkeys(phrases) if phrase not in listed]:
            lines += "", f"# {heading}", *(f'{json.dumps(phrase, ensure_ascii=False)} = ""' for phrase in new)
            listed.update(new)
    write_atomically(folder / UNTRANSLATED_FILE, "\n".join(lines) + "\n")
    warnings = list(_unused(exam, {phrase for each in surveys for phrase in each.used}, listed))
    if left := {phrase for each in surveys for phrase in each.on_paper}:
        warnings.append(f"Phrases on the paper with no replacement: {len(left)}. {UNTRANSLATED_FILE} lists them.")
    return f"{exam.source.path}: {' '.join(warnings)}" if warnings else ""


def _unused(exam: ExamFile, used: set[str], lacking: set[str]) -> Iterator[str]:
    for phrase in read_phrases(exam) or ():
        if phrase not in used:
            nearest = get_close_matches(phrase, sorted(lacking), n=1)
            yield f"No question prints the phrase '{phrase}'." + "".join(f" Did you mean '{one}'?" for one in nearest)


def _survey(question: PlannedQuestion) -> _Survey:
    problems, language = _draws(question.dealer), question.presentation.language
    assert language.phrases
    listener = Listener(language.phrases.table, names_in(problems))
    presentation = replace(question.presentation, language=replace(language, phrases=listener))
    if question.frozen.title == language.translated_whole(question.dealer.template.title):
        listener.whole(question.dealer.template.title)
    listener.hear_paper(presentation, problems)
    on_paper = listener.lacking.copy()
    listener.lacking.clear()
    listener.hear_solution(presentation, problems)
    return _Survey(question.frozen.number, listener.used, on_paper, listener.lacking)


@lru_cache(maxsize=MAX_QUESTIONS)
def _draws(dealer: Dealer) -> list[Problem]:
    """These ignore the seed, so they tell nothing about any paper."""
    return [dealer.deal("phrases", number) for number in range(1 if dealer.fixed else SAMPLES)]
