"""`mlexam solve`."""

import json
from decimal import Decimal
from pathlib import Path

import click

from mlexam.errors import IllPosed, MlexamError


@click.command()
@click.argument("template_id", metavar="ID")
@click.argument("path", metavar="GIVEN.json", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help='Print {"answers": {part id: value}}.')
def solve(template_id: str, path: Path, as_json: bool) -> None:
    """Print the worked solution for your own data."""
    from mlexam import solving
    from mlexam.files.text import read_text

    try:
        data = json.loads(read_text(path), parse_float=Decimal)
    except json.JSONDecodeError as error:
        raise MlexamError(
            f"{path}, line {error.lineno}, column {error.colno}: this is not JSON ({error.msg})."
        ) from None
    except (RecursionError, ValueError):
        raise MlexamError(f"{path}: the data is nested too deeply, or a number is too long.") from None
    try:
        solution = solving.solve(template_id, data.get("given", data) if isinstance(data, dict) else data)
        click.echo(json.dumps({"answers": solution.answers}) if as_json else solution.text())
    except IllPosed as error:
        raise MlexamError(
            f"{path}: {str(error).rstrip('.')}. `mlexam templates {template_id}` lists the data."
        ) from None
