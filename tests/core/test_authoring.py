"""Formula steps, iterations, forms and the ids of wording."""

import pytest

from mlexam import MlexamError, solve
from mlexam.authoring import Given, Mistake, Num, Number, Nums, Template, Vector, equations, exact, tex
from mlexam.core import words
from mlexam.core.parts import Demands
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.core.wording.hints import hints
from mlexam.core.wording.solution import worked_solution
from mlexam.core.wording.writer import prompt, statement
from mlexam.core.words import Language, Phrasebook
from mlexam.render import blocks_text, line_text
from mlexam.templates.catalogue import templates_in_file


class Descent(Given):
    start: Nums
    rate: Num
    decay: Num | None = None


def descent(asking="The weights after step << t >>"):
    family = Template("descent", "Descent", Descent, "Start at << start >>.", symbols={"rate": r"\eta"})
    decays = family.has("decay")
    family.passage("decay", "The decay is << decay >>.", when=decays)
    family.passage("plain", "There is no decay.", when=~decays)

    @family.index
    def t():
        return (1, 2)

    family.formula("slope = 2 * previous_w", "The slope", Vector(), id="slope{t}", symbol="g^{(<< t >>)}")
    w = family.formula("w = previous_w - rate * slope", asking, Vector(), id="w{t}", symbol="w^{(<< t >>)}")
    w.initially("start")
    w.wrong_formula(Mistake("uphill", "going uphill"), "previous_w + rate * slope")
    return family


def problem(family=None, **data):
    return Problem(family or descent(), Descent.from_data({"start": [4, -2], "rate": 0.25, **data}))


def test_an_iteration_starts_from_the_one_before():
    made = problem()
    assert made.key(made.nodes["w2"]) == (1, exact(-0.5))
    assert Replay(made, {made.nodes["w1"]: (exact(6), exact(0))}).value(made.nodes["w2"]) == (3, 0)
    assert Replay(made, mistakes=[made.template.mistakes["uphill"]]).value(made.nodes["w2"]) == (9, exact(-4.5))


def test_one_formula_gives_the_symbols_and_the_working():
    made = problem()
    step = worked_solution(made, Demands(("w2",)).parts(made))[-1]
    assert [block.latex for block in step.blocks[:3]] == [
        r"w^{(2)}_{i} = w^{(1)}_{i} - \eta g^{(2)}_{i}",
        r"w^{(2)}_{1} = 2 - 0.25 \cdot 4 = 1",
        r"w^{(2)}_{2} = -1 - 0.25 \cdot (-2) = -0.5",
    ]


def test_a_symbol_can_say_where_the_number_of_an_entry_goes():
    family = Template("t", "T", Descent, "Text", symbols={"start": "w"})
    family.formula("slope = 2 * start", "The slope", Vector(), symbol=r"\partial_@ L")
    made = problem(family)
    [step] = worked_solution(made, Demands().parts(made))
    assert [block.latex for block in step.blocks[:2]] == [
        r"\partial_{i} L = 2 w_{i}",
        r"\partial_{1} L = 2 \cdot 4 = 8",
    ]


def test_a_step_in_python_lends_its_symbol_to_formulas_and_to_its_hint():
    family = Template("t", "T", Descent, "Text")

    @family.part("The doubles", Vector(), symbol="d", entry=r"d_<< i + 1 >> = 2 \cdot << start[i] >>")
    def doubles(start):
        return [2 * value for value in start]

    family.formula("s = sum(doubles) + 1", "The sum")
    made = problem(family)
    first, second = worked_solution(made, Demands().parts(made))
    assert first.blocks[0].latex == r"d_{1} = 2 \cdot 4 = 8"
    assert second.blocks[0].latex == r"s = \sum d_{i} + 1 = 8 + (-4) + 1 = 5"
    assert [block.latex for block in hints(made, "doubles")["numbers"]] == [
        r"d_{1} = 2 \cdot 4",
        r"d_{2} = 2 \cdot (-2)",
    ]


def test_the_formulas_of_a_family_take_numbers_of_any_size():
    family = Template("t", "T", Descent, "Text")
    family.formula("tiny = product(start)")
    family.formula("share = tiny / (tiny + 3 * tiny)", "The share")
    assert solve(family, {"start": [0.001] * 200, "rate": 1}).answers == {"share": 0.25}


@pytest.mark.parametrize(("data", "ending"), [({}, "There is no decay."), ({"decay": 0}, "The decay is 0.")])
def test_a_passage_is_printed_in_its_form(data, ending):
    assert blocks_text(statement(problem(**data))).strip() == f"Start at (4, −2). {ending}"


def test_a_form_can_test_the_value_of_a_field_an_index_or_a_step():
    family = descent()
    family.passage("slow", "It is slow.", when=family.has("rate", exact(0.1), exact(0.25)))
    family.passage("fast", "It is fast.", when=family.has("rate", 1))
    family.formula("size = sum(w^2)", "The size", id="size{t}")
    note = {family.has("t", 1): "First.", family.has("size", exact(1.25)): "Small."}
    family.formula("half = size / 2", "Half", id="half{t}", note=note)
    made = problem(family)
    assert blocks_text(statement(made)).strip().endswith("There is no decay. It is slow.")
    steps = worked_solution(made, Demands(("half*",)).parts(made))
    assert [line_text(step.blocks[0].line) for step in steps if step.part] == ["First.", "Small."]


@pytest.mark.parametrize(("start", "lines"), [([4, -2], ["w = 4", "w = -2"]), ([], [])])
def test_equations_stand_on_lines_of_their_own(start, lines):
    family = Template("listing", "Listing", Descent, "Start here. << starts >>")

    @family.exhibit
    def starts(start):
        return equations(tex("w = @", value) for value in start)

    sentence, *displays = statement(problem(family, start=start))
    assert (line_text(sentence.line), [each.latex for each in displays]) == ("Start here.", lines)


def test_a_phrase_follows_a_sentence_that_was_reworded(monkeypatch):
    monkeypatch.setitem(words.released_sentences(), "descent.w.prompt", ["The weights after step {1}"])
    german = Language(phrases=Phrasebook({"The weights after step {1}": "Die Gewichte nach Schritt {1}"}))

    def printed(asking):
        return line_text(prompt(problem(descent(asking)), "w2", german))

    assert printed("Give the weights that step << t >> leads to") == "Die Gewichte nach Schritt 2"
    assert printed("The weights $w$ after step << t >>") == "The weights w after step 2"


def test_released_ways_of_declaring_mistakes_get_distinct_ids():
    family = Template("old", "Old", Descent, "Text")

    @family.part("Twice", Number(), units=2)
    def twice(rate):
        return 2 * rate

    twice.mistake("adding")(lambda rate: rate + 2)
    twice.mistake("squaring")(lambda rate: rate**2)
    twice.mistake("adding")(lambda rate: 2 + rate)
    assert [mistake.name for mistake in twice.mistakes] == ["adding", "squaring"]
    assert solve(family, {"start": [], "rate": 3}).answers == {"twice": 6}


def test_a_misspelt_name_in_wording_fails_on_loading(tmp_path):
    path = tmp_path / "family.py"
    path.write_text(
        "from mlexam.authoring import *\nclass Data(Given):\n    speed: Num\n"
        "family = Template('t', 'T', Data, 'Text')\nfamily.formula('v = speed', 'V', hint='Use << sped >>.')\n"
    )
    with pytest.raises(MlexamError, match=r"family.py: t.v.hint: nothing is called 'sped'. Did you mean 'speed'"):
        templates_in_file(path)


@pytest.mark.parametrize(
    ("today", "printed"),
    [
        ("Begin at << start >>. Go down.", "Starte bei (1, 2). Steige ab."),
        ("Go down. Stop at << start >>.", "Steige ab. Stop at (1, 2)."),
        ("Begin at << start >>. Look round. Go down.", "Begin at (1, 2). Look round. Steige ab."),
    ],
)
def test_a_phrase_follows_only_the_sentence_in_its_place(monkeypatch, today, printed):
    monkeypatch.setitem(words.released_sentences(), "walk.text", ["Start at {1}.", "Go down."])
    german = Language(phrases=Phrasebook({"Start at {1}.": "Starte bei {1}.", "Go down.": "Steige ab."}))
    family = Template("walk", "Walk", Descent, today)
    family.formula("twice = 2 * rate", "Twice")
    assert blocks_text(statement(problem(family, start=[1, 2]), german)) == printed
