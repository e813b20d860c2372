"""`mlexam totals`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from mlexam.cli._terminal import warn

Command = TypeVar("Command", bound=Callable[..., Any])

_PATH = click.Path(path_type=Path)


def _pairs(_: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in pair for pair in pairs):
        raise click.BadParameter(f"write it as {option.metavar}")
    return {name: value for name, _, value in (pair.rpartition("=") for pair in pairs)}


def _named(flag: str, name: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, name, metavar=metavar, multiple=True, callback=_pairs, help=f"{help} Repeatable.")


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=_PATH)
@click.option("--out", type=_PATH, metavar="FILE", required=True, help="A .csv or .xlsx file.")
@_named("--weight", "weights", "DIR=WEIGHT", "What full marks in a folder are worth.")
@click.option("--drop-lowest", type=int, metavar="N", default=0, help="Leave out each student's N lowest percentages.")
@click.option("--among", type=_PATH, metavar="DIR", multiple=True, help="Drop only among these folders. Repeatable.")
@_named("--resit", "resits", "DIR=RESIT", "For those who sat RESIT, it takes the place of DIR.")
@click.option("--keep-better", is_flag=True, help="A resit counts only if it is better.")
@_named("--boundary", "boundaries", "GRADE=PERCENT", "The least percentage for a grade.")
@click.option("--force", is_flag=True, help="Replace FILE.")
def totals(folders: tuple[Path, ...], out: Path, **options: Any) -> None:
    """Add up the marks of several sheets and exams."""
    from mlexam.grader.course_totals import totals

    result = totals(folders, out, **options)
    warn(result.notices)
    absent, provisional = (
        sum(bool(getattr(each, flag)) for each in result.students) for flag in ("absent", "provisional")
    )
    click.echo(f"Wrote {out}. Students: {len(result.students)}. With an absence: {absent}. Provisional: {provisional}.")
