"""The forms of an exam's settings and of its questions."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

from mlexam.app.drafts import SOLVING, Draft
from mlexam.app.exam_text import Values
from mlexam.app.fields import ByKind, Field, Group, Input, NamedRows, Rows, Ticks, group_of, places
from mlexam.core.dealer import Dealer
from mlexam.core.document import Line
from mlexam.core.problem import Problem
from mlexam.core.steps import CLOSING_PARTS
from mlexam.core.template import Template
from mlexam.core.wording.writer import prompt_and_below
from mlexam.errors import MlexamError
from mlexam.generator.exam_file import SettingError
from mlexam.generator.questions import PlannedQuestion
from mlexam.generator.settings import ExamSettings, PartSettings, QuestionSettings
from mlexam.render.statistical_tables import TABLES
from mlexam.review.web import shown_points
from mlexam.templates.catalogue import find_template, template_ids
from mlexam.templates.own import ADDITIONS, KINDS
from mlexam.templates.own.definition import as_list
from mlexam.templates.own.kinds import STEP_KINDS
from mlexam.templates.own.question import OwnQuestion
from mlexam.templates.theory import Bank

ROOT = "f"
"""Every input's path starts with this."""
FIXED = ("template", "bank", "kind", "template_files")
"""No form changes these. The last would run Python."""

_WITH_ANY_SOURCE = ("points", "title", "section", "id", "working")


@cache
def form_words() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("forms.toml").read_text(encoding="utf-8"))


def label_of(path: str) -> dict[str, Any]:
    """The entry in `forms.toml` for the longest end of this path."""
    keys = [key for key in path.split(".") if not key.isdecimal() and key != "usual"]
    labels = form_words()["labels"]
    found = (labels.get(".".join(keys[start:])) for start in range(len(keys)))
    # A family's options and data have the family's own meanings.
    own = keys[1:2] in (["options"], ["given"]) and len(keys) == 3 and not path.split(".")[2].isdecimal()
    entry: dict[str, Any] = {} if own else next(filter(None, found), {})
    usual = {"label": keys[-1].replace("_", " ").capitalize(), "help": "", "main": own, "control": "", "add": "Add"}
    return usual | entry


def exam_form(values: Values, other_exams: Sequence[str]) -> Group:
    fields = dict(group_of(ExamSettings).fields)
    fields["also"] = _ticks(CLOSING_PARTS, values.get("also"))
    fields["avoid"] = _ticks(other_exams, values.get("avoid"))
    appendix = fields["appendix"]
    assert isinstance(appendix, Rows) and isinstance(appendix.row, Group)
    tables = Rows(Input(is_text=True, choices=list(TABLES)))
    fields["appendix"] = Rows(Group({**appendix.row.fields, "tables": tables}))
    if not isinstance(values.get("macros", ""), str):
        fields["macros"] = Input()
    if "answer_sheet" not in values and "layout" in fields:
        del fields["answer_sheet"]
    return _form(fields, ("title", "course", "date", "duration", "layout", "paper", "also", "instructions"))


def question_form(values: Values, draft: Draft | None = None, index: int = 0) -> Group:
    """`values` decide which fields there are. The `draft` only adds what to choose from."""
    common, own = group_of(QuestionSettings).fields, dict(group_of(OwnQuestion).fields)
    kinds = sorted(STEP_KINDS, key=lambda kind: kind != "numeric")
    menu = {"kind": Input(is_text=True, choices=kinds[1:], default=kinds[0])}
    steps = {kind: group_of(STEP_KINDS[kind]) for kind in kinds}
    own["steps"] = Rows(
        ByKind(
            {
                kind: Group(
                    {**menu, "name": each.fields["name"], "points": each.fields["points"], **each.fields, **menu}
                )
                for kind, each in steps.items()
            }
        )
    )
    planned = next(iter(draft.tables[index]), None) if draft else None
    earlier = [each.frozen.id for table in (draft.tables[:index] if draft else ()) for each in table]
    sections = [each.title for each in draft.plan.file.settings.section] if draft and draft.plan else []
    fields = {key: each for key, each in common.items() if key not in _BY_SOURCE}
    fields |= {key: own[key] for key in ADDITIONS}
    fields["part"] = NamedRows.of(group_of(PartSettings), [part.id for part in planned.frozen.parts] if planned else ())
    if planned:
        fields["title"] = Input(is_text=True, default=planned.frozen.title)
        fields["points"] = Input(default=shown_points(planned.frozen.points))
    fields["data_from"] = Input(is_text=True, suggestions=earlier)
    fields["section"] = Input(is_text=True, suggestions=sections)
    if "template" in values:
        return _family_form(fields, values, draft, index)
    if "bank" in values:
        return _form(fields, ("points",))
    if "topic" in values and not values.keys() & {"kind", "text"}:
        drawn = {"topic": Input(is_text=True, suggestions=Bank.load().topics()), "count": Input(default="1")}
        drawn["kinds"] = _ticks(KINDS, values.get("kinds"))
        return _form({**drawn, **{key: fields[key] for key in _WITH_ANY_SOURCE}}, (*drawn, "points"))
    fields["topic"] = own["topic"]
    if (kind := values.get("kind", "numeric")) == "numeric" or kind not in steps:
        return _form(fields, ("title", "points", "text", "variables", "steps"))
    asked = {key: each for key, each in steps[kind].fields.items() if key not in ("name", "prompt", "points")}
    first = (key for key in asked if key != "why" and label_of(f"{ROOT}.{key}")["main"])
    return _form(fields | asked, ("text", *first, "why", "points"))


_BY_SOURCE = ("topic", "definition", "additions", "count", "kinds", "parts", "also", "options", "given")


def _family_form(fields: dict[str, Field], values: Values, draft: Draft | None, index: int) -> Group:
    is_known = values["template"] in template_ids()
    template = find_template(values["template"]) if is_known else None
    options = group_of(template.options).fields if template else {}
    # An option may stand by itself in the question's table, even one that is called `steps`.
    loose = {key: each for key, each in options.items() if key in values and key not in QuestionSettings.model_fields}
    loose = {key: each for key, each in loose.items() if key not in ADDITIONS or isinstance(values[key], int)}
    fields |= loose
    fields["options"] = Group({key: each for key, each in options.items() if key not in loose})
    fields["given"] = Group(dict.fromkeys(group_of(template.stated_data).fields, Input()) if template else {})
    parts: dict[str, Line] = {}
    closing: list[str] = []
    asked, also = values.get("parts"), values.get("also")
    with SOLVING, suppress(MlexamError):
        if draft and draft.plan and (template or draft.tables[index]):
            sample = _sample(template, values, draft.tables[index])
            nodes = [node for node in sample.in_working_order(sample.parts) if node in sample.parts]
            parts = {node.id: prompt_and_below(sample, node.id)[0] for node in nodes}
            closing = [name for name in CLOSING_PARTS if sample.closing_parts([name])]
            also = [name for name in draft.plan.file.settings.also if name in closing] if also is None else also
            asked = [node.id for node in sample.select(map(str, as_list(asked or [])))]
    fields |= {"parts": _ticks(parts, asked), "also": _ticks(closing, also)}
    return _form(fields, ("title", "points", "options", *loose, "parts", "also", "part"))


def _sample(template: Template | None, values: Values, planned: Sequence[PlannedQuestion]) -> Problem:
    """A fault elsewhere in the question must not hide its parts."""
    if planned or template is None:
        return planned[0].dealer.sample
    return Dealer(template, values.get("options", {}), given=values.get("given")).sample


def _form(fields: Mapping[str, Field], first: Sequence[str]) -> Group:
    """The `first` fields are always in view."""
    keys = (key for key in (*first, *fields) if key in fields and key not in FIXED)
    return Group({key: fields[key] for key in keys}, frozenset(first))


def _ticks(choices: Mapping[str, Line] | Sequence[str], ticked: Any) -> Ticks:
    names = [str(each) for each in as_list(ticked or [])]
    lines = choices if isinstance(choices, Mapping) else {}
    return Ticks(labels={name: lines.get(name, ()) for name in (*choices, *names)}, ticked=names)


def place_of(fault: MlexamError, form: Group, state: Any) -> str:
    """The path of the field that a fault is about. Its message names keys, steps and items from the outside in."""
    if not isinstance(fault, SettingError):
        return ROOT
    found, fields = ROOT, list(places(form, state, ROOT))
    for word in _words(fault):
        if word is None and found != ROOT:
            break
        inside = (path for path, names in fields if path.startswith(f"{found}.") and (word or fault.key) in names)
        found = min(inside, key=lambda path: path.count("."), default=found)
    return found


def _words(fault: SettingError) -> Iterator[str | None]:
    """None stands for the fault's own key."""
    cause = re.split(r"Did you mean|Choose from", fault.cause)[0]
    cause = re.sub(r"(the prompt|'\w+') of (step '\w+')", r"\2 \1", cause)
    cause = re.sub(r"[Tt]he (prompt|formula)\b", r"'\1'", cause)
    yield from (quoted or item for quoted, item in re.findall(r"'([^' ]+)'|(item \d+)", cause))
    yield None
