"""`mlexam templates`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mlexam.cli._terminal import warn

if TYPE_CHECKING:
    from mlexam.gallery import Description


@click.command()
@click.argument("name", metavar="[ID | FILE.py | TOPIC]", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--bank", is_flag=True, help="List the theory questions instead, or show one with its key.")
@click.option("--words", is_flag=True, help="List the fixed words that an exam file can replace.")
@click.option("--gallery", "as_gallery", is_flag=True, help="Describe every built-in family, as Markdown.")
def templates(name: str | None, as_json: bool, bank: bool, words: bool, as_gallery: bool) -> None:
    """List the families by topic, or show one's options and parts."""
    from mlexam.gallery import describe, gallery
    from mlexam.templates.catalogue import find_template, templates_in_file, topics

    if as_gallery and (name or as_json or bank or words):
        raise click.UsageError("--gallery goes alone.")
    if words and (name or bank):
        raise click.UsageError("--words goes alone, or with --json.")
    if as_gallery:
        click.echo(gallery(), nl=False)
    elif words:
        _list_words(as_json)
    elif bank:
        _from_bank(name, as_json)
    elif name is None or name in topics():
        _list(_families(name), ("id", "title"), as_json)
    else:
        from_file = name.lower().endswith(".py")
        families = list(map(describe, templates_in_file(Path(name)) if from_file else [find_template(name)]))
        if as_json:
            click.echo(json.dumps(list(map(asdict, families)) if from_file else asdict(families[0])))
        else:
            for family in families:
                _show(family)


def _families(only: str | None) -> list[dict[str, str]]:
    from mlexam.templates.catalogue import topics

    return [
        {"id": family, "title": _title(family), "topic": topic}
        for topic, families in topics().items()
        if only in (None, topic)
        for family in families
    ]


def _title(family: str) -> str:
    """A plug-in that fails to load does not hide the other families."""
    from mlexam.errors import TemplateError
    from mlexam.templates.catalogue import find_template

    try:
        return find_template(family).title
    except TemplateError as error:
        warn([str(error)])
        return ""


def _list_words(as_json: bool) -> None:
    from mlexam.generator.plan import ALL_WORDS

    lines = (f"{key} = {json.dumps(phrase, ensure_ascii=False)}" for key, phrase in ALL_WORDS.items())
    click.echo(json.dumps(ALL_WORDS) if as_json else "\n".join(["[words]", *lines]))


def _from_bank(name: str | None, as_json: bool) -> None:
    from mlexam.errors import MlexamError, suggestion
    from mlexam.gallery import theory_text
    from mlexam.templates.theory import Bank

    bank = Bank.load()
    if name and not bank.has_topic(name):
        try:
            question = bank.question(name)
        except MlexamError:
            names = [*bank.topics(), *(each["id"] for topic in bank.topics() for each in bank.on_topic(topic))]
            raise MlexamError(f"the bank has no topic or question '{name}'. {suggestion(name, names)}") from None
        click.echo(json.dumps(question) if as_json else theory_text(question))
        return
    entries = [
        {key: question[key] for key in ("id", "kind", "topic")} | {"text": _as_text(question["text"])}
        for topic in ([name] if name else bank.topics())
        for question in bank.on_topic(topic)
    ]
    _list(entries, ("id", "kind", "text"), as_json)
    click.echo("The bank is public: students can read these questions and their keys too.", err=True)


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
