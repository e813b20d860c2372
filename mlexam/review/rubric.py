"""The ticks of a rubric are kept in the reason for a mark, where the student sees them too."""

from collections.abc import Collection, Sequence

_MET, _MISSED = "[x]", "[ ]"


def write_reason(criteria: Sequence[str], met: Collection[int], comment: str) -> str:
    ticks = (_tick(_MET if position in met else _MISSED, criterion) for position, criterion in enumerate(criteria))
    return " ".join((*ticks, comment)).strip()


def read_reason(criteria: Sequence[str], reason: str) -> tuple[set[int], str]:
    """The positions of the criteria that were met, and the comment. A reason written by hand is all comment."""
    met, rest = set(), reason
    for position, criterion in enumerate(criteria):
        if rest.startswith(_tick(_MET, criterion)):
            met.add(position)
        elif not rest.startswith(_tick(_MISSED, criterion)):
            return set(), reason
        rest = rest[len(_tick(_MET, criterion)) :].lstrip()
    return met, rest


def _tick(box: str, criterion: str) -> str:
    return " ".join((box, *criterion.split()))
