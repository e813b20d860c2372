"""What a second examiner needs to judge an exam: how each part is marked, and several variants of each question."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from mlexam.core.document import Bullets, Line, Paragraph, Table, Text
from mlexam.core.parts import Part
from mlexam.core.wording.spans import typeset
from mlexam.frozen.model import Question
from mlexam.generator.minutes import paper_minutes
from mlexam.generator.plan import Plan
from mlexam.generator.questions import PlannedQuestion
from mlexam.render import Document, Heading, Keep, PageBlock, PageBreak, SolvedQuestion, Title
from mlexam.render.compose import working_by_part
from mlexam.templates.catalogue import topics
from mlexam.templates.own import without_orders


def moderation_document(plan: Plan, questions: Sequence[PlannedQuestion], variants: Sequence[str]) -> Document:
    front = plan.front
    exam = plan.frozen()
    work = f"about {paper_minutes(exam.questions, exam.sections):.0f} minutes of work by hand"
    facts = (front.date, front.duration, f"{_number(exam.max_points)} points in all", work)
    below = (" · ".join(filter(None, facts)), "For a second examiner. It holds keys: keep it from students.")
    issuer = tuple(filter(None, (front.institution, front.course)))
    overview = [
        (str(each.number), each.title or each.id, _topic(each), _number(each.points), f"{sum(each.minutes):.1f}")
        for each in (question.frozen for question in questions)
    ]
    blocks: list[PageBlock] = [
        Title(f"{front.title}: moderation", issuer, below, plan.logo),
        _table(("Question", "Title", "Topic", "Points", "Minutes"), overview),
        *(
            Paragraph((Text(f"In the section '{section.title}', a student's best {section.choose} questions count."),))
            for section in exam.sections
            if section.choose
        ),
        Heading((Text("Instructions to students"),), 1),
        Bullets(tuple((Text(line),) for line in front.instructions or ("None.",))),
    ]
    for question in questions:
        blocks += _question(question, plan.seed, variants)
    return Document(front.title, tuple(blocks), marking="MODERATION", size=front.paper)


def _topic(question: Question) -> str:
    of_family = (topic for topic, ids in topics().items() if question.template in ids)
    topic = question.definition.get("topic", "") if question.definition else next(of_family, "")
    return str(topic).replace("-", " ")


def _question(planned: PlannedQuestion, seed: str, variants: Sequence[str]) -> Iterator[PageBlock]:
    question = planned.frozen
    different: dict[str, SolvedQuestion] = {}
    for name in variants:
        _, solved, instance = planned.worked_out(seed, name)
        data = without_orders(instance.given) | ({"order": ()} if question.definition else {})
        different.setdefault(repr(data), solved)
    if len(different) > 1 or question.number == 1:
        yield PageBreak()
    title = f"Question {question.number}: {question.title}".removesuffix(": ")
    labels = {part.id: part.label for part in question.parts}
    rows = [
        (
            part.label,
            _number(part.points),
            f"{minutes:.1f}",
            _accepted(part),
            ", ".join(map(labels.__getitem__, part.needs)),
        )
        for part, minutes in zip(question.parts, question.minutes, strict=True)
    ]
    heading = Heading((Text(title),), 1, f"Points: {_number(question.points)}")
    yield Keep((heading, _table(("Part", "Points", "Minutes", "Accepted", "Follows through from"), rows)))
    for part in question.parts:
        if part.rubric:
            criteria = [(_number(points), typeset(text)) for points, text in part.rubric]
            yield Keep((Heading((Text(f"Rubric for {part.label}"),), 3), _table(("Points", "For"), criteria)))
    for number, solved in enumerate(different.values(), 1):
        caption = [Heading((Text(f"Variant {number}"),), 2)] * (len(different) > 1)
        asked = solved.question.parts
        yield Keep((*caption, *solved.question.statement))
        keys = [(part.label, part.prompt, key) for part, key in zip(asked, solved.answers, strict=True)]
        if number > 1 or any(part.prompt for part in asked):
            yield _table(("Part", "Asked for", "Key"), keys)
        yield from (Keep((Heading((Text(p.label), Text("  "), *p.prompt), 3), *p.below)) for p in asked if p.below)
        if number == 1:
            yield Heading((Text("Worked solution"),), 3)
            yield from (block for _, blocks in working_by_part(solved.steps) for block in blocks)


def _accepted(part: Part) -> str:
    accuracy, precision = part.accuracy, part.accuracy.precision
    if not part.kind.automatic:
        return "marked by hand"
    if not part.kind.numeric:
        return "the key" + f"; a wrong choice loses {_number(part.penalty * part.points)}" * bool(part.penalty)
    limits = [f"±{float(accuracy.absolute):g}"] if accuracy.absolute is not None else []
    limits += [f"±{float(100 * accuracy.relative):g}%"] if accuracy.relative is not None else []
    asked = f"{precision.digits} {'significant figures' if precision.significant else 'decimals'}"
    return f"{asked}, {' or '.join(limits) or f'±{accuracy.units} in the last place'}"


def _number(points: Fraction) -> str:
    return f"{round(float(points), 2):g}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str | Line]]) -> Table:
    head, *body = (tuple((Text(cell),) if isinstance(cell, str) else cell for cell in row) for row in (header, *rows))
    return Table(head, tuple(body), row_headers=True)
