"""Fill a template's wording with the values of one problem."""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import groupby, takewhile
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.runtime import Context
from pydantic import BaseModel

from mlexam.core.accuracy import Precision
from mlexam.core.document import Blocks, Bullets, Code, Equation, Line, Paragraph, Picture, in_one_line
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.core.steps import PREVIOUS, Each, Node, Passages, Rule, Step
from mlexam.core.template import Template
from mlexam.core.typed import parse_formula
from mlexam.core.wording import pieces
from mlexam.core.wording.expressions import is_name, substituted
from mlexam.core.wording.markup import fill_markup, fill_math, slot
from mlexam.core.wording.released_phrases import following_ids
from mlexam.core.wording.typesetter import SLOT, Typesetter
from mlexam.core.words import ENGLISH, Language, OwnText
from mlexam.errors import TemplateError, suggestion

QUOTATIONS = {"statement": True, "displays": False}
"""What prints a family's own text in a lecturer's, with its sentences or without them."""
_HELPERS = (pieces.beside, pieces.factors, pieces.listed, pieces.rounded, pieces.table, pieces.terms, pieces.tex)


@dataclass(frozen=True)
class _Exhibit:
    """Made only if it is printed, since it may belong to another form of the question."""

    rule: Rule


@dataclass(frozen=True)
class Writer:
    """Writes wording for `problem` at the indexes in `bindings`. Without `sees_key` it cannot reach any step.

    With `replay`, the steps have a student's values. `working` names the steps that the asked parts need, if known.
    """

    problem: Problem
    setter: Typesetter
    bindings: Mapping[str, Any]
    sees_key: bool
    replay: Replay | None = None
    working: frozenset[str] | None = None

    def blocks(self, wording: Passages | str) -> Blocks:
        texts, setter = self._texts(wording), self.setter
        if phrases := setter.language.phrases:
            setter = copy(setter)
            setter.language = replace(setter.language, phrases=following_ids(phrases, texts))
        elif not any("<<" in text or "<%" in text for text in texts):
            return own_blocks(" ".join(map(str.rstrip, texts)), setter.language)
        (markup, values), own = self._render(texts), any(isinstance(text, OwnText) for text in texts)
        if not phrases and all(type(value) in (str, int) for value in values):
            return _with_names(markup, tuple(values), setter.language, own)
        return fill_markup(markup, values, setter, own)

    def line(self, wording: Passages | str) -> Line:
        blocks = self.blocks(wording)
        if not all(isinstance(block, Paragraph | Equation | Code | Picture) for block in blocks):
            text = " ".join(self._texts(wording))
            raise TemplateError(f"'{text}' must be one line, without a list, table or figure.")
        return in_one_line(blocks)

    def latex(self, wording: Passages | str) -> str:
        if not wording:
            return ""
        latex, values = self._render(self._texts(wording))
        return fill_math(self.setter.translated(latex), values, self.setter)

    def _texts(self, wording: Passages | str) -> list[str]:
        if isinstance(wording, str):
            return [wording]
        return [
            each.text
            for each in wording
            if not each.about or self.working is None or each.about & self.working
            if not each.when or self.problem.call(each.when, self.bindings, self._read)
        ]

    def _render(self, texts: Sequence[str]) -> tuple[str, list[Any]]:
        """The markup, with a slot for each value, and those values."""
        values: list[Any] = []

        def insert(value: Any) -> str:
            value = self._made(value)
            values.append(tuple(value.values()) if isinstance(value, Each) else value)
            return slot(len(values) - 1)

        def rendered(text: str) -> str:
            if isinstance(text, OwnText):
                own = text.replace(SLOT, "")
                return substituted(own, lambda found: "".join(map(insert, self._own_values(found))), self._names)
            if "<<" not in text and "<%" not in text:
                return text
            try:
                context = {name: self._value(name) for name in _names_in(text)}
                return _compile(text).render(context, _insert=insert, every=self._every)
            except jinja2.TemplateError as error:
                raise TemplateError(f"{self.problem.template.id}: {error.message} in: {text.strip()}") from error

        # A line break at the end of one passage must not start a new paragraph.
        return " ".join(rendered(text).rstrip() for text in texts), values

    def _made(self, value: Any) -> Any:
        if isinstance(value, pieces.SideBySide):
            return pieces.beside(*map(self._made, value.items))
        if isinstance(value, _Exhibit):
            value = self.problem.call(value.rule, self.bindings, self._read)
        return value.make(lambda markup: self.blocks(OwnText(markup))) if isinstance(value, pieces.Worded) else value

    @property
    def _names(self) -> list[str]:
        """What a lecturer's formula can use."""
        template = self.problem.template
        return [*self.bindings, *sorted(template.data_names), *template.steps, *template.named_parts]

    def _own_values(self, name: str) -> list[Any]:
        """What a lecturer's `<< expression >>` prints."""
        template = self.problem.template
        if name in QUOTATIONS and name not in {*template.data_names, *template.steps, *template.exhibits}:
            quoted = _family(template).statement
            own = any(isinstance(passage.text, OwnText) for passage in quoted)
            blocks = fill_markup(*self._render(self._texts(quoted)), self.setter, own, sentences=QUOTATIONS[name])
            return list(map(pieces.Finished, blocks))
        try:
            value = self._value(name) if is_name(name) else self._worked_out(name)
            if isinstance(value, _Exhibit):
                return [self._made(value)]
            if isinstance(value, dict | BaseModel):
                entries = dict(value).items()
                value = pieces.listed(pieces.tex("@ = @", *entry) for entry in entries if entry[1] is not None)
            if not isinstance(value, Each) and self.setter.blocks(value) is None:
                self.setter.line(value)
        except ArithmeticError as error:
            raise TemplateError(f"<< {name} >> has no value with the data of some papers: {error}.") from None
        except (TypeError, ValueError):
            raise TemplateError(
                f"{template.id} cannot print << {name} >> with this data. << displays >> prints its tables and figures."
            ) from None
        return [value]

    def _worked_out(self, expression: str) -> Any:
        return self.problem.call(Rule.of_formula(parse_formula(expression, self._names)), self.bindings, self._read)

    def _value(self, name: str) -> Any:
        if name in self.problem.template.exhibits:
            return _Exhibit(self.problem.template.exhibits[name])
        if helper := next((helper for helper in self.problem.template.helpers if helper.__name__ == name), None):
            return helper
        return self.problem.look_up(name, self.bindings, self._read)

    def _every(self, name: str) -> Any:
        return self.problem.look_up(name, {}, self._read, whole=True)

    def _read(self, node: Node) -> Any:
        if not self.sees_key:
            raise TemplateError(f"{self.problem.template.id}: the question would print '{node.id}', which is a key.")
        return self.replay.value(node) if self.replay else self.problem.key(node)


def _family(template: Template) -> Template:
    """The template whose text is quoted: the one that first stated the data."""
    while template.recap and template.base:
        template = template.base
    return template


def recap(problem: Problem, language: Language) -> Blocks:
    """The statements of the earlier questions whose data this one uses."""
    writer = _public(problem, {}, language)
    runs = groupby(problem.template.recap, key=lambda passage: isinstance(passage.text, OwnText) and passage.text)
    return tuple(block for _, run in runs for block in writer.blocks(tuple(run)))


def statement(
    problem: Problem, language: Language = ENGLISH, wording: str = "", asked: Iterable[str] | None = None
) -> Blocks:
    """The question as a student sees it, in the template's words or in `wording`. `asked` are the ids of its parts."""
    writer = _public(problem, {}, language)
    if asked is not None:
        nodes = problem.in_working_order(problem.nodes[id] for id in asked)
        writer = replace(writer, working=frozenset(name for node in nodes for name in _names_of(node.step)))
    return writer.blocks(wording or problem.template.statement)


def _names_of(step: Step) -> tuple[str, str]:
    return step.name, step.pattern


def prompt(problem: Problem, part_id: str, language: Language = ENGLISH, wording: str = "") -> Line:
    """What one part asks for."""
    return prompt_and_below(problem, part_id, language, wording)[0]


def prompt_and_below(
    problem: Problem, part_id: str, language: Language = ENGLISH, wording: str = ""
) -> tuple[Line, Blocks]:
    """A prompt's first sentences as one line, and the rest from its first list, table, figure, picture or code on."""
    node = problem.nodes[part_id]
    writer, step = _public(problem, node.bindings, language), node.step
    blocks = writer.blocks(wording or step.prompt)
    sentences = tuple(takewhile(lambda block: isinstance(block, Paragraph | Equation), blocks))
    below = blocks[len(sentences) :] + writer.blocks(step.below)
    if step.options:
        lettered = step.lettered(problem.seed)
        options = tuple(writer.line(step.options[id]) for id in lettered.values())
        below += (Bullets(options, tuple(f"{letter}." for letter in lettered)),)
    return in_one_line(sentences), below + writer.blocks(step.canvas)


@cache
def check_wording(template: Template) -> None:
    """Refuse wording that names something unknown, even if only rare data would print it."""
    steps = [*template.steps, *(PREVIOUS + name for name, step in template.steps.items() if step.indexes)]
    shared = {"given", *template.data_names, *steps, *template.exhibits, *(each.__name__ for each in template.helpers)}
    names = {name for step in template.steps.values() for name in _names_of(step)}
    for passage in template.statement:
        for name in sorted(passage.about - names):
            raise TemplateError(f"{passage.text.id}: no step is called '{name}'. {suggestion(name, sorted(names))}")
    for text, step in template.wording:
        if isinstance(text, OwnText):
            continue
        known = shared.union(step.indexes, "ij" * text.id.count(".entry")) if step else shared
        try:
            unknown = sorted(_names_in(text) - known) if "<<" in text or "<%" in text else []
        except jinja2.TemplateError as error:
            raise TemplateError(f"{text.id}: {error.message} in: {text.strip()}") from None
        if unknown:
            raise TemplateError(f"{text.id}: nothing is called '{unknown[0]}'. {suggestion(unknown[0], sorted(known))}")


@lru_cache(maxsize=1024)
def own_blocks(markup: str, language: Language = ENGLISH) -> Blocks:
    """Markup that holds no values, such as the instructions on a cover."""
    return fill_markup(markup.replace(SLOT, ""), (), Typesetter(language, Precision()))


@lru_cache(maxsize=2048)
def _with_names(markup: str, values: tuple[str | int, ...], language: Language, own: bool) -> Blocks:
    """Names and indexes are never rounded, and most students have the same ones."""
    return fill_markup(markup, values, Typesetter(language, Precision()), own)


def _public(problem: Problem, bindings: Mapping[str, Any], language: Language) -> Writer:
    return Writer(problem, Typesetter(language, Precision(), data=True), bindings, sees_key=False)


@jinja2.pass_context
def _finalize(context: Context, value: Any) -> str:
    if isinstance(value, jinja2.Undefined):
        return str(value)
    return context["_insert"](value)


@cache
def _environment() -> jinja2.Environment:
    # Jinja's usual `{{`, `{%` and `{#` all occur in LaTeX.
    environment = jinja2.Environment("<%", "%>", "<<", ">>", "<#", "#>", undefined=jinja2.StrictUndefined)
    environment.finalize = _finalize
    environment.globals = {"range": range, "zip": zip, "len": len} | {helper.__name__: helper for helper in _HELPERS}
    return environment


@lru_cache(maxsize=4096)
def _parse(wording: str) -> jinja2.nodes.Template:
    # Strings inside `<< >>` are LaTeX, where `\f` is not a form feed.
    return _environment().parse(re.sub(r"<<.*?>>", lambda tag: tag[0].replace("\\", "\\\\"), wording, flags=re.DOTALL))


@lru_cache(maxsize=4096)
def _names_in(wording: str) -> frozenset[str]:
    return frozenset(meta.find_undeclared_variables(_parse(wording)) - {"every"})


@lru_cache(maxsize=4096)
def _compile(wording: str) -> jinja2.Template:
    compiled = _environment().from_string(_parse(wording))
    # Jinja copies the globals for every rendering, and its own chain of mappings is slow to copy.
    compiled.globals = dict(compiled.globals)
    return compiled
