"""Giving each script to its student."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from mlexam.files.answers.attempts import merge
from mlexam.files.answers.script import Script
from mlexam.files.identity import E_NOTATION_REMEDY, Directory, is_e_notation


@dataclass(frozen=True)
class Matched:
    """Every script that was given is part of one in `scripts`, or is `unmatched` or `superseded`.

    `scripts` is keyed by the students' true ids, in the order of the class list. An absent student has none.
    """

    scripts: dict[str, Script]
    unmatched: list[Script]
    superseded: list[Script]
    notices: list[str]


def match_students(scripts: Iterable[Script], known: Mapping[str, Iterable[str]]) -> Matched:
    """`known` maps each student's id to their aliases: e-mail address, user name, Canvas's id, name."""
    directory = Directory(known)
    notices: list[str] = []
    owned = [(script, _owner(script, directory, notices)) for script in scripts]
    rivals = [_rival(script, student, directory) if student else None for script, student in owned]
    undisputed = {student for (_, student), rival in zip(owned, rivals, strict=True) if not rival}
    by_student = defaultdict(list)
    unmatched = []
    for (script, student), rival in zip(owned, rivals, strict=True):
        # A mistyped id must not displace the script of the student whom it happens to name.
        is_held = bool(rival) and student in undisputed
        if rival:
            outcome = "It was not marked" if is_held else f"It was marked as that of '{student}'"
            notices.append(f"{script.where} gives the id '{student}' but came from '{rival}'. {outcome}. Check the id.")
        if student is None or is_held:
            unmatched.append(script)
        else:
            by_student[student].append(replace(script, student=student))
    merged, superseded = {}, []
    for student in filter(by_student.__contains__, known):
        merged[student], set_aside = merge(by_student[student], notices)
        superseded += set_aside
    notices += (f"'{student}' handed in late: {script.where}." for student, script in merged.items() if script.late)
    return Matched(merged, unmatched, superseded, notices)


def _owner(script: Script, directory: Directory, notices: list[str]) -> str | None:
    written = script.student
    if not written:
        return None  # reported when it was read
    match = directory.find(written)
    if match.student:
        if match.repaired:
            notices.append(
                f"{script.where}: '{written}' was taken as '{match.student}', the only id with those digits. "
                "Spreadsheets drop leading zeros unless the column is formatted as text."
            )
        elif written == script.name and written != match.student:
            notices.append(f"{script.where} has no student id. By the name '{written}', it is '{match.student}'.")
        elif match.by_name or (written.isdecimal() and written != match.student):
            notices.append(f"{script.where}: '{written}' is no student's id, but it seems to mean '{match.student}'.")
        return match.student
    others = _named_by_aliases(script, directory)
    if len(others) == 1:
        [(student, alias)] = others.items()
        notices.append(f"{script.where}: '{written}' is no student's id, but '{alias}' shows that this is '{student}'.")
        return student
    if is_e_notation(written):
        problem = E_NOTATION_REMEDY
    elif match.students:
        problem = f"could be any of {', '.join(match.students[:5])}. Write the id in full."
    else:
        hint = directory.find(script.name).student
        problem = "is an unknown student. Correct the id" + (f": the name is that of '{hint}'." if hint else ".")
    notices.append(f"{script.where}: '{written[:80]}' {problem} The script was not marked.")
    return None


def _named_by_aliases(script: Script, directory: Directory) -> dict[str, str]:
    matches = ((directory.find(alias), alias) for alias in script.aliases)
    return {match.student: alias for match, alias in matches if match.student and not match.repaired}


def _rival(script: Script, student: str, directory: Directory) -> str | None:
    """Another student, if the script's other identifiers point to them and none points to `student`."""
    others = _named_by_aliases(script, directory)
    return None if student in others else next(iter(others), None)
