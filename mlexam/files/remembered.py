"""Read a file again only when it has changed, for a server that shows it on every page."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Loaded = TypeVar("Loaded")

_last: dict[object, tuple[object, Any]] = {}


def remembered(load: Callable[[Path], Loaded], source: Path, *files: Path) -> Loaded:
    """`load(source)`, which reads the `files`."""
    found = (file.stat() for file in files if file.exists())
    key, stamp = (load, source.resolve()), [(each.st_mtime_ns, each.st_size, each.st_ino) for each in found]
    if key not in _last or _last[key][0] != stamp:
        _last[key] = stamp, load(source)
    return _last[key][1]
