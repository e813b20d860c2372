"""The page against the grader: on seeded random answers they give the same status and name the same mistake."""

import json
import os
import random
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from sympy import Rational

from mlexam.core import kinds
from mlexam.core.accuracy import Precision
from mlexam.core.dealer import Dealer
from mlexam.core.exact import UNDEFINED, approximate, exact
from mlexam.core.kinds.widgets import NumberGrid, NumberList, PickEach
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
from mlexam.templates.catalogue import find_template, template_ids
from mlexam.templates.theory import Bank
from tests.practice.exercises import asking

# The rules are the same for every question, so a sample serves. Set this to try all families and the whole bank.
THOROUGH = bool(os.environ.get("MLEXAM_THOROUGH"))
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
def test_the_page_never_reads_a_number_otherwise(opened, mark):
    page = opened([])
    read = read_by_both(page, [entry["typed"] for entry in TABLE], mark)
    everyday = {"decimal", "zero", "leading-dot"}
    assert {entry["typed"] for entry in TABLE if entry["kind"] in everyday} <= set(read)
    assert {"0,889", "8/9", "88.9%", "1 1/2"} <= set(read)
    pieces = [*"0123579..,,/ -+−%e√()=*≈x", "12", "000", "234", "sqrt(2)", "×10^", "１", "٣", "percent", "\u00a0"]
    rng = random.Random(1)
    answers = sorted({"".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(3000)})
    assert len(read_by_both(page, answers, mark)) > 200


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


def another(kind, entry, rng, accuracy):
    """A random entry of the same sort as `entry`."""
    if isinstance(kind, kinds.Groups):
        return tuple(rng.sample(kind.options, 2))
    if isinstance(kind, kinds.Implications):
        return tuple((option,) for option in rng.sample(kind.options, 2))
    if isinstance(kind, kinds.Tree):
        return entry[0], rng.choice(kind.classes)
    if hasattr(kind, "options"):
        return rng.choice(kind.options)
    if isinstance(entry, tuple):
        return tuple(rng.choice([number, another(kind, number, rng, accuracy)]) for number in entry)
    number = approximate(entry)
    return exact(number + rng.choice([1, -1, 2, -3]) * rng.choice([1, accuracy.tolerance(number)]))


def mangled(kind, key, rng, accuracy):
    """`key` with some entries swapped, replaced and, where the length is free, left out or added."""
    entries, is_free = list(key), not isinstance(kind.widget(), NumberGrid | PickEach)
    edits = ["swap"] if isinstance(kind, kinds.Ordering) else ["swap", "replace", *["drop", "add"] * is_free]
    for edit in rng.choices(edits, k=rng.randint(1, len(key) + 1)):
        at, other = rng.choices(range(len(entries)), k=2)
        if edit == "swap":
            entries[at], entries[other] = entries[other], entries[at]
        elif edit == "drop" and len(entries) > 1:
            del entries[at]
        else:
            entries[at : at + (edit == "replace")] = [another(kind, entries[at], rng, accuracy)]
    return kind.normal(entries)


def entered(kind, value, precision, language):
    """`value` as the page's fields take it, and as the grader does."""
    typed, widget = kind.write(value, precision, language), kind.widget()
    if isinstance(widget, NumberGrid) or (isinstance(widget, NumberList) and widget.points):
        return re.findall(r"-?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?|undefined", typed), typed
    if isinstance(kind, kinds.YesNo | kinds.Choice):
        return [kind.widget().options[not value] if isinstance(kind, kinds.YesNo) else str(value)], typed
    if isinstance(kind, kinds.Tree):
        columns = [column for column, _ in kind.attributes]
        return [[*(dict(tests).get(each, "not tested") for each in columns), label] for tests, label in value], typed
    if hasattr(kind, "options"):
        return json.loads(json.dumps(value), parse_int=str), typed
    return [typed], typed


def attempts(exercise, stage, rng, tries):
    kind, accuracy, language = stage.part.kind, stage.part.accuracy, exercise.presentation.language
    key, *others = values_to_try(exercise, stage)
    if isinstance(key, tuple) and key and not isinstance(kind, kinds.ShortText):
        others += [mangled(kind, key, rng, accuracy) for _ in range(tries)]
    yield from (entered(kind, value, accuracy.precision, language) for value in dict.fromkeys([key, *others]))
    if kind.numeric and key is not UNDEFINED:
        yield entered(kind, key, Precision(2, significant=True), language)
    if type(kind) is kinds.Number and isinstance(key, Rational) and key.q < 10**12:
        edge = approximate(key) + rng.choice([-1001, -1000, 1000, 1001]) * accuracy.tolerance(approximate(key)) / 1000
        yield [str(edge)], str(edge)


def compare(opened, exercises, front=None, tries=2):
    """Counts the verdicts. They must be the same, but where the grader asks a person the page must only not accept."""
    # The page lists exercises by topic.
    order, rng = list(dict.fromkeys(exercise.topic for exercise in exercises)), random.Random(1)
    exercises = sorted(exercises, key=lambda exercise: order.index(exercise.topic))
    sent, expected = [], []
    for number, exercise in enumerate(exercises):
        assert sorted(stage.part.id for stage in exercise.stages) == sorted(a.id for a in exercise.presentation.parts)
        for position, stage in enumerate(exercise.stages):
            answers = attempts(exercise, stage, rng, tries) if stage.part.kind.automatic else ()
            for tried, (entry, typed) in enumerate(answers):
                verdict = judge(exercise, stage, typed)
                assert tried or verdict.status == "correct"
                sent.append([number, position, entry])
                mistake = verdict.mistake and readable(verdict.mistake.name)
                expected.append((exercise.problem.template.id, stage.part.id, typed, verdict.status.value, mistake))
    told = opened(exercises, front).evaluate(ANSWERING, sent)
    differences = [
        f"{wanted}, but the page says {found}"
        for wanted, found in zip(expected, told, strict=True)
        if (found[0] == "correct" if wanted[3] == "review" else list(wanted[3:]) != found)
    ]
    assert not differences, "\n".join(differences)
    return Counter("mistake" if mistake else status for status, mistake in told)


def test_random_answers_of_every_kind_that_has_part_credit(opened):
    thirds, letters = [Rational(n, 3) for n in range(4)], tuple("ABCDE")
    tree = [((("Sky", "sun"),), "go"), ((("Sky", "rain"), ("Wind", "low")), "go")]
    tree.append(((("Sky", "rain"), ("Wind", "high")), "stay"))
    exercises = [
        asking(kinds.Vector(), thirds),
        asking(kinds.Vector(whole=True, open=True), (7, 6, 5, 2, 7)),
        asking(kinds.Matrix(), [thirds[:2], thirds[2:]]),
        asking(kinds.Matrix(open=True), list(zip([0, 0, *thirds], [*thirds, 1, 1], strict=True))),
        asking(kinds.NumberSet(), (3, 3, 8, 21)),
        asking(kinds.PointSet(), [(1, 2), (2, 1), (4, 4)]),
        asking(kinds.Members(letters[:4]), tuple("ABD")),
        asking(kinds.Labels((1, 2, 3)), (1, 1, 2, 3, 1, 2)),
        asking(kinds.Ordering(letters), tuple("CAEBD")),
        asking(kinds.Groups(letters), [("A", "B"), ("C",), ("D", "E")]),
        asking(kinds.Implications(letters), [(("A",), ("B",)), (("B", "C"), ("D",)), (("E",), ("A",))]),
        asking(kinds.Tree((("Sky", ("sun", "rain")), ("Wind", ("low", "high"))), ("go", "stay")), tree),
    ]
    verdicts = compare(opened, exercises, tries=400 if THOROUGH else 20)
    assert min(verdicts["partial"], verdicts["wrong"]) > 20 and verdicts["imprecise"]


def test_an_entry_left_out_and_a_curve_rounded_short(opened):
    curve = asking(kinds.Matrix(open=True), [(0, 0), (0, Rational(1, 3)), (1, 1)])
    exercises = [asking(kinds.Vector(whole=True, open=True), (7, 6, 5, 2, 7)), curve]
    told = opened(exercises).evaluate(ANSWERING, [[0, 0, ["6, 5, 2, 7"]], [1, 0, ["0", "0", "0", "0.33", "1", "1"]]])
    assert told == [["partial", None], ["imprecise", None]]
    assert judge(curve, curve.stages[0], "(0, 0), (0, 0.33), (1, 1)").status == "imprecise"


def test_families(opened):
    names = template_ids() if THOROUGH else ["confusion-matrix", "k-means", "least-squares", "svm"]
    assert compare(opened, list(map(one, names))).keys() >= {"correct", "imprecise", "partial", "wrong", "mistake"}


def test_theory_questions(opened):
    topics = Bank.load().topics() if THOROUGH else ["trees"]
    exercises = select([f"theory:{topic}" for topic in topics]).exercises("1", 1000)
    assert compare(opened, list(exercises)).keys() >= {"correct", "partial", "wrong", "mistake"}


def test_decimal_commas(opened):
    front = Front(title="Übung", decimal_mark=",")
    names = ("five-number-summary", "roc-auc")
    assert compare(opened, [one(name, Language(decimal_mark=",")) for name in names], front)["correct"]


def test_one_table_of_short_texts_for_both(opened):
    table = json.loads((HERE.parent / "data" / "short-texts.json").read_text(encoding="utf-8"))
    cases = [(key, typed, status) for key, by_status in table for status, texts in by_status.items() for typed in texts]
    sent = [[list(kinds.ShortText().spellings((key,), Precision())), typed] for key, typed, _ in cases]
    script = "(cases) => cases.map(([spellings, typed]) => gradeText(typed, spellings).replace('spelling', 'review'))"
    told = opened([]).evaluate(script, sent)
    assert [(*case[:2], status) for case, status in zip(cases, told, strict=True)] == cases


def test_the_sign_of_a_percentage_that_is_asked(opened):
    exercise = one("fit-diagnosis", parts=("validation_gap",))
    (stage,) = exercise.stages
    typed = stage.part.kind.write(exercise.problem.key(exercise.problem.nodes[stage.part.id]), Precision()) + "%"
    assert judge(exercise, stage, typed).status == "correct"
    assert opened([exercise]).evaluate(ANSWERING, [[0, 0, [typed]]]) == [["correct", None]]
