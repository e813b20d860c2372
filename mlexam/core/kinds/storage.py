"""Kinds as JSON, for the frozen exam."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from mlexam.core.kinds.arrays import Matrix, Vector
from mlexam.core.kinds.base import Kind
from mlexam.core.kinds.choice import Choice, YesNo
from mlexam.core.kinds.number import Count, Number
from mlexam.core.kinds.number_sets import NumberSet, PointSet
from mlexam.core.kinds.sequences import Labels, Ordering
from mlexam.core.kinds.sets import Groups, Implications, Members
from mlexam.core.kinds.text import Open, ShortText
from mlexam.core.kinds.tree import Tree
from mlexam.core.kinds.values import thaw
from mlexam.errors import MlexamError

KINDS: dict[str, type[Kind]] = {
    kind.name: kind
    for kind in (
        *(Number, Count, Vector, Matrix, NumberSet, PointSet),
        *(Choice, YesNo, Labels, Ordering, Members, Groups, Implications, Tree, ShortText, Open),
    )
}


def store_kind(kind: Kind) -> dict[str, Any]:
    """The kind's name under `kind`, and each field that is not at its default."""
    changed = (field.name for field in fields(kind) if getattr(kind, field.name) != field.default)
    return {"kind": kind.name, **{name: thaw(getattr(kind, name)) for name in changed}}


def load_kind(stored: Mapping[str, Any]) -> Kind:
    settings = dict(stored)
    try:
        return KINDS[settings.pop("kind")](**settings)
    except (KeyError, TypeError):
        raise MlexamError(
            f"This version of mlexam does not know the answer kind {dict(stored)}. "
            "Use the version that generated the exam."
        ) from None
