"""`mlexam review`."""

from pathlib import Path

import click

from mlexam.cli._serving import serve, serving_options
from mlexam.cli._terminal import progress_bars, warn

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@serving_options
@click.option("--templates", "template_files", type=_PATH, metavar="FILE.py", multiple=True, help="Your own templates.")
def review(folder: Path, host: str, port: int, no_browser: bool, template_files: tuple[Path, ...]) -> None:
    """Check doubtful answers, mark open ones and type in papers, in a browser."""
    from mlexam.review.app import Site
    from mlexam.review.session import ReviewSession

    with progress_bars() as progress:
        session = ReviewSession(folder, template_files, progress)
    warn(session.notices)
    serve(Site.of(session), folder, host, port, no_browser)
    click.echo(f"\nStopped. Bring the results up to date with: mlexam grade {folder}", err=True)
