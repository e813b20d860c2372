"""`mlexam practice`."""

import shutil
from pathlib import Path
from typing import Any

import click

from mlexam.cli._terminal import progress_bars, warn

_PATH = click.Path(path_type=Path)
_WIDEST = 100


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1)
@click.option(
    "--count", type=click.IntRange(min=1), default=5, show_default=True, metavar="N", help="Variants of each."
)
@click.option("--seed", metavar="S", help="Make the same set again. Without it, every set is fresh.")
@click.option("--out", type=_PATH, metavar="FILE", help="A .pdf or .html file. Without it, practise in the terminal.")
@click.option("--from", "graded", type=_PATH, metavar="DIR", help="Make each student of a graded exam a personal set.")
@click.option("--format", type=click.Choice(["html", "pdf"], case_sensitive=False), help="Of personal sets [html].")
@click.option("--templates", type=_PATH, metavar="FILE.py", multiple=True, help="Templates that an exam's folder uses.")
@click.option("--language", metavar="CODE", help="Such as de or es. An exam sets its own.")
@click.option("--force", is_flag=True, help="Replace a different file of the same name.")
def practice(
    ids: tuple[str, ...],
    count: int,
    seed: str | None,
    out: Path | None,
    graded: Path | None,
    format: str | None,
    templates: tuple[Path, ...],
    language: str | None,
    force: bool,
) -> None:
    """Make exercises with worked solutions, or practise in the terminal.

    An ID is a family (id3), a form of one (id3:gini, naive-bayes:table,laplace=1), a topic (clustering, trees), a bank
    question, or an exam file or folder for a mock exam. With --from, --out is a folder.
    """
    if graded and ids:
        raise click.UsageError("--from chooses the questions itself, so give no ID with it.")
    if graded and language:
        raise click.UsageError("Personal sets are in the language of their exam, so give no --language with --from.")
    if format and not graded:
        raise click.UsageError("--format goes with --from. Otherwise the ending of --out says which format.")
    if graded:
        _write_personal(graded, out, format or "html", count, seed, templates, force)
    elif out:
        _write(ids, out, seed, count=count, template_files=templates, language=language, force=force)
    else:
        _drill(ids, count, seed, templates, language)


def _write(ids: tuple[str, ...], out: Path, seed: str | None, **options: Any) -> None:
    from mlexam.practice.output import practice_set

    with progress_bars() as progress:
        made = practice_set(ids, out, seed=seed, progress=progress, **options)
    warn(made.notices)
    again = "" if seed else f" To make it again, add --seed {made.seed}."
    click.echo(f"Wrote {made.exercises} exercise{'s' * (made.exercises != 1)} to {out}.{again}")


def _write_personal(
    graded: Path, out: Path | None, format: str, count: int, seed: str | None, templates: tuple[Path, ...], force: bool
) -> None:
    from mlexam.practice.personal import personal_sets

    with progress_bars() as progress:
        made = personal_sets(
            graded, out, format=format, count=count, seed=seed, template_files=templates, force=force, progress=progress
        )
    warn(made.notices)
    click.echo(f"Wrote {len(made.paths)} personal set{'s' * (len(made.paths) != 1)} to {made.folder}.")


def _drill(
    ids: tuple[str, ...], count: int, seed: str | None, templates: tuple[Path, ...], language: str | None
) -> None:
    from mlexam.generator.seeds import random_seed
    from mlexam.practice.selection import select
    from mlexam.practice.terminal import Tutor

    syllabus = select(ids, templates, language)
    warn(syllabus.notices)
    tutor = Tutor(input, click.echo, syllabus.front.language, min(shutil.get_terminal_size().columns, _WIDEST))
    tutor.drill(syllabus.exercises(random_seed() if seed is None else seed, count))
