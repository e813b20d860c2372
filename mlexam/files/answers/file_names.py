"""What the name of a file says about whose it is."""

import re
from dataclasses import replace

from mlexam.files.answers.script import Script

# Moodle's number counts the participants of one assignment, and is no student id.
_MOODLE = re.compile(r"([^/_]+)_\d+_assignsubmission_(?:file|onlinetext)_?")
_CANVAS = re.compile(r"[^\d_]+(?:_LATE|_late)?_(\d+)_(?:\d+_|text$)")
_NUMBER = re.compile(r"(?<![^\W_])[A-Za-z]{0,3}\d{5,}(?![^\W_])")


def with_owner(script: Script, name: str) -> Script:
    """`script`, completed from its file's path within a folder or archive. An id in the content comes first."""
    *folders, file_name = name.split("/")
    stem = file_name.rpartition(".")[0] or file_name
    uploader = []
    found = (pattern.match(part) for part in (*folders, stem) for pattern in (_MOODLE, _CANVAS))
    if platform := next(filter(None, found), None):
        uploader, stem = [platform[1]], stem.removeprefix(platform[0])
    if script.student and script.student != script.name:
        return replace(script, aliases=(*script.aliases, *uploader))
    hints = (*_NUMBER.findall(stem), *uploader, script.student, stem, *folders[-1:])
    student, *aliases = dict.fromkeys(filter(None, hints))
    return replace(script, student=student, aliases=tuple(aliases))
