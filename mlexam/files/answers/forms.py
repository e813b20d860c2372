"""Text forms: a `student:` line, then a line such as `1a: 0.85` for each part."""

import re
from dataclasses import dataclass, field

from mlexam.files.answers.labels import Labels
from mlexam.files.answers.lettered_lines import BULLETS, with_whole_labels
from mlexam.files.answers.script import Draft, Script
from mlexam.files.answers.times import finish
from mlexam.files.headings import IDENTIFYING, Role, named_role, role_of

_FIELD = re.compile(r"([^:：=\t]{1,60})[:：=\t](.*)")
_BARE_ID = re.compile(r"(\D{2,60}?)[ ,;]+(\w{0,3}\d{4,})")
_BOLD = re.compile(r"^(\s*)\*\*(\w[^*]{0,60})\*\*")
_AFTER_LABEL = re.compile(r"\.?\s?(?:\([^()]*\)\s?)?[:：=](.*)")
_DASHES = "-–—"


@dataclass
class _Entry:
    """A line that names a field or a part, with the lines that continue it. An unknown part has no `key`."""

    number: int
    key: Role | str | None
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def form_start(text: str, labels: Labels) -> int | None:
    """The position of the first line such as `1a: 0.85`."""
    for line in re.finditer(r".+", text):
        if (entry := _proper_part(0, line[0], labels)) and entry.key:
            return line.start()
    return None


def has_loose_parts(text: str, labels: Labels) -> bool:
    """Whether some line is such as `1a) 0.85`, as in answers typed without the form."""
    return any(_loose_part(0, line.strip(), labels, set()) for _, line in _lines(text, labels))


def read_forms(text: str, source: str, labels: Labels, notices: list[str]) -> list[Script]:
    """One file may hold the forms of several students, each beginning with its `student:` line."""
    drafts = [Draft(source, "", notices)]
    for entry in _entries(text, labels):
        draft = drafts[-1]
        if isinstance(entry.key, Role):
            if entry.key in draft.fields and draft.answers and entry.key in IDENTIFYING:
                drafts.append(draft := Draft(source, f"line {entry.number}", notices))
            draft.note(entry.key, entry.text)
        elif entry.key:
            draft.answer(entry.key, entry.text if entry.text.strip("_") else "")
        else:
            notices.append(
                f"{source}, line {entry.number}: '{entry.text[:60]}' is not for a part of this exam "
                f"({labels.examples}), and was not read."
            )
    return finish(drafts)


def _entries(text: str, labels: Labels) -> list[_Entry]:
    lines = _lines(text, labels)
    proper = {number: entry for number, line in lines if (entry := _proper_part(number, line, labels))}
    taken = {entry.key for entry in proper.values()}
    entries: list[_Entry] = []
    for number, line in lines:
        in_answer = bool(entries) and not isinstance(entries[-1].key, Role)
        entry = proper.get(number) or _field(number, line.strip(), in_answer)
        if entry := entry or _loose_part(number, line.strip(), labels, taken):
            entries.append(entry)
        elif in_answer or (entries and entries[-1].key in IDENTIFYING and not entries[-1].text):
            entries[-1].lines.append(line)
    return entries


def _lines(text: str, labels: Labels) -> list[tuple[int, str]]:
    """The numbered lines that say something, each part with its whole label."""
    lines = [(number, _BOLD.sub(r"\1\2", line.rstrip())) for number, line in enumerate(text.split("\n"), 1)]
    return with_whole_labels(lines, labels)


def _proper_part(number: int, line: str, labels: Labels) -> _Entry | None:
    """`1a: 0.85`, as the form has it."""
    mention = labels.mention(line.lstrip(BULLETS))
    found = mention and not mention.is_bare_number and _AFTER_LABEL.fullmatch(mention.rest)
    if not mention or not found:
        return None
    if mention.label:
        return _Entry(number, mention.label, [found[1]])
    # "2x = 4" is a line of working, and "9z:" a part of some other exam.
    return None if mention.rest.startswith("=") else _Entry(number, None, [line])


def _loose_part(number: int, line: str, labels: Labels, taken: set[Role | str | None]) -> _Entry | None:
    """`1a) 0.85` or `3: yes`. Where that part has a proper line, this one belongs to a long answer."""
    mention = labels.mention(line)
    if not mention or not mention.label or mention.label in taken:
        return None
    if mention.is_bare_number and not re.match(r"\d+ ?(:|\)|\.\s)", line):
        return None
    head = line.removesuffix(mention.rest)
    if mention.rest.startswith(tuple(_DASHES)) and head.rstrip()[-1].isalnum():
        return _Entry(number, mention.label, [_after_dash(head, mention.rest)])
    return _Entry(number, mention.label, [re.sub(r"^([:,;]|\.(?!\d))", "", mention.rest)])


def _after_dash(label: str, rest: str) -> str:
    """The dash sets the answer off in `1a - 0.5`, and is its sign in `1a -0.5`. `1a-0.5` may be either."""
    if rest[1:2].isspace():
        return rest[1:]
    if label[-1].isspace() or not rest.strip(_DASHES):
        return rest
    return f"{rest} or {rest[1:]}"  # No kind reads a hedge, so it goes to review.


def _field(number: int, line: str, in_answer: bool) -> _Entry | None:
    """`student: 0012345`. Within a long answer, fewer words are taken for the name of a field."""
    found = _FIELD.fullmatch(line)
    if not found:
        bare = None if in_answer else _BARE_ID.fullmatch(line)
        return _Entry(number, role, [bare[2]]) if bare and (role := role_of(bare[1])) in IDENTIFYING else None
    role = named_role(found[1]) if in_answer else role_of(found[1])
    if role is None or (in_answer and role not in (Role.STUDENT, Role.STUDENT_ID, Role.PAPER)):
        return None
    return _Entry(number, role, [found[2]])
