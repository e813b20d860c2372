import json
import re
import shlex
import statistics
import sys
import tomllib

import pytest

from mlexam import MlexamError, authoring
from mlexam.checks.suite import CHECKS
from mlexam.templates import catalogue
from tests.own.lecturing import ROOT, SatExam, example, examples, planned
from tests.support import run, write

PAGE = "writing-templates.md"
(CODE,) = examples(PAGE, "python")
EXAM = example(PAGE, "template_files")


def forget_templates():
    catalogue.unchecked_templates_in_file.cache_clear()
    catalogue._plug_ins.cache_clear()
    sys.modules.pop("z_score", None)


@pytest.fixture(autouse=True)
def fresh():
    yield
    forget_templates()


@pytest.fixture
def file(tmp_path):
    return write(tmp_path / "z_score.py", CODE)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The tutorial's template as pip would leave it, with the entry point that the docs give."""
    ((group, entries),) = tomllib.loads(example(PAGE, "entry-points"))["project"]["entry-points"].items()
    lines = "".join(f"{name} = {target}\n" for name, target in entries.items())
    write(tmp_path / "site/z_score-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: z-score\nVersion: 1\n")
    write(tmp_path / "site/z_score-1.dist-info/entry_points.txt", f"[{group}]\n{lines}")
    module = write(tmp_path / "site/z_score.py", CODE)
    monkeypatch.syspath_prepend(module.parent)
    forget_templates()
    return module


def with_a_wrong_mean(sat):
    given = json.loads((sat.folder / "exam.json").read_text(encoding="utf-8"))["variants"]["001"][0]["given"]
    sigma = statistics.pstdev(given["values"], mu=40)
    return {"1a": "40", "1b": f"{sigma:.3f}", "1c": f"{(given['x'] - 40) / sigma:.3f}"}


def statuses(student):
    return [mark.status for mark in student.parts.values()]


def test_the_tutorial_runs_as_written(file, monkeypatch):
    assert len(CODE.splitlines()) <= 35
    monkeypatch.chdir(write(file.with_name("exam.toml"), EXAM).parent)
    for command in examples(PAGE, "sh")[0].splitlines():
        arguments = shlex.split(command)[1:]
        result = run(*arguments, *["--jobs", 1] * (arguments[0] in ("generate", "grade")))
        assert result.exit_code == 0, result.output
    assert "9 correct" in result.output


def test_the_reference_is_complete():
    page = (ROOT / "docs" / PAGE).read_text(encoding="utf-8")
    assert [name for name in authoring.__all__ if not re.search(rf"`{name}\b", page)] == []
    assert [name for name in CHECKS if f"| {name} |" not in page] == []


def test_grading_runs_the_file_only_when_it_is_named(file):
    write(file, CODE + "\nimport pathlib\npathlib.Path(__file__).with_name('ran').touch()\n")
    sat, trace = SatExam.of(file.parent, EXAM), file.with_name("ran")
    trace.unlink()
    forget_templates()
    assert statuses(sat.mark(with_a_wrong_mean(sat))) == ["wrong", "review", "review"]
    assert not trace.exists()
    named = sat.mark(with_a_wrong_mean(sat), template_files=[file])
    assert statuses(named) == ["wrong", "follow_through", "follow_through"]
    assert trace.exists()


def test_changed_code_does_not_change_the_keys(file):
    sat = SatExam.of(file.parent, EXAM)
    write(file, CODE.replace("mu = mean(values)", "mu = mean(values) + 1"))
    forget_templates()
    assert sat.key_totals(template_files=[file]) == {(3, 3)}
    assert statuses(sat.mark(with_a_wrong_mean(sat), template_files=[file]))[1:] == ["review", "review"]


def test_dividing_by_a_students_zero_does_not_stop_the_marking(file):
    student = SatExam.of(file.parent, EXAM).mark({"1a": "40", "1b": "0", "1c": "77"}, template_files=[file])
    assert statuses(student) == ["wrong", "wrong", "review"]


def test_a_file_may_postpone_its_annotations(file):
    write(file, "from __future__ import annotations\n" + CODE)
    assert SatExam.of(file.parent, EXAM).key_totals(template_files=[file]) == {(3, 3)}


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (CODE.replace("def sigma(values, mu)", "def sigma(values, muu)"), r"z_score.py, line \d+.*Did you mean 'mu'"),
        (CODE + "def", r"z_score.py.*SyntaxError.*line \d+"),
        ("x = 1", "defines no Template"),
        (CODE.replace('"z-score"', '"z-scores"'), "no template 'z-score'. Did you mean 'z-scores'"),
    ],
    ids=["argument", "syntax", "empty", "id"],
)
def test_a_fault_in_the_file_is_named(file, code, message):
    write(file, code)
    with pytest.raises(MlexamError, match=message):
        planned(file.parent, EXAM)


def test_two_files_cannot_define_one_id(file):
    write(file.with_name("copy.py"), CODE)
    with pytest.raises(MlexamError, match="both define a template 'z-score'"):
        planned(file.parent, EXAM.replace('"]', '", "copy.py"]'))


def test_a_plug_in_is_listed_and_marks_with_follow_through(installed, tmp_path):
    assert re.search(r"plug-ins\s+z-score\s+Standard score", run("templates", "plug-ins").stdout)
    sat = SatExam.of(tmp_path, '[[question]]\ntemplate = "z-score"')
    assert statuses(sat.mark(with_a_wrong_mean(sat))) == ["wrong", "follow_through", "follow_through"]


def test_a_broken_plug_in_harms_only_those_who_use_it(installed, tmp_path):
    write(installed, "raise RuntimeError('needs a licence')")
    assert planned(tmp_path, '[[question]]\ntemplate = "least-squares"').questions
    listing = run("templates")
    assert (listing.exit_code, "least-squares" in listing.stdout) == (0, True)
    assert "needs a licence" in listing.stderr
    with pytest.raises(MlexamError, match=r"plug-in 'z-score'.*needs a licence"):
        planned(tmp_path, '[[question]]\ntemplate = "z-score"')
