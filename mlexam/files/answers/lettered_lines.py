"""Forms that name a question once, and then its parts by their letters alone."""

import re

from mlexam.files.answers.labels import Labels

BULLETS = " \t\xa0-*•>"

_LETTERED = re.compile(r"[\s\-*•]*(?:part )?\(?([a-z])(?:\)[.:]?|:|\.(?=\s|$))(.*)", re.IGNORECASE)
_WORDED_HEADING = re.compile(r"[^\W\d]+\W{0,3}\d+(?: ?[-–:.()\[].*)?")
_NAMED_WITHIN = re.compile(r"\b(?:q|question|task|problem|exercise) ?\d+", re.IGNORECASE)
_BRACKETED_TWICE = re.compile(r"^\s*(\d+)\) ?\(?(?=[a-z]\))")
_CHOICE = re.compile(r"\s*((?:Q|Question )?\d+)[.)]?\s+([A-Za-z]{1,2})")
_RULED_LINE = re.compile(r"\s*([-=*])\1{3,}")


def with_whole_labels(lines: list[tuple[int, str]], labels: Labels) -> list[tuple[int, str]]:
    """`lines` without comments and headings, and with `1b: 0.7` for a `b) 0.7` that follows 1a or "Question 1"."""
    lines = [(number, _BRACKETED_TWICE.sub(r"\1", line)) for number, line in lines if not _RULED_LINE.fullmatch(line)]
    lines = _with_choices(lines, labels)
    # A list within a long answer has letters too, so a part that is named in full is never taken from one.
    named = {labels.heading(line.lstrip(BULLETS)) for _, line in lines}
    filled = [line for _, line in lines if line and not _is_comment(line)]
    position, question, latest, whole = 0, None, "", []
    for number, line in lines:
        position += bool(line) and not _is_comment(line)
        text = line.strip("#* \t")
        above, below = (filled[at] if 0 <= at < len(filled) else "" for at in (position - 2, position))
        if heading := _heading(text, above, below, labels):
            opens = _opens(text, heading, below, named, labels)
            # Without one of its parts below it, "2. ..." may as well be a step of the working.
            question, latest = heading if opens or text[0].isalpha() else None, ""
            if opens and not labels.heading(text):
                continue
        elif _is_comment(line):
            continue
        elif label := labels.heading(line.lstrip(BULLETS)):
            question, latest = re.sub(r"\D", "", label), label
        elif question and (lettered := _LETTERED.fullmatch(line)):
            label = labels.exactly(question + lettered[1])
            if label and label not in named and label > latest:
                line, latest = f"{label}:{lettered[2]}", label
            else:
                question = None
        if not _is_comment(line):
            whole.append((number, line))
    return whole


def _with_choices(lines: list[tuple[int, str]], labels: Labels) -> list[tuple[int, str]]:
    """For a question of one part, "3. A" gives a choice, and not the label 3a."""
    named = {labels.heading(line.lstrip(BULLETS)) for _, line in lines if not _CHOICE.fullmatch(line)}

    def whole(line: str) -> str:
        label = (found := _CHOICE.fullmatch(line)) and labels.exactly(found[1])
        return f"{label}: {found[2]}" if found and label and label not in named else line

    return [(number, whole(line)) for number, line in lines]


def _heading(text: str, above: str, below: str, labels: Labels) -> str | None:
    """The question that `text` may be the heading of."""
    if not _LETTERED.fullmatch(below):
        return None if text.isdecimal() else labels.question(text)
    if text.isdecimal():
        # Under a label with nothing after it, a number is the answer.
        is_answer = above.endswith((":", "=")) or ((part := _LETTERED.fullmatch(above)) and not part[2].strip())
        return None if is_answer or labels.exactly(above.lstrip(BULLETS)) else labels.question(text)
    within = None if _LETTERED.fullmatch(text) or labels.mention(text) else _NAMED_WITHIN.search(text)
    return labels.question(within[0] if within else text)


def _opens(text: str, question: str, below: str, named: set[str | None], labels: Labels) -> bool:
    """Whether `text` is a heading over a part of `question`, and not the last line of the answer before."""
    if lettered := _LETTERED.fullmatch(below):
        is_plain_heading = text[0].isalpha() or text.rstrip(".):").isdecimal()
        return (is_plain_heading or lettered[1] in "aA") and question + lettered[1].lower() not in named
    part = labels.heading(below.lstrip(BULLETS)) or ""
    return bool(_WORDED_HEADING.fullmatch(text)) and re.sub(r"\D", "", part) == question


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")
