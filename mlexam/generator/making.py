"""Share the making of papers among processes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from mlexam.frozen.model import FrozenExam, Paper
from mlexam.generator.papers import Made, Printing, make_paper
from mlexam.generator.phrases import list_untranslated
from mlexam.generator.plan import Plan
from mlexam.generator.variants import Variants
from mlexam.parallel import in_parallel_with
from mlexam.render import Engine
from mlexam.sheets import SheetLayout

BATCH_SIZE = 4
# Starting a process costs about as much as this many papers.
PAPERS_PER_JOB = 12


def make_all(
    plan: Plan,
    papers: Sequence[Paper],
    sheet: SheetLayout | None,
    kept: FrozenExam | None,
    stage: Path,
    engine: Engine,
    pdf: bool,
    jobs: int,
) -> Iterator[Made]:
    """Write the files of `papers` under `stage`, with the data of the `kept` exam where it has some.

    The first paper also carries any warning about the exam's phrases.
    """
    for kind in ("papers", "solutions"):
        (stage / kind).mkdir()
    printing = Printing(kept.id if kept else plan.id, sheet, engine, pdf, stage)
    tasks = ((paper, kept.variants.get(paper.variant) if kept else None) for paper in papers)
    replan = partial(Variants.planned, plan.file, plan.seed, plan.front.names)
    jobs = min(jobs, len(papers) // PAPERS_PER_JOB)
    warning = "" if plan.front.phrases is None else list_untranslated(plan.file, plan.questions, stage)
    for made in in_parallel_with(Variants(plan), replan, partial(make_paper, printing), tasks, jobs, BATCH_SIZE):
        yield replace(made, notice=f"{warning} {made.notice}".strip()) if warning else made
        warning = ""
