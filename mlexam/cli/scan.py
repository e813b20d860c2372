"""`mlexam scan`."""

from collections import Counter
from pathlib import Path

import click

from mlexam.cli._terminal import progress_bars, warn

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("scans", metavar="SCAN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--strict/--no-strict", default=None, help="Review every answer that loses marks. Later runs keep this.")
@click.option("--roster", type=_FILE, help="The class list, to check the ids on numbered papers. Later runs keep it.")
@click.option("--id-column", metavar="HEADING", help="The roster's column of ids.")
@click.option(
    "--templates", metavar="FILE.py", multiple=True, type=_FILE, help="Your own templates that the exam uses."
)
@click.option("--jobs", type=click.IntRange(1), help="Processes to use.  [default: one for each core]")
def scan(
    directory: Path,
    scans: tuple[Path, ...],
    strict: bool | None,
    roster: Path | None,
    id_column: str | None,
    templates: tuple[Path, ...],
    jobs: int | None,
) -> None:
    """Read scanned answer sheets into DIR/scanned.csv.

    Each SCAN is a PDF, TIFF, JPEG or PNG file, or a folder of them. Its pages are added to those scanned before.
    """
    from mlexam.scan import scan as read_scans

    with progress_bars() as progress:
        report = read_scans(
            directory,
            scans,
            strict,
            roster,
            id_column=id_column,
            template_files=templates,
            jobs=jobs,
            progress=progress,
        )
    warn(report.warnings)
    statuses = Counter("without an answer sheet" if page.status == "other" else page.status for page in report.pages)
    tally = "".join(f"; {count} {status}" for status, count in statuses.most_common())
    click.echo(f"Pages: {len(report.pages)}, of which {report.new_pages} new{tally}.")
    click.echo(f"Papers: {report.papers}. Answers: {report.answers}, of which {report.doubtful} need a person.")
    click.echo(f"Wrote {report.file}. Next: mlexam grade {directory} {report.file}")
