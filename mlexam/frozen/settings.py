"""What the exam file and `marking.toml` have in common."""

import datetime
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from mlexam.core.parts import Tolerance
from mlexam.files.toml import with_known_keys
from mlexam.frozen.model import Amount, Record


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_text(value: Any) -> Any:
    if isinstance(value, datetime.datetime):
        return value.strftime("%Y-%m-%d %H:%M")
    return str(value) if isinstance(value, datetime.date | int | Decimal) and not isinstance(value, bool) else value


Text = Annotated[str, BeforeValidator(_as_text), Field(max_length=20_000)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]


class Settings(Record):
    @model_validator(mode="before")
    @classmethod
    def _in_any_letter_case(cls, data: Any) -> Any:
        return with_known_keys(data, cls.model_fields) if isinstance(data, dict) else data


class Limits(Settings):
    abs: Amount | None = None
    rel: Amount | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_a_table(cls, data: Any) -> Any:
        if not (data and isinstance(data, dict)):
            raise ValueError("write it as { abs = 0.01 }, or as { rel = 0.01 } for 1% of the key")
        return data

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.abs, self.rel)
