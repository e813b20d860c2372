import pytest

from mlexam import MlexamError
from tests.own.lecturing import SatExam, example, planned
from tests.support import write

MINE = '[[question]]\nid = "mine"\nkind = "short"\ntext = "Wie heißt es?"\naccept = "Überanpassung"\n'
FILES = 'question_files = ["week_1.toml"]\n'


def ids(plan):
    return [question.frozen.id for question in plan.questions]


def test_a_draw_by_topic_follows_the_seed_and_the_kinds(tmp_path):
    text = example("own-questions.md", "topic =")
    plans = [planned(tmp_path, text, seed) for seed in ("one", "one", "two", "three")]
    assert ids(plans[0]) == ids(plans[1])
    assert len({tuple(ids(plan)) for plan in plans}) == 3
    for plan in plans:
        named, *drawn = (question.frozen.definition for question in plan.questions)
        assert (named["id"], len(drawn)) == ("zero-gain-split", 3)
        assert all(each["topic"] == "generalisation" and each["kind"] in ("single", "true-false") for each in drawn)


def test_a_draw_repeats_no_question_however_its_id_was_spelt(tmp_path):
    draws = '[[question]]\ntopic = "svm"\nkinds = "single"\ncount = 2\n' * 2
    for seed in "abc":
        assert len(set(ids(planned(tmp_path, draws + '[[question]]\nbank = "SVM larger_C"', seed)))) == 5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_question_file_is_read_however_it_was_saved_and_is_not_needed_to_grade(tmp_path, encoding):
    file = tmp_path / "week_1.toml"
    file.write_bytes(MINE.replace("text", "Text").replace("\n", "\r\n").encode(encoding))
    sat = SatExam.of(tmp_path, FILES + '[[question]]\ntopic = "Week 1"')
    file.unlink()
    assert sat.mark({"1a": "überanpassung"}).points == 1


def test_an_own_question_replaces_the_built_in_one_of_its_id(tmp_path):
    write(tmp_path / "week_1.toml", MINE.replace("mine", "name-epoch"))
    assert SatExam.of(tmp_path, FILES + '[[question]]\nbank = "name-epoch"').keys["001"]["1a"] == "Überanpassung"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (MINE + MINE, "already has this id"),
        (MINE.replace('id = "mine"', ""), "question 1: 'id' is missing"),
        (MINE.replace("accept", "acept"), "question 'mine'.*Did you mean 'accept'"),
        (MINE.replace("es?", r"$\lambda$"), "(?s:line 4.*single quotes)"),
        ("", "has no questions"),
    ],
)
def test_a_fault_in_a_question_file_names_the_file(tmp_path, content, message):
    write(tmp_path / "week_1.toml", content)
    with pytest.raises(MlexamError, match=f"week_1.toml.*{message}"):
        planned(tmp_path, FILES + '[[question]]\nbank = "mine"')


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('bank = "name-epoc"', "Did you mean 'name-epoch'"),
        ('topic = "generalization"', "Did you mean 'generalisation'"),
        ('topic = "svm"\nkinds = ["essay"]', "no kind of question 'essay'"),
        ('topic = "svm"\nkinds = ["open"]\ncount = 2', "only 1 such"),
        ('topic = "svm"\ntext = "Mine"', "cannot reword"),
        ('bank = "name-epoch"\n[[question]]\nbank = "name-epoch"', "two questions have the id"),
    ],
)
def test_an_impossible_pick_is_refused(tmp_path, table, message):
    with pytest.raises(MlexamError, match=rf"exam.toml, line \d+.*{message}"):
        planned(tmp_path, f"[[question]]\n{table}")


def test_only_the_best_of_a_choice_count(tmp_path):
    offered = '[[question]]\nsection = "B"\ntopic = "regression"\nkinds = "true-false"\ncount = 3\npoints = 2\n'
    sat = SatExam.of(tmp_path, f'[[section]]\ntitle = "B"\nchoose = 2\n{offered}')
    key = sat.keys["001"]
    wrong = {part: "true" if answer == "false" else "false" for part, answer in key.items()}
    assert "Answer any 2 of the following 3 questions" in sat.source("papers")
    assert sat.key_totals() == {(4, 4)}
    assert sat.mark(key | {"1a": wrong["1a"]}).points == 4
    assert sat.mark(wrong | {"3a": key["3a"]}).points == 2
