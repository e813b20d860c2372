"""The data of a problem, validated and exact."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer, PlainValidator, ValidationError
from sympy import Rational

from mlexam.core.exact import Exact, exact, is_number
from mlexam.core.validation import complaint
from mlexam.errors import IllPosed

MAX_VALUES = 5000
MAX_NESTING = 8
MAX_DIGITS = 40
MAX_NAME_LENGTH = 200

_NUMBER = re.compile(r"\s*[-+]?(\d+/\d+|(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?)\s*")


def to_number(value: Any) -> Exact:
    if isinstance(value, Rational):
        return value
    if type(value) is int and abs(value) < 10**MAX_DIGITS:
        return exact(value)
    text = str(value)
    if len(text) > 2 * MAX_DIGITS or not _NUMBER.fullmatch(text):
        raise ValueError(f'should be a number such as 3, 0.25 or "1/3", not {text[:MAX_DIGITS]!r}')
    try:
        number = exact(text)
    except ZeroDivisionError:
        raise ValueError("divides by zero") from None
    if max(abs(number.p), number.q) >= 10**MAX_DIGITS:
        raise ValueError(f"has more than {MAX_DIGITS} digits")
    return number


def _to_name(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float | Decimal):
        return str(value)
    if isinstance(value, str) and not 0 < len(value.strip()) <= MAX_NAME_LENGTH:
        raise ValueError(f"should be a name of 1 to {MAX_NAME_LENGTH} characters")
    return value


Num = Annotated[Any, PlainValidator(to_number), PlainSerializer(lambda x: x.p if x.q == 1 else str(x))]
"""A field that holds an exact number."""
Nums = tuple[Num, ...]
Name = Annotated[str, BeforeValidator(_to_name)]
"""A field that holds a label. A class written as 1 or true is the label "1" or "true"."""
Names = tuple[Name, ...]


class Given(BaseModel):
    """Subclass this with the fields of a problem. Steps and wording can name any field or property."""

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True, defer_build=True)

    def check(self) -> None:
        """Refuse malformed data with `require`."""

    def model_post_init(self, context: Any, /) -> None:
        self.check()

    @classmethod
    def from_data(cls, data: Any) -> Self:
        """From JSON or TOML values. Raises IllPosed."""
        require(_count_values(data, MAX_NESTING) <= MAX_VALUES, f"the data has more than {MAX_VALUES} values")
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            keys = [field.alias or name for name, field in cls.model_fields.items()]
            raise IllPosed(complaint(error, keys)) from None

    def to_data(self) -> dict[str, Any]:
        """JSON that `from_data` restores exactly. Defaults are written out, so that they can change later."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


def changed_data(given: Given, changes: Mapping[str, Any]) -> Given:
    """`given` with other values in some fields, as `Convention` describes them. Raises IllPosed."""
    fields = {name: getattr(given, name) for name in type(given).model_fields}
    for name, new in changes.items():
        if callable(new):
            fields[name] = new(fields[name])
        else:
            fields[name] = with_numbers(fields[name], _always(to_number(new))) if _is_amount(new) else new
    return given.model_construct(**fields)


def with_numbers(value: Any, change: Callable[[Exact], Exact]) -> Any:
    """`value` with `change` done to each number in it, however deep it lies in tuples and mappings."""
    if isinstance(value, Mapping):
        return {name: with_numbers(item, change) for name, item in value.items()}
    if type(value) is tuple:
        return tuple([with_numbers(item, change) for item in value])
    return change(value) if is_number(value) else value


def _always(number: Exact) -> Callable[[Exact], Exact]:
    return lambda old: int(number) if type(old) is int else number


def _is_amount(value: Any) -> bool:
    return is_number(value) or isinstance(value, float)


def require(condition: object, reason: str) -> None:
    """Refuse the problem, giving `reason`, unless `condition` holds."""
    if not condition:
        raise IllPosed(reason)


def _count_values(data: Any, depth: int) -> int:
    if isinstance(data, int | str) or not isinstance(data, list | tuple | Mapping):
        return 1
    require(depth, f"the data is nested more than {MAX_NESTING} deep")
    return sum(_count_values(item, depth - 1) for item in (data.values() if isinstance(data, Mapping) else data))
