from click.testing import CliRunner

from mlexam.cli import main
from mlexam.core.words import ENGLISH
from mlexam.practice.page.writer import exercise_data
from mlexam.practice.selection import select
from mlexam.practice.terminal import Tutor
from tests.practice.exercises import fixed, in_turn, screening, theory


def drilled(exercise, *lines):
    """What is printed before the first line is typed, and after each."""
    typed, screens = list(lines), [""]

    def read(prompt):
        if not typed:
            raise EOFError
        screens.append("")
        return typed.pop(0)

    def write(text):
        screens[-1] += text + "\n"

    Tutor(read, write, ENGLISH).drill([exercise])
    assert not typed
    return screens


def test_it_reads_all_that_the_grader_reads():
    screens = drilled(screening(), *in_turn(screening(), precision="40/(40+5)", recall="R = 80%", f1=r"\frac{16}{19}"))
    assert all(screen.startswith("Correct.") for screen in screens[1:])
    assert "3 of 3" in screens[-1]


def test_hint_unreadable_mistake_and_then_the_working():
    exercise = fixed("confusion-matrix", {"tp": 40, "fn": 10, "fp": 5, "tn": 45}, ("precision",))
    *early, last = drilled(exercise, "?", "0.8 or 0.9", "0.8", "0.7")
    assert early[1].startswith("Hint: the idea") and "Hint: the formula" in early[3]
    assert early[2].startswith("Not marked:")
    assert "consistent with" in early[3] and "Try once more." in early[3]
    assert "0.889" not in "".join(early) and "Answer: 0.889" in last and "0 of 1" in last


def test_a_students_own_right_answer_may_be_carried():
    line = fixed("least-squares", {"x": [101, 102, 104], "y": [1, 2, 2]}, ("slope", "intercept"))
    assert "2 of 2" in drilled(line, "0.285", "-27.498")[-1]


def test_a_wrong_answer_is_not_carried_once_the_right_one_is_shown():
    line = fixed("least-squares", {"x": [1, 2, 4], "y": [1, 2, 2]}, ("slope", "intercept"))
    assert drilled(line, "2", "3", "-16/3")[-1].startswith("Not right.")


def test_an_open_question_shows_the_model_answer_and_is_not_scored():
    last = drilled(
        theory("open", model_answer="Because of the noise.", rubric=[{"points": 1, "text": "Noise."}]), "No idea"
    )[-1]
    assert "Because of the noise." in last and "0 of 0" in last


def test_the_command_drills_until_the_student_quits():
    (exercise,) = select(["id3"]).exercises("1", 1)
    keys = [exercise.problem.key(exercise.problem.nodes[stage.part.id]) for stage in exercise.stages]
    typed = [s.part.kind.write(key, s.part.accuracy.precision) for s, key in zip(exercise.stages, keys, strict=True)]
    result = CliRunner().invoke(main, ["practice", "id3", "--seed", "1"], input="\n".join([*typed, "Quit", "1"]))
    assert result.exit_code == 0 and f"2. {exercise.topic}" in result.stdout
    assert result.stdout.endswith(f"{len(keys)} of {len(keys)}.\n")


def test_a_diagnosis_has_no_raw_latex():
    options = [{"text": "None", "right": True}, {"text": r"A larger $\eta$", "why": r"It makes $\theta$ jump."}]
    exercise = theory("single", options=options)
    wrong = "A" if exercise.problem.given.order[0] else "B"
    diagnosis = "choosing “A larger η” (It makes θ jump)"
    assert diagnosis in drilled(exercise, wrong)[1]
    assert exercise_data(exercise)["parts"][0]["mistakes"][0][0] == diagnosis
