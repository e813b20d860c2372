"""`mlexam check`."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import click

from mlexam.cli._terminal import read_options


@click.command()
@click.argument("names", metavar="[ID | FILE.py | EXAM.toml]...", nargs=-1)
@click.option("--draws", type=click.IntRange(2, 100_000), default=100, show_default=True, help="Draws to examine.")
@click.option("--option", "options", metavar="NAME=VALUE", multiple=True, help="An option of the template.")
@click.option("--parts", metavar="PATTERN", multiple=True, help="Parts to ask instead of the default ones.")
@click.option("--choices", type=click.IntRange(2, 8), help="Fail if so many options give a key away.")
def check(
    names: tuple[str, ...], draws: int, options: tuple[str, ...], parts: tuple[str, ...], choices: int | None
) -> None:
    """Run the common checks on templates (by default, all), or on an exam's own problems."""
    from mlexam.checks.suite import CheckReport, check, check_exam
    from mlexam.templates.catalogue import find_template, template_ids, templates_in_file

    def reports(name: str) -> Iterable[CheckReport]:
        if name.lower().endswith(".toml"):
            return check_exam(Path(name), draws)
        templates = templates_in_file(Path(name)) if name.lower().endswith(".py") else [find_template(name)]
        return (check(template, draws, read_options(options), parts, choices) for template in templates)

    failed = []
    for report in chain.from_iterable(list(map(reports, names or template_ids()))):
        click.secho(f"{report.template}: {draws} draws, {1000 * report.seconds_per_draw:.1f} ms each", bold=True)
        for finding in report.findings:
            outcome = ("ok  " if finding.tested else "--  ") if finding.passed else click.style("FAIL", fg="red")
            click.echo(f"  {outcome} {finding.check}{': ' * bool(finding.remark)}{finding.remark}")
        for condition, count in report.rejections.items():
            click.echo(f"       rejected {count} draws so that {condition}")
        failed += [] if report.passed else [report.template]
    if failed:
        raise click.ClickException(f"checks failed for {', '.join(failed)}.")
