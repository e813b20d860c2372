"""Reading a user's file, as bytes or as text. A zip archive is read in memory, and never unpacked to disk."""

import codecs
import logging
import zipfile
import zlib
from pathlib import Path

from bs4 import UnicodeDammit

from mlexam.errors import MlexamError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 100 * MEGABYTE
# What `zipfile` raises for an archive that is damaged, encrypted or packed by a method that it lacks.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_UTF8_NAME_FLAG = 0x800

# Otherwise it prints a line, naming no file, for each picture among the answers.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def read_bytes(path: Path | str, limit: int = MAX_FILE_BYTES) -> bytes:
    path = Path(path)
    try:
        if path.is_dir():
            raise MlexamError(f"{path} is a folder. Name a file in it.")
        check_size(str(path), path.stat().st_size, limit)
        with path.open("rb") as stream:
            # A pipe has no size to ask for, so the reading itself is bounded too.
            data = stream.read(limit + 1)
    except FileNotFoundError:
        raise MlexamError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise MlexamError(f"{path} cannot be read: {error.strerror}. Check its name and permissions.") from None
    check_size(str(path), len(data), limit)
    return data


def check_size(source: str, size: int, limit: int) -> None:
    if size > limit:
        raise MlexamError(f"{source} is larger than the limit of {limit / MEGABYTE:g} MB. Is it the right file?")


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of `data`, with every kind of line end as a line feed."""
    stated = [_codec(encoding)] if encoding else []
    text = UnicodeDammit(data, stated, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path | str, encoding: str | None = None) -> str:
    return decode(read_bytes(path), encoding)


def _codec(encoding: str) -> str:
    try:
        return codecs.lookup(encoding).name
    except LookupError:
        raise MlexamError(f"'{encoding}' is not an encoding. Try utf-8, utf-16, cp1250, cp1251 or gbk.") from None


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """No more than the size that `member` declares, so that checking that size bounds the memory."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("other methods are not unpacked piece by piece")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def member_name(member: zipfile.ZipInfo) -> str:
    """Many programs write UTF-8 names without saying so, and `zipfile` then reads them as cp437."""
    name = member.filename
    if not member.flag_bits & _UTF8_NAME_FLAG:
        name = decode(name.encode("cp437", errors="replace"))
    return name.replace("\\", "/")
