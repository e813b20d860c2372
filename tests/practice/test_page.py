"""The page as a student uses it: on a phone, with no network, by keyboard alone."""

import pytest
from playwright.sync_api import expect

from mlexam.core import kinds
from mlexam.frozen.model import Front
from mlexam.practice.output import practice_set
from mlexam.practice.selection import select
from mlexam.templates.catalogue import template_ids
from tests.practice.exercises import asking, fixed, in_turn, screening, theory
from tests.support import CORE

MOST_TABS = 30


def tab_to(page, selector):
    for _ in range(MOST_TABS):
        if page.locator(selector).and_(page.locator(":focus")).count():
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {selector}")


def press(page, label):
    tab_to(page, f":is(button, a):has-text('{label}')")
    page.keyboard.press("Enter")
    page.wait_for_function("() => !location.hash === Boolean(document.querySelector('.topics'))")


def answer(page, text):
    """Types into the open part, and returns all that the part then says."""
    part = page.locator(".part").nth(page.locator(".part").count() - 1)
    tab_to(page, "input:enabled")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(text)
    page.keyboard.press("Enter")
    return part.inner_text()


def give_up(page):
    page.click("text=Show the answer")
    page.click("text=Yes, show it")


def started(opened, *exercises):
    page = opened(exercises)
    press(page, exercises[0].topic)
    return page


def listed(page):
    page.wait_for_selector(".topics")
    return page.locator(".topics b").all_inner_texts()


def precision():
    return fixed("confusion-matrix", {"tp": 40, "fn": 10, "fp": 5, "tn": 45}, ("precision",))


def test_a_whole_exercise_and_then_another(opened):
    page = started(opened, screening(), screening(tp=33))
    for typed in in_turn(screening(), precision="8/9", recall="80%", f1="0,842"):
        assert "✓ Correct." in answer(page, typed)
    assert "Right at the first try: 3 of 3." in page.inner_text("main")
    press(page, "Another one")
    expect(page.locator(".statement")).to_contain_text("33")
    for _ in range(3):
        give_up(page)
    assert "every exercise in this topic" in page.inner_text(".finish") and "3 of 6" in page.inner_text(".finish")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Start this topic again")
    expect(page.locator(".part")).to_have_count(1)
    assert "33" not in page.inner_text(".statement")


def test_no_reload_back_or_other_exercise_loses_work(opened):
    page = started(opened, screening(), screening(tp=33))
    answer(page, in_turn(screening(), precision="8/9", recall="0.8", f1="")[0])
    answer(page, "0.123")
    page.fill("input:enabled", "40/")
    before = page.text_content("main")

    def is_as_it_was():
        expect(page.locator("input:enabled")).to_have_value("40/")
        assert page.text_content("main") == before

    page.reload()
    is_as_it_was()
    page.click("text=Another one")
    expect(page.locator(".statement")).to_contain_text("33")
    page.go_back()
    is_as_it_was()
    page.go_back()
    page.click("text=Screening")
    is_as_it_was()
    assert "Answer:" in answer(page, "0.456")  # The first try is not forgotten either.


def test_two_tabs_share_the_work(opened):
    page = started(opened, precision())
    other = page.context.new_page()
    other.goto(page.url)
    other.fill("input", "8/")
    expect(page.locator("input")).to_have_value("8/")
    answer(page, "8/9")
    expect(other.locator(".verdict")).to_contain_text("Correct.")


def test_stray_taps_lose_nothing(opened):
    page = started(opened, asking(kinds.Groups(("A", "B", "C")), [("A", "B"), ("C",)]))
    page.click("text=Add a set")
    for row, name in ((1, "A"), (1, "B"), (2, "C")):
        page.get_by_role("group", name=f"Set {row}").get_by_label(name).check()
    page.dblclick("text=Show the answer")
    page.check(".none")
    page.reload()
    page.uncheck(".none")
    page.dblclick("button:text('Check')")
    assert "Correct." in page.inner_text(".verdict") and "1 of 1" in page.inner_text(".finish")


def test_points_have_a_row_each_and_the_wrong_one_is_marked(opened):
    page = started(opened, asking(kinds.Matrix(open=True), [(0, 0), (0, 0.5), (0.5, 1), (1, 1)]))
    tab_to(page, "input")
    page.keyboard.type("0\n0\n1/2\n1\n1\n2/3\n")
    assert page.inner_text(".echo") == "Read as: (0, 0) (0.5, 1) (1, ≈0.666667)"
    page.keyboard.press("Enter")
    page.reload()
    assert [row.get_attribute("data-sign") for row in page.locator(".point").all()][2:] == ["✗", None]
    assert "✓ (0, 0) " in page.inner_text(".verdict") and "Something is missing." in page.inner_text(".verdict")


def test_matching_shows_the_words_of_items_and_options(opened):
    page = started(
        opened, theory("matching", pairs=[{"left": "Cat", "right": "Purr"}, {"left": "Dog", "right": "Bark"}])
    )
    for item, sound in (("Cat", "Purr"), ("Dog", "Bark")):
        options = page.get_by_label(item).locator("option").all_inner_texts()
        page.get_by_label(item).select_option(label=next(option for option in options if sound in option))
    press(page, "Check")
    assert "Correct." in page.inner_text(".verdict")


def test_the_data_stays_in_view(opened):
    page = started(opened, screening())
    give_up(page)
    give_up(page)
    page.locator("input:enabled").scroll_into_view_if_needed()
    expect(page.locator(".pinned")).to_be_in_viewport()
    page.set_viewport_size({"width": 1280, "height": 600})
    page.locator("input:enabled").scroll_into_view_if_needed()
    expect(page.locator(".statement")).to_be_in_viewport(ratio=0.99)


def test_a_miss_names_the_mistake_and_hints_and_a_second_shows_the_working(opened):
    page = started(opened, precision())
    said = answer(page, "0.8")
    assert "✗ Not right." in said and "consistent with" in said and "0.889" not in said
    press(page, "Next hint")
    assert page.locator(".hint b").all_inner_texts() == ["Hint: the idea", "Hint: the formula"]
    assert "consistent with" in page.inner_text(".verdict")
    assert "0.889" not in answer(page, "0.8")
    assert "Answer:" in answer(page, "0.7") and "0.889" in page.inner_text(".working")


def test_what_the_page_cannot_read_is_asked_again_and_costs_nothing(opened):
    page = started(opened, precision())
    for typed in ("40/(40+5)", "eight ninths", "1,234", "undefined", "-"):
        said = answer(page, typed)
        assert "Not marked" in said and "Not right" not in said
    assert "Write 2.828 or 2828." in answer(page, "2,828")
    assert "Correct." in answer(page, "0.889")
    press(page, "All topics")
    listed(page)
    assert "1 of your last 1" in page.inner_text(".topics")


def test_a_near_miss_from_the_students_own_right_answers_is_not_called_wrong(opened):
    line = fixed("least-squares", {"x": [101, 102, 104], "y": [1, 2, 2]}, ("slope", "intercept"))
    page = started(opened, line)
    assert "Correct." in answer(page, "0.285")
    assert "exactly as they are shown" in answer(page, "-27.498")  # 5/3 - 0.285 * 307/3
    assert "Correct." in answer(page, "-27.601")  # the same with the 0.286 that is shown


def test_ticks_and_lists_work_by_keyboard(opened):
    several = theory("multiple", options=[{"text": "Good", "right": True}, "Bad", {"text": "Fine", "right": True}])
    ranking = theory("ordering", items=["First", "Second", "Third"])
    page = started(opened, several, ranking)
    for letter in several.problem.key(several.problem.nodes["answer"]):
        tab_to(page, f"label:has(b:text-is('{letter}.')) input")
        page.keyboard.press("Space")
    press(page, "Check")
    assert "Correct." in page.inner_text(".verdict")
    press(page, "All topics")
    listed(page)
    press(page, "ordering")
    for place, letter in enumerate(ranking.problem.key(ranking.problem.nodes["answer"]), 1):
        tab_to(page, f"label:has-text('Place {place}') select")
        page.keyboard.press(letter)
    press(page, "Check")
    assert "Correct." in page.inner_text(".verdict")


def test_true_or_false_has_one_try(opened):
    page = started(opened, theory("true-false", answer=False))
    tab_to(page, "input")
    page.keyboard.press("Space")
    press(page, "Check")
    assert "Not right." in page.inner_text(".part") and "Answer: false" in page.inner_text(".part")


def test_the_weakest_topic_comes_first_even_after_a_reload(opened):
    page = opened([screening(topic=topic) for topic in ("Strong", "New", "Weak")])
    press(page, "Strong")
    answer(page, in_turn(screening(), precision="8/9", recall="0.8", f1="")[0])
    page.go_back()
    listed(page)
    press(page, "Weak")
    give_up(page)
    page.go_back()
    page.reload()
    assert listed(page) == ["Weak", "New", "Strong"]
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Forget")
    assert listed(page) == ["Strong", "New", "Weak"]


@pytest.mark.parametrize("stored", ["throw new Error()", "return '{broken'", "return '\"text\"'"])
def test_it_works_when_storage_is_refused_or_damaged(opened, stored):
    page = opened([precision()])
    page.add_init_script(f"Storage.prototype.getItem = () => {{ {stored} }}; Storage.prototype.setItem = null")
    page.reload()
    press(page, "confusion-matrix")
    answer(page, "8/9")
    press(page, "All topics")
    listed(page)
    assert "1 of your last 1" in page.inner_text(".topics") and page.is_visible("#unsaved")


def test_a_lecturers_text_stays_text(opened):
    text = "</script><!--<img src=x> & co"
    page = opened([screening(topic=text)], Front(title=text))
    assert page.inner_text("h1") == text and listed(page) == [text]


AUDIT = """() => DATA.topics.flatMap((topic) => topic.exercises.flatMap((exercise) => {
  exercise.parts.forEach((_, at) => record(topic, exercise, at, { settled: true }));
  main.replaceChildren(exerciseScreen(topic, exercise));
  main.lastChild.append(...exercise.parts.flatMap((part) => part.hints.map(hintBox)));
  const all = (selector) => [...document.querySelectorAll(selector)];
  const faults = {
    "is wider than the phone": document.documentElement.scrollWidth > innerWidth,
    "has a field with no label": all("input, select, textarea").some((f) => !f.ariaLabel && !f.labels[0]?.textContent),
    "has a figure with no description": all("svg").some((figure) => !figure.ariaLabel),
    "has an empty heading": all("h2, h3").some((heading) => !heading.textContent),
    "has broken maths": all("merror").length,
    "does not finish": !all(".closing").length,
  };
  return Object.keys(faults).filter((fault) => faults[fault]).map((fault) => `${topic.title} ${fault}`);
}))"""


def test_every_family_fits_a_phone_with_labels_and_descriptions(opened):
    families = select(template_ids()).exercises("1", 1)
    page = opened([*families, *select(["theory:probabilistic-methods", "theory:trees"]).exercises("1", 50)])
    assert len(listed(page)) == len(template_ids()) + 2
    assert page.evaluate(AUDIT) == []


def test_ten_variants_of_the_core_families_stay_under_3_mb(tmp_path):
    made = practice_set(CORE, tmp_path / "core.html", count=10, seed=1)
    assert made.exercises == 70 and made.path.stat().st_size < 3_000_000
