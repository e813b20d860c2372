"""`mlexam grade`."""

from pathlib import Path
from typing import Any

import click

from mlexam.cli._terminal import progress_bars, warn

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.argument("files", metavar="[FILE]...", nargs=-1, type=_PATH)
@click.option("--json", "as_json", is_flag=True, help="Print every mark as JSON instead of the summary.")
@click.option("--reports/--no-reports", default=True, help="Write feedback and reports, or only the marks.")
@click.option("--encoding", help="The answer files' encoding, if their text comes out wrong.")
@click.option("--templates", "template_files", type=_PATH, metavar="FILE.py", multiple=True, help="Your own templates.")
def grade(folder: Path, files: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Mark answer files or, without any, mark the last ones again."""
    from mlexam.cli._summary import print_summary
    from mlexam.grader.grade import grade
    from mlexam.grader.results import marks_json

    with progress_bars() as progress:
        marks = grade(folder, files, progress=progress, **options)
    warn(marks.notices)
    if as_json:
        click.echo(marks_json(marks))
    print_summary(marks, folder, brief=as_json)
