"""`mlexam init`."""

from importlib.resources import files
from pathlib import Path

import click

from mlexam.errors import MlexamError


@click.command()
@click.argument("path", metavar="[EXAM.toml]", type=click.Path(path_type=Path), default="exam.toml")
def init(path: Path) -> None:
    """Write a commented exam file to start from."""
    from mlexam.files.storage import write_atomically

    if path.exists():
        raise MlexamError(f"{path} already exists. Name another file.")
    starter = files("mlexam.generator").joinpath("starter.toml").read_text(encoding="utf-8")
    write_atomically(path, starter)
    click.echo(f"Wrote {path}. Edit it, then run: mlexam generate {path} --count 3 --out exam")
