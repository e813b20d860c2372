"""Answers as JSON, for one student or many, in the shapes that people's programs give them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from mlexam.errors import MlexamError
from mlexam.files.answers.labels import Labels
from mlexam.files.answers.script import Draft, Script
from mlexam.files.answers.times import finish
from mlexam.files.headings import IDENTIFYING, WHOSE, Role, role_of

MAX_NESTING = 40

_COMMENT_LINE = re.compile(r"^[ \t]*(//|#).*", re.MULTILINE)
_START = re.compile(r"\s*(\{|\[\s*[{\]])")
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class _Object:
    """Keeps a key that is given twice, which a dict would drop."""

    pairs: list[tuple[str, "_Value"]]


# Numbers are kept as their text, so that 0.50 keeps its digits.
_Value = _Object | list["_Value"] | str | bool | None
_DECODER = json.JSONDecoder(object_pairs_hook=_Object, parse_float=str, parse_int=str, parse_constant=str, strict=False)


def is_json(text: str) -> bool:
    return bool(_START.match(_COMMENT_LINE.sub("", text)))


def read_json(text: str, source: str, labels: Labels, notices: list[str]) -> list[Script] | None:
    """None if nothing in it names a part."""
    too_deep = MlexamError(f"{source} is nested more than {MAX_NESTING} levels deep. Is it a file of answers?")
    try:
        values = list(_documents(_COMMENT_LINE.sub("", text)))
    except json.JSONDecodeError as error:
        raise MlexamError(
            f"{source}, line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg}). "
            "Look for a stray or missing comma, and put text in straight double quotes."
        ) from None
    except RecursionError:
        raise too_deep from None
    if _is_deeper(values, MAX_NESTING):
        raise too_deep
    walk = _Walk(source, labels, notices)
    walk.students(values, "")
    if not walk.drafts or (walk.unknown and not any(draft.answers for draft in walk.drafts)):
        return None
    if walk.unknown:
        keys = ", ".join(f"'{key[:60]}'" for key in list(walk.unknown)[:20])
        notices.append(f"{source}: {keys} not read: no part of this exam ({labels.examples}) has that name.")
    return finish(walk.drafts)


def _documents(text: str) -> Iterator[_Value]:
    """The one value of a JSON file, or each of JSON Lines."""
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = _DECODER.raw_decode(text, space.end())
        yield value


def _is_deeper(value: _Value, levels: int) -> bool:
    if not isinstance(value, _Object | list):
        return False
    members = value if isinstance(value, list) else [member for _, member in value.pairs]
    return levels < 0 or any(_is_deeper(member, levels - 1) for member in members)


def _typed(value: _Value) -> str:
    """`value` as a student would type it."""
    match value:
        case _Object():
            return ", ".join(f"{key}: {_typed(member)}" for key, member in value.pairs)
        case list():
            return f"[{', '.join(map(_typed, value))}]"
        case str():
            # JSON can spell half a surrogate pair, which no file could be written with.
            return value.encode(errors="replace").decode().strip()
    return "" if value is None else json.dumps(value)


@dataclass
class _Walk:
    source: str
    labels: Labels
    notices: list[str]
    drafts: list[Draft] = field(default_factory=list)
    unknown: dict[str, None] = field(default_factory=dict)
    _by_student: dict[tuple[str, ...], Draft] = field(default_factory=dict)

    def students(self, value: _Value, key: str) -> None:
        """Find the records in `value`. The `key` that it stood under may be a student's id."""
        if isinstance(value, list):
            for member in value:
                self.students(member, key)
        elif isinstance(value, _Object) and self._is_record(value):
            self._record(value, key)
        elif isinstance(value, _Object):
            for inner, member in value.pairs:
                is_container = role_of(inner) or inner.casefold() in ("submissions", "scripts", "data", "results")
                self.students(member, key if is_container else inner)

    def _is_record(self, value: _Object) -> bool:
        """Whether `value` is about one student, as opposed to holding several."""
        for key, member in value.pairs:
            is_plain = not isinstance(member, _Object | list)
            if is_plain and role_of(key) in (Role.STUDENT, Role.STUDENT_ID, Role.PART):
                return True
            # Numbered papers give ids such as "3", which could also be a question with one part.
            if self.labels.exactly(key) and not (key.isdecimal() and isinstance(member, _Object)):
                return True
            if role_of(key) is Role.ANSWER and self._holds_answers(member):
                return True
        return False

    def _holds_answers(self, value: _Value) -> bool:
        members = value if isinstance(value, list) else [value]
        return any(
            isinstance(member, _Object)
            and self._is_record(member)
            and not any(role_of(key) in IDENTIFYING for key, _ in member.pairs)
            for member in members
        )

    def _record(self, value: _Object, key: str) -> None:
        draft = Draft(self.source, f"entry {len(self.drafts) + 1}" if self.drafts else "", self.notices)
        for name, member in value.pairs:
            if (role := role_of(name)) and isinstance(member, str):
                draft.note(role, _typed(member))
            elif role in IDENTIFYING and isinstance(member, _Object):
                for inner, text in member.pairs:
                    draft.note(role_of(inner) or Role.OTHER, _typed(text))
        if not draft.values(*IDENTIFYING):
            draft.note(Role.STUDENT, _typed(key))
        whose = tuple(draft.values(*WHOSE)[:1] + draft.values(Role.ATTEMPT))
        # Records of one answer each add up to a script; any other record is an attempt of its own.
        kept = self._by_student.setdefault(whose, draft) if Role.PART in draft.fields else draft
        if kept is draft:
            self.drafts.append(draft)
        self._answers(value, kept)

    def _answers(self, value: _Value, draft: Draft) -> None:
        if isinstance(value, list):
            for member in value:
                self._answers(member, draft)
        elif isinstance(value, _Object):
            by_role = {role_of(key): member for key, member in value.pairs}
            if isinstance(part := by_role.get(Role.PART), str):
                self._answer(part, by_role.get(Role.ANSWER), draft)
                return
            for key, member in value.pairs:
                if role_of(key) in (Role.ANSWER, Role.PART):
                    self._answers(member, draft)
                elif self.labels.heading(key) or not role_of(key):
                    self._answer(key, member, draft)

    def _answer(self, key: str, value: _Value, draft: Draft) -> None:
        if label := self.labels.heading(key.strip()):
            draft.answer(label, _typed(value))
        else:
            self.unknown[_typed(key)] = None
