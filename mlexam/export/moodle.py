"""Moodle XML: a category for each question, holding a cloze question for each variant."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import BinaryIO

from mlexam.core.document import tidy
from mlexam.core.figure import Figure
from mlexam.core.kinds import Kind
from mlexam.core.kinds.widgets import Canvas, NumberGrid, Phrase, PickEach, PickMany, PickOne, Writing
from mlexam.export.cloze import cloze, weights
from mlexam.export.fields import NumberField, is_notation
from mlexam.export.html import Html, Pictures, aside, bold, text_html
from mlexam.export.target import Target, about_parts, named
from mlexam.export.variant import QuizPart, QuizVariant, step_html
from mlexam.frozen.model import FrozenExam, Question
from mlexam.frozen.quiz import is_essay
from mlexam.render import figure_svg

MAX_NAME_LENGTH = 200

_ESSAY_LINES = range(5, 41, 5)
_REGRADE = "`mlexam grade` on the Responses report"


def write_pools(stream: BinaryIO, exam: FrozenExam, pools: Iterable[Sequence[str]]) -> None:
    """`pools` has the written variants of each question."""
    stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n')
    for question, pool in zip(exam.questions, pools, strict=True):
        stream.write(_category(exam, question).encode())
        stream.writelines(variant.encode() for variant in pool)
    stream.write(b"</quiz>\n")


def write_variant(variant: QuizVariant) -> str:
    question, essay = variant.question, is_essay(variant.question)
    text, feedback = Html(_PICTURES), Html(_PICTURES)
    solution = "".join(step_html(step, feedback) for step in variant.solved.steps)
    # Where a field cannot tell a mistake by itself, the whole wrong answer is listed.
    listed = [part for part in variant.parts if not isinstance(part.printed.widget, NumberGrid | PickOne)]
    content = [
        f"<name><text>Q{question.number} {variant.name} ({variant.code})</text></name>",
        _formatted("questiontext", "".join(_text(variant, text)), text),
        _formatted("generalfeedback", solution + feedback.blocks(variant.mistakes(listed)), feedback),
    ]
    if essay:
        lines = min(_ESSAY_LINES, key=lambda offered: abs(offered - variant.parts[0].printed.widget.lines))
        content += [
            f"<defaultgrade>{float(question.points):g}</defaultgrade>",
            f"<responseformat>plain</responseformat><responsefieldlines>{lines}</responsefieldlines>",
            _formatted("graderinfo", solution, feedback),
        ]
    return _question("essay" if essay else "cloze", content)


def _category(exam: FrozenExam, question: Question) -> str:
    """The exam's id keeps the variants of another export out of these pools."""
    number = f"{question.number:0{len(str(len(exam.questions)))}}"
    names = (
        (exam.front.title, exam.id),
        (f"Q{number} {question.title or question.id}", f"mark {float(question.points):g}"),
    )
    # Moodle strips what looks like a tag from a name, and a slash would start another level.
    clean = (tidy(name)[:MAX_NAME_LENGTH].replace("<", "‹").replace("/", "∕").strip() for name, _ in names)
    path = "/".join(f"{name} ({note})" for name, (_, note) in zip(clean, names, strict=True))
    return _question("category", [f"<category>{_verbatim(f'$course$/top/{path}')}</category>"])


def _text(variant: QuizVariant, html: Html) -> Iterator[str]:
    # The code comes first, since Moodle cuts a long question short in its reports. A lecturer's words may leave it out.
    label = variant.say("quiz_code", code=variant.code)
    yield f'<p style="float:right;margin-left:1em">{aside(label if variant.code in label else variant.code)}</p>'
    if variant.question.title:
        yield f"<p>{bold(variant.question.title)}</p>"
    yield html.blocks(variant.solved.question.statement)
    if is_essay(variant.question):
        yield f"<p>{html.line(variant.parts[0].printed.prompt)}</p>{html.blocks(variant.parts[0].printed.below)}"
        return
    if any(isinstance(field, NumberField) for part in variant.parts for field in part.fields):
        yield f"<p><em>{text_html(variant.say('quiz_decimals'))}</em></p>"
    for part, weight in zip(variant.parts, weights(variant.question)[0], strict=True):
        yield _part(variant, part, weight, html)


def _part(variant: QuizVariant, exported: QuizPart, weight: int, html: Html) -> str:
    part, printed, widget = exported.frozen, exported.printed, exported.printed.widget
    imprecise = variant.question.credits.imprecise, variant.say("reason_imprecise")
    fields = [cloze(field, part, weight, imprecise, variant.diagnosis) for field in exported.fields]
    request = aside(f"({printed.request}) [{variant.points(part.points)}]")
    match widget:
        case NumberGrid():
            fields = list(map(_cell, fields))
        case PickEach():
            fields = [_cell(f"{position}.&nbsp;{field}") for position, field in enumerate(fields, 1)]
        case Canvas():
            request += f"<br>{aside(variant.say('quiz_on_paper'))}"
        case Writing() if is_notation(part.kind):
            notes = [] if widget.ordered else [variant.say("quiz_ascending")]
            notes += [variant.say("quiz_form", form=widget.example)] if widget.example else []
            request += f"<br>{aside(' '.join(notes))}"
    # The rows of a matrix must stay rows on a narrow screen.
    start = '<div style="white-space:nowrap;overflow-x:auto">' if widget.rows > 1 else "<div>"
    width = widget.columns
    rows = "".join(f"{start}{''.join(fields[at : at + width])}</div>" for at in range(0, len(fields), width))
    # Moodle's tick boxes are a table, which cannot stand in a paragraph.
    heading = f"<div>{bold(printed.label)} {html.line(printed.prompt)} {request}</div>"
    return f'<div style="margin:1em 0">{heading}{html.blocks(printed.below)}{rows}</div>'


def _cell(content: str) -> str:
    return f'<span style="display:inline-block;white-space:nowrap;margin-right:.6em">{content}</span>'


def _question(type: str, content: Iterable[str]) -> str:
    return f'<question type="{type}">{"".join(content)}</question>\n'


def _formatted(tag: str, markup: str, html: Html) -> str:
    files = "".join(
        f'<file name="{name}" path="/" encoding="base64">{b64encode(data).decode()}</file>'
        for name, data in html.files.items()
    )
    return f'<{tag} format="html">{_verbatim(markup)}{files}</{tag}>'


def _verbatim(text: str) -> str:
    """Moodle's parser drops a space that stands between two escaped characters, so none is escaped."""
    return f"<text><![CDATA[{text.replace(']]>', ']]]]><![CDATA[>')}]]></text>"


def _svg_file(figure: Figure) -> bytes:
    start = '<svg xmlns="http://www.w3.org/2000/svg" font-family="Times New Roman, serif" style="background:#fff" '
    return figure_svg(figure).replace("<svg ", start, 1).encode()


def _losses(questions: Sequence[Question]) -> Iterator[str]:
    if chained := [question for question in questions if any(part.needs for part in question.parts)]:
        yield f"{named(chained)}: Moodle's own marks have no follow-through. {_REGRADE} gives it."
    if penalised := [question for question in questions if any(part.penalty for part in question.parts)]:
        yield f"{named(penalised)}: the penalty is stated, but Moodle's own marks leave it out. {_REGRADE} applies it."
    for question in questions:
        yield from about_parts(
            question,
            lambda kind: is_notation(kind) or isinstance(kind.widget(), Phrase),
            f"Moodle compares the text with a list of spellings, so it can reject a right answer. Use {_REGRADE}.",
        )
        yield from about_parts(
            question,
            partial(_credit_differs, question),
            f"Moodle gives part credit by its own rule. {_REGRADE} applies the exam's.",
        )
        yield from about_parts(
            question,
            lambda kind: kind.on_paper,
            f"students cannot draw in Moodle. Collect their drawings on paper: {_REGRADE} sends each to review.",
        )
        yield from about_parts(
            question,
            lambda kind: not (kind.automatic or kind.on_paper),
            "it is an essay, which a person must mark."
            if is_essay(question)
            else f"Moodle gives an open answer one line, and marks it as wrong. {_REGRADE} sends it to review.",
        )
        if not weights(question)[1]:
            yield f"{named([question])}: Moodle's weights are whole numbers, so the parts' shares are rounded."


def _credit_differs(question: Question, kind: Kind) -> bool:
    """Moodle pays for each right label, even by chance, and for ticking nearly everything."""
    return isinstance(kind.widget(), PickEach | PickMany) or (question.credits.partial != 1 and kind.widget().size > 1)


_PICTURES = Pictures("@@PLUGINFILE@@", "svg", _svg_file)

MOODLE = Target(
    ".xml",
    write_variant,
    write_pools,
    _losses,
    "Import it as Moodle XML. Add one random question from each category to a quiz, with the mark above.\n"
    "In the quiz's review options, hold back feedback and right answers until it closes.\n"
    "Afterwards, download the Responses report with question text, as an HTML table, and run:\n"
    "  mlexam grade {folder} REPORT",
)
