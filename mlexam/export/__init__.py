"""Exams as pools of questions for Moodle and Canvas.

`pools` deals the variants. `outcomes` finds each part's right and mistaken values, and `fields` turns them into what a
platform can check. `moodle` and `canvas` write those out, and `losses` says what they cannot express.
"""

from mlexam.export.run import Exported, Pool, export_quiz

__all__ = ["Exported", "Pool", "export_quiz"]
