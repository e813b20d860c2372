"""`mlexam preview`."""

from pathlib import Path
from typing import Any

import click

from mlexam.cli._terminal import warn


@click.command()
@click.argument("source", metavar="(ID | EXAM.toml)")
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE.pdf", required=True, help="The file to write.")
@click.option("--question", type=int, metavar="N", help="Show only this question.")
@click.option("--variant", type=click.IntRange(min=1), metavar="N", default=1, help="Another number gives other data.")
@click.option("--moderation", is_flag=True, help="For a second examiner: several variants, and how each is marked.")
@click.option("--variants", type=int, metavar="N", help="How many variants --moderation shows. Default: 3.")
@click.option("--force", is_flag=True, help="Replace FILE.pdf even if it is not an earlier preview.")
def preview(source: str, out: Path, **options: Any) -> None:
    """Show one variant of an exam, a family or a theory question, with its solution."""
    from mlexam.generator.previewing import preview

    warn(preview(source, out, **options).notices)
    click.echo(f"Wrote {out}.")
