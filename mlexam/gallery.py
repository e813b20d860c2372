"""Describe families from their code: what an exam file can set, fix and ask."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from mlexam.core.dealer import Dealer
from mlexam.core.given import Num
from mlexam.core.problem import fits
from mlexam.core.steps import CLOSING_PARTS, Step
from mlexam.core.template import Template
from mlexam.core.wording.solution import worked_solution
from mlexam.core.wording.writer import statement
from mlexam.render.problems import Presentation
from mlexam.render.text import blocks_text, line_text
from mlexam.templates.catalogue import PLUG_IN_TOPIC, find_template, topics
from mlexam.templates.own import template_from_definition, with_first_values

_INTRODUCTION = """\
# Templates

Each family draws its own data for every student. In an exam file, `template` names the family, `options` shape the
draw, `parts` pick what is asked, and `given` fixes the data instead. In a part's id, `{name}` stands for a name or a
number from the data, and `*` in `parts` matches any. Some parts exist only with certain options or data.

`mlexam templates` lists the families by topic, and `mlexam templates ID` prints one with the form of its data.
The examples here are plain text; `mlexam preview ID --out example.pdf` typesets one, with its figures and solution. For
theory questions, see [your own questions](own-questions.md). This page is the output of `mlexam templates --gallery`.
"""
_SIMPLE_TYPES = {bool: "true or false", int: "whole number", float: "number", str: "name", Any: "value"}


@dataclass(frozen=True)
class SettingRow:
    """An option or a given field. `default` is as in an exam file, and is empty where there is none."""

    name: str
    values: str
    default: str
    required: bool


@dataclass(frozen=True)
class DescribedPart:
    """`prompt` is markup, with … for what depends on the data."""

    id: str
    prompt: str
    default: bool


@dataclass(frozen=True)
class Description:
    id: str
    title: str
    options: tuple[SettingRow, ...]
    given: tuple[SettingRow, ...]
    parts: tuple[DescribedPart, ...]
    mistakes: tuple[str, ...]


def describe(template: Template) -> Description:
    askable = dict.fromkeys((step.pattern, _outline(step)) for step in template.steps.values() if step.askable)
    usual = {(step.pattern, _outline(step)) for step in _asked_by_default(template)}
    return Description(
        template.id,
        template.title,
        _settings(template.options),
        _settings(template.given),
        tuple(DescribedPart(*part, part in usual) for part in askable),
        tuple(each.name for each in dict.fromkeys(each for step in template.steps.values() for each in step.mistakes)),
    )


def gallery() -> str:
    """Every built-in family, as Markdown."""
    by_topic = {topic: ids for topic, ids in topics().items() if topic != PLUG_IN_TOPIC}
    index = [(_heading(topic), ", ".join(f"[{name}](#{name})" for name in ids)) for topic, ids in by_topic.items()]
    sections = [_INTRODUCTION.strip(), _table(("Topic", "Families"), index)]
    for topic, ids in by_topic.items():
        sections.append(f"## {_heading(topic)}")
        sections += [section for name in ids for section in _sections(find_template(name))]
    return "\n\n".join(sections) + "\n"


def theory_text(definition: Mapping[str, Any]) -> str:
    """A theory question, followed by its explanations and its key."""
    dealer = Dealer(template_from_definition(with_first_values(definition)))
    working = [block for step in worked_solution(dealer.sample, dealer.parts) for block in step.blocks]
    return blocks_text([*statement(dealer.sample), *working])


def _asked_by_default(template: Template) -> set[Step]:
    if template.drawer:
        return {node.step for node in Dealer(template).sample.select()}
    return {step for step in template.steps.values() if any(fits(step.pattern, part) for part in template.parts)}


def _outline(step: Step) -> str:
    """The prompt without its Jinja: the first branch of each condition, and an index by its name."""
    prompt = re.sub(
        r"<%-? el(se|if).*?<%-? endif -?%>|<%.*?%>", "", " ".join(step.prompt[0].text.split() if step.prompt else ())
    ).rstrip(", ")
    return re.sub(r"<<\s*(.*?)\s*>>", lambda found: f"{{{found[1]}}}" if found[1] in step.indexes else "…", prompt)


def _settings(model: type[BaseModel]) -> tuple[SettingRow, ...]:
    return tuple(
        SettingRow(field.alias or name, _values(field.annotation, field.metadata), _default(field), field.is_required())
        for name, field in model.model_fields.items()
    )


def _default(field: FieldInfo) -> str:
    if field.is_required() or field.default_factory or field.default is None:
        return ""
    return _written(field.default)


def _written(value: Any) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_written, value))}]"
    return json.dumps(value) if isinstance(value, str | bool) else str(value)


def _values(annotation: Any, metadata: Sequence[Any] = ()) -> str:
    """What a field of this type may hold, in words."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        limits = [limit for item in arguments[1:] for limit in getattr(item, "metadata", [item])]
        return _values(arguments[0], [*metadata, *limits])
    if origin is Literal:
        return ", ".join(map(_written, arguments))
    if origin in (Union, UnionType):
        return " or ".join(_values(member, metadata) for member in arguments if member is not NoneType)
    if origin in (dict, Mapping):
        return f"{{name = {_values(arguments[1])}}}"
    if origin in (tuple, list):
        items = ["…" if item is ... else _values(item) for item in (*arguments, *[...] * (origin is list))]
        return f"[{', '.join(items)}]"
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return f"{{{', '.join(f'{field.name} = {field.values}' for field in _settings(annotation))}}}"
    noun = "number" if get_args(Num)[1] in metadata else _SIMPLE_TYPES.get(annotation, "value")
    return " ".join([noun, *_limits(metadata)])


def _limits(metadata: Sequence[Any]) -> Iterator[str]:
    for bound, word in {"ge": "from", "gt": "above", "le": "up to", "lt": "below"}.items():
        yield from (f"{word} {getattr(limit, bound)}" for limit in metadata if hasattr(limit, bound))


def _example(template: Template) -> str:
    dealer = Dealer(template)
    question = Presentation(1, dealer.parts).question(dealer.sample)
    parts = (f"{part.label}  {line_text(part.prompt)}" for part in question.parts)
    return "\n".join([blocks_text(question.statement), "", *parts])


def _sections(template: Template) -> Iterator[str]:
    family = describe(template)
    yield f"### {family.id}\n\n{family.title}."
    yield f"<details><summary>An example</summary>\n\n```text\n{_example(template)}\n```\n\n</details>"
    if family.options:
        rows = [
            (f"`{option.name}`", option.values, option.default and f"`{option.default}`") for option in family.options
        ]
        yield _table(("Option", "Values", "Default"), rows)
    parts = [
        (f"`{part.id}`", part.prompt, "by `also`" if part.id in CLOSING_PARTS else "yes" * part.default)
        for part in family.parts
    ]
    yield _table(("Part", "Asks for", "By default"), parts)
    yield (
        "Given: "
        + ", ".join(f"`{field.name}`{'' if field.required else ' (optional)'}" for field in family.given)
        + "."
    )
    yield "Named mistakes: " + "; ".join(family.mistakes) + "."


def _heading(topic: str) -> str:
    return topic.replace("-", " ").capitalize()


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in (header, ["---"] * len(header), *rows))
    return "\n".join(f"| {line} |" for line in lines)
