"""The fixed words on a sheet, which a lecturer can replace to set an exam in another language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

_FIELD = re.compile(r"\{(\w+)\}")


def fields_of(phrase: str) -> list[str]:
    return _FIELD.findall(phrase)


@dataclass(frozen=True)
class Language:
    """A lecturer's replacements for fixed words, by key, and the decimal mark that is printed."""

    words: Mapping[str, str] = field(default_factory=dict, hash=False)
    decimal_mark: str = "."

    def say(self, defaults: Mapping[str, str], key: str, /, **fields: object) -> str:
        """The phrase for `key` with each `{field}` filled in. Not `str.format`: the phrase may be a user's."""
        phrase = self.words.get(key, defaults[key])
        return _FIELD.sub(lambda found: str(fields.get(found[1], found[0])), phrase) if fields else phrase

    @property
    def separator(self) -> str:
        """What stands between the numbers of a list."""
        return "; " if self.decimal_mark == "," else ", "


ENGLISH = Language()
