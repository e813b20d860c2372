"""The page against the grader: on the same answers they give the same status and name the same mistake."""

import json
import random
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from sympy import Rational

from mlexam.core import kinds
from mlexam.core.accuracy import Precision, decimal_text
from mlexam.core.dealer import Dealer
from mlexam.core.exact import UNDEFINED, approximate
from mlexam.core.kinds.widgets import NumberGrid
from mlexam.core.numerals import number_text
from mlexam.core.parts import Demands
from mlexam.core.replay import Replay
from mlexam.core.typed import read_number
from mlexam.core.words import ENGLISH, Language
from mlexam.errors import Unreadable
from mlexam.frozen.model import Front
from mlexam.grader.formulas import readable
from mlexam.practice.drills import Variants
from mlexam.practice.marking import judge
from mlexam.practice.selection import select
from mlexam.templates.catalogue import find_template, topics
from mlexam.templates.theory import Bank

HERE = Path(__file__).parent
ANSWERING = (HERE / "answering.js").read_text(encoding="utf-8")
TABLE = json.loads((HERE.parent / "data" / "typed-answers.json").read_text(encoding="utf-8"))
READING = """([answers, mark]) => answers.map((typed) => {
  try {
    const { value, places } = readNumber(typed, mark);
    return [`${value.top}/${value.bottom}`, places ?? null];
  } catch (error) {
    if (error instanceof Unread) return null;
    throw error;
  }
})"""


def one(name, language=ENGLISH, parts=(), seed="1"):
    template = find_template(name)
    return next(Variants.of(name, Dealer(template, demands=Demands(parts)), language).exercises(seed, set()))


def read_by_both(page, answers, mark):
    """The answers that the page reads, once it is checked that the grader reads them alike."""
    read = []
    for typed, found in zip(answers, page.evaluate(READING, [answers, mark]), strict=True):
        if found:
            try:
                number = read_number(typed, "," if mark == "," else None)
            except Unreadable as cause:
                pytest.fail(f"only the page reads {typed!r}: {cause}")
            # The page takes a square root to 16 digits.
            slack = abs(number.value) / 10**14 if "√" in typed or "sqrt" in typed else 0
            assert abs(Fraction(found[0]) - number.value) <= slack and found[1] == number.places, typed
            read.append(typed)
    return read


@pytest.mark.parametrize("mark", [".", ","])
def test_one_table_of_typed_answers_for_both_readers(opened, mark):
    read = read_by_both(opened([one("confusion-matrix")]), [entry["typed"] for entry in TABLE], mark)
    everyday = {"decimal", "zero", "leading-dot"}
    assert {entry["typed"] for entry in TABLE if entry["kind"] in everyday} <= set(read)
    assert {"0,889", "8/9", "88.9%", "1 1/2"} <= set(read)


@pytest.mark.parametrize("mark", [".", ","])
def test_the_page_never_reads_random_typing_otherwise(opened, mark):
    pieces = [*"0123579..,,/ -+−%e√()=*≈x", "12", "000", "234", "sqrt(2)", "×10^", "１", "٣", "percent", "\u00a0"]
    rng = random.Random(1)
    answers = sorted({"".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(12_000)})
    assert len(read_by_both(opened([one("confusion-matrix")]), answers, mark)) > 500


def values_to_try(exercise, stage):
    """The key, a slip, and what each named mistake gives. These are worked out apart from the page's own lists."""
    problem, kind = exercise.problem, stage.part.kind
    node = problem.nodes[stage.part.id]
    key = problem.key(node)
    yield from (key, kind.slip(key, stage.part.accuracy))
    for name in problem.mistakes_behind(node):
        try:
            value, _ = Replay(problem, mistakes=[name]).work_out(node)
        except Exception:
            continue
        if value is not UNDEFINED and kind.possible(value):
            yield value


def entered(kind, value, precision, language):
    """`value` as the page's fields take it, and as the grader does."""
    typed = kind.write(value, precision, language)
    if isinstance(kind.widget(), NumberGrid):
        rows = value if isinstance(kind, kinds.Matrix) else [value] if isinstance(kind, kinds.Vector) else [[value]]
        return [number_text(entry, precision, language) for row in rows for entry in row], typed
    if isinstance(kind, kinds.YesNo | kinds.Choice):
        return [kind.widget().options[not value] if isinstance(kind, kinds.YesNo) else str(value)], typed
    if isinstance(kind, kinds.Tree):
        columns = [column for column, _ in kind.attributes]
        return [[*(dict(tests).get(each, "not tested") for each in columns), label] for tests, label in value], typed
    if hasattr(kind, "options"):
        return json.loads(json.dumps(value), parse_int=str), typed
    return [typed], typed


def attempts(exercise, stage):
    kind, accuracy, language = stage.part.kind, stage.part.accuracy, exercise.presentation.language
    values = list(dict.fromkeys(values_to_try(exercise, stage)))
    yield from (entered(kind, value, accuracy.precision, language) for value in values)
    if kind.numeric and values[0] is not UNDEFINED:
        yield entered(kind, values[0], Precision(2, significant=True), language)
    if type(kind) is kinds.Number and values[0] is not UNDEFINED:
        key = approximate(values[0])
        for steps in (Fraction(-1001, 1000), -1, 1, Fraction(1001, 1000)):
            edge = key + steps * accuracy.tolerance(key)
            typed = (
                str(edge) if isinstance(values[0], Rational) and edge.denominator < 10**12 else decimal_text(edge, 9)
            )
            yield [typed], typed


def compare(opened, exercises, front=None):
    """Counts the verdicts, which must be the same on both sides."""
    # The page lists exercises by topic.
    order = list(dict.fromkeys(exercise.topic for exercise in exercises))
    exercises = sorted(exercises, key=lambda exercise: order.index(exercise.topic))
    sent, expected = [], []
    for number, exercise in enumerate(exercises):
        assert sorted(stage.part.id for stage in exercise.stages) == sorted(a.id for a in exercise.presentation.parts)
        for position, stage in enumerate(exercise.stages):
            for tried, (entry, typed) in enumerate(attempts(exercise, stage) if stage.part.kind.automatic else ()):
                verdict = judge(exercise, stage, typed)
                assert tried or verdict.status == "correct"
                sent.append([number, position, entry])
                status = "unread" if verdict.status == "review" else verdict.status.value
                mistake = verdict.mistake and readable(verdict.mistake.name)
                expected.append((exercise.problem.template.id, stage.part.id, typed, status, mistake))
    told = opened(exercises, front).evaluate(ANSWERING, sent)
    assert [(*wanted[:3], *found) for wanted, found in zip(expected, told, strict=True)] == expected
    return Counter("mistake" if mistake else status for status, mistake in told)


@pytest.mark.parametrize("topic", topics())
def test_every_family(opened, topic):
    verdicts = compare(opened, [one(name) for name in topics()[topic]])
    assert verdicts["correct"] and verdicts["wrong"] and verdicts["mistake"]


def test_every_theory_question(opened):
    bank = Bank.load()
    exercises = list(select([f"theory:{topic}" for topic in bank.topics()]).exercises("1", 1000))
    assert len(exercises) == sum(len(bank.on_topic(topic)) for topic in bank.topics())
    assert compare(opened, exercises).keys() >= {"correct", "partial", "wrong", "mistake"}


def test_a_whole_tree(opened):
    assert compare(opened, [one("id3", parts=("rules",))])["correct"]


def test_decimal_commas(opened):
    front = Front(title="Übung", decimal_mark=",")
    names = ("svm", "five-number-summary", "roc-auc", "k-means")
    assert compare(opened, [one(name, Language(decimal_mark=",")) for name in names], front)["imprecise"]


def test_one_table_of_short_texts_for_both(opened):
    table = json.loads((HERE.parent / "data" / "short-texts.json").read_text(encoding="utf-8"))
    cases = [(key, typed, status) for key, by_status in table for status, texts in by_status.items() for typed in texts]
    sent = [[list(kinds.ShortText().spellings((key,), Precision())), typed] for key, typed, _ in cases]
    script = """(cases) => cases.map(([spellings, typed]) => {
      try { return statusOf(matchText(typed, spellings)); } catch { return "review"; }
    })"""
    told = opened([one("confusion-matrix")]).evaluate(script, sent)
    assert [(*case[:2], status) for case, status in zip(cases, told, strict=True)] == cases


def test_the_sign_of_a_percentage_that_is_asked(opened):
    exercise = one("fit-diagnosis", parts=("validation_gap",))
    (stage,) = exercise.stages
    typed = stage.part.kind.write(exercise.problem.key(exercise.problem.nodes[stage.part.id]), Precision()) + "%"
    assert judge(exercise, stage, typed).status == "correct"
    assert opened([exercise]).evaluate(ANSWERING, [[0, 0, [typed]]]) == [["correct", None]]
