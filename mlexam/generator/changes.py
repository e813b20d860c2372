"""Whether generating again would change papers that were already made."""

from collections.abc import Iterator, Sequence

from mlexam.frozen.model import FrozenExam, Paper, Question, Record

# These follow the installed code, and the grader checks them. They are not what the lecturer asked for.
_DERIVED = {"probes", "probe_given"}
_FIELD_NAMES = {"variant": "version", "details": "room or seat", "large_print": "large print"}


def changes(earlier: FrozenExam, planned: FrozenExam, papers: Sequence[Paper]) -> Iterator[str]:
    """In words, each way in which `planned` and its `papers` depart from `earlier`. New papers are no change."""
    if planned.seed != earlier.seed:
        yield "the seed"
    yield from (f"the setting '{name}'" for name in _differences(earlier.front, planned.front))
    if planned.sections != earlier.sections:
        yield "the sections"
    if len(planned.questions) != len(earlier.questions):
        yield "the number of questions"
    for old, new in zip(earlier.questions, planned.questions, strict=False):
        if fields := _question_differences(old, new):
            yield f"question {new.number} ({', '.join(fields)})"
    made = {paper.id.casefold(): paper for paper in earlier.papers}
    for paper in papers:
        old_paper = made.get(paper.id.casefold(), paper)
        if fields := [_FIELD_NAMES.get(name, name) for name in _differences(old_paper, paper) if name != "aliases"]:
            yield f"paper {paper.id} ({', '.join(fields)})"


def _question_differences(old: Question, new: Question) -> list[str]:
    return [name for name in _differences(old, new) if name not in _DERIVED]


def _differences(old: Record, new: Record) -> list[str]:
    before, after = old.model_dump(mode="json"), new.model_dump(mode="json")
    return [name for name in before if before[name] != after[name]]
