"""`mlexam generate`."""

from pathlib import Path
from typing import Any

import click

from mlexam.cli._terminal import progress_bars, warn

_PATH = click.Path(path_type=Path)
_SHOWN = 5


@click.command()
@click.argument("exam_file", metavar="EXAM.toml", type=_PATH)
@click.option("--roster", type=_PATH, metavar="FILE", help="A class list: one paper for each student.")
@click.option("--count", type=click.IntRange(min=1), metavar="N", help="Numbered papers, instead of a roster.")
@click.option("--out", type=_PATH, metavar="DIR", required=True, help="The exam's folder.")
@click.option("--versions", type=click.IntRange(min=1), metavar="N", help="Share N variants among the papers.")
@click.option("--spares", type=click.IntRange(min=0), metavar="N", default=0, help="Add N spare numbered papers.")
@click.option("--order-by", metavar="COLUMN", multiple=True, help="Print in the order of this roster column.")
@click.option("--large-print", metavar="ID", multiple=True, help="Give this student large print.")
@click.option("--rename", metavar="OLD NEW", nargs=2, multiple=True, help="Correct a student's id, and keep the paper.")
@click.option("--names/--no-names", default=True, help="Print students' names, or only their ids.")
@click.option("--id-column", metavar="COLUMN", help="The roster column of ids, by heading or number.")
@click.option("--name-column", "name_columns", metavar="COLUMN", multiple=True, help="A roster column of names.")
@click.option("--encoding", help="The roster's encoding, if its names come out wrong.")
@click.option("--engine", type=click.Choice(["typst", "latex"]), default="typst", help="latex needs pdflatex.")
@click.option("--pdf/--no-pdf", default=True, help="Typeset PDFs, or write everything else.")
@click.option("--solutions/--no-solutions", default=True, help="Make solutions now, or when you run this again.")
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Processes to use. Default: all cores.")
@click.option("--force", is_flag=True, help="Make all papers again. The earlier exam is kept in DIR/replaced.")
def generate(exam_file: Path, out: Path, jobs: int | None, rename: tuple[tuple[str, str], ...], **options: Any) -> None:
    """Make papers, solutions and keys from an exam file."""
    from mlexam.generator.generate import generate
    from mlexam.parallel import all_cores

    with progress_bars() as progress:
        made = generate(exam_file, out, rename=dict(rename), jobs=jobs or all_cores(), progress=progress, **options)
    warn(made.notices)
    if made.roster_summary:
        click.echo(made.roster_summary, err=True)
    if len(made.new) == len(made.papers):
        click.echo(f"Made {len(made.papers)} paper{'s' * (len(made.papers) != 1)} in {out}.")
    elif made.new:
        listing = ", ".join(made.new[:_SHOWN]) + ", ..." * (len(made.new) > _SHOWN)
        click.echo(f"Added {listing} to the {len(made.papers) - len(made.new)} papers in {out}, which are unchanged.")
    else:
        click.echo(
            f"All {len(made.papers)} papers in {out} were already made, and are unchanged. --force remakes them."
        )
    if not options["solutions"]:
        click.echo("To add the solutions, run the same command without --no-solutions.")
    elif made.solved and not made.new:
        click.echo(f"Added the solutions of {len(made.solved)} paper{'s' * (len(made.solved) != 1)}.")
    if options["pdf"]:
        added = f", or only the new ones from {out / 'papers'}" if 0 < len(made.new) < len(made.papers) else ""
        click.echo(f"Print {out / 'print.pdf'}{added}. Keep exam.json, key.csv and solutions/ from students.")
