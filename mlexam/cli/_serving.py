"""What `mlexam review` and `mlexam app` share."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from mlexam.review.app import Site

_HOST = "127.0.0.1"
_OPTIONS = (
    click.option("--host", default=_HOST, metavar="ADDRESS", help="The address to listen on.  [default: 127.0.0.1]"),
    click.option(
        "--port", type=click.IntRange(0, 65535), default=0, help="The port to listen on.  [default: a free one]"
    ),
    click.option("--no-browser", is_flag=True, help="Only print the page's address."),
)


def serving_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def serve(site: "Site", folder: Path, host: str, port: int, no_browser: bool) -> None:
    """Print the lecturer's link, and answer until Ctrl+C."""
    from mlexam.review.server import listen, opened_in_browser

    server = listen(site, port, host)
    click.echo(server.address)
    click.echo("Open that address, and keep it to yourself. Each mark is saved at once. Ctrl+C stops.", err=True)
    if host != _HOST:
        click.echo("The connection is not encrypted, so use --host only on a network that you trust.", err=True)
    with nullcontext() if no_browser else opened_in_browser(server.address, folder):
        server.run()
