"""QTI 1.2 items, in the forms that Canvas's classic quizzes read."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from html import escape

from mlexam.core.document import tidy
from mlexam.export.fields import Band, OptionField, decimal
from mlexam.export.html import text_html

_RESPONSE = "response1"


class Element(str):
    """Written XML. A pool can have a million elements, for which ElementTree is slow."""


def element(tag: str, /, *content: str, **attributes: str) -> Element:
    """Whatever in `content` is not an Element is text."""
    start = "".join([tag, *(f' {name}="{escape(value)}"' for name, value in attributes.items())])
    inside = "".join([item if isinstance(item, Element) else escape(item, quote=False) for item in content])
    return Element(f"<{start}>{inside}</{tag}>")


@dataclass(frozen=True)
class Interaction:
    """Canvas's name for a type of question, where the student answers, and the conditions that earn marks."""

    type: str
    responses: Sequence[Element]
    conditions: Sequence[Element]


def item(
    ident: str, title: str, points: Fraction, text: str, interaction: Interaction, solution: str, if_wrong: str
) -> Element:
    """`text`, `solution` and `if_wrong` are HTML."""
    metadata = {"question_type": interaction.type, "points_possible": points_text(points)}
    fields = (
        element("qtimetadatafield", element("fieldlabel", label), element("fieldentry", entry))
        for label, entry in metadata.items()
    )
    score = element("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    feedback = {"general_fb": solution} | ({"general_incorrect_fb": if_wrong} if if_wrong else {})
    always, *otherwise = map(_showing, feedback)
    return element(
        "item",
        element("itemmetadata", element("qtimetadata", *fields)),
        element("presentation", _html(f"<div>{text}</div>"), *interaction.responses),
        element("resprocessing", element("outcomes", score), always, *interaction.conditions, *otherwise),
        *(element("itemfeedback", element("flow_mat", _html(html)), ident=name) for name, html in feedback.items()),
        ident=ident,
        title=title,
    )


def points_text(points: Fraction) -> str:
    return f"{float(points):.10g}"


def numerical(bands: Sequence[Band]) -> Interaction:
    """Canvas gives full marks for every answer listed, and takes its margin from the upper limit."""
    conditions = []
    for band in bands:
        lower = element("vargte", decimal(band.centre - band.margin), respident=_RESPONSE)
        upper = element("varlte", decimal(band.centre + band.margin), respident=_RESPONSE)
        conditions.append(_scoring(element("or", _equal(decimal(band.centre)), element("and", lower, upper))))
    return Interaction("numerical_question", [_typed(fibtype="Decimal")], conditions)


def short_answer(spellings: Sequence[str]) -> Interaction:
    return Interaction("short_answer_question", [_typed()], [_scoring(*(_equal(tidy(each)) for each in spellings))])


def essay() -> Interaction:
    return Interaction("essay_question", [_typed()], [_condition([element("other")], [], go_on=False)])


def choice(field: OptionField) -> Interaction:
    options = {f"option{position}": option for position, option in enumerate(field.options, 1)}
    labels = (element("response_label", _html(text_html(option)), ident=ident) for ident, option in options.items())
    cardinality = "Multiple" if field.many else "Single"
    response = element("response_lid", element("render_choice", *labels), ident=_RESPONSE, rcardinality=cardinality)
    tests = [_equal(ident) for ident, option in options.items() if option in field.right]
    if not field.many:
        return Interaction("multiple_choice_question", [response], [_scoring(*tests)])
    tests += (element("not", _equal(ident)) for ident, option in options.items() if option not in field.right)
    return Interaction("multiple_answers_question", [response], [_scoring(element("and", *tests))])


def blank_name(position: int) -> str:
    """Canvas puts a drop-down list where the text has this name in square brackets."""
    return f"dropdown{position}"


def drop_downs(fields: Sequence[OptionField]) -> Interaction:
    responses, conditions = [], []
    for position, field in enumerate(fields, 1):
        blank = blank_name(position)
        options = {f"{blank}option{at}": option for at, option in enumerate(field.options, 1)}
        labels = (element("response_label", _plain(option), ident=ident) for ident, option in options.items())
        choices = element("render_choice", *labels)
        responses.append(element("response_lid", _plain(blank), choices, ident=f"response_{blank}"))
        tests = [_equal(ident, f"response_{blank}") for ident, option in options.items() if option in field.right]
        share = element("setvar", f"{100 / len(fields):.2f}", action="Add", varname="SCORE")
        conditions.append(_condition(tests, [share], go_on=True))
    return Interaction("multiple_dropdowns_question", responses, conditions)


def _html(markup: str) -> Element:
    return element("material", element("mattext", markup, texttype="text/html"))


def _plain(text: str) -> Element:
    return element("material", element("mattext", tidy(text), texttype="text/plain"))


def _typed(**attributes: str) -> Element:
    box = element("render_fib", element("response_label", ident="answer1"), **attributes)
    return element("response_str", box, ident=_RESPONSE, rcardinality="Single")


def _equal(value: str, response: str = _RESPONSE) -> Element:
    return element("varequal", value, respident=response)


def _scoring(*tests: Element) -> Element:
    return _condition(tests, [element("setvar", "100", action="Set", varname="SCORE")], go_on=False)


def _showing(feedback: str) -> Element:
    show = element("displayfeedback", feedbacktype="Response", linkrefid=feedback)
    return _condition([element("other")], [show], go_on=True)


def _condition(tests: Sequence[Element], actions: Sequence[Element], go_on: bool) -> Element:
    return element("respcondition", element("conditionvar", *tests), *actions, **{"continue": "Yes" if go_on else "No"})
