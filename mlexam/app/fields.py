"""Forms for any pydantic model.

A field turns a value of the exam file into its `state`, which is texts in lists and dictionaries, and turns that back.
A state's `path`, such as `steps.0.formula`, is the name of its input. `fields.html` has a macro for each class.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, get_args, get_origin

from pydantic import BaseModel, StrictStr
from pydantic.fields import FieldInfo

from mlexam.app.exam_text import from_literal, literal

Child = tuple[str, "Field", Any]
"""A key, its field and its state."""


class Field:
    macro: ClassVar[str]

    def state(self, value: Any) -> Any:
        """`value` is None where the file has none."""
        raise NotImplementedError

    def value(self, state: Any) -> Any:
        """None leaves the setting out of the file."""
        raise NotImplementedError

    def children(self, state: Any) -> Sequence[Child]:
        return ()


@dataclass(frozen=True)
class Input(Field):
    """One value. Unless it `is_text`, it is typed as in TOML, though a list needs no brackets and a word no quotes.

    With `choices` it is a menu, and `suggestions` are offered while typing. `default` is what holds if it is empty.
    """

    macro = "input"
    is_text: bool = False
    is_list: bool = False
    choices: Sequence[str] = ()
    suggestions: Sequence[str] = ()
    default: str = ""
    limits: str = ""

    def state(self, value: Any) -> str:
        if value is None:
            return ""
        return value if isinstance(value, str) and self.value(value) == value.strip() else self._typed(value)

    def _typed(self, value: Any) -> str:
        return str(value) if self.is_text else literal(value)

    def value(self, state: Any) -> Any:
        if not (text := str(state or "").replace("\r\n", "\n").strip()) or self.is_text:
            return text or None
        if self.is_list and not isinstance(from_literal(text), list | dict):
            return (
                listed if isinstance(listed := from_literal(f"[{text}]"), list) else [*map(str.strip, text.split(","))]
            )
        return from_literal(text)


@dataclass(frozen=True)
class Ticks(Input):
    """A list of some of the `labels`' keys. `ticked` is what holds now, even if the file says nothing."""

    macro = "ticks"
    labels: Mapping[str, Any] = field(default_factory=dict)
    ticked: Sequence[str] = ()


@dataclass(frozen=True)
class Tick(Field):
    """True, or else false if it is `required`."""

    macro = "tick"
    required: bool = False

    def state(self, value: Any) -> str:
        return "on" if value else ""

    def value(self, state: Any) -> bool | None:
        return bool(state) if state or self.required else None


@dataclass(frozen=True)
class Group(Field):
    """A table. A key that it does not know gets a plain input, so that a misspelt one can be seen and emptied."""

    macro = "group"
    fields: Mapping[str, Field]
    required: frozenset[str] = frozenset()

    def state(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):  # A text by itself is short for a table, as for an option.
            value = {} if value is None else {self._key_for(value): value}
        return {key: self.fields.get(key, Input()).state(value.get(key)) for key in {**self.fields, **value}}

    def _key_for(self, value: Any) -> str:
        is_pdf = "pdf" in self.fields and str(value).lower().endswith(".pdf")
        return "pdf" if is_pdf else "text" if "text" in self.fields else next(iter(self.fields))

    def value(self, state: Any) -> dict[str, Any] | None:
        values = {key: each.value(inner) for key, each, inner in self.children(state)}
        return {key: value for key, value in values.items() if value is not None} or None

    def children(self, state: Any) -> list[Child]:
        state = state if isinstance(state, dict) else {}
        return [(key, self.fields.get(key, Input()), state.get(key, "")) for key in {**self.fields, **state}]


@dataclass(frozen=True)
class ByKind(Field):
    """A table whose `kind` decides its other keys. The first is the default."""

    macro = "group"
    groups: Mapping[str, Group]
    required = frozenset({"kind"})

    def state(self, value: Any) -> dict[str, Any]:
        return self._group(value).state(value)

    def value(self, state: Any) -> dict[str, Any] | None:
        return self._group(state).value({key: inner for key, _, inner in self.children(state)})

    def children(self, state: Any) -> list[Child]:
        """Without what was typed for another kind."""
        group = self._group(state)
        others = {key for each in self.groups.values() for key in each.fields} - group.fields.keys()
        return [child for child in group.children(state) if child[0] not in others]

    def _group(self, table: Any) -> Group:
        kind = str(table.get("kind")) if isinstance(table, dict) else ""
        return self.groups.get(kind, next(iter(self.groups.values())))


@dataclass(frozen=True)
class Either(Field):
    """The `usual` field for values of its `type`, or else whatever is typed beside it."""

    macro = "either"
    usual: Field
    type: type

    def state(self, value: Any) -> dict[str, Any]:
        fits = isinstance(value, self.type)
        return {"usual": self.usual.state(value if fits else None), "other": Input().state(None if fits else value)}

    def value(self, state: Any) -> Any:
        usual, other = (each.value(inner) for _, each, inner in self.children(state))
        return usual if other is None else other

    def children(self, state: Any) -> list[Child]:
        state = state or {}
        return [("usual", self.usual, state.get("usual", "")), ("other", Input(), state.get("other", ""))]


@dataclass(frozen=True)
class Rows(Field):
    macro = "rows"
    row: Field

    def state(self, value: Any) -> list[Any]:
        return [self.row.state(each) for each in (value if isinstance(value, list) else [value] * (value is not None))]

    def value(self, state: Any) -> Any:
        return [value for _, row, inner in self.children(state) if (value := row.value(inner)) is not None] or None

    def children(self, state: Any) -> list[Child]:
        return [(str(number), self.row, inner) for number, inner in enumerate(state or ())]


class NamedRows(Rows):
    """A table whose keys the lecturer chooses."""

    @classmethod
    def of(cls, inner: Field, names: Sequence[str] = ()) -> "NamedRows":
        fields = {"key": Input(is_text=True, suggestions=names), "value": inner}
        return cls(Group(fields, frozenset(fields)))

    def state(self, value: Any) -> list[Any]:
        pairs = value.items() if isinstance(value, dict) else [("?", value)] * (value is not None)
        return super().state([{"key": key, "value": each} for key, each in pairs])

    def value(self, state: Any) -> Any:
        return {row.get("key", ""): row["value"] for row in super().value(state) or () if "value" in row} or None


def group_of(model: type[BaseModel]) -> Group:
    named = {each.alias or name: each for name, each in model.model_fields.items()}
    required = frozenset(name for name, each in named.items() if each.is_required())
    return Group({name: field_of(each.annotation, each, each.metadata) for name, each in named.items()}, required)


def field_of(annotation: Any, info: FieldInfo | None = None, limits: Sequence[Any] = ()) -> Field:
    origin, arguments = get_origin(annotation), get_args(annotation)
    default = None if info is None or info.is_required() or info.default_factory else info.default
    shown = "" if default is None or isinstance(default, tuple) else str(default)
    if origin is Annotated:
        return field_of(
            arguments[0], info, [limit for each in arguments[1:] for limit in getattr(each, "metadata", ())]
        )
    if origin in (Union, UnionType):
        first, *others = (member for member in arguments if member is not NoneType)
        usual = field_of(first, info)
        if others and isinstance(usual, Group | Tick):
            return Either(usual, dict if isinstance(usual, Group) else bool)
        return Input(default=shown) if others else usual
    if annotation is bool:
        if default is False or (info and info.is_required()):
            return Tick(required=default is None)
        return Input(choices=("true", "false"), default=shown.lower())
    if origin is Literal:
        return Input(choices=[Input().state(each) for each in arguments], default=shown)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return group_of(annotation)
    if origin is dict:
        return NamedRows.of(field_of(arguments[1]))
    if origin in (tuple, list):
        row = field_of(arguments[0])
        return Rows(row) if isinstance(row, Group) or row == Input(is_text=True) else Input(is_list=True)
    bounds = {name: getattr(each, name) for each in limits for name in ("ge", "le") if hasattr(each, name)}
    allowed = "From {ge} to {le}.".format(**bounds) if len(bounds) == 2 else ""
    return Input(is_text=annotation in (str, StrictStr), default=shown, limits=allowed)


def nested(form: Mapping[str, str]) -> Any:
    """The state from the inputs' paths. An unticked box sends nothing, and needs to send nothing."""
    state: dict[str, Any] = {}
    for path, text in form.items():
        *parents, last = path.split(".")
        table = state
        for key in parents:
            table = table.setdefault(key, {})
        table[last] = text
    return _with_lists(state)


def _with_lists(state: Any) -> Any:
    if not isinstance(state, dict):
        return state
    inner = {key: _with_lists(each) for key, each in state.items()}
    return [inner[key] for key in sorted(inner, key=int)] if inner and all(map(str.isdecimal, inner)) else inner


def rearrange(state: Any, verb: str, path: str) -> None:
    """`add` a row to the rows at `path`, or `remove` the row at `path`, or move it `up`."""
    *parents, last = path.split(".")
    for key in parents:
        state = state[int(key)] if isinstance(state, list) else state.setdefault(key, {})
    if verb == "add":
        state[last] = [*(state.get(last) or ()), ""]
    elif (row := state.pop(int(last))) is not None and verb == "up":
        state.insert(max(int(last) - 1, 0), row)


def places(of: Field, state: Any, path: str) -> Iterator[tuple[str, set[str]]]:
    """The path of each field, with the words by which a fault may name it."""
    for key, child, inner in of.children(state):
        names = {inner.get("name"), inner.get("key")} if isinstance(inner, dict) else set()
        yield f"{path}.{key}", {f"item {int(key) + 1}", *filter(None, names)} if key.isdecimal() else {key}
        yield from places(child, inner, f"{path}.{key}")
