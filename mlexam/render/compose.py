"""Papers, solution sheets and practice sets as documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TypeGuard

from mlexam.core.document import Blocks, Bullets, Line, Paragraph, Table, Text
from mlexam.core.kinds.widgets import PickMany, PickOne
from mlexam.core.numerals import with_minus_sign
from mlexam.core.words import Language
from mlexam.render.page import (
    CandidateBlock,
    Document,
    Heading,
    Keep,
    MarkerGrid,
    PageBlock,
    PageBreak,
    PartPrompt,
    PromptPair,
    Title,
    WorkingSpace,
)
from mlexam.render.sheets import (
    SHEET_WORDS,
    Candidate,
    Cover,
    PaperPart,
    PaperQuestion,
    Points,
    Section,
    SolvedQuestion,
    Style,
    WorkedStep,
)

_STANDARD = Style()
_POINTS = {"write-on": 10, "sheet": 10, "compact": 9.5}
# On a question paper without cells, working space cannot grow to fill its page.
_LEAST_WORKING = 25


@dataclass(frozen=True)
class _Words:
    language: Language

    def __call__(self, key: str, **fields: object) -> str:
        return self.language.say(SHEET_WORDS, key, **fields)

    def number(self, points: Points) -> str:
        return f"{round(float(points), 2):g}".replace(".", self.language.decimal_mark)

    def points(self, points: Points) -> str:
        return self("point" if points == 1 else "points", points=self.number(points))


def paper_document(
    cover: Cover,
    candidate: Candidate,
    questions: Sequence[PaperQuestion | Section],
    style: Style = _STANDARD,
    guide: Blocks = (),
    before: Sequence[PageBlock] = (),
    appendix: Sequence[PageBlock] = (),
) -> Document:
    """The questions, still without places for the answers. `guide` follows the instructions."""
    say = _Words(style.language)
    asked = [question for question in questions if isinstance(question, PaperQuestion)]
    total = sum(question.points for question in asked) if cover.total_points is None else cover.total_points
    title = _title(cover, say, say("total_points", points=say.points(total)))
    blocks: list[PageBlock]
    if style.layout == "compact":
        blocks = _compact_heading(title, _candidate_block(candidate, say), cover.instructions, say)
    else:
        columns = [(str(question.number), say.number(question.points)) for question in asked]
        labels = (say("grid_question"), say("grid_points"), say("grid_mark"))
        grid = MarkerGrid(labels, (*columns, (say("grid_total"), say.number(total))))
        marker = Keep((Heading((Text(say("for_marker")),), 1), grid))
        blocks = [
            title,
            _candidate_block(candidate, say),
            *_instructions(cover, say),
            *[Keep(guide)] * bool(guide),
            marker,
            PageBreak(),
        ]
    section: list[PageBlock] = []
    for question in questions:
        if isinstance(question, Section):
            section += _section(question)
        else:
            blocks += _paper_question(question, section, style, say)
            section = []
    document = _document(cover, [*before, *blocks, *section, *appendix], style, say("paper_id", id=candidate.id))
    return replace(document, points=_POINTS[style.layout])


def solution_document(
    cover: Cover, candidate: Candidate, questions: Sequence[SolvedQuestion | Section], style: Style = _STANDARD
) -> Document:
    say = _Words(style.language)
    paper_id = say("paper_id", id=candidate.id)
    whose = " · ".join(filter(None, (paper_id, candidate.name)))
    below = (whose, say("not_for_candidates"))
    blocks: list[PageBlock] = [Title(f"{cover.title}: {say('solutions')}", _issuer(cover), below, cover.logo)]
    section: list[PageBlock] = []
    for solved in questions:
        if isinstance(solved, Section):
            section += _section(solved)
            continue
        question = solved.question
        heading = _heading(question, say, "question", say.points(question.points))
        blocks.append(Keep((*section, heading, *question.statement)))
        if any(part.prompt for part in question.parts):
            blocks += Heading((Text(say("answers")),), 3), _answers(solved, say, points=True)
        blocks += _steps(solved.steps, {part.label: part.below_once_answered for part in question.parts})
        section = []
    return _document(cover, blocks, style, paper_id, say("solutions"))


def practice_document(cover: Cover, exercises: Sequence[SolvedQuestion], style: Style = _STANDARD) -> Document:
    say = _Words(style.language)
    blocks: list[PageBlock] = [_title(cover, say), *_instructions(cover, say)]
    for solved in exercises:
        question = solved.question
        prompts = tuple(
            (*part.prompt, Text(" — " * bool(part.prompt and part.request) + part.request, italic=True))
            for part in question.parts
        )
        below = tuple(part.below for part in question.parts)
        parts = Bullets(prompts, tuple(part.label for part in question.parts), below if any(below) else ())
        blocks.append(Keep((_heading(question, say, "exercise"), *question.statement, parts)))
    blocks += PageBreak(), Heading((Text(say("answers")),), 1)
    for solved in exercises:
        blocks += _heading(solved.question, say, "exercise"), _answers(solved, say, points=False)
    blocks += PageBreak(), Heading((Text(say("worked_solutions")),), 1)
    for solved in exercises:
        blocks += _heading(solved.question, say, "exercise"), *_steps(solved.steps, {})
    return _document(cover, blocks, style)


def _document(cover: Cover, blocks: list[PageBlock], style: Style, paper_id: str = "", marking: str = "") -> Document:
    page_label = style.language.say(SHEET_WORDS, "page")
    return Document(cover.title, tuple(blocks), paper_id, marking, page_label, style.size, style.large_print)


def _issuer(cover: Cover) -> tuple[str, ...]:
    return tuple(filter(None, (cover.institution, cover.course)))


def _title(cover: Cover, say: _Words, total: str = "") -> Title:
    date = cover.date and say("date", date=cover.date)
    duration = cover.duration and say("duration", duration=cover.duration)
    facts = "\u00a0 · \u00a0".join(filter(None, (date, duration, total)))
    return Title(cover.title, _issuer(cover), (facts,) if facts else (), cover.logo)


def _candidate_block(candidate: Candidate, say: _Words) -> CandidateBlock:
    if candidate.numbered:
        fields = [(say("paper"), candidate.id), (say("name"), ""), (say("student_id"), "")]
    else:
        fields = [(say("name"), candidate.name)] * bool(candidate.name) + [(say("student_id"), candidate.id)]
    # A paper that leaves the name out is anonymous, and a signature would undo that.
    signature = [(say("signature"), "")] * bool(candidate.numbered or candidate.name)
    return CandidateBlock((*fields, *candidate.details, *signature))


def _compact_heading(title: Title, whose: CandidateBlock, instructions: Sequence[str], say: _Words) -> list[PageBlock]:
    """Answers go elsewhere, so nobody signs."""
    fields = [f"{label}:\u00a0{value or '_' * 18}" for label, value in whose.fields if label != say("signature")]
    above, below = [" · ".join(title.above)] * bool(title.above), (*title.below, " · ".join(fields))
    notes = [Paragraph((Text(" ".join(instructions)),))] * bool(instructions)
    return [replace(title, above=tuple(above), below=below, size=1.4), *notes]


def _instructions(cover: Cover, say: _Words) -> list[PageBlock]:
    if not cover.instructions:
        return []
    return [Heading((Text(say("instructions")),), 1), Bullets(tuple((Text(line),) for line in cover.instructions))]


def _section(section: Section) -> list[PageBlock]:
    heading: list[PageBlock] = [Heading((Text(section.title),), 1)] * bool(section.title)
    return heading + [Paragraph((Text(section.note, italic=True),))] * bool(section.note)


def _heading(question: PaperQuestion, say: _Words, word: str, aside: str = "") -> Heading:
    name = say(word, number=question.number)
    return Heading((Text(f"{name}: {question.title}" if question.title else name),), 2, aside)


def _paper_question(question: PaperQuestion, section: list[PageBlock], style: Style, say: _Words) -> list[PageBlock]:
    layout = style.layout
    opening = [*section, _heading(question, say, "question", say.points(question.points)), *question.statement]
    requests = [part.request if layout == "write-on" else _with_options(part) for part in question.parts]
    usual = next((each for each, count in Counter(requests).most_common(1) if count > 1 and all(requests)), "")
    if usual:
        note, last = Text(say("usual_request", request=usual), italic=True), opening[-1]
        opening[-1:] = (
            [Paragraph((*last.line, Text(" "), note))] if _ends_a_sentence(last) else [last, Paragraph((note,))]
        )
    prompts = [
        PartPrompt(part.label, part.prompt, request * (request != usual), points, part.below_once_answered, part.canvas)
        for part, request in zip(question.parts, requests, strict=True)
        for points in [say("part_points", points=say.number(part.points))]
    ]
    least = max(question.working, _LEAST_WORKING) if layout == "sheet" else question.working
    working = [WorkingSpace(f"{say('question', number=question.number)}: {say('working')}", least)] * bool(
        question.working
    )
    if layout == "write-on":
        return [Keep((*opening, prompts[0])), *prompts[1:], *working]
    first, *others = prompts if style.large_print else _in_pairs(prompts)
    return [Keep((*opening, first)), *others] if layout == "compact" else [Keep((*opening, first, *others, *working))]


def _ends_a_sentence(block: PageBlock) -> TypeGuard[Paragraph]:
    """Then another can follow on its line. After a line of data it could not."""
    match block:
        case Paragraph([*_, Text(text)]):
            return text.endswith(".")
    return False


def _with_options(part: PaperPart) -> str:
    """The request for a paper that has no tick boxes to show the options."""
    options = part.widget.options if isinstance(part.widget, PickOne | PickMany) else ()
    return (
        f"{part.request} ({', '.join(map(with_minus_sign, options))})" if options and not part.below else part.request
    )


def _in_pairs(prompts: Sequence[PartPrompt]) -> list[PageBlock]:
    blocks: list[PageBlock] = []
    for prompt in prompts:
        last = blocks[-1] if blocks else None
        if isinstance(last, PartPrompt) and not any(each.below or each.canvas for each in (last, prompt)):
            blocks[-1] = PromptPair((last, prompt))
        else:
            blocks.append(prompt)
    return blocks


def _answers(solved: SolvedQuestion, say: _Words, points: bool) -> Table:
    header = [(Text(say(key)),) for key in ("part", "asked", "answer", "grid_points")]
    rows = [
        ((Text(part.label),), part.prompt, answer, (Text(say.number(part.points)),))
        for part, answer in zip(solved.question.parts, solved.answers, strict=True)
    ]
    shown = (True, any(part.prompt for part in solved.question.parts), True, points)
    return Table(tuple(compress(header, shown)), tuple(tuple(compress(row, shown)) for row in rows), row_headers=True)


def _steps(steps: Sequence[WorkedStep], below: Mapping[str, Blocks]) -> list[PageBlock]:
    """`below` has the rest of each part's prompt, by its label."""
    whole = (replace(step, blocks=_unrepeated(below.get(step.label, ()), step.blocks)) for step in steps)
    return [block for _, blocks in working_by_part(whole) for block in blocks]


def _unrepeated(below: Blocks, working: Blocks) -> Blocks:
    """Options are left out if the working goes through them, letter by letter."""
    match below[-1:], working[:1]:
        case [Bullets(labels=letters)], [Bullets(labels=explained)] if letters and letters == explained:
            return below[:-1] + working
    return below + working


def working_by_part(steps: Iterable[WorkedStep]) -> Iterator[tuple[str, list[PageBlock]]]:
    """Each part's label and working. The steps that prepare a part stand under its own heading."""
    preparing: list[WorkedStep] = []
    for step in steps:
        if not step.label:
            preparing.append(step)
        elif preparing:
            below = [block for each in (*preparing, replace(step, label="")) for block in _step_blocks(each)]
            yield step.label, [Heading(_labelled(step), 3), *below]
            preparing = []
        else:
            yield step.label, list(_step_blocks(step))
    yield "", [block for step in preparing for block in _step_blocks(step)]


def _labelled(step: WorkedStep) -> Line:
    return Text(f"{step.label}\u00a0\u00a0"), *step.title


def _step_blocks(step: WorkedStep) -> Iterator[PageBlock]:
    """Only a part has a heading. A last line of text, such as the answer, never starts a page."""
    blocks: list[PageBlock] = [*step.blocks]
    if len(blocks) > 1 and isinstance(blocks[-1], Paragraph):
        blocks[-2:] = [Keep(tuple(blocks[-2:]))]
    if step.label:
        yield Heading(_labelled(step), 3) if blocks else Paragraph(_labelled(step))
    elif step.title:
        title = Paragraph(tuple(replace(each, italic=True) if isinstance(each, Text) else each for each in step.title))
        first = blocks[0].blocks if blocks and isinstance(blocks[0], Keep) else blocks[:1]
        blocks[:1] = [Keep((title, *first))]
    yield from blocks
