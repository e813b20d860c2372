"""`mlexam check`."""

from pathlib import Path

import click

from mlexam.cli._terminal import read_options


@click.command()
@click.argument("names", metavar="[ID | FILE.py | EXAM.toml]...", nargs=-1)
@click.option("--draws", type=click.IntRange(2, 100_000), default=100, show_default=True, help="Draws to examine.")
@click.option("--option", "options", metavar="NAME=VALUE", multiple=True, help="An option of the template.")
@click.option("--parts", metavar="PATTERN", multiple=True, help="Parts to ask instead of the default ones.")
@click.option("--choices", type=click.IntRange(2, 8), default=4, show_default=True, help="Options in multiple choice.")
def check(names: tuple[str, ...], draws: int, options: tuple[str, ...], parts: tuple[str, ...], choices: int) -> None:
    """Run the common checks on templates (by default, all), or on an exam's own problems."""
    from mlexam.checks.suite import check, templates_in_exam
    from mlexam.templates.catalogue import find_template, template_ids, templates_in_file

    readers = {".py": templates_in_file, ".toml": templates_in_exam}
    templates = []
    for name in names or template_ids():
        read = readers.get(Path(name).suffix.lower())
        templates += read(Path(name)) if read else [find_template(name)]
    failed = []
    for template in templates:
        report = check(template, draws, read_options(options), parts, choices)
        click.secho(f"{template.id}: {draws} draws, {1000 * report.seconds_per_draw:.1f} ms each", bold=True)
        for finding in report.findings:
            outcome = ("ok  " if finding.tested else "--  ") if finding.passed else click.style("FAIL", fg="red")
            click.echo(f"  {outcome} {finding.check}{': ' * bool(finding.remark)}{finding.remark}")
        for condition, count in report.rejections.items():
            click.echo(f"       rejected {count} draws so that {condition}")
        failed += [] if report.passed else [template.id]
    if failed:
        raise click.ClickException(f"checks failed for {', '.join(failed)}.")
