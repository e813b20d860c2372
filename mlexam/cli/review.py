"""`mlexam review`."""

from contextlib import nullcontext
from pathlib import Path

import click

from mlexam.cli._terminal import progress_bars, warn

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port to listen on.  [default: a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option("--templates", "template_files", type=_PATH, metavar="FILE.py", multiple=True, help="Your own templates.")
def review(folder: Path, port: int, no_browser: bool, template_files: tuple[Path, ...]) -> None:
    """Check doubtful answers, mark open ones and type in papers, in a browser."""
    from mlexam.review.server import listen, opened_in_browser
    from mlexam.review.session import ReviewSession

    with progress_bars() as progress:
        session = ReviewSession(folder, template_files, progress)
    warn(session.notices)
    server = listen(session, port)
    click.echo(server.address)
    click.echo("Open that address, and keep it to yourself. Each decision is saved at once. Ctrl+C stops.", err=True)
    with nullcontext() if no_browser else opened_in_browser(server.address, folder):
        server.http.serve_forever()
    click.echo(f"\nStopped. Bring the results up to date with: mlexam grade {folder}", err=True)
