"""`mlexam templates`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from mlexam.gallery import Description


@click.command()
@click.argument("name", metavar="[ID | FILE.py | TOPIC]", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--bank", is_flag=True, help="List the theory questions instead: all, or those on TOPIC.")
@click.option("--gallery", "as_gallery", is_flag=True, help="Describe every built-in family, as Markdown.")
def templates(name: str | None, as_json: bool, bank: bool, as_gallery: bool) -> None:
    """List the families by topic, or show one's options and parts."""
    from mlexam.gallery import describe, gallery
    from mlexam.templates.catalogue import find_template, templates_in_file

    if as_gallery:
        if name or as_json or bank:
            raise click.UsageError("--gallery goes alone.")
        click.echo(gallery(), nl=False)
    elif bank:
        _list(_questions(name), ("id", "kind", "text"), as_json)
    elif name is None:
        _list(_families(), ("id", "title"), as_json)
    else:
        from_file = name.lower().endswith(".py")
        families = list(map(describe, templates_in_file(Path(name)) if from_file else [find_template(name)]))
        if as_json:
            click.echo(json.dumps(list(map(asdict, families)) if from_file else asdict(families[0])))
        else:
            for family in families:
                _show(family)


def _families() -> list[dict[str, str]]:
    from mlexam.templates.catalogue import find_template, topics

    return [
        {"id": family, "title": find_template(family).title, "topic": topic}
        for topic, families in topics().items()
        for family in families
    ]


def _questions(topic: str | None) -> list[dict[str, str]]:
    from mlexam.templates.theory import Bank

    bank = Bank.load()
    return [
        {key: question[key] for key in ("id", "kind", "topic")} | {"text": _as_text(question["text"])}
        for name in ([topic] if topic else bank.topics())
        for question in bank.on_topic(name)
    ]


def _list(entries: list[dict[str, str]], columns: Sequence[str], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(entries))
        return
    for topic, group in groupby(entries, key=lambda entry: entry["topic"]):
        _section(topic, ([entry[column] for column in columns] for entry in group))


def _show(family: "Description") -> None:
    click.secho(f"{family.id}: {family.title}\n", bold=True)
    for heading, settings in (("Options", family.options), ("Given, to fix the data", family.given)):
        notes = (f"default {s.default}" if s.default else "required" if s.required else "optional" for s in settings)
        _section(heading, ((s.name, note, s.values) for s, note in zip(settings, notes, strict=True)))
    parts = ((f"{'*' if part.default else ' '} {part.id}", _as_text(part.prompt)) for part in family.parts)
    _section("Parts (* asked by default)", parts)
    _section("Named mistakes", ([mistake] for mistake in family.mistakes))


def _section(heading: str, rows: Iterable[Sequence[str]]) -> None:
    """Aligned columns, with a row to a line so that the list can be searched."""
    table = list(rows)
    if table:
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        click.secho(heading, bold=True)
        for row in table:
            click.echo(f"  {'  '.join(map(str.ljust, row, widths))}".rstrip())
        click.echo()


def _as_text(markup: str) -> str:
    from mlexam.core.wording.writer import own_blocks
    from mlexam.render.text import blocks_text

    return " ".join(blocks_text(own_blocks(markup)).split())
