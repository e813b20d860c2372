"""The errors that a user can act on. The command line prints them without a traceback."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from traceback import extract_tb


class MlexamError(Exception):
    """A refusal. The message names the file or setting, the place and the remedy."""


class IllPosed(MlexamError):
    """The data of a problem is malformed, or has no single answer."""


class TemplateError(MlexamError):
    """A template is written wrongly."""


class StepFault(TemplateError):
    """A step's code failed for a reason other than arithmetic or ill-posed data. The message names the line."""


NO_RESULT = (ArithmeticError, IllPosed)
"""How a sound step says that it has no result for the values that it was given."""


class Unreadable(MlexamError):
    """A typed answer has no single reading, so a person must look. The message gives the cause."""


def described(error: Exception) -> str:
    """An unforeseen error with its line. An author needs the line in their template more than one in the engine."""
    frames = [(Path(frame.filename), frame.lineno) for frame in extract_tb(error.__traceback__)]
    engine = Path(__file__).parent
    own = (
        at for at in reversed(frames) if at[0].is_relative_to(engine / "templates") or not _is_library(at[0], engine)
    )
    path, line = next(own, frames[-1])
    return f"{type(error).__name__}: {error} ({path.name}, line {line})"


def _is_library(path: Path, engine: Path) -> bool:
    return path.is_relative_to(engine) or path.is_relative_to(Path(os.__file__).parent) or "site-packages" in path.parts


def suggestion(word: str, valid: Iterable[str]) -> str:
    """A sentence that names the valid word nearest to `word`, or lists the valid ones."""
    by_folded = {name.casefold(): name for name in valid}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    names = list(by_folded.values())
    if not names:
        return "There is none to choose from."
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else '.'}"
