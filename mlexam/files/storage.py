"""Writing files so that a crash, a full disk or a second run never leaves one half-written."""

import errno
import hashlib
import os
import re
import secrets
import shutil
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from mlexam.errors import MlexamError

LOCK_NAME = ".mlexam.lock"
LOCK_WAIT_SECONDS = 3.0
MAX_NAME_BYTES = 120

_TEMPORARY = ".mlexam-{}.tmp"
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)", re.IGNORECASE)
_REMEDIES = {
    errno.ENOSPC: "Free some space and run the command again.",
    errno.EACCES: "Close it if another program has it open, and check the folder's permissions.",
}


def write_atomically(path: Path | str, content: bytes | str) -> None:
    """Text is written as UTF-8, with its line ends as they are."""
    with writing(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def writing(path: Path | str, check: Callable[[], None] = lambda: None) -> Iterator[BinaryIO]:
    """A stream that becomes `path` when the block ends well. Until then, what was there stays as it was.

    `check` is called at the last moment, and may raise to keep the old file.
    """
    path = Path(path)
    temporary = path.parent / _TEMPORARY.format(secrets.token_hex(8))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("xb") as stream:
            if replacing := path.is_file():
                shutil.copymode(path, temporary)
            yield stream
            # Only a file that takes another's place can lose anything in a power cut, and syncing is slow.
            if replacing:
                stream.flush()
                os.fsync(stream.fileno())
        check()
        move(temporary, path)
    except OSError as error:
        raise _cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def move(source: Path, target: Path) -> None:
    """Put `source` in the place of `target` in one step."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        source.replace(target)
    except OSError as error:
        raise _cannot_write(target, error) from None


@contextmanager
def locked(folder: Path | str, wait: float = LOCK_WAIT_SECONDS, tidy: bool = True) -> Iterator[None]:
    """Keep other runs out of `folder`, which is made if need be. `tidy` clears what a killed run left in it.

    A block that fails before it has put anything there leaves no new folder behind.
    """
    folder = Path(folder)
    made = list(takewhile(lambda path: not os.path.lexists(path), (folder, *folder.parents)))
    lock = FileLock(folder / LOCK_NAME)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=wait)
    except Timeout:
        raise MlexamError(f"Another mlexam command is working in {folder}. Wait for it to finish.") from None
    except OSError as error:
        raise _cannot_write(folder, error) from None
    try:
        for stale in folder.rglob(_TEMPORARY.format("*")) if tidy else ():
            with suppress(OSError):
                stale.unlink()
        yield
        made = []
    finally:
        # The lock goes while it is held, so that no other run takes it in between. Windows removes it on release.
        with suppress(OSError):
            if made and [path.name for path in folder.iterdir()] == [LOCK_NAME]:
                (folder / LOCK_NAME).unlink()
        lock.release()
        with suppress(OSError):
            for path in made:
                path.rmdir()


def _cannot_write(path: Path, error: OSError) -> MlexamError:
    remedy = _REMEDIES.get(error.errno or 0, "Choose another place.")
    return MlexamError(f"Cannot write {path}: {error.strerror or error}. {remedy}")


def safe_file_name(student_id: str) -> str:
    """A file name, without extension, that is valid on every system and that no other id gets.

    Other characters become `=` and their UTF-8 bytes in hexadecimal (`%` would trouble TeX): `a/b` is `a=2Fb`.
    """
    # macOS takes an accented letter and its decomposed spelling for the same name.
    composed = unicodedata.is_normalized("NFC", student_id)
    pieces = [letter if _is_safe(letter, composed) else _escaped(letter) for letter in student_id]
    if student_id.startswith((".", "-", " ")) or _WINDOWS_DEVICE.match(student_id):
        pieces[0] = _escaped(student_id[0])
    if student_id.endswith((".", " ")):
        pieces[-1] = _escaped(student_id[-1])
    name = "".join(pieces).encode()
    if 0 < len(name) <= MAX_NAME_BYTES:
        return name.decode()
    digest = hashlib.sha256(name).hexdigest()[:24]
    return f"{name[: MAX_NAME_BYTES - len(digest) - 2].decode(errors='ignore')}=={digest}"


def _is_safe(letter: str, composed: bool) -> bool:
    if letter.isascii():
        return letter.isalnum() or letter in "@._+-' "
    # Some file systems fold ß into ss, or the dotless i into I.
    return composed and letter.isalnum() and letter.upper().casefold() == letter.lower()


def _escaped(letter: str) -> str:
    return "".join(f"={byte:02X}" for byte in letter.encode(errors="surrogatepass"))
