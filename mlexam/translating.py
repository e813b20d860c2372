"""Write the catalogue that a translator fills in: every fixed word, and every phrase of the built-in families."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog
from babel.messages.pofile import write_po

from mlexam.core.dealer import Unfair
from mlexam.core.parts import Demands
from mlexam.core.problem import Problem
from mlexam.core.rng import Rng
from mlexam.core.template import Template
from mlexam.core.wording.released_phrases import sentences
from mlexam.core.words import Language
from mlexam.errors import MlexamError
from mlexam.files.storage import write_atomically
from mlexam.files.text import read_text
from mlexam.generator.phrases import Listener, names_in
from mlexam.generator.plan import ALL_WORDS
from mlexam.languages import WORD, read_catalogue
from mlexam.progress import Progress, silent
from mlexam.render.problems import Presentation
from mlexam.templates.catalogue import find_template, template_ids

_QUIET_DRAWS = 25
"""The search for a family's phrases ends after so many draws without a new one."""
_MOST_TRIES = 3000
_NAME = "A name in the data. Keep it one word, and different from the other names."


@dataclass(frozen=True)
class Translated:
    entries: int
    missing: int
    outdated: int


def update_catalogue(path: Path, progress: Progress = silent) -> Translated:
    """Make the catalogue, or bring it up to date. Translations that are no longer used stay in it as comments."""
    try:
        catalogue = read_catalogue(read_text(path)) if path.exists() else blank_catalogue(path.stem)
    except (UnknownLocaleError, ValueError):
        raise MlexamError(f"{path}: name the file by the code of its language, as in fr.po.") from None
    except MlexamError as error:
        raise MlexamError(f"{path}: {error}") from None
    outdated = dict(catalogue.obsolete)
    catalogue.update(english_catalogue(progress), no_fuzzy_matching=True, update_creation_date=False)
    catalogue.obsolete = {key: entry for key, entry in (outdated | catalogue.obsolete).items() if entry.string}
    write_atomically(path, as_po(catalogue))
    missing = sum(not entry.string or entry.fuzzy for entry in catalogue if entry.id)
    return Translated(len(catalogue), missing, len(catalogue.obsolete))


def blank_catalogue(code: str) -> Catalog:
    about = "# Translations for mlexam. Keep every {gap}, in any order. The text is plain, without markup."
    nobody: dict[str, Any] = dict.fromkeys(("msgid_bugs_address", "last_translator", "language_team"), "none")
    return Catalog(Locale.parse(code), header_comment=about, project="mlexam", version="1", fuzzy=False, **nobody)


def as_po(catalogue: Catalog) -> bytes:
    for entry in catalogue:
        entry.flags -= {"python-format", "python-brace-format"}  # Babel takes "5% of" for a Python format.
    write_po(stream := io.BytesIO(), catalogue, width=0)
    return stream.getvalue()


def english_catalogue(progress: Progress = silent) -> Catalog:
    catalogue, families = Catalog(), template_ids()
    for key, phrase in ALL_WORDS.items():
        catalogue.add(phrase, context=WORD + key)
    for done, family in enumerate(families):
        progress("Reading families", done, len(families))
        for phrase, is_name in phrases_of(find_template(family)).items():
            catalogue.add(phrase, context=family, auto_comments=[_NAME] * is_name)
    return catalogue


def written_phrases(template: Template) -> list[str]:
    """Those that are known without data."""
    prose = (text for text, _ in template.wording if not text.is_formula)
    mistakes = (mistake.name for mistake in template.mistakes.values())
    return [template.title, *(sentence for text in prose for sentence in sentences(text)), *mistakes]


def phrases_of(template: Template) -> dict[str, bool]:
    """Each phrase, with whether it is a word of the data. Wording depends on the data, so many forms are drawn."""
    phrases, quiet = {template.title: False}, 0
    also = tuple(dict.fromkeys(step.also for step in template.steps.values() if step.also))
    for problem in _draws(template):
        listener, known = Listener({}, names := names_in([problem])), len(phrases)
        for demands in Demands(), Demands(("*",), also=also):
            with suppress(MlexamError):
                presentation = Presentation(1, demands.parts(problem), Language(phrases=listener))
                listener.hear_paper(presentation, [problem])
                listener.hear_solution(presentation, [problem])
        phrases |= {phrase: phrases.get(phrase, False) or phrase in names for phrase in listener.lacking}
        quiet = quiet + 1 if len(phrases) == known else 0
        if quiet == _QUIET_DRAWS:
            break
    return phrases | {phrase: False for phrase in written_phrases(template) if phrase not in phrases}


def _draws(template: Template) -> Iterator[Problem]:
    """With any options, and not only the fair draws: a lecturer's own data may have a tie."""
    rng, fields = Rng("catalogue", template.id), template.options.model_fields
    values = {name: list(_values(field.annotation)) for name, field in fields.items()}
    for _ in range(_MOST_TRIES if template.drawer else 0):
        options = {name: rng.choice(each) for name, each in values.items() if each and rng.integer(0, 2)}
        with suppress(Unfair, MlexamError):
            assert template.drawer
            yield Problem(template, template.drawer(rng, **template.read_options(options)))


def _values(annotation: Any) -> Iterator[Any]:
    """Values that an option of this type may have."""
    if annotation is bool or annotation is int:
        yield from (False, True) if annotation is bool else range(5)
    elif isinstance(annotation, str | int):
        yield annotation
    for inner in get_args(annotation):
        yield from _values(inner)
