"""`mlexam scan`."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from mlexam.cli._terminal import progress_bars, warn

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("scans", metavar="SCAN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--strict/--no-strict", default=None, help="Review every answer that loses marks. Later runs keep this.")
@click.option("--roster", type=_FILE, help="The class list, to check the ids on numbered papers. Later runs keep it.")
@click.option("--id-column", metavar="HEADING", help="The roster's column of ids.")
@click.option("--encoding", help="The roster's encoding, if its ids come out wrong.")
@click.option(
    "--templates",
    "template_files",
    metavar="FILE.py",
    multiple=True,
    type=_FILE,
    help="Your own templates that the exam uses.",
)
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes to use. Default: all cores.")
def scan(folder: Path, scans: tuple[Path, ...], jobs: int | None, **options: Any) -> None:
    """Read scanned answer sheets into DIR/scanned.csv.

    Each SCAN is a PDF, TIFF, JPEG or PNG file, or a folder of them. Its pages are added to those scanned before.
    """
    from mlexam.parallel import all_cores
    from mlexam.scan import scan_sheets

    with progress_bars() as progress:
        report = scan_sheets(folder, scans, jobs=jobs or all_cores(), progress=progress, **options)
    warn(report.notices)
    statuses = Counter("without an answer sheet" if page.status == "other" else page.status for page in report.pages)
    tally = "".join(f"; {count} {status}" for status, count in statuses.most_common())
    click.echo(f"Pages: {len(report.pages)}, of which {report.new_pages} new{tally}.")
    click.echo(f"Papers: {report.papers}. Answers: {report.answers}, of which {report.doubtful} need a person.")
    click.echo(f"Wrote {report.file}. Next: mlexam grade {folder}")
