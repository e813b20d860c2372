"""`mlexam grade`."""

from pathlib import Path
from typing import Any

import click

from mlexam.cli._terminal import progress_bars, warn

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.argument("files", metavar="[FILE]...", nargs=-1, type=_PATH)
@click.option("--add", is_flag=True, help="Keep the earlier scripts, and add these files.")
@click.option("--remark", is_flag=True, help="Give every mark again under today's rules, and list those that move.")
@click.option("--json", "as_json", is_flag=True, help="Print every mark as JSON instead of the summary.")
@click.option("--reports/--no-reports", default=True, help="Write feedback and reports, or only the marks.")
@click.option(
    "--feedback",
    type=click.Choice(["html", "pdf", "short", "script"]),
    default="html",
    help="The format of feedback. short is a PDF without the worked solutions. script adds the marked scans to it.",
)
@click.option("--gradebook", type=_PATH, metavar="FILE", help="Make a file to import, from this gradebook export.")
@click.option("--gradebook-item", metavar="NAME", help="Its column for the marks. Default: the exam's title.")
@click.option(
    "--moodle-worksheet",
    type=_PATH,
    metavar="FILE",
    help="Zip the feedback for the Moodle assignment that has this grading worksheet.",
)
@click.option("--encoding", help="The answer files' encoding, if their text comes out wrong.")
@click.option("--templates", "template_files", type=_PATH, metavar="FILE.py", multiple=True, help="Your own templates.")
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Processes to use. Default: all cores.")
def grade(folder: Path, files: tuple[Path, ...], as_json: bool, jobs: int | None, **options: Any) -> None:
    """Mark answer files or, without any, bring the last marks up to date."""
    from pydantic_core import to_json

    from mlexam.cli._summary import print_summary
    from mlexam.grader.grade import grade
    from mlexam.parallel import all_cores

    with progress_bars() as progress:
        marks = grade(folder, files, jobs=jobs or all_cores(), progress=progress, **options)
    warn(marks.notices)
    if as_json:
        click.echo(to_json(marks))
    print_summary(marks, folder, brief=as_json)
