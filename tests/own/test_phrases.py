import json
import re
import tomllib

import pytest

import mlexam
from mlexam.core.figure import Figure
from mlexam.core.wording.typesetter import WORKING_WORDS
from mlexam.generator.phrases import list_untranslated
from mlexam.practice.exercise import Exercise
from mlexam.practice.page.writer import exercise_data
from mlexam.render import blocks_html, blocks_text, line_html, line_text
from tests.own.lecturing import SatExam, example, planned
from tests.support import HEAD, run, write

TREE = '[[question]]\ntemplate = "id3"\nparts = ["gain.*", "root", "rules", "prediction"]\n'
NAMES = {"Outlook": "Wetter", "Humidity": "Wind", "Wind": "Luftzug", "Yes": "Ja", "No": "Nein", "Sunny": "sehr schön"}
TO_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")
TO_CYRILLIC |= {ord(chr(latin).upper()): ord(chr(own).upper()) for latin, own in TO_CYRILLIC.items()}


def table(phrases):
    pairs = (" = ".join(json.dumps(text, ensure_ascii=False) for text in pair) for pair in phrases.items())
    return "[phrases]\n" + "".join(f"{pair}\n" for pair in pairs)


def untranslated(home, text):
    plan = planned(home, text)
    warning = list_untranslated(plan.file, plan.questions, home)
    return tomllib.loads((home / "untranslated.toml").read_text(encoding="utf-8")), warning


def solved(plan, variant="001"):
    question = plan.questions[0]
    return question.presentation.solved(question.deal(plan.seed, variant))


def english(solution):
    """Words of three letters or more, apart from the names of functions, in text, formulas and figures."""
    question = solution.question
    lines = [*(part.prompt for part in question.parts), *solution.answers, *(step.title for step in solution.steps)]
    blocks = [*question.statement, *(block for step in solution.steps for block in step.blocks)]
    html = " ".join([question.title, *map(line_html, lines), blocks_html(blocks)])
    html += " ".join(option for part in question.parts for option in getattr(part.widget, "options", ()))
    words = set(re.findall(r"\b[A-Za-z][a-z]{2,}\b", re.sub(r"<[^>]*>|&\w+;", " ", html)))
    fixed = re.findall(r"\w+", " ".join(WORKING_WORDS.values()))
    return words - {"log", "exp", "max", "min", "tanh", "det", "arg", "yes", *fixed}


@pytest.mark.parametrize("family", mlexam.template_ids())
def test_the_listed_phrases_are_all_the_english_of_a_family(tmp_path, family, monkeypatch):
    monkeypatch.setattr("mlexam.generator.phrases.SAMPLES", 2)
    question = f'[[question]]\ntemplate = "{family}"\n'
    listed, _ = untranslated(tmp_path, "[phrases]\n" + question)
    text = table({phrase: phrase.translate(TO_CYRILLIC) for phrase in listed}) + question
    assert untranslated(tmp_path, text) == ({}, "")
    plan = planned(tmp_path, text)
    for number in range(2):
        problem = plan.questions[0].dealer.deal("phrases", number)
        assert english(plan.questions[0].presentation.solved(problem)) == set()
        for part in plan.questions[0].frozen.parts:
            if "printed" in part.kind.record():
                key = problem.key(problem.nodes[part.id])
                assert part.kind.read(part.kind.write(key, part.accuracy.precision)).value == key
    exercise_data(Exercise("", problem, plan.questions[0].presentation))


@pytest.mark.parametrize("family", ["id3", "naive-bayes", "confusion-matrix", "association-rules"])
def test_the_list_serves_draws_that_it_was_not_made_from(tmp_path, family):
    question = f'[[question]]\ntemplate = "{family}"\n'
    listed, _ = untranslated(tmp_path, "[phrases]\n" + question)
    plan = planned(tmp_path, table({phrase: phrase.translate(TO_CYRILLIC) for phrase in listed}) + question)
    assert english(solved(plan, "001")) | english(solved(plan, "002")) == set()


def test_renamed_options_are_marked_as_the_paper_shows_them(tmp_path):
    (tmp_path / "en").mkdir()
    original, german = (
        SatExam.of(tmp_path / "en", TREE, count=6),
        SatExam.of(tmp_path, table(NAMES) + TREE, count=6),
    )

    def in_german(answers):
        return {part: re.sub(r"\w+", lambda m: NAMES.get(m[0], m[0]), typed) for part, typed in answers.items()}

    def marks(sat, rows):
        return [[(part.status, part.points) for part in student.parts.values()] for student in sat.grade(rows)]

    assert german.key_totals() == {(11, 11)}
    for changes in ({}, {"1d": "Wind"}, {"1a": "0.99", "1d": "Outlook", "1f": "No"}, {"1d": "Humidity"}):
        rows = {student: key | changes for student, key in original.keys.items()}
        assert marks(german, {student: in_german(row) for student, row in rows.items()}) == marks(original, rows)
    assert german.mark({"1d": "Outlook"}).parts["1d"].status == "review"
    assert "Outlook" not in german.source("papers") + german.source("solutions")


@pytest.mark.parametrize(("platform", "name"), [("moodle", "quiz.xml"), ("canvas", "quiz.zip")])
def test_a_quiz_has_the_renamed_options(tmp_path, platform, name):
    exam = write(tmp_path / "exam.toml", HEAD + table(NAMES) + TREE)
    run("export", exam, "--to", platform, "--count", 2, "--out", tmp_path / name)
    if platform == "moodle":
        quiz = (tmp_path / name).read_text(encoding="utf-8")
        assert "Outlook" not in quiz
        assert len(re.findall(r"(=|%100%)(Ja|Nein)[#~}]", quiz)) == 2


def test_gaps_can_move_and_a_replacement_stays_text(tmp_path):
    phrases = {"The prediction {1} at {2}": "Bei {2}: *$x$* << slope >> {1}"}
    plan = planned(tmp_path, table(phrases) + '[[question]]\ntemplate = "least-squares"\nparts = ["predict*"]')
    assert re.fullmatch(r"Bei x = \d+: \*\$x\$\* << slope >> \S+", line_text(solved(plan).question.parts[0].prompt))


def test_own_wording_is_left_alone_and_its_displays_are_translated_once(tmp_path):
    question = '[[question]]\ntemplate = "svm"\ntext = "class << displays >>"'
    statement = solved(planned(tmp_path, table({"class": "Klasse", "Klasse": "twice"}) + question)).question.statement
    assert blocks_text(statement[:1]) == "class"
    figure = next(block for block in statement if isinstance(block, Figure))
    assert "Klasse +1" in [getattr(shape, "text", "") for shape in figure.shapes]


def test_a_mistake_is_named_in_the_lecturers_words(tmp_path):
    phrases = table({"counting only the true positives as right": "dem Fehler $TP/n$"})
    given = "given = { tp = 40, fn = 10, fp = 5, tn = 45 }"
    sat = SatExam.of(tmp_path, f'{phrases}[[question]]\ntemplate = "confusion-matrix"\n{given}')
    assert sat.mark({"1a": "0.4"}).parts["1a"].reason.endswith("consistent with dem Fehler TP/n.")


def test_generate_warns_of_unused_and_missing_phrases(tmp_path):
    exam = write(tmp_path / "exam.toml", HEAD + table({"Outlok": "Wetter", "Humidity": ""}) + TREE)
    (notice,) = mlexam.generate(exam, tmp_path / "out", count=2, pdf=False).notices
    assert "'Outlok'. Did you mean 'Outlook'?" in notice
    assert "untranslated.toml" in notice
    assert '"Humidity" = ""' in (tmp_path / "out" / "untranslated.toml").read_text(encoding="utf-8")


def test_an_exam_without_phrases_has_no_trace_of_them(tmp_path):
    folder = SatExam.of(tmp_path, TREE).folder
    assert not re.search('"phrases"|"printed"', (folder / "exam.json").read_text(encoding="utf-8"))
    assert not (folder / "untranslated.toml").exists()


def test_the_example_in_the_docs(tmp_path):
    assert "No question prints" not in untranslated(tmp_path, example("languages.md", "[phrases]"))[1]


@pytest.mark.parametrize(
    ("phrases", "question", "message"),
    [
        ({"The information gain of {1}": "Der Gewinn"}, TREE, r"the same gaps: \{1\}"),
        ({"Outlook": "Wetter {1}"}, TREE, "the same gaps: none"),
        ({"1": "2"}, TREE, "no word in it"),
        ({"Outlook": "wind"}, TREE, "would both be"),
        ({"Sunny": "gut", "Rain": "gut"}, '[[question]]\ntemplate = "id3"', "would both be 'gut'"),
        (
            {"prize": "großer Preis"},
            '[[question]]\ntemplate = "naive-bayes"\nform = "multinomial"',
            "must be one word too",
        ),
    ],
)
def test_phrases_that_would_change_the_problem_are_refused(tmp_path, phrases, question, message):
    with pytest.raises(mlexam.MlexamError, match=rf"exam.toml, line \d+.*{message}"):
        planned(tmp_path, table(phrases) + question)
