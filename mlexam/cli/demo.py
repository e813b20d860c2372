"""`mlexam demo`."""

from pathlib import Path

import click

from mlexam.cli._terminal import progress_bars, warn


@click.command()
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", default="mlexam-demo", show_default=True)
def demo(out: Path) -> None:
    """Set and mark an example exam with simulated students."""
    from mlexam.cli._summary import print_summary
    from mlexam.demo import EXAM_FILE, run_demo
    from mlexam.parallel import all_cores

    click.echo("Setting an exam for a simulated class, answering it and marking it.", err=True)
    with progress_bars() as progress:
        marks = run_demo(out, all_cores(), progress)
    warn(marks.notices)
    print_summary(marks, out)
    click.echo("\nAll students and answers are simulated. Have a look at:")
    for name, what in (
        (EXAM_FILE, "the exam file"),
        ("print.pdf", "every student's paper"),
        ("solutions", "their worked solutions"),
        ("results/report.html", "the class report"),
        ("results/feedback", "what each student gets back"),
    ):
        click.echo(f"  {out / name}: {what}")
