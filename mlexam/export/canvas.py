"""A Canvas quiz as a QTI 1.2 package. An item has one box and is drawn by itself, so each repeats its data."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import BinaryIO
from xml.sax.saxutils import quoteattr
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from mlexam.core.accuracy import magnitude, unit
from mlexam.core.document import Bullets, tidy
from mlexam.core.figure import Figure
from mlexam.core.kinds.widgets import NumberGrid, Phrase, PickEach, PickMany
from mlexam.core.parts import Part
from mlexam.export import qti
from mlexam.export.fields import Band, NumberField, OptionField, QuizField, is_notation
from mlexam.export.html import Html, Pictures, aside, bold, text_html
from mlexam.export.qti import Element, element
from mlexam.export.target import Target, about_parts, named
from mlexam.export.variant import QuizPart, QuizVariant, step_html
from mlexam.frozen.model import FrozenExam, Question
from mlexam.render import figure_png

MAX_PLACES = 4
"""Canvas rounds what a student types to this many decimal places."""
MAX_TEXT_LENGTH = 16_384
"""Canvas replaces a longer question by an error message."""

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_QUIZ_FILE = "quiz.xml"
_FIGURES = "figures"
# Canvas measures the text after it has rewritten the addresses of pictures.
_SPARE_LENGTH = 500


@dataclass(frozen=True)
class QuizItem:
    """It is drawn from the `group` of that title."""

    group: str
    points: Fraction
    xml: str


@dataclass(frozen=True)
class Items:
    """One variant's items, and the pictures in them by name."""

    items: tuple[QuizItem, ...]
    files: dict[str, bytes]


def write_pools(stream: BinaryIO, exam: FrozenExam, pools: Iterable[Sequence[Items]]) -> None:
    """`pools` has the written variants of each question."""
    files: dict[str, bytes] = {}
    with ZipFile(stream, "w") as package:
        with package.open(_entry(_QUIZ_FILE, ZIP_DEFLATED), "w") as quiz:
            quiz.write(
                f'{_DECLARATION}<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">\n'
                f'<assessment ident="quiz{exam.id}" title={quoteattr(tidy(exam.front.title))}>\n'
                '<section ident="root_section">\n'.encode()
            )
            for number, pool in enumerate(pools, 1):
                for position, items in enumerate(zip(*(variant.items for variant in pool), strict=True), 1):
                    quiz.writelines(text.encode() for text in _group(f"group{exam.id}q{number}n{position}", items))
                files |= {f"{_FIGURES}/{name}": data for variant in pool for name, data in variant.files.items()}
            quiz.write(b"</section>\n</assessment>\n</questestinterop>\n")
        for name, data in files.items():
            package.writestr(_entry(name, ZIP_STORED), data)
        package.writestr(_entry(_settings_file(exam), ZIP_DEFLATED), _DECLARATION + _settings(exam))
        package.writestr(_entry("imsmanifest.xml", ZIP_DEFLATED), _DECLARATION + _manifest(exam, files))


def write_variant(variant: QuizVariant) -> Items:
    html = Html(_PICTURES)
    title = f"<p>{bold(variant.question.title)}</p>" if variant.question.title else ""
    stem = title + html.blocks(variant.solved.question.statement)
    steps = [(step.label, step_html(step, html)) for step in variant.solved.steps]
    items: list[QuizItem] = []
    for part in variant.parts:
        end = [label for label, _ in steps].index(part.frozen.label) + 1
        # The closing remarks go with the last step.
        solution = "".join(text for _, text in (steps[:end] if any(label for label, _ in steps[end:]) else steps))
        if_wrong = html.blocks(variant.mistakes([part]))
        text = stem + _asked(variant, part, html)
        boxes = list(_boxes(variant, part))
        for position, (notes, interaction) in enumerate(boxes, 1):
            group = f"{part.frozen.label} {f'({position}) ' * (len(boxes) > 1)}{tidy(variant.question.title)}".strip()
            ident, points = f"item{variant.code.replace('-', '')}n{len(items) + 1}", part.frozen.points / len(boxes)
            item = qti.item(ident, f"{group} ({variant.code})", points, text + notes, interaction, solution, if_wrong)
            items.append(QuizItem(group, points, f"{item}\n"))
            if len(text + notes) > MAX_TEXT_LENGTH - _SPARE_LENGTH:
                variant.warn(
                    part,
                    f"Canvas drops the text of a question that is longer than {MAX_TEXT_LENGTH:,} characters of HTML, "
                    "so students would not see this one. Shorten its text or its tables.",
                )
    return Items(tuple(items), html.files)


def _asked(variant: QuizVariant, part: QuizPart, html: Html) -> str:
    """A prompt may speak of the parts before it, so those that it rests on are named."""
    text = ""
    if earlier := tuple(each.printed.prompt for each in variant.parts if each.frozen.id in part.frozen.needs):
        text = f"<p>{text_html(variant.say('quiz_earlier'))}</p>{html.blocks([Bullets(earlier)])}"
    request = replace(part.frozen, penalty=Fraction(0)).request(variant.language)
    text += f"<p>{bold(part.frozen.label)} {html.line(part.printed.prompt)} {aside(f'({request})')}</p>"
    text += html.blocks(part.printed.below)
    is_alone = len(variant.parts) == 1 and (not isinstance(part.printed.widget, NumberGrid) or len(part.fields) == 1)
    return text if is_alone or variant.question.given else f"{text}<p>{aside(variant.say('quiz_own_data'))}</p>"


def _boxes(variant: QuizVariant, part: QuizPart) -> Iterator[tuple[str, qti.Interaction]]:
    """For each item of a part: what it adds to the text, and how it is answered."""
    kind = part.frozen.kind
    if is_notation(kind) or not kind.automatic:
        yield "", qti.essay()
    elif isinstance(part.printed.widget, PickEach):
        lists = [field for field in part.fields if isinstance(field, OptionField)]
        blanks = " ".join(f"{position}.&nbsp;[{qti.blank_name(position)}]" for position in range(1, len(lists) + 1))
        yield f"<p>{blanks}</p>", qti.drop_downs(lists)
    else:
        yield from (_box(variant, part, cell, field) for cell, field in enumerate(part.fields))


def _box(variant: QuizVariant, part: QuizPart, cell: int, field: QuizField) -> tuple[str, qti.Interaction]:
    notes = ""
    if len(part.fields) > 1:
        row, column = divmod(cell, part.printed.widget.columns)
        key = "quiz_matrix_entry" if len(part.printed.widget.shape) > 1 else "quiz_entry"
        entry = variant.say(key, row=row + 1, column=column + 1, position=cell + 1, length=len(part.fields))
        notes = f"<p>{bold(entry)}</p>"
    if isinstance(field, OptionField):
        return notes, qti.choice(field)
    if not isinstance(field, NumberField):
        return notes, qti.short_answer(field.spellings)
    # A band must be wide enough to hold what Canvas rounds the exact value to.
    places = max(field.places, *(-magnitude(band.margin) for band in field.right))
    if (factor := 1 / unit(max(0, places - MAX_PLACES))) > 1:
        variant.warn(
            part,
            f"Canvas keeps {MAX_PLACES} decimal places, which is too few for this precision or tolerance, "
            "so students are asked to multiply their result by a power of ten.",
        )
        notes += f"<p>{bold(variant.say('quiz_scaled', factor=factor))}</p>"
    advice = ["quiz_decimals", "quiz_three_decimals"] if part.frozen.kind.numeric else ["quiz_decimals"]
    notes += f"<p><em>{text_html(' '.join(map(variant.say, advice)))}</em></p>"
    return notes, qti.numerical([Band(band.centre * factor, band.margin * factor) for band in field.right])


def _group(ident: str, items: Sequence[QuizItem]) -> Iterator[str]:
    points = element("selection_extension", element("points_per_item", qti.points_text(items[0].points)))
    yield f'<section ident="{ident}" title={quoteattr(items[0].group)}>\n'
    yield element("selection_ordering", element("selection", element("selection_number", "1"), points))
    yield from (item.xml for item in items)
    yield "</section>\n"


def _settings_file(exam: FrozenExam) -> str:
    """Canvas looks for it in a folder named after the quiz."""
    return f"quiz{exam.id}/assessment_meta.xml"


def _settings(exam: FrozenExam) -> Element:
    """Without these, a student sees the keys and worked solutions as soon as they submit."""
    settings = {
        "title": tidy(exam.front.title),
        "quiz_type": "assignment",
        "points_possible": qti.points_text(sum((question.points for question in exam.questions), Fraction(0))),
        "hide_results": "always",
        "show_correct_answers": "false",
        "shuffle_answers": "false",
        "allowed_attempts": "1",
    }
    fields = (element(*setting) for setting in settings.items())
    return element("quiz", *fields, identifier=f"quiz{exam.id}", xmlns="http://canvas.instructure.com/xsd/cccv1p0")


def _manifest(exam: FrozenExam, pictures: Iterable[str]) -> Element:
    settings = _settings_file(exam)
    resources = [
        element("resource", element("file", href=_QUIZ_FILE), identifier=f"quiz{exam.id}", type="imsqti_xmlv1p2"),
        element(
            "resource",
            element("file", href=settings),
            identifier=f"settings{exam.id}",
            type="associatedcontent/imscc_xmlv1p1/learning-application-resource",
            href=settings,
        ),
    ]
    resources += (
        element("resource", element("file", href=name), identifier=f"figure{at}", type="webcontent", href=name)
        for at, name in enumerate(pictures, 1)
    )
    return element(
        "manifest",
        element("metadata", element("schema", "IMS Content"), element("schemaversion", "1.1.3")),
        element("organizations"),
        element("resources", *resources),
        identifier=f"manifest{exam.id}",
        xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",
    )


def _entry(name: str, compression: int) -> ZipInfo:
    """Without today's date or this system's name, so that the same exam gives the same bytes."""
    entry = ZipInfo(name)
    entry.compress_type, entry.create_system, entry.external_attr = compression, 3, 0o100644 << 16
    return entry


@lru_cache(maxsize=16)
def _png_file(figure: Figure) -> bytes:
    return figure_png(figure, ppi=144)


def _losses(questions: Sequence[Question]) -> Iterator[str]:
    if split := [question for question in questions if len(question.parts) > 1 and not question.given]:
        yield (
            f"{named(split)}: Canvas draws each part by itself, so a student gets other data in each, "
            "and no follow-through. That takes longer than on paper: consider fewer 'parts'."
        )
    if penalised := [question for question in questions if any(part.penalty for part in question.parts)]:
        yield f"{named(penalised)}: Canvas takes no points for a wrong choice, so the penalty is left out."
    if rounded := [q for q in questions if q.credits.imprecise and any(map(_is_rounded, q.parts))]:
        yield f"{named(rounded)}: Canvas gives no part credit for a number that is rounded too short."
    if three := [q for q in questions if any(map(_may_have_three_decimals, q.parts))]:
        yield (
            f"{named(three)}: where a student's Canvas language groups thousands with a point, as German does, Canvas "
            "reads 0.889 as 889. The items tell students to type 0.8890. To be safe, set decimals = 2 or 4."
        )
    for question in questions:
        yield from about_parts(
            question,
            lambda kind: isinstance(kind.widget(), NumberGrid) and kind.widget().size > 1,
            "a Canvas item takes one number, so each entry is an item that is drawn by itself.",
        )
        yield from about_parts(
            question,
            lambda kind: kind.on_paper,
            "students cannot draw in Canvas. It is an essay, in which they can insert a photo for a person to mark.",
        )
        yield from about_parts(
            question,
            lambda kind: is_notation(kind) or not (kind.automatic or kind.on_paper),
            "Canvas cannot mark such an answer, so it is an essay, which a person must mark.",
        )
        yield from about_parts(
            question,
            lambda kind: isinstance(kind.widget(), Phrase),
            "Canvas compares the text with a list of spellings, so check the answers that it rejects.",
        )
        yield from about_parts(
            question,
            lambda kind: isinstance(kind.widget(), PickEach | PickMany),
            "Canvas gives part credit by its own rule.",
        )


def _is_rounded(part: Part) -> bool:
    return part.kind.numeric and isinstance(part.kind.widget(), NumberGrid)


def _may_have_three_decimals(part: Part) -> bool:
    return _is_rounded(part) and (part.accuracy.precision.significant or part.accuracy.precision.digits == 3)


_PICTURES = Pictures(f"%24IMS-CC-FILEBASE%24/{_FIGURES}", "png", _png_file)

CANVAS = Target(
    ".zip",
    write_variant,
    write_pools,
    _losses,
    "Import it as a QTI .zip file into classic quizzes. Hide its figures in Files: some show solutions.\n"
    "The quiz hides answers and solutions. When everybody has finished, let students see their responses.",
)
