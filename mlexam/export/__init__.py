"""Exams as pools of questions for Moodle and Canvas.

`pools` deals the variants, and `fields` turns what each answer earns into what a platform can check. `moodle` and
`canvas` each write those out as a `Target`. To add a platform, write another, and list it in `run`.
"""

from mlexam.export.run import Exported, Pool, export_quiz

__all__ = ["Exported", "Pool", "export_quiz"]
