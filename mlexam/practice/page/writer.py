"""Put exercises, scripts and styles into one page."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import jinja2

from mlexam.core.document import Blocks, Bullets, Text
from mlexam.core.earnings import Earnings, earnings_of
from mlexam.core.kinds import REQUEST_WORDS
from mlexam.core.kinds.phrases import precision_phrase
from mlexam.core.kinds.remarks import asks_percentage
from mlexam.core.words import Language
from mlexam.frozen.model import Front
from mlexam.grader.formulas import mistake_name
from mlexam.practice.exercise import Exercise, Stage, lettered_options
from mlexam.practice.page.credit import part_credit
from mlexam.practice.page.forms import form_of, widget_of
from mlexam.render import STYLESHEET, blocks_html, line_html, line_text
from mlexam.render.practice_words import PRACTICE_WORDS, say

_SCRIPTS = ("reading", "text", "formulas", "marking", "elements", "fields", "progress", "part", "views")
_PREFIX = "practice_"


def page_html(front: Front, exercises: Sequence[Exercise]) -> str:
    language = front.language
    topics: dict[str, list[dict[str, Any]]] = {}
    for exercise in exercises:
        topics.setdefault(exercise.topic, []).append(exercise_data(exercise))
    words = {key.removeprefix(_PREFIX): say(language, key) for key in PRACTICE_WORDS}
    words |= {key: language.say(REQUEST_WORDS, key) for key in ("none", "undefined")}
    data = {
        "words": words,
        "decimalMark": language.decimal_mark,
        "topics": [{"title": title, "exercises": members} for title, members in topics.items()],
    }
    script, style = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS), STYLESHEET + _asset("page.css")
    return _template().render(
        front=front,
        words=words,
        data=_script_safe(json.dumps(data, ensure_ascii=False, separators=(",", ":"))),
        script=script,
        script_digest=_digest(script),
        style=style,
        style_digest=_digest(style),
    )


@lru_cache(maxsize=1024)
def exercise_data(exercise: Exercise) -> dict[str, Any]:
    """Cached, since personal sets share exercises."""
    statement, language = exercise.solved.question.statement, exercise.presentation.language
    earnings = earnings_of(exercise.problem, exercise.presentation.parts)
    parts = []
    for stage in exercise.stages:
        part = _part(stage, earnings[stage.part.id], language)
        below = stage.printed.below
        if below or len(exercise.stages) > 1:
            below = _into_fields(below, part["form"])
        else:  # A theory question has its options in its statement.
            statement = _into_fields(statement, part["form"])
        parts.append(part | {"below": blocks_html(below)})
    data = {"statement": blocks_html(statement), "parts": parts, "closing": blocks_html(exercise.closing)}
    # Work is saved under this id, so it outlasts a new page that has the same exercise.
    asked = [data["statement"], *([part[key] for key in ("prompt", "below", "form", "answer")] for part in parts)]
    return data | {"id": _digest(json.dumps(asked))}


def _into_fields(blocks: Blocks, form: dict[str, Any]) -> Blocks:
    """The wording of options and items belongs beside their fields. Adds it to `form`, and returns what is left."""
    if not (options := lettered_options(blocks, form.get("options", ()))):
        return blocks
    if form["type"] in ("one", "members"):
        form["texts"] = _entries_html(options)
        return blocks[:-1]
    # A drop-down list holds only one line of plain text, so the options stay in print too.
    form["names"] = [f"{label} {line_text(item)}" for label, item, _ in options.entries()]
    numbers = [str(number + 1) for number in range(form.get("length", 0))]
    if items := lettered_options(blocks[:-1], numbers):
        form["items"] = _entries_html(items)
        return *blocks[:-2], options
    return blocks


def _entries_html(listed: Bullets) -> list[str]:
    return [
        line_html((Text(f"{label} ", bold=True), *item)) + blocks_html(below) for label, item, below in listed.entries()
    ]


def _part(stage: Stage, earnings: Earnings, language: Language) -> dict[str, Any]:
    kind = stage.part.kind
    unmarked = {"form": {"type": "on_paper" if kind.on_paper else "open"}}
    marking = _marking(stage, earnings, language) if kind.automatic else unmarked
    return {
        "prompt": line_html(stage.printed.prompt),
        "request": _request(stage, marking["form"]["type"], language),
        "tries": stage.tries,
        "hints": [[name, blocks_html(blocks)] for name, blocks in stage.hints.items()],
        "answer": line_html(stage.answer),
        "working": blocks_html(stage.working),
        **marking,
    }


def _request(stage: Stage, form: str, language: Language) -> str:
    """The request on paper, unless that describes a way of writing which the page's fields replace."""
    kind, precision = stage.part.kind, precision_phrase(stage.part.accuracy.precision, language)
    word = f"{_PREFIX}request_{'rounded_points' if form == 'points' and kind.numeric and kind.arithmetic else form}"
    return say(language, word, precision=precision) if word in PRACTICE_WORDS else stage.printed.request


def _marking(stage: Stage, earnings: Earnings, language: Language) -> dict[str, Any]:
    kind, (form, encode) = stage.part.kind, form_of(earnings, language)

    def encoded(values: Iterable[Any], known: Sequence[Any] = ()) -> list[Any]:
        return [each for each in {json.dumps(each): each for each in map(encode, values)}.values() if each not in known]

    if kind.numeric and asks_percentage(line_text(stage.printed.prompt)):
        form["percentage"] = True
    right = encoded(earnings.right)
    mistakes = [
        [mistake_name(mistake, language), wrong]
        for mistake in earnings.mistakes
        if earnings.plainest(mistake) != earnings.key  # Then only rounding on the way tells it from right working.
        if (wrong := encoded(earnings.values_of(mistake), right))
    ]
    credit = [part_credit(widget_of(kind), entries) for entries in right]
    marking = {"form": form, "right": right, "credit": credit, "mistakes": mistakes}
    if kind.numeric and kind.arithmetic and form["type"] in ("grid", "list", "points"):
        marking["shown"] = kind.plain(kind.rounded(earnings.key, stage.part.accuracy.precision))
        marking["needs"] = [at for at, earlier in enumerate(stage.settled) if earlier.id in stage.part.needs]
    return marking


def _script_safe(data: str) -> str:
    """Only these two can end or upset a script element. Escaping every `<` would double the size of the maths."""
    return data.replace("</", "<\\/").replace("<!", "<\\u0021")


def _digest(source: str) -> str:
    return "sha256-" + b64encode(hashlib.sha256(source.encode()).digest()).decode()


@cache
def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


@cache
def _template() -> jinja2.Template:
    return jinja2.Template(_asset("page.html"), autoescape=True, undefined=jinja2.StrictUndefined)
