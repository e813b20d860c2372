"""A class list typed as lines such as `0012345 Ada King`."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from mlexam.files.identity import is_code, is_email
from mlexam.files.tables import Row, Table

_COUNTER = re.compile(r"^(\d{1,3}[.)]|[-*•])\s+")
_SHORTEST_ID = 5


class _Person(NamedTuple):
    id: str
    name: str
    email: str

    @property
    def shape(self) -> str:
        return "@" if is_email(self.id) else re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", self.id))


def typed_table(source: str, lines: Mapping[int, str]) -> Table | None:
    """Ids and names in their own columns, if most `lines` hold both. They are by number."""
    people = {number: person for number, line in lines.items() if (person := _person(line))}
    if not people or 2 * sum(bool(person.name) for person in people.values()) < len(lines):
        return None
    # A title may hold a course code or a year. Its row gets no id, and so is reported as left out.
    shapes = Counter(person.shape for person in reversed(people.values()))
    first = next(number for number, person in people.items() if shapes[person.shape] > 1 or max(shapes.values()) == 1)
    rows = (
        Row(number, people[number] if number in people and number >= first else ("", line))
        for number, line in lines.items()
        if number >= first or re.search(r"\d", line)
    )
    return Table(source, (Row(0, ("id", "name", "email")), *rows))


def _person(line: str) -> _Person | None:
    pieces = _COUNTER.sub("", line).split()
    bare = [piece.strip("()[]<>:,") for piece in pieces]
    emails = [index for index, piece in enumerate(bare) if is_email(piece)]
    codes = [index for index, piece in enumerate(bare) if is_code(piece) and len(piece) >= _SHORTEST_ID]
    ids = [index for index in codes if index not in emails] or emails
    words = [index for index in range(len(pieces)) if index not in (*ids, *emails)]
    if len(ids) != 1 or len(emails) > 1 or (words and words[0] < ids[0] < words[-1]):
        return None
    name = " ".join(pieces[index] for index in words).strip(" -–:,")
    if ids[0] and name.isupper() and len(name) < _SHORTEST_ID:  # "CS 12345" is one id.
        return None
    return _Person(bare[ids[0]], name, bare[emails[0]] if emails and emails != ids else "")
