import json

import pytest

import mlexam
from tests.own.lecturing import ROOT
from tests.support import run


def listed(*arguments):
    return json.loads(run("templates", *arguments, "--json").stdout)


def test_the_gallery_is_current():
    page = (ROOT / "docs/templates.md").read_text(encoding="utf-8")
    assert page == run("templates", "--gallery").stdout, "run: mlexam templates --gallery > docs/templates.md"
    assert "<<" not in page
    assert "<%" not in page


def test_families_are_listed_by_topic():
    assert [family["id"] for family in listed()] == mlexam.template_ids()
    assert {family["topic"] for family in listed("clustering")} == {"clustering"}
    assert run("templates", "reinforcement").stdout.split()[:2] == ["reinforcement", "q-learning"]


def test_a_family_shows_its_options_data_and_parts():
    family = listed("least-squares")
    size = {"name": "size", "values": "whole number from 4 up to 10", "default": "5", "required": False}
    assert size in family["options"]
    assert {"x", "y"} == {field["name"] for field in family["given"] if field["required"]}
    asked = {part["id"]: part["default"] for part in family["parts"]}
    assert (asked["slope"], asked["mean_x"]) == (True, False)
    assert "* slope" in run("templates", "least-squares").stdout


def test_the_bank_is_listed_and_a_question_shows_its_key():
    assert {question["topic"] for question in listed("--bank", "Neural networks")} == {"neural-networks"}
    assert len(listed("--bank")) >= 150
    assert run("templates", "--bank", "name-epoch").stdout.endswith("Answer: epoch\n")
    assert listed("--bank", "name-epoch")["accept"][0] == "epoch"


def test_the_words_are_listed():
    assert listed("--words")["question"] == "Question {number}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["id4"], "Did you mean 'id3'"),
        (["--bank", "svn"], "Did you mean 'svm'"),
        (["--bank", "name-epoc"], "Did you mean 'name-epoch'"),
        (["missing.py"], "no such template file"),
        (["--gallery", "id3"], "goes alone"),
        (["--words", "--bank"], "goes alone"),
    ],
)
def test_a_wrong_name_is_refused(arguments, message):
    result = run("templates", *arguments)
    assert result.exit_code != 0
    assert message in result.stderr
