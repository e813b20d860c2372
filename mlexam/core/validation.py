"""Turn pydantic's errors into sentences that name the place and the nearest valid word."""

import re
from collections.abc import Iterable

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from mlexam.errors import suggestion


def complaint(error: ValidationError, keys: Iterable[str]) -> str:
    """The first fault in `error`. `keys` are the valid keys, offered in place of an unknown one."""
    fault = main_fault(error)
    place = _place(fault)
    match fault["type"]:
        case "extra_forbidden":
            return f"unknown key {place}. {suggestion(str(fault['loc'][-1]), keys)}"
        case "missing":
            return f"{place} is missing."
        case "literal_error":
            allowed = re.findall(r"'([^']*)'", fault["ctx"]["expected"])
            if allowed:
                return f"{place} cannot be '{fault['input']}'. {suggestion(str(fault['input']), allowed)}"
        case "tuple_type" | "list_type":
            return f"{place} should be a list, such as [1, 2]."
        case "dict_type" | "model_type":
            return f"{place or 'it'} should be a table of names and values."
    message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ").removeprefix("Value ").rstrip(".")
    return f"{place}: {message}." if place else f"{message}."


def main_fault(error: ValidationError) -> ErrorDetails:
    # A misspelt key also shows up as a missing one, and the misspelling is the cause.
    faults = error.errors()
    return next((fault for fault in faults if fault["type"] == "extra_forbidden"), faults[0])


def _place(fault: ErrorDetails) -> str:
    # Pydantic also lists the member of a union that it tried, such as `tuple[...]`, which means nothing to a user.
    path = [item for item in fault["loc"] if isinstance(item, int) or not re.search(r"[\[(]", item)]
    return ", ".join(f"item {item + 1}" if isinstance(item, int) else f"'{item}'" for item in path)
