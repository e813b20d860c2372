"""The errors that a user can act on. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class MlexamError(Exception):
    """A refusal. The message names the file or setting, the place and the remedy."""


class IllPosed(MlexamError):
    """The data of a problem is malformed, or has no single answer."""


class TemplateError(MlexamError):
    """A template is written wrongly."""


class Unreadable(MlexamError):
    """A typed answer has no single reading, so a person must look. The message gives the cause."""


def suggestion(word: str, valid: Iterable[str]) -> str:
    """A sentence that names the valid word nearest to `word`, or lists the valid ones."""
    by_folded = {name.casefold(): name for name in valid}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    names = list(by_folded.values())
    if not names:
        return "There is none to choose from."
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else '.'}"
