"""`mlexam export`."""

from pathlib import Path
from typing import Any

import click

from mlexam.cli._terminal import progress_bars, warn

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("exam_file", metavar="EXAM.toml", type=_PATH)
@click.option(
    "--to", type=click.Choice(["moodle", "canvas"], case_sensitive=False), required=True, help="The platform."
)
@click.option("--count", type=click.IntRange(min=1), metavar="N", required=True, help="Variants of each question.")
@click.option("--out", type=_PATH, metavar="FILE", required=True, help="An .xml file for Moodle, a .zip for Canvas.")
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Processes to use. Default: all cores.")
@click.option("--force", is_flag=True, help="Replace an earlier export.")
def export(exam_file: Path, out: Path, jobs: int | None, **options: Any) -> None:
    """Write pools of variants for a Moodle or Canvas quiz."""
    from mlexam.export import export_quiz
    from mlexam.parallel import all_cores

    with progress_bars() as progress:
        made = export_quiz(exam_file, out, jobs=jobs or all_cores(), progress=progress, **options)
    warn(made.notices)
    click.echo(f"Wrote {made.file}, and the frozen exam in {made.folder}. Keep both from students.")
    for pool in made.pools:
        click.echo(
            f"  Q{pool.question} {pool.title}: {pool.size} variant{'s' * (pool.size != 1)}, mark {pool.points:g}"
        )
    click.echo(made.next_steps)
