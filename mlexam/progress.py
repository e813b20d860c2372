"""How long jobs report their progress."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with the name of a task, the items done and the items in all."""


def silent(task: str, done: int, total: int) -> None:
    """Report nothing."""
