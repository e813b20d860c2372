"""`mlexam app`."""

from pathlib import Path

import click

from mlexam.cli._serving import serve, serving_options


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
@serving_options
def app(folder: Path, host: str, port: int, no_browser: bool) -> None:
    """Set, print, mark and return a course's exams in a browser.

    FOLDER holds the course, and is made if need be. Without it, the current folder is used.
    """
    from mlexam.app.site import course_site

    folder.mkdir(parents=True, exist_ok=True)
    serve(course_site(folder), folder, host, port, no_browser)
