import json

import pytest

import mlexam
from mlexam.checks.suite import check_exam
from mlexam.frozen.store import load_exam
from mlexam.practice.mock import MockExam
from mlexam.render import blocks_text
from tests.own.lecturing import SatExam, example, examples, planned
from tests.support import HEAD, write

FRAUD = example("mixed-questions.md", 'name = "gap"')
SHARED = example("mixed-questions.md", 'data_from = "houses"')
FAMILY = '[[question]]\ntemplate = "confusion-matrix"\nparts = ["precision"]\n'
CHOICE = """[[question.steps]]
name = "pick"
kind = "single"
prompt = "Which?"
options = [{ text = "Right", right = true }, "Wrong", "Worse", "Worst"]
"""


@pytest.fixture(scope="module")
def fraud(tmp_path_factory):
    return SatExam.of(tmp_path_factory.mktemp("fraud"), FRAUD, count=6)


def instances(folder):
    return json.loads((folder / "exam.json").read_text(encoding="utf-8"))["variants"]


def statuses(student):
    return [mark.status for mark in student.parts.values()]


def test_text_prints_expressions_in_place_of_the_matrix(fraud):
    for [question] in instances(fraud.folder).values():
        tp, fp, fn = (question["given"][name] for name in ("tp", "fp", "fn"))
        assert question["text"] == f"Of {tp + fp} flagged payments {tp} were fraud, and {fn} frauds were missed."
        assert f"{fn} frauds" in question["keys"][-1]
    assert "Predicted" not in fraud.source("papers")


def test_own_steps_follow_through_from_the_family(fraud):
    key = fraud.keys["001"]
    wrong = {"1a": "0.123", "1c": f"{0.123 - float(key['1b']):.3f}", "1e": "Recall."}
    assert statuses(fraud.mark(key | wrong)) == ["wrong", "correct", "follow_through", "correct", "review"]


def test_the_key_of_a_choice_is_the_option_with_the_students_own_value(fraud):
    letters = set()
    for name, [question] in instances(fraud.folder).items():
        letters.add(letter := fraud.keys[name]["1d"])
        assert f"{letter}.  {question['given']['fp']} payments" in question["prompts"][3]
    assert len(letters) > 1


def test_a_choice_that_depends_on_the_numbers_follows_through(tmp_path):
    claim = '[[question.steps]]\nname = "claim"\nkind = "true-false"\nprompt = "More misses?"\nanswer = "fn > fp"'
    sat = SatExam.of(tmp_path, example("mixed-questions.md", 'right = "precision') + claim, count=8)
    assert {key["1d"] for key in sat.keys.values()} == {"true", "false"}
    for name, [question] in instances(sat.folder).items():
        given, key = question["given"], sat.keys[name]
        misses, alarms = ("ABC"[given["order_of_errors"].index(option)] for option in (0, 1))
        assert (key["1c"], key["1d"]) == ((misses, "true") if given["fn"] > given["fp"] else (alarms, "false"))
    slip = {"1a": "0.123", "1c": alarms} if key["1c"] == misses else {"1b": "0.123", "1c": misses}
    assert statuses(sat.grade({name: key | slip})[0])[2] == "follow_through"


def test_a_formula_names_a_part_by_its_id(tmp_path):
    step = '{ name = "both", formula = "recall.flu + recall.cold", prompt = "Their sum" }'
    sat = SatExam.of(
        tmp_path, f'[[question]]\ntemplate = "confusion-matrix"\nform = "matrix"\nparts = "recall.*"\nsteps = [{step}]'
    )
    key = sat.keys["001"]
    assert float(key["1d"]) == pytest.approx(float(key["1a"]) + float(key["1b"]), abs=0.0011)
    student = sat.mark(key | {"1a": "0.123", "1d": f"{0.123 + float(key['1b']):.3f}"})
    assert statuses(student) == ["wrong", "correct", "correct", "follow_through"]


def test_a_text_that_leaves_out_needed_data_gets_a_warning(tmp_path):
    assert planned(tmp_path, FRAUD).notices == []
    [notice] = planned(tmp_path, FRAUD.replace('"recall"]', '"recall", "accuracy"]')).notices
    assert notice.startswith("1c: the answer depends on 'tn'")


def test_a_variable_is_worked_out_from_the_familys_data(tmp_path):
    plan = planned(tmp_path, FAMILY + 'variables.loss = "50 * fn"\ntext = "<< statement >> They lost << loss >>."')
    problem, _, instance = plan.questions[0].worked_out(plan.seed, "a")
    assert "Predicted: ill" in instance.text
    assert instance.text.endswith(f"They lost {50 * problem.given.fn}.")


def test_check_tries_the_questions_as_they_are_set(tmp_path):
    claim = '[[question.steps]]\nname = "claim"\nkind = "true-false"\nprompt = "So?"\nanswer = true\n'
    reports = list(check_exam(write(tmp_path / "exam.toml", FRAUD + claim + SHARED), 12))
    assert [(report.template, report.passed) for report in reports] == [("question 1", True), ("question 3", True)]


def test_a_family_is_not_changed_by_the_steps_that_follow_it(fraud):
    assert "gap" not in mlexam.find_template("confusion-matrix").steps


def test_a_family_is_extended_in_python_and_then_in_the_exam_file(tmp_path):
    file = write(tmp_path / "audit.py", examples("mixed-questions.md", "python")[0])
    sat = SatExam.of(tmp_path, 'template_files = "audit.py"\n[[question]]\ntemplate = "audit"\n' + CHOICE)
    key = sat.keys["001"]
    student = sat.mark(
        key | {"1a": "0.123", "1c": f"{0.123 - float(key['1b']):.3f}", "1d": "So"}, template_files=[file]
    )
    assert statuses(student) == ["wrong", "correct", "follow_through", "review", "correct"]


def test_stated_data_stays_while_options_are_shuffled(tmp_path):
    text = FAMILY + "given = { tp = 0, fp = 0, fn = 5 }\n" + CHOICE
    sat = SatExam.of(tmp_path, text, count=6)
    assert {key["1a"] for key in sat.keys.values()} == {"undefined"}
    assert len({key["1b"] for key in sat.keys.values()}) > 1
    assert SatExam.of(tmp_path, text, count=7).key_totals() == {(2, 2)}


@pytest.mark.parametrize(
    ("first", "ids"),
    [
        ('bank = "zero-gain-split"', ["answer", "pick"]),
        ('kind = "true-false"\ntext = "So?"\nanswer = true', ["answer", "pick"]),
        ('text = "A stem."', ["pick"]),
        ('template = "fit-diagnosis"\nparts = ["pick"]', ["pick"]),
        ('template = "confusion-matrix"\nparts = ["pick", "recall"]', ["pick", "recall"]),
        ('template = "confusion-matrix"\nparts = ["p*", "recall"]', ["precision", "recall", "pick"]),
        ('template = "least-squares"\nparts = ["slope"]\nalso = ["meaning"]', ["slope", "meaning", "pick"]),
    ],
)
def test_any_question_can_have_steps(tmp_path, first, ids):
    text = f"[[question]]\n{first}\n{CHOICE}"
    SatExam.of(tmp_path, text)
    sat = SatExam.of(tmp_path, text, count=2)
    assert [part.id for _, part in load_exam(sat.folder).parts] == ids
    assert all(points == most for points, most in sat.key_totals())


def test_options_stay_when_the_prompt_is_replaced(tmp_path):
    [question] = planned(tmp_path, FAMILY + 'part.pick.text = "Choose."\n' + CHOICE).questions
    prompt = question.worked_out("1", "a")[2].prompts[1]
    assert prompt.startswith("Choose.")
    assert "Worst" in prompt


def test_a_changed_step_is_not_added_to_old_papers(tmp_path):
    SatExam.of(tmp_path, FAMILY + CHOICE)
    with pytest.raises(mlexam.MlexamError, match=r"question 1 \(steps\)"):
        SatExam.of(tmp_path, FAMILY + CHOICE.replace("Which?", "Which one?"), count=2)


def test_a_step_is_corrected_after_the_exam(tmp_path):
    short = '[[question.steps]]\nname = "word"\nkind = "short"\nprompt = "Name it."\naccept = "recall"\n'
    sat = SatExam.of(tmp_path, FAMILY + CHOICE + short, count=3)
    [question] = instances(sat.folder)["001"]
    letter = "ABCD"[question["given"]["order_of_pick"].index(1)]
    answers = sat.keys["001"] | {"1b": letter, "1c": "hit rate"}
    assert sat.mark(answers).points == 1
    write(sat.folder / "marking.toml", '[part.1b]\nalso_accept = ["Wrong"]\n[part.1c]\nalso_accept = ["hit rate"]')
    assert sat.mark(answers).points == 3
    steps = CHOICE.replace('{ text = "Right", right = true }, "Wrong"', '{ text = "Wrong", right = true }, "Right"')
    write(sat.folder / "marking.toml", (steps + short).replace("question.steps", "question.1.corrected.steps"))
    assert statuses(sat.mark(answers))[:2] == ["correct", "correct"]


def test_what_was_text_in_the_release_stays_text(tmp_path):
    text = "Is $n << p$ or $p >> n$? Try a << b + c >> d."
    sat = SatExam.of(tmp_path, f'[[question]]\nkind = "true-false"\nanswer = true\ntext = "{text}"')
    assert "a << b + c >> d" in instances(sat.folder)["001"][0]["text"]


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ('text = "<< tp + fpp >>"', "Did you mean 'fp'"),
        ('text = "<< tp >> and << 2 * precision >>"', "which is a key"),
        ('text = "<< tp >> << tp.__class__ >>"\n' + CHOICE, "cannot print"),
        (CHOICE.replace("Which?", "<< precision >>?"), "the prompt of step 'pick' cannot print << precision >>"),
        (CHOICE.replace('"pick"', '"recall"'), "has that name"),
        (CHOICE.replace('prompt = "Which?"', ""), "'steps', item 1: 'prompt' is missing"),
        (CHOICE.replace('"single"', '"singel"'), "Did you mean 'single'"),
        (CHOICE.replace("options", "option"), "unknown key 'option'. Did you mean 'options'"),
        ('variables.c = [1, 2]\nsteps = [{ name = "a", formula = "c * fn", prompt = "A" }]', "never see"),
        ("variables.tp = 3", "already has that name"),
        ('data_from = "later"', "no earlier question"),
    ],
)
def test_a_fault_is_refused_with_its_place(tmp_path, rest, message):
    with pytest.raises(mlexam.MlexamError, match=r"exam.toml, line \d+, question 1: .*" + message):
        planned(tmp_path, FAMILY + rest)


def one_data_set(variants):
    for first, second, third in variants.values():
        assert first["given"]["x"] == second["given"]["x"] == third["given"]["values"]
        assert first["given"]["y"] == second["given"]["y"]
    return len({str(variant[0]["given"]) for variant in variants.values()})


def test_one_data_set_runs_through_a_paper_also_for_a_late_student(tmp_path):
    before = SatExam.of(tmp_path, SHARED, count=2).keys
    sat = SatExam.of(tmp_path, SHARED, count=4)
    assert one_data_set(instances(sat.folder)) == 4
    assert before.items() <= sat.keys.items()
    assert all(points == most for points, most in sat.key_totals())
    assert "This question uses the data of question 1." in sat.source("papers")


def test_a_later_question_has_a_say_in_the_data(tmp_path):
    later = '[[question]]\ndata_from = 1\ntext = "Again."\nconditions = "fn > 25"\n'
    plan = planned(tmp_path, FAMILY + later + 'steps = [{ name = "a", formula = "fn", prompt = "A" }]')
    assert all(plan.questions[0].deal(plan.seed, str(number)).given.fn > 25 for number in range(10))


def test_an_earlier_questions_step_is_refused_with_the_remedy(tmp_path):
    later = '[[question]]\ndata_from = 1\ntext = "Again."\nsteps = [{ name = "a", formula = "recall", prompt = "A" }]'
    with pytest.raises(mlexam.MlexamError, match="only data is handed on"):
        planned(tmp_path, FAMILY + later)


def test_a_question_that_stands_alone_repeats_the_data(tmp_path):
    file = write(tmp_path / "exam.toml", HEAD + SHARED)
    exported = mlexam.export_quiz(file, tmp_path / "quiz.xml", to="moodle", count=2)
    assert any("not that of their question 1" in notice for notice in exported.notices)
    assert exported.file.read_text(encoding="utf-8").count("Fit the line") >= 4
    _, drill, _ = MockExam.of_file(file).drills(frozenset(), []).values()
    exercise = next(drill.exercises("1", set()))
    assert "Fit the line" in " ".join(blocks_text(exercise.solved.question.statement).split())


def test_practice_leaves_out_a_step_that_is_the_same_for_everyone(tmp_path):
    notices = []
    [drill] = (
        MockExam.of_file(write(tmp_path / "exam.toml", HEAD + FAMILY + CHOICE)).drills(frozenset(), notices).values()
    )
    assert [part.id for part in drill.presentation.parts] == ["precision"]
    assert "1b would be the same" in notices[0]
