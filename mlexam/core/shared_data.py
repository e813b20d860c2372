"""The data that a question takes from an earlier one."""

from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

from mlexam.core.given import Given, with_numbers
from mlexam.core.typed import parse_formula
from mlexam.core.wording.expressions import BRACKETED
from mlexam.errors import IllPosed, MlexamError


def inherited(model: type[Given], earlier: Given, given: Mapping[str, Any]) -> Given:
    """The fields of `earlier` that `model` has too, and those in `given`, where "<< x >>" is a formula of `earlier`."""
    ours, theirs = {field.alias or name for name, field in model.model_fields.items()}, earlier.to_data()
    data = {name: value for name, value in theirs.items() if name in ours}
    # Each family has its own stories.
    if "story" in data and not _allows(model.model_fields["story"].annotation, data["story"]):
        del data["story"]
    formulas = {name: found[1] for name, value in given.items() if (found := BRACKETED.fullmatch(str(value)))}
    if theirs and not (data or formulas):
        raise MlexamError(
            f"the earlier question has {', '.join(theirs)}, and this one takes {', '.join(sorted(ours))}. "
            f'Say which is which, as in given.{next(iter(model.model_fields))} = "<< {next(iter(theirs))} >>".'
        )
    return model.from_data({**data, **given, **{name: _value(text, earlier) for name, text in formulas.items()}})


def _allows(annotation: Any, value: Any) -> bool:
    return get_origin(annotation) is not Literal or value in get_args(annotation)


def _value(expression: str, earlier: Given) -> Any:
    if expression in (data := earlier.to_data()):
        return data[expression]
    formula = parse_formula(expression, list(type(earlier).model_fields))
    try:
        value = formula.evaluate({name: getattr(earlier, name) for name in formula.names})
    except (ArithmeticError, TypeError, ValueError) as error:
        raise IllPosed(f"<< {expression} >> has no value: {error}") from None
    return with_numbers(value, lambda number: int(number) if number.is_Integer else number)
