"""What the subcommands share: warnings, progress bars and option parsing."""

import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from mlexam.progress import Progress


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        click.echo(f"Warning: {message}", err=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each task, on standard error and only in a terminal."""
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True)
    tasks: dict[str, rich.progress.TaskID] = {}
    with rich.progress.Progress(console=console, transient=True, disable=not console.is_terminal) as bars:

        def report(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task)
            bars.update(tasks[task], completed=done, total=total)

        yield report


def read_options(pairs: Iterable[str]) -> dict[str, Any]:
    """`NAME=VALUE` pairs, each value as in the exam file or else as a bare word."""
    options = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"write NAME=VALUE, not '{pair}'", param_hint="--option")
        try:
            options[name.strip()] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            options[name.strip()] = value.strip()
    return options
