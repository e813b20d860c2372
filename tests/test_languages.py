import re
from functools import cache
from pathlib import Path

import pytest

import mlexam
from mlexam import translating
from mlexam.generator.plan import ALL_WORDS
from mlexam.languages import SHIPPED, WORD, language_of, read_catalogue
from mlexam.templates.catalogue import find_template
from tests.own.lecturing import planned
from tests.support import HEAD, read_grid, run, write, write_grid

UPDATE = "run `mlexam translate` on each file in mlexam/languages, and translate the new entries"
LINE = '[[question]]\ntemplate = "least-squares"\n'


@cache
def entries(code):
    catalogue = read_catalogue(SHIPPED[code].read_text(encoding="utf-8"))
    return {(entry.context, entry.id): entry.string for entry in catalogue if entry.id and not entry.fuzzy}


def test_german_and_spanish_translate_the_same_entries_and_leave_none_empty():
    assert entries("de").keys() == entries("es").keys()
    assert [key for code in SHIPPED for key, own in entries(code).items() if not own] == []


def test_no_fixed_word_is_missing_or_outdated():
    listed = {(context, english) for context, english in entries("de") if context.startswith(WORD)}
    assert listed == {(WORD + key, english) for key, english in ALL_WORDS.items()}, UPDATE


@pytest.mark.parametrize("family", mlexam.template_ids())
def test_no_phrase_is_missing_or_outdated(tmp_path, family):
    listed, template = language_of("de").families[family], find_template(family)
    written = translating.written_phrases(template)
    assert set(written) - listed.keys() == set(), UPDATE
    # The other entries come from drawn data. An entry is outdated when its words are no longer in the source.
    words = words_in(Path(template.drawer.__code__.co_filename)) | shared_words()
    runs = {run for phrase in listed.keys() - set(written) for run in re.findall(r"[^\W\d_]+", phrase.casefold())}
    assert {run for run in runs if not {run, run.removesuffix("s")} & words} == set(), UPDATE


@pytest.mark.parametrize("code", SHIPPED)
def test_names_in_the_data_stay_single_words_and_apart(code):
    catalogue = read_catalogue(SHIPPED[code].read_text(encoding="utf-8"))
    names = {(each.context, each.id.casefold(), each.string.casefold()) for each in catalogue if each.auto_comments}
    assert len(names) > 100 and [own for _, _, own in names if " " in own] == []
    assert len({(family, own) for family, _, own in names}) >= len({(family, name) for family, name, _ in names})


def words_in(file):
    return set(re.findall(r"[^\W\d_]+", file.read_text(encoding="utf-8").casefold()))


@cache
def shared_words():
    folders = (Path(mlexam.__file__).parent / name for name in ("authoring", "core", "solvers"))
    return {word for folder in folders for file in folder.rglob("*.py") for word in words_in(file)}


def test_a_german_exam_from_paper_to_feedback(tmp_path):
    exam = write(tmp_path / "exam.toml", HEAD + 'language = "de"\nalso = ["meaning"]\n' + LINE)
    folder = mlexam.generate(exam, tmp_path / "out", count=1, pdf=False).folder
    key = read_grid(folder / "key.csv")["001"]
    assert any("," in answer for answer in key.values())
    (student,) = mlexam.grade(folder, write_grid(tmp_path / "a.csv", {"001": key | {"1a": "12345"}})).students
    assert student.parts["1a"].status == "wrong" and student.points > 0
    page = (folder / "results/feedback/001.html").read_text(encoding="utf-8")
    text = re.sub(r"<style>.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL)
    assert '<html lang="de">' in page
    assert re.findall(r"\b(?:the|and|your|of|is|points)\b", text, re.IGNORECASE) == []


def test_a_lecturers_settings_win_over_the_catalogue(tmp_path):
    text = 'language = "ES"\ndecimal_mark = "."\n[words]\nname = "Alias"\n[phrases]\n"The slope {1}" = "Cuesta {1}"\n'
    language = planned(tmp_path, text + LINE).questions[0].presentation.language
    assert (language.decimal_mark, language.words["name"], language.words["yes"]) == (".", "Alias", "sí")
    assert language.phrases.whole("The slope {1}") == "Cuesta {1}"
    assert language.phrases.whole("The intercept {1}") == entries("es")["least-squares", "The intercept {1}"]


def test_a_lecturer_adds_a_language_and_keeps_it_through_an_upgrade(tmp_path, monkeypatch):
    monkeypatch.setattr(translating, "template_ids", lambda: ["least-squares"])
    monkeypatch.setattr(translating, "_QUIET_DRAWS", 1)
    file = tmp_path / "fr.po"
    assert run("translate", file).exit_code == 0
    own = file.read_text(encoding="utf-8").replace('squares line"\nmsgstr ""', 'squares line"\nmsgstr "Droite"')
    write(file, own + '\nmsgctxt "least-squares"\nmsgid "Gone"\nmsgstr "Parti"\n')
    for _ in range(2):
        assert "Outdated: 1." in run("translate", file).output
    assert '#~ msgstr "Parti"' in file.read_text(encoding="utf-8")
    plan = planned(tmp_path, 'language = "fr.po"\n' + LINE)
    assert (plan.questions[0].frozen.title, plan.front.decimal_mark, plan.front.language.code) == ("Droite", ",", "fr")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("klingon", None, "Choose from: en, de, es"),
        ("fr.po", None, "fr.po"),
        ("fr.po", "Bonjour", "not a gettext catalogue"),
        ("fr.po", 'msgctxt "id3"\nmsgid "a"\nmsgstr "b"\n', "names no known language"),
        ("fr.po", 'msgid ""\nmsgstr "Language: fr\\n"\n\nmsgctxt "id3"\nmsgid "Of {1}"\nmsgstr "De"\n', "same gaps"),
    ],
)
def test_a_faulty_language_is_refused_at_its_line(tmp_path, name, content, message):
    if content:
        write(tmp_path / name, content)
    with pytest.raises(mlexam.MlexamError, match=rf"line \d+.*{message}"):
        planned(tmp_path, f'language = "{name}"\n' + LINE)
