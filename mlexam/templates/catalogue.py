"""Find templates: built in, in installed plug-ins, or in a file that the user names."""

import runpy
import traceback
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from mlexam.core.template import Template
from mlexam.core.wording.writer import check_wording
from mlexam.errors import MlexamError, TemplateError, suggestion

PLUG_IN_GROUP = "mlexam.templates"
PLUG_IN_TOPIC = "plug-ins"
_NOT_TOPICS = {"own", "theory"}


def topics() -> dict[str, list[str]]:
    """The ids of all families, by topic. No template is imported."""
    by_topic: dict[str, list[str]] = {}
    for template_id, path in _built_in().items():
        by_topic.setdefault(path.parent.name.replace("_", "-"), []).append(template_id)
    return by_topic | ({PLUG_IN_TOPIC: sorted(_plug_ins())} if _plug_ins() else {})


def template_ids() -> list[str]:
    return [template_id for ids in topics().values() for template_id in ids]


def find_template(template_id: str) -> Template:
    """A built-in family or an installed plug-in. Letter case, spaces and underscores in the id do not matter."""
    name = template_id.strip().lower().replace("_", "-").replace(" ", "-")
    if path := _built_in().get(name):
        module = import_module(f"{__package__}.{path.parent.name}.{path.stem}")
        return next(template for template in _templates_in(vars(module).values()) if template.id == name)
    if entry := _plug_ins().get(template_id):
        return _load_plug_in(entry)
    raise MlexamError(f"there is no template '{template_id}'. {suggestion(template_id, template_ids())}")


def templates_in_file(path: Path) -> list[Template]:
    """Run a Python file and return the templates that it defines. Call this only for a file that the user named."""
    for template in (templates := unchecked_templates_in_file(path)):
        try:
            check_wording(template)
        except TemplateError as error:
            raise TemplateError(f"{path}: {error}") from None
    return templates


@cache
def unchecked_templates_in_file(path: Path) -> list[Template]:
    """For an exam that has been sat, whose marks must not depend on a misspelling that was never printed."""
    if not path.is_file():
        raise MlexamError(f"{path}: there is no such template file. Check the name and the folder.")
    try:
        namespace = runpy.run_path(str(path), run_name="mlexam_template_file")
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        cause = error if isinstance(error, MlexamError) else f"{type(error).__name__}: {error}"
        raise TemplateError(f"{path}{f', line {lines[-1]}' if lines else ''}: {cause}") from error
    if templates := _templates_in(namespace.values()):
        return templates
    raise TemplateError(f"{path} defines no Template. Assign one to a name at the top level of the file.")


def run_template_files(paths: Iterable[Path | str]) -> None:
    """This registers the answer kinds that they define."""
    for path in paths:
        unchecked_templates_in_file(Path(path))


def _templates_in(values: Iterable[object]) -> list[Template]:
    return list(dict.fromkeys(value for value in values if isinstance(value, Template)))


def _load_plug_in(entry: EntryPoint) -> Template:
    try:
        template = entry.load()
    except Exception as error:
        raise TemplateError(f"the plug-in '{entry.name}' ({entry.value}) failed to load: {error}") from error
    if not isinstance(template, Template) or template.id != entry.name:
        raise TemplateError(f"the plug-in {entry.value} must be a Template with the id '{entry.name}'.")
    return template


@cache
def _built_in() -> dict[str, Path]:
    files = sorted(Path(__file__).parent.glob("*/[!_.]*.py"))
    return {path.stem.replace("_", "-"): path for path in files if path.parent.name not in _NOT_TOPICS}


@cache
def _plug_ins() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=PLUG_IN_GROUP) if entry.name not in _built_in()}
