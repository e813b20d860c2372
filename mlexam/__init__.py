"""Exams and exercises for machine learning and statistics, with an automatic grader.

The names here and in `mlexam.authoring` are the public interface. Every other module may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mlexam.errors import MlexamError

if TYPE_CHECKING:
    from mlexam.checks.suite import CheckReport, check
    from mlexam.export.run import Exported, export_quiz
    from mlexam.generator.generate import Generated, generate
    from mlexam.generator.previewing import Preview, preview
    from mlexam.grader.course_totals import StudentTotal, Totals, totals
    from mlexam.grader.grade import grade
    from mlexam.grader.marks import Marks, PartMark, StudentMarks
    from mlexam.practice.output import PracticeSet, practice_set
    from mlexam.practice.personal import PersonalSets, personal_sets
    from mlexam.scan import ScanReport, scan_sheets
    from mlexam.solving import Solution, solve
    from mlexam.templates.catalogue import find_template, template_ids

__all__ = [
    "CheckReport",
    "Exported",
    "Generated",
    "Marks",
    "MlexamError",
    "PartMark",
    "PersonalSets",
    "PracticeSet",
    "Preview",
    "ScanReport",
    "Solution",
    "StudentMarks",
    "StudentTotal",
    "Totals",
    "check",
    "export_quiz",
    "find_template",
    "generate",
    "grade",
    "personal_sets",
    "practice_set",
    "preview",
    "scan_sheets",
    "solve",
    "template_ids",
    "totals",
]

_HOMES = {
    "checks.suite": ("CheckReport", "check"),
    "export.run": ("Exported", "export_quiz"),
    "generator.generate": ("Generated", "generate"),
    "generator.previewing": ("Preview", "preview"),
    "grader.course_totals": ("StudentTotal", "Totals", "totals"),
    "grader.grade": ("grade",),
    "grader.marks": ("Marks", "PartMark", "StudentMarks"),
    "practice.output": ("PracticeSet", "practice_set"),
    "practice.personal": ("PersonalSets", "personal_sets"),
    "scan": ("ScanReport", "scan_sheets"),
    "solving": ("Solution", "solve"),
    "templates.catalogue": ("find_template", "template_ids"),
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `mlexam --help` need not load SymPy.
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"mlexam.{module}"), name)
    raise AttributeError(f"module 'mlexam' has no attribute '{name}'")
