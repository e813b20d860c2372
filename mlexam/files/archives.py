"""Zip archives, read in memory. Nothing in one is ever written to disk."""

import zipfile
import zlib

from mlexam.files.text import decode

# What `zipfile` raises for an archive that is damaged, encrypted or packed by a method that it lacks.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)

_UTF8_NAME_FLAG = 0x800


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
