"""What the name of a file says about whose it is."""

import re
from dataclasses import replace

from mlexam.files.answers.script import Script
from mlexam.files.headings import Role
from mlexam.files.identity import as_identifier

# Moodle's number counts the participants of one assignment, and is no student id.
_MOODLE = re.compile(r"([^/_]+)_\d+_assignsubmission_(?:file|onlinetext)_?")
_CANVAS = re.compile(r"([^\W\d_][^_]*)(?:_LATE|_late)?_([1-9]\d*)_(?:\d+_|text$)")
_NUMBER = re.compile(r"(?<![^\W_])[A-Za-z]{0,3}\d{5,}(?![^\W_])")


def with_owner(script: Script, name: str) -> Script:
    """`script`, completed from its file's path within a folder or archive. An id in the content comes first."""
    *folders, file_name = name.split("/")
    stem = file_name.rpartition(".")[0] or file_name
    uploader = []
    found = (pattern.match(part) for part in (*folders, stem) for pattern in (_MOODLE, _CANVAS))
    if platform := next(filter(None, found), None):
        stem = stem.removeprefix(platform[0])
        is_moodle = platform.re is _MOODLE
        uploader = [platform[1] if is_moodle else as_identifier(platform[2], Role.CANVAS_ID, platform[1])]
        script = replace(script, late=not is_moodle and "_late_" in platform[0].lower())
    if script.student and script.student != script.name:
        return replace(script, aliases=(*script.aliases, *uploader))
    hints = (*_NUMBER.findall(stem), *uploader, script.student, stem, *folders[-1:])
    student, *aliases = dict.fromkeys(filter(None, hints))
    return replace(script, student=student, aliases=tuple(aliases))
