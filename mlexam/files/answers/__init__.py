"""Students' answers, from the files that people really have.

`read_scripts` reads files, folders and archives. `match_students` then gives each student at most one script.
"""

from mlexam.files.answers.matching import Matched, match_students
from mlexam.files.answers.script import Script, Scripts
from mlexam.files.answers.sources import read_scripts

__all__ = ["Matched", "Script", "Scripts", "match_students", "read_scripts"]
