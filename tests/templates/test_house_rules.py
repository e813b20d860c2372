"""Any built-in family can be copied as the start of a lecturer's own, and can be reworded later."""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest

from mlexam import templates
from mlexam.core.words import released_sentences
from mlexam.templates.catalogue import find_template, template_ids, topics

FILES = sorted(
    path for topic in topics() for path in (Path(templates.__file__).parent / topic.replace("-", "_")).glob("*.py")
)


def test_a_family_is_one_file():
    assert {path.stem.replace("_", "-") for path in FILES if path.stem != "__init__"} == set(template_ids())


def test_families_import_only_public_names_and_solvers():
    private = []
    for path in FILES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                private += [(path.name, name.name) for name in node.names if name.name.startswith("mlexam")]
            elif isinstance(node, ast.ImportFrom) and (node.level or re.match(r"mlexam(?!\.solvers)", node.module)):
                public = import_module(node.module).__all__ if node.module.startswith("mlexam.authoring") else ()
                private += [(path.name, name.name) for name in node.names if name.name not in public]
    assert private == []


def test_no_mistake_has_an_id_that_depends_on_its_place_in_the_file():
    for family in map(find_template, template_ids()):
        numbered = [id for id in family.mistakes if re.sub(r"_\d+$", "", id) in family.mistakes.keys() - {id}]
        assert numbered == [id for id in family.mistakes if not re.fullmatch(r"[a-z]\w+", id)] == [], family.id


@pytest.mark.parametrize("family", [family for family in template_ids() if f"{family}.title" in released_sentences()])
def test_released_mistakes_keep_their_ids(family):
    released = {id for id in released_sentences() if id.startswith(f"{family}.mistake.")}
    assert released
    assert released <= {mistake.name.id for mistake in find_template(family).mistakes.values()}
