"""The pages that are scanned: a paper to write on, answer sheets, and the page for extra working."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby

from mlexam.core.document import Blocks, Paragraph, Picture, Text
from mlexam.core.figure import Figure, Label, Polygon, Polyline, Shape
from mlexam.core.words import ENGLISH, Language
from mlexam.frozen.model import digest
from mlexam.frozen.sheet import CELL_HEIGHT, CELL_WIDTH, EXTRA_PAGE, PAGE_SIZES, Cell, PageSize, Rect, SheetLayout
from mlexam.render.layout.elements import BODY_POINTS, Columns, Drawing, FlowItem, Prose, TextArea
from mlexam.render.layout.flow import flow
from mlexam.render.layout.lines import line_width
from mlexam.render.layout.page_frame import SMALL, running_head
from mlexam.render.page import (
    CandidateBlock,
    Document,
    FullPage,
    Heading,
    Keep,
    Logo,
    PageBlock,
    PageBreak,
    Panel,
    PartPrompt,
    PdfPage,
    WorkingSpace,
    pictures_in,
)
from mlexam.sheets.code import NO_PAPER, PageCode, exam_tag
from mlexam.sheets.drawing import LINE_WIDTH, SCAN_WORDS, code_figure, page_shapes
from mlexam.sheets.paging import RELUCTANT, SMALLEST_WORKING, TIED, Band, PlacedPage, paginate, text_bands, working_band
from mlexam.sheets.rows import Rows
from mlexam.sheets.shaping import TICK_SIDE, Field
from mlexam.sheets.slots import student_slot

# The left margin holds the QR code. Nothing that is read stands where Letter paper cuts off the foot of A4.
_LEFT, _RIGHT, _TOP = 24, 16, 19
_QUESTION_GAP = 3.0
_BOTTOM = {"a4": 22, "letter": 15}


@dataclass(frozen=True)
class Printout:
    """One student's `document`, and what its codes say. `id_digits` is the number of cells for the student's id."""

    document: Document
    exam_id: str
    paper_tag: str
    language: Language = ENGLISH
    id_digits: int = 0

    def write_on(self, fields: Mapping[str, Field]) -> tuple[Document, SheetLayout]:
        """The paper with a place beside each prompt. The pages of a lecturer's PDF stay as they are."""
        rows = Rows(fields, self._area)
        pages: list[PlacedPage | PdfPage] = []
        for _, run in groupby(self.document.blocks, lambda block: isinstance(block, PageBreak | PdfPage)):
            blocks = list(run)
            if isinstance(blocks[0], PageBreak | PdfPage):
                pages += (block for block in blocks if isinstance(block, PdfPage))
            else:
                pages += paginate(
                    [list(self._bands(each, rows)) for each in _questions(blocks)], self._place, len(pages) + 1
                )
        layout = self._layout(pages)
        head = self._head(self.document)
        printed = (
            self._printed(page, number, layout, head) if isinstance(page, PlacedPage) else page
            for number, page in enumerate(pages, 1)
        )
        return replace(self.document, blocks=tuple(printed)), layout

    def with_answer_sheets(self, fields: Mapping[str, Field], whose: str = "") -> tuple[Document, SheetLayout]:
        """The paper, and after it a place for each answer, one under the other."""
        rows = Rows(fields, self._area)
        prompts = {each.label: each for each in _unkept(self.document.blocks) if isinstance(each, PartPrompt)}
        opening = self._text([Paragraph((Text(self._say("sheet_only"), bold=True),)), *guide(self.language)])
        groups = [[*opening, *self._student(rows, with_name=True)]]
        for _, labels in groupby(fields, lambda label: label.rstrip("abcdefghijklmnopqrstuvwxyz")):
            first, *others = (rows.bare(prompts.get(label, PartPrompt(label)), labelled=True) for label in labels)
            groups.append([replace(first, above=4), *others])
        pages = paginate(groups, self._place, 1)
        layout = self._layout(pages)
        sheets = []
        for number, page in enumerate(pages, 1):
            title = self._say("sheet_title", page=number, pages=len(pages))
            head = self._head(replace(self.document, marking=title, paper_id=whose))
            sheets.append(replace(self._printed(page, number, layout, head), new_sheet=number == 1))
        return replace(self.document, blocks=(*self.document.blocks, *sheets)), layout

    def with_first_edition(self, layout: SheetLayout, whose: str) -> Document:
        """The paper, and after it the answer sheets that the rest of a class of format 1 has."""
        layout = layout if self.id_digits else layout.model_copy(update={"student": None})
        notes = " ".join(map(self._say, ("sheet_only", "sheet_instructions", "sheet_order", "sheet_powers")))
        below = Panel(Rect(11, layout.height - 46, layout.width - 22, 13), (FlowItem(Prose((Text(notes),), 0.72), 0),))
        sheets = []
        for number in range(1, layout.pages + 1):
            lines = self.document.title, whose, self._say("sheet_title", page=number, pages=layout.pages)
            items = tuple(FlowItem(Prose((Text(line, bold=not row),)), 1) for row, line in enumerate(lines))
            head = Panel(Rect(25, layout.height - 31, layout.code.left - 31, 20), items)
            sheets.append(replace(self._printed(PlacedPage(), number, layout, head, below), new_sheet=number == 1))
        return replace(self.document, blocks=(*self.document.blocks, *sheets))

    def extra_page(self) -> tuple[Document, SheetLayout]:
        opening = (
            Heading((Text(self._say("sheet_extra")),), 1),
            Paragraph((Text(self._say("sheet_extra_instructions")),)),
        )
        bands = [
            *self._text(opening),
            *self._student(Rows({}, self._area), with_name=True),
            working_band(1, self._say("sheet_extra")),
        ]
        page = paginate([bands], self._place, EXTRA_PAGE)[0]
        layout = self._layout([page], count=0)
        printed = self._printed(page, EXTRA_PAGE, layout, self._head(self.document))
        return replace(self.document, blocks=(printed,)), layout

    @cached_property
    def _place(self) -> Rect:
        width, height = PAGE_SIZES[self.document.size]
        bottom = _BOTTOM[self.document.size]
        return Rect(_LEFT, bottom, width - _LEFT - _RIGHT, height - _TOP - bottom)

    @cached_property
    def _area(self) -> TextArea:
        return TextArea.of(self.document)._replace(width=self._place.width, height=self._place.height)

    def _say(self, key: str, **fields: object) -> str:
        return self.language.say(SCAN_WORDS, key, **fields)

    def _text(self, blocks: Iterable[PageBlock]) -> list[Band]:
        area = self._area
        return list(text_bands((item for item in flow(blocks, area) if isinstance(item, FlowItem)), area))

    def _student(self, rows: Rows, with_name: bool) -> Iterator[Band]:
        if self.id_digits:
            slot = student_slot(self.id_digits, rows.area.width, rows.zoom, with_name)
            yield Band(slot.frame.height, 3, slots=(slot,))

    def _bands(self, blocks: Sequence[PageBlock], rows: Rows) -> Iterator[Band]:
        match blocks:
            case [Keep([*opening, PartPrompt() as first]), *others]:
                *bands, last = self._text([Keep(tuple(opening))])
                # The empty band ends the statement's panel, whose spare room would else part a prompt from its cells.
                bands += replace(last, tie=TIED), Band(0, tie=RELUCTANT if others else TIED)
                bands[0] = replace(bands[0], above=min(bands[0].above, _QUESTION_GAP * rows.zoom))
                bands += _beside_prompts(rows, (first, *(each for each in others if isinstance(each, PartPrompt))))
                for space in (each for each in others if isinstance(each, WorkingSpace)):
                    least = min(max(space.height, SMALLEST_WORKING) * rows.zoom, rows.area.height - 10)
                    bands[-1:] = replace(bands[-1], tie=RELUCTANT), working_band(least, space.label)
                yield from bands
            case [CandidateBlock()]:
                yield from (*self._text(blocks), *self._student(rows, with_name=False))
            case _:
                yield from self._text(blocks)

    def _layout(self, pages: Sequence[PlacedPage | PdfPage], count: int | None = None) -> SheetLayout:
        slots = [slot for page in pages if isinstance(page, PlacedPage) for slot in page.slots]
        width, height = PAGE_SIZES[self.document.size]
        layout = SheetLayout(
            width=width,
            height=height,
            pages=len(pages) if count is None else count,
            slots=tuple(slot for slot in slots if slot.label),
            student=next((slot for slot in slots if not slot.label), None),
            fingerprint="",
            edition=2,
        )
        return layout.model_copy(update={"fingerprint": digest(layout.model_dump_json(), 12)})

    def _head(self, document: Document) -> Panel:
        """In ordinary print, for which the margin has room."""
        area = self._area._replace(points=BODY_POINTS)
        (left, right), size = running_head(document, area), SMALL / self._area.zoom
        taken = min((line_width(right) + 2) * SMALL * area.em, area.width - 1)
        ends = Columns((area.width - taken, taken), ((Prose(left, size),), (Prose(right, size, "right"),)))
        return Panel(Rect(_LEFT, self._place.top + 2.5, area.width, 4.5), (FlowItem(ends, 0),))

    def _printed(self, page: PlacedPage, number: int, layout: SheetLayout, *heads: Panel) -> FullPage:
        code = code_figure(PageCode(exam_tag(layout, self.exam_id), self.paper_tag, number), layout.code.width)
        places = _places(layout, number, tuple(page.working), self._area.points, self.language)
        return FullPage(
            (places, Panel(layout.code, (FlowItem(Drawing(code), 0),)), *heads, *page.panels), self._pictures
        )

    @cached_property
    def _pictures(self) -> tuple[Logo | Picture | PdfPage, ...]:
        return tuple(pictures_in(self.document.blocks))


@lru_cache(maxsize=256)
def _places(
    layout: SheetLayout, page: int, working: tuple[tuple[Rect, str], ...], points: float, language: Language
) -> Panel:
    """What a page has in common with all others of its layout."""
    shapes = [*page_shapes(layout, page, language)]
    shapes += (Polygon(rect.corners, outline="grey", width=0.1) for rect, _ in working)
    shapes += (
        Label((r.left + 2, r.top - 3), text, "start", SMALL * points, "grey", italic=True) for r, text in working
    )
    figure = Figure(layout.width, layout.height, tuple(shapes), "")
    return Panel(Rect(0, 0, layout.width, layout.height), (FlowItem(Drawing(figure), 0),))


def extra_page(
    title: str, size: PageSize, exam_id: str, language: Language, id_digits: int
) -> tuple[Document, SheetLayout]:
    """One page for the whole class, of which anybody may take a copy."""
    return Printout(Document(title, (), page_label="", size=size), exam_id, NO_PAPER, language, id_digits).extra_page()


@lru_cache(maxsize=8)
def guide(language: Language) -> Blocks:
    """How to fill in the cells, with examples."""
    title = language.say(SCAN_WORDS, "sheet_example")
    shapes: list[Shape] = []
    left = 0.0
    for text, cells in ((f"−0{language.decimal_mark}375", 7), ("3/8", 6)):
        cell = Cell("number", Rect(left, 0, cells * CELL_WIDTH, CELL_HEIGHT))
        shapes += (Polyline((space.corners[0], space.corners[3]), "light") for space in cell.spaces[1:])
        shapes.append(Polygon(cell.rect.corners, width=LINE_WIDTH))
        shapes += (Label(at.centre, sign, size=22, colour="blue") for at, sign in zip(cell.spaces, text, strict=False))
        left = cell.rect.right + 8
    for option in "AB":
        tick = Rect(left, (CELL_HEIGHT - TICK_SIDE) / 2, TICK_SIDE, TICK_SIDE)
        shapes += Polygon(tick.corners, width=LINE_WIDTH), Label((tick.right + 1.5, tick.centre[1]), option, "start")
        left += 13
    shapes += (Polyline(tick.grown(-0.3).corners[start::2], "blue", 0.4) for start in (0, 1))
    words = f"{language.say(SCAN_WORDS, 'sheet_cells')} {language.say(SCAN_WORDS, 'sheet_order')} {title}"
    return Paragraph((Text(words),)), Figure(left, CELL_HEIGHT, tuple(shapes), title)


@lru_cache(maxsize=512)
def _beside_prompts(rows: Rows, parts: tuple[PartPrompt, ...]) -> tuple[Band, ...]:
    """Most prompts are the same for every student."""
    bands = rows.beside_prompts(parts)
    return tuple(
        replace(band, work=rows.zoom * sum(rows.fields[slot.label].work for slot in band.slots)) for band in bands
    )


def _questions(blocks: Iterable[PageBlock]) -> list[list[PageBlock]]:
    """Each question with its parts and its working space. Other blocks stand alone."""
    groups: list[list[PageBlock]] = []
    for block in blocks:
        if isinstance(block, PartPrompt | WorkingSpace):
            groups[-1].append(block)
        else:
            groups.append([block])
    return groups


def _unkept(blocks: Iterable[PageBlock]) -> Iterator[PageBlock]:
    for block in blocks:
        yield from block.blocks if isinstance(block, Keep) else [block]
