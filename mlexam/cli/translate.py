"""`mlexam translate`."""

from pathlib import Path

import click

from mlexam.cli._terminal import progress_bars


@click.command()
@click.argument("path", metavar="CODE.po", type=click.Path(path_type=Path))
def translate(path: Path) -> None:
    """Write or update the catalogue of a language, such as fr.po."""
    from mlexam.translating import update_catalogue

    with progress_bars() as progress:
        made = update_catalogue(path, progress)
    click.echo(f"{path} has {made.entries} entries. Still to translate: {made.missing}. Outdated: {made.outdated}.")
    click.echo(f'To use it, write language = "{path.name}" in your exam file.')
