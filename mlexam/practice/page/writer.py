"""Put exercises, scripts and styles into one page."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import jinja2

from mlexam.core.document import Text
from mlexam.core.earnings import Earnings, earnings_of
from mlexam.core.kinds import REQUEST_WORDS
from mlexam.core.kinds.remarks import asks_percentage
from mlexam.core.words import Language
from mlexam.frozen.model import Front
from mlexam.grader.formulas import mistake_name
from mlexam.practice.exercise import Exercise, Stage, lettered_options
from mlexam.practice.page.forms import form_of
from mlexam.render import STYLESHEET, blocks_html, line_html, line_text
from mlexam.render.practice_words import PRACTICE_WORDS, say

_SCRIPTS = ("reading.js", "formulas.js", "marking.js", "elements.js", "fields.js", "progress.js", "part.js", "views.js")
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
        "topics": [
            {"title": title, "id": _digest("".join(each["statement"] for each in members)), "exercises": members}
            for title, members in topics.items()
        ],
    }
    script, style = "\n".join(map(_asset, _SCRIPTS)), STYLESHEET + _asset("page.css")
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
    parts = [_part(stage, earnings[stage.part.id], language) for stage in exercise.stages]
    fields = parts[0]["form"]
    has_ticks = len(parts) == 1 and fields["type"] in ("one", "members")
    if has_ticks and (listed := lettered_options(statement, fields["options"])):
        # The wording of each option belongs beside its tick box.
        fields["texts"] = [
            line_html((Text(f"{label} ", bold=True), *item)) + blocks_html(below)
            for label, item, below in listed.entries()
        ]
        statement = statement[:-1]
    return {"statement": blocks_html(statement), "parts": parts, "closing": blocks_html(exercise.closing)}


def _part(stage: Stage, earnings: Earnings, language: Language) -> dict[str, Any]:
    kind = stage.part.kind
    unmarked = {"form": {"type": "on_paper" if kind.on_paper else "open"}}
    marking = _marking(stage, earnings, language) if kind.automatic else unmarked
    own_request = f"{_PREFIX}request_{marking['form']['type']}"
    return {
        "prompt": line_html(stage.printed.prompt),
        "below": blocks_html(stage.printed.below),
        "request": say(language, own_request) if own_request in PRACTICE_WORDS else stage.printed.request,
        "tries": stage.tries,
        "hint": blocks_html(stage.hint),
        "answer": line_html(stage.answer),
        "working": blocks_html(stage.working),
        **marking,
    }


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
    marking = {"form": form, "right": right, "mistakes": mistakes}
    if kind.numeric and form["type"] in ("grid", "list", "points"):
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
