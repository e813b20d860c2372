"""`markers.json`: who marks an exam with the lecturer. Each has a link, which works until it is withdrawn."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.frozen.store import read_stored, write_stored
from mlexam.grader.log import account_name

MARKERS_FILE = "markers.json"


def new_token() -> str:
    return secrets.token_urlsafe(24)


def is_token(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(), token.encode())


@dataclass
class Markers:
    """`tokens` is by name."""

    tokens: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "Markers":
        path = folder / MARKERS_FILE
        return read_stored(path, cls, "Delete it, and make new links.") if path.exists() else cls()

    def save(self, folder: Path) -> None:
        path = folder / MARKERS_FILE
        if not path.exists():
            write_stored(path, Markers())
            path.chmod(0o600)  # A file that is replaced keeps its permissions.
        write_stored(path, self)

    def holder(self, token: str) -> str | None:
        return next((name for name, own in self.tokens.items() if own and is_token(token, own)), None)

    def add(self, name: str) -> None:
        if not name:
            raise MlexamError("Type the marker's name.")
        if name.casefold() in map(str.casefold, (*self.tokens, account_name())):
            raise MlexamError(f"{name} has a link already. Give two markers different names.")
        self.tokens[name] = new_token()
