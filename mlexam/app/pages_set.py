"""Set an exam: its outline, the library of questions, and the editor with its preview."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import shorten
from typing import Any
from urllib.parse import quote, unquote

from flask import Blueprint, abort, request, send_file
from flask.typing import ResponseReturnValue

from mlexam.app.course import Exam
from mlexam.app.drafts import SOLVING, Draft
from mlexam.app.exam_text import ExamText, Values
from mlexam.app.fields import Group, nested, rearrange
from mlexam.app.forms import FIXED, ROOT, exam_form, form_words, place_of, question_form
from mlexam.app.pages import course, exam_named, go_to, page
from mlexam.core.wording.spans import spans
from mlexam.errors import MlexamError
from mlexam.frozen.model import Question
from mlexam.generator.exam_file import read_exam_file
from mlexam.generator.previewing import preview
from mlexam.render import SolvedQuestion
from mlexam.templates.catalogue import find_template, topics
from mlexam.templates.own.definition import as_list, plain
from mlexam.templates.theory import Bank

pages = Blueprint("set", __name__, url_prefix="/exams/<name>")

_PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".svg", ".pdf")
_FILE_SETTINGS = ("logo", "cover", "pdf", "avoid", "question_files")
_SOURCES = ("template", "bank", "topic")


@pages.app_template_filter()
def caption(question: Question) -> str:
    """A theory question has no title, so its first words stand for it."""
    words = re.sub(r"!\[.*?\]\(.*?\)", "", (question.definition or {}).get("text", ""))
    return question.title or shorten(plain(words).replace("$", ""), 70, placeholder="…")


@pages.get("/set")
def outline(name: str) -> str:
    exam = exam_named(name)
    text = exam.text()
    draft = Draft.of(text, exam.folder.seed())
    sources = [_source(text.values(at)) for at in range(len(text.questions))]
    return _page("outline", exam, draft, range(len(sources)), version=text.version, sources=sources)


@pages.post("/set")
def reorder(name: str) -> ResponseReturnValue:
    exam = exam_named(name)
    text = exam.text()
    if request.form["version"] != text.version:
        return go_to(
            ".outline", exam, warning="The exam had changed since you opened this page. Here it is as it is now."
        )
    verb, number = request.form["do"].split()
    questions = list(_with_named_links(text, exam).questions)
    question = questions.pop(int(number))
    if verb != "remove":
        questions.insert(max(int(number) + (1 if verb == "down" else -1), 0), question)
    text.with_questions(questions).save()
    return go_to(".outline", exam)


@pages.get("/library")
def library(name: str) -> str:
    exam = exam_named(name)
    text = exam.text()
    files = [text.path.parent / str(file) for file in as_list(text.values(None).get("question_files", []))]
    entries = [*_families(), *(_theory(Bank.load(files)) if files else _built_in_theory())]
    chosen = next((each for each in entries if request.args.get(each.key) == each.id), entries[0])
    head = text.changed(None, {"section": None}, {}).with_questions([])
    example = Draft.of(head.added({chosen.key: chosen.id}), exam.folder.seed())
    asked = [text.values(at) for at in range(len(text.questions))]
    used = {(key, each[key]) for each in asked for key in _SOURCES if isinstance(each.get(key), str)}
    draft = Draft.of(text, exam.folder.seed())
    values = {"entries": entries, "chosen": chosen, "used": used, "kinds": form_words()["kinds"]}
    return _page("library", exam, draft, [0], shown=example, **values)


@pages.post("/library")
def add(name: str) -> ResponseReturnValue:
    exam, source = exam_named(name), {key: request.form[key] for key in _SOURCES if key in request.form}
    exam.text().added(source).save()
    return go_to(".library", exam, **source, said="Added to the exam.")


@pages.get("/edit")
def edit(name: str) -> str:
    """The exam's settings, or the question in the `table` with this number, or a new one of a `kind`."""
    exam = exam_named(name)
    text, index = exam.text(), request.args.get("table", None, int)
    if kind := request.args.get("kind"):
        example = form_words()["kinds"].get(kind) or abort(404)
        opened = _Opened(len(text.questions), {"kind": kind, **_without(example, "title")}, is_new=True)
    elif index is None or 0 <= index < len(text.questions):
        opened = _Opened(index, text.values(index))
    else:
        abort(404)
    return _editor(exam, text, opened, opened.state(exam))


@pages.post("/edit")
def change(name: str) -> ResponseReturnValue:
    """Every button and every keystroke of the editor. Only `save` writes."""
    exam = exam_named(name)
    text, opened = exam.text(), _Opened(**json.loads(request.form["opened"]))
    state = nested(request.form).get(ROOT, {})
    verb, _, path = request.form.get("do", "").partition(" ")
    if verb in ("add", "remove", "up"):
        rearrange(state, verb, path.removeprefix(f"{ROOT}."))
    if (found := opened.found_in(text)) is None:
        if verb != "save":
            return _editor(exam, text, opened, state, conflict=True)
        return _editor(exam, text, *opened.beside(exam, text, state), conflict=True)
    if verb != "save":
        return _editor(exam, text, found, state)
    found.edited(exam, text, state).save()
    return go_to(".outline", exam, said="Saved.")


@pages.post("/picture")
def picture(name: str) -> dict[str, str]:
    path = course().keep(request.files["file"], "pictures", _PICTURE_ENDINGS).relative_to(course().path).as_posix()
    return {"file": path, "markup": f"![{Path(path).stem}]({quote(path)})"}


@pages.get("/preview.pdf")
def as_pdf(name: str) -> ResponseReturnValue:
    exam, moderation = exam_named(name), "moderation" in request.args
    with SOLVING, TemporaryDirectory(prefix="mlexam-") as scratch:
        file = read_exam_file(exam.text().path)
        file = replace(
            file, settings=file.settings.model_copy(update={"seed": file.settings.seed or exam.folder.seed()})
        )
        made = preview(file, Path(scratch, "preview.pdf"), variant=_variant(), moderation=moderation)
        content = io.BytesIO(made.path.read_bytes())
    return send_file(content, download_name=f"{name}-{'moderation' if moderation else 'preview'}.pdf")


@dataclass(frozen=True)
class _Opened:
    """What the editor began with, which the page sends back. `index` is that of a question, or None for the exam."""

    index: int | None
    values: Values
    is_new: bool = False

    def as_json(self) -> str:
        return json.dumps(vars(self), default=str)

    def form(self, exam: Exam, values: Values | None = None, draft: Draft | None = None) -> Group:
        if self.index is None:
            made = [name for name, each in course().exams().items() if each.folder.has_exam and name != exam.name]
            return exam_form(values or self.values, made)
        return question_form(self.values | (values or {}), draft, self.index)

    def state(self, exam: Exam) -> Any:
        return self.form(exam).state(_without(self.values, *FIXED))

    def found_in(self, text: ExamText) -> "_Opened | None":
        """Where it is now, unless somebody has changed it. Changes to the rest of the file do not matter."""
        if self.is_new:
            return replace(self, index=len(text.questions))
        places = [None] if self.index is None else sorted(range(len(text.questions)), key=lambda at: at != self.index)
        same = (_Opened(at, text.values(at)) for at in places)
        return next((each for each in same if replace(each, index=self.index).as_json() == self.as_json()), None)

    def beside(self, exam: Exam, text: ExamText, state: Any) -> tuple["_Opened", Any]:
        """After a change elsewhere, a question becomes a new one, and the exam's settings get both sets of changes."""
        if self.index is not None:
            return _Opened(len(text.questions), self.values, is_new=True), state
        theirs = _Opened(None, text.values(None))
        before, after = (self.form(exam).value(each) or {} for each in (self.state(exam), state))
        mine = {key: state.get(key, "") for key in before | after if before.get(key) != after.get(key)}
        return theirs, theirs.state(exam) | mine

    def edited(self, exam: Exam, text: ExamText, state: Any) -> ExamText:
        form = self.form(exam)
        before, after = (_without(form.value(each) or {}, *FIXED) for each in (self.state(exam), state))
        for file in set(_files_in(after)) - set(_files_in(before)):
            course().inside(file)
        if self.is_new:
            return text.added({key: self.values[key] for key in FIXED if key in self.values} | after)
        return text.changed(self.index, before, after)


def _editor(exam: Exam, text: ExamText, opened: _Opened, state: Any, conflict: bool = False) -> str:
    placed, placed_state = (found, state) if (found := opened.found_in(text)) else opened.beside(exam, text, state)
    edited = placed.edited(exam, text, placed_state)
    draft, index = Draft.of(edited, exam.folder.seed()), placed.index
    form = opened.form(exam, edited.values(index), draft)
    fault, notices = draft.faults.get(index) or draft.faults.get(None), []
    with SOLVING, suppress(MlexamError):  # The preview says the same.
        notices = [
            each for question in (draft.tables[index] if index is not None else ()) for each in question.notices()
        ]
    return _page(
        "editor",
        exam,
        draft,
        range(len(draft.tables)) if index is None else [index],
        opened=opened,
        index=index,
        source=_source(opened.values),
        form=form,
        state=state,
        fault=fault,
        place=place_of(fault, form, state) if fault and fault is draft.faults.get(index) else ROOT,
        notices=notices,
        conflict=conflict,
    )


def _page(template: str, exam: Exam, draft: Draft, tables: Any, shown: Draft | None = None, **values: Any) -> str:
    """With the `tables` of the draft that is `shown` worked out."""
    shown, variant = shown or draft, _variant()
    solved: list[SolvedQuestion] = []
    trouble = None
    try:
        solved = [shown.solved(question, variant) for at in tables for question in shown.tables[at]]
    except MlexamError as error:
        trouble = error
    return page(
        template, exam, "set", draft=draft, shown=shown, solved=solved, trouble=trouble, variant=variant, **values
    )


def _variant() -> int:
    return request.values.get("variant", 1, int) + (request.form.get("do") == "variant")


def _without(values: Values, *keys: str) -> Values:
    return {key: value for key, value in values.items() if key.lower().replace("-", "_") not in keys}


def _source(values: Values) -> str:
    if "template" in values or "bank" in values:
        return f"Family {values['template']}" if "template" in values else f"Bank question {values['bank']}"
    if "topic" in values and not values.keys() & {"kind", "text"}:
        return f"Drawn from the topic {values['topic']}"
    return form_words()["kinds"].get(str(values.get("kind", "numeric")), {}).get("title", "Your own question")


def _files_in(value: Any, key: str = "") -> Iterator[str]:
    """The files that settings and pictures name."""
    if isinstance(value, dict | list):
        for name, each in value.items() if isinstance(value, dict) else ((key, each) for each in value):
            yield from _files_in(each, name)
    elif key.lower() in _FILE_SETTINGS:
        yield str(value)
    elif isinstance(value, str):
        names = (span.content.partition(' "')[0].strip().strip("<>") for span in spans(value) if span.form == "picture")
        yield from (unquote(name).replace("\\", "/") for name in names)


def _with_named_links(text: ExamText, exam: Exam) -> ExamText:
    """`data_from` may give a number, or an id that follows from the order. Neither would survive a move."""
    draft = Draft.of(text, exam.folder.seed())
    homes = {each.frozen.id: at for at, table in enumerate(draft.tables) for each in table}
    for at, table in enumerate(draft.tables):
        if table and (earlier := table[0].frozen.data_from) and len(draft.tables[homes.get(earlier.id, at)]) == 1:
            text = text.changed(at, {}, {"data_from": earlier.id})
            text = text.changed(homes.get(earlier.id, at), {}, {"id": earlier.id})
    return text


@dataclass(frozen=True)
class _Entry:
    """One line of the library, which `key = id` adds to an exam. `words` are further ones that a search finds."""

    key: str
    id: str
    topic: str
    title: str
    kind: str = ""
    words: str = ""


@cache
def _families() -> list[_Entry]:
    return [
        _Entry("template", id, topic, family.title, words=" ".join([family.text, *family.steps]))
        for topic, ids in topics().items()
        for id in ids
        for family in [find_template(id)]
    ]


@cache
def _built_in_theory() -> list[_Entry]:
    return _theory(Bank.load())


def _theory(bank: Bank) -> list[_Entry]:
    entries = []
    for topic in bank.topics():
        entries.append(_Entry("topic", topic, topic, "Any question on this topic", "drawn"))
        for each in bank.on_topic(topic):
            entries.append(_Entry("bank", each["id"], topic, plain(each["text"]).replace("$", ""), each["kind"]))
    return entries
