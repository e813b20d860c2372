"""Share the making of papers among processes."""

import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path

from mlexam.frozen.model import FrozenExam, Paper
from mlexam.generator.papers import Batch, Made, make_papers, share_plan
from mlexam.generator.plan import Plan
from mlexam.parallel import in_parallel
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
    """Write the files of `papers` under `stage`, with the data of the `kept` exam where it has some."""
    for kind in ("papers", "solutions"):
        (stage / kind).mkdir()
    run, stored = secrets.token_hex(), kept.variants if kept else {}
    share_plan(run, plan)

    def batch(some: Sequence[Paper]) -> Batch:
        known = {paper.variant: stored[paper.variant] for paper in some if paper.variant in stored}
        exam_id = kept.id if kept else plan.id
        return Batch(run, plan.file, plan.seed, exam_id, plan.front.names, sheet, engine, pdf, stage, some, known)

    batches = (batch(papers[start : start + BATCH_SIZE]) for start in range(0, len(papers), BATCH_SIZE))
    for made in in_parallel(make_papers, batches, min(jobs, len(papers) // PAPERS_PER_JOB)):
        yield from made
