"""Forms that name a question once, and then its parts by their letters alone."""

import re

from mlexam.files.answers.labels import Labels

BULLETS = " \t\xa0-*•>"

_LETTERED = re.compile(r"\s*(?:part )?\(?([a-z])(?:\)[.:]?|:|\.(?=\s|$))(.*)", re.IGNORECASE)
_WORDED_HEADING = re.compile(r"[^\W\d]+\W{0,3}\d+(?: ?[-–:.()\[].*)?")
_RULED_LINE = re.compile(r"\s*([-=*])\1{3,}")


def with_whole_labels(lines: list[tuple[int, str]], labels: Labels) -> list[tuple[int, str]]:
    """`lines` without comments and headings, and with `1b: 0.7` for a `b) 0.7` that follows 1a or "Question 1"."""
    # A list within a long answer has letters too, so a part that is named in full is never taken from one.
    named = {labels.heading(line.lstrip(BULLETS)) for _, line in lines}
    lines = [(number, line) for number, line in lines if not _RULED_LINE.fullmatch(line)]
    filled = [line for _, line in lines if line and not _is_comment(line)]
    position, question, latest, whole = 0, None, "", []
    for number, line in lines:
        position += bool(line) and not _is_comment(line)
        text = line.strip("#* \t")
        if (heading := labels.question(text)) and not text.isdecimal():
            opens = _opens(text, f"{heading}a", filled[position] if position < len(filled) else "", named, labels)
            # Without its first part below it, "2. ..." may as well be a step of the working.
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


def _opens(text: str, first: str, below: str, named: set[str | None], labels: Labels) -> bool:
    """Whether `text` is a heading over a question's `first` part, and not the last line of the answer before."""
    if lettered := _LETTERED.fullmatch(below):
        return lettered[1] in "aA" and first not in named
    return bool(_WORDED_HEADING.fullmatch(text)) and labels.heading(below.lstrip(BULLETS)) == first


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")
