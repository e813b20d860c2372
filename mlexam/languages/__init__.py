"""Translations, as gettext catalogues. The context of an entry is a family's id, or the key of a fixed word."""

import io
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from mlexam.core.words import Language, fields_of
from mlexam.errors import MlexamError

if TYPE_CHECKING:
    from babel.messages import Catalog

WORD = "word:"
"""Begins the context of a fixed word."""
SHIPPED = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.po"))}


def read_catalogue(text: str) -> "Catalog":
    # Babel takes a while to load, and most exams are in English.
    from babel.messages.pofile import PoFileError, read_po

    try:
        return read_po(io.StringIO(text), abort_invalid=True)
    except (PoFileError, ValueError) as error:
        raise MlexamError(f"it is not a gettext catalogue: {error}. Open and save it in a translation tool.") from None


def shipped_language(name: str) -> Language:
    """`name` is a code, such as "de", "DE" or "de-AT"."""
    code, codes = name.lower().replace("_", "-").partition("-")[0], ["en", *SHIPPED]
    if code not in codes:
        raise MlexamError(
            f"there is no language '{name}'. Choose from: {', '.join(codes)}. "
            "For another, run `mlexam translate`, and name the .po file that you have filled in."
        )
    return language_of(code)


@lru_cache(maxsize=4)
def language_of(code: str, catalogue: str = "") -> Language:
    """A shipped language, or the one in a lecturer's own `catalogue`. Empty and fuzzy entries stay in English."""
    if not (catalogue or code in SHIPPED):
        return Language()
    from babel.numbers import get_decimal_symbol

    entries = read_catalogue(catalogue or SHIPPED[code].read_text(encoding="utf-8"))
    if entries.locale is None:
        raise MlexamError('its header names no known language. It needs a line such as "Language: fr\\n".')
    words: dict[str, str] = {}
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for entry in entries:
        if entry.context and entry.string and not entry.fuzzy:
            english, own = str(entry.id), " ".join(str(entry.string).split())
            if set(fields_of(own)) != set(fields_of(english)):
                raise MlexamError(f"line {entry.lineno}: the translation of '{english}' must have the same gaps.")
            if entry.context.startswith(WORD):
                words[entry.context.removeprefix(WORD)] = own
            else:
                families[entry.context][english] = own
    mark = "," if get_decimal_symbol(entries.locale) == "," else "."
    return Language(words, mark, code=entries.locale.language, families=dict(families))
