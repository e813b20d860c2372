"""The page as a student uses it: on a phone, with no network, by keyboard alone."""

import pytest

from mlexam.frozen.model import Front
from mlexam.practice.output import practice_set
from mlexam.practice.selection import select
from mlexam.templates.catalogue import template_ids
from tests.practice.exercises import fixed, in_turn, screening, theory
from tests.support import CORE

MOST_TABS = 30


def tab_to(page, selector):
    for _ in range(MOST_TABS):
        if page.locator(selector).and_(page.locator(":focus")).count():
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {selector}")


def press(page, label):
    tab_to(page, f"button:has-text('{label}')")
    page.keyboard.press("Enter")


def answer(page, text):
    """Types into the open part, and returns all that the part then says."""
    part = page.locator(".part").nth(page.locator(".part").count() - 1)
    tab_to(page, "input:enabled")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(text)
    page.keyboard.press("Enter")
    return part.inner_text()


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
    assert "33" in page.inner_text(".statement") and "come round again" not in page.inner_text("main")
    press(page, "Another one")
    assert "come round again" in page.inner_text("main")


def test_a_miss_names_the_mistake_and_hints_and_a_second_shows_the_working(opened):
    page = started(opened, precision())
    said = answer(page, "0.8")
    assert "✗ Not right." in said and "consistent with" in said and "0.889" not in said
    assert page.locator("[role=status] .hint").is_visible()
    assert "0.889" not in answer(page, "0.8")
    assert "Answer:" in answer(page, "0.7") and "0.889" in page.inner_text(".working")


def test_what_the_page_cannot_read_is_asked_again_and_costs_nothing(opened):
    page = started(opened, precision())
    for typed in ("40/(40+5)", "eight ninths", "1,234", "undefined", "-"):
        said = answer(page, typed)
        assert "Not marked" in said and "Not right" not in said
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
    press(page, "Show the answer")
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
    assert "1 of your last 1" in page.inner_text(".topics")


def test_a_lecturers_text_stays_text(opened):
    text = "</script><!--<img src=x> & co"
    page = opened([screening(topic=text)], Front(title=text))
    assert page.inner_text("h1") == text and listed(page) == [text]


AUDIT = """() => DATA.topics.flatMap((topic) => topic.exercises.flatMap(() => {
  showExercise(topic);
  const all = (selector) => [...document.querySelectorAll(selector)];
  for (let last; (last = all(".part .buttons button").at(-1)); ) last.click();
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
