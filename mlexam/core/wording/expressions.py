"""`<< expression >>` in a lecturer's wording: a name, or a formula in our own grammar. It is never run as Jinja."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

from mlexam.core.typed import parse_formula
from mlexam.errors import MlexamError

BRACKETED = re.compile(r'<<(?!<)\s*((?:"[^"\n]*"|(?!<<)[^$`"])+?)\s*>>')


def is_name(expression: str) -> bool:
    return bool(re.fullmatch(r"\w+", expression))


@lru_cache(maxsize=4096)
def names_in(expression: str) -> frozenset[str]:
    """Empty if it is no expression, as in "when n << p rather than n >> p"."""
    try:
        return frozenset([expression]) if is_name(expression) else parse_formula(expression).names
    except MlexamError:
        return frozenset()


def expressions(markup: str) -> list[str]:
    return list(filter(names_in, BRACKETED.findall(markup)))


def printed_names(markup: str) -> set[str]:
    return {name for expression in expressions(markup) for name in names_in(expression)}


def substituted(markup: str, change: Callable[[str], str], known: Collection[str] | None = None) -> str:
    """`markup` with each expression changed. A formula with none of the `known` names is text, such as a bit shift."""

    def one(found: re.Match[str]) -> str:
        names = names_in(found[1])
        is_text = not names or not (known is None or is_name(found[1]) or names.intersection(known))
        return found[0] if is_text else change(found[1])

    return BRACKETED.sub(one, markup)
