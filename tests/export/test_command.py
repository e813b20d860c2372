import pytest

from mlexam.errors import MlexamError
from mlexam.export import pools
from mlexam.frozen.store import load_exam
from mlexam.generator.generate import generate
from tests.export.exams import THEORY, exported
from tests.support import HEAD, SCREENING, digests, questions, run, write


def test_the_command_says_what_to_do_next(tmp_path):
    exam = write(tmp_path / "exam.toml", HEAD + SCREENING)
    result = run("export", exam, "--to", "moodle", "--count", 3, "--out", tmp_path / "new" / "week1.xml")
    assert result.exit_code == 0
    assert f"mlexam grade {tmp_path / 'new' / 'week1-exam'}" in result.stdout and "1 variant, mark 8" in result.stdout
    assert "follow-through" in result.stderr
    assert set(digests(tmp_path / "new")) == {"week1.xml", "week1-exam/exam.json"}
    assert "830174655209113" not in (tmp_path / "new" / "week1.xml").read_text(encoding="utf-8")


@pytest.mark.parametrize("to", ["moodle", "canvas"])
def test_any_number_of_jobs_gives_the_same_bytes(tmp_path, monkeypatch, to):
    monkeypatch.setattr(pools, "VARIANTS_PER_JOB", 1)
    monkeypatch.setattr(pools, "BATCH_SIZE", 2)
    for jobs in (1, 2):
        exported(tmp_path / str(jobs), THEORY + questions("five-number-summary"), to, count=3, jobs=jobs)
    assert digests(tmp_path / "1") == digests(tmp_path / "2")


def test_without_a_seed_both_platforms_and_a_second_run_share_one(tmp_path):
    made = exported(tmp_path, THEORY, count=3, head="")
    before = digests(tmp_path)
    exported(tmp_path, THEORY, count=3, head="")
    exported(tmp_path, THEORY, "canvas", count=2, head="")
    assert before.items() <= digests(tmp_path).items() and len(load_exam(made.folder).variants) == 3


@pytest.mark.parametrize(
    ("changed", "count", "message"), [(SCREENING, 2, "earlier export"), (THEORY, 3, "quiz.xml exists")]
)
def test_an_earlier_export_is_replaced_only_by_force(tmp_path, changed, count, message):
    made = exported(tmp_path, THEORY, count=2)
    before = made.file.read_bytes(), digests(made.folder)
    with pytest.raises(MlexamError, match=message):
        exported(tmp_path, changed, count=count)
    assert (made.file.read_bytes(), digests(made.folder)) == before
    forced = exported(tmp_path, changed, count=count, force=True)
    assert made.file.read_bytes() != before[0]
    assert any("To mark the earlier quiz" in notice for notice in forced.notices) == (changed != THEORY)


def test_a_frozen_exam_with_other_data_is_not_replaced_silently(tmp_path):
    path = exported(tmp_path, SCREENING).folder / "exam.json"
    write(path, path.read_text(encoding="utf-8").replace('"tp":40', '"tp":41'))
    with pytest.raises(MlexamError, match="earlier export"):
        exported(tmp_path, SCREENING, "canvas")


def test_an_exam_on_paper_is_never_replaced(tmp_path):
    generate(write(tmp_path / "quiz.toml", HEAD + SCREENING), tmp_path / "quiz-exam", count=1, pdf=False)
    with pytest.raises(MlexamError, match="on paper"):
        exported(tmp_path, SCREENING, force=True)


@pytest.mark.parametrize(
    ("out", "count", "message"),
    [("exam.toml", 1, "is the exam file"), (".", 1, "is a folder"), ("q.xml", 10**6, "from 1 to")],
)
def test_refusals(tmp_path, out, count, message):
    exam = write(tmp_path / "exam.toml", HEAD + SCREENING)
    result = run("export", exam, "--to", "moodle", "--count", count, "--out", tmp_path / out, "--force")
    assert result.exit_code == 1 and message in result.stderr
    assert list(tmp_path.iterdir()) == [exam]


def test_what_only_the_quiz_can_hold_is_named(tmp_path):
    head = HEAD + 'duration = 30\n[[section]]\ntitle = "B"\nchoose = 1\n'
    notices = exported(tmp_path, (SCREENING + 'section = "B"\n') * 2, head=head).notices
    assert any("duration" in notice for notice in notices)
    assert any(notice.startswith("questions 1, 2") and "best 1" in notice for notice in notices)
