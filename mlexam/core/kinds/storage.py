"""Find a stored kind: built in, in an installed plug-in, or in a template file that has been run."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any

from mlexam.core.kinds.base import KINDS, Kind
from mlexam.core.kinds.named import Named
from mlexam.errors import MlexamError, TemplateError

PLUG_IN_GROUP = "mlexam.kinds"


def load_kind(record: Mapping[str, Any]) -> Kind:
    """The reverse of `Kind.record`."""
    settings = dict(record)
    name, printed = str(settings.pop("kind", "")), settings.pop("printed", {})
    if not (isinstance(printed, dict) and all(isinstance(own, str) for own in printed.values())):
        raise ValueError("the printed names of the options are not a table of texts")
    if name not in KINDS:
        _load_plug_in(name)
    settings = {field: load_kind(value) if isinstance(value, dict) else value for field, value in settings.items()}
    try:
        kind = KINDS[name](**settings)
    except (KeyError, TypeError):
        raise MlexamError(
            f"this mlexam does not know the answer kind {dict(record)}. Upgrade mlexam, or install the plug-in that "
            "adds this kind. If a template file defines it, name that file: --templates FILE.py"
        ) from None
    return kind.renamed(printed) if isinstance(kind, Named) else kind


def _load_plug_in(name: str) -> None:
    for entry in entry_points(group=PLUG_IN_GROUP, name=name):
        try:
            entry.load()
        except Exception as error:  # Importing another package can fail in any way.
            raise TemplateError(f"the plug-in '{name}' ({entry.value}) failed to load: {error}") from error
