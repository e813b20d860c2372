"""Change many files in a folder as one step, which a crash cannot leave half done for good."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mlexam.frozen.store import EXAM_FILE

_BUILDING = ".building"
_READY = ".ready"
_REMOVALS = "remove.json"


@contextmanager
def staged(folder: Path, remove: Iterable[str] = ()) -> Iterator[Path]:
    """A place to write files, which move into `folder` if the block ends well. Files in `remove` go first."""
    building = folder / _BUILDING
    building.mkdir()
    try:
        yield building
        (building / _REMOVALS).write_text(json.dumps(list(remove)), encoding="utf-8")
        building.rename(folder / _READY)
    finally:
        shutil.rmtree(building, ignore_errors=True)
    finish_staged(folder)


def finish_staged(folder: Path) -> None:
    """Complete the move of a run that got as far as its rename, and discard the files of one that did not."""
    shutil.rmtree(folder / _BUILDING, ignore_errors=True)
    ready = folder / _READY
    if not ready.is_dir():
        return
    if (removals := ready / _REMOVALS).is_file():
        for name in json.loads(removals.read_text(encoding="utf-8")):
            if (folder / name).resolve().is_relative_to(folder.resolve()):
                (folder / name).unlink(missing_ok=True)
        removals.unlink()
    # The frozen exam goes last, so that it never speaks of papers that are not there.
    for path in sorted((path for path in ready.rglob("*") if path.is_file()), key=lambda path: path.name == EXAM_FILE):
        target = folder / path.relative_to(ready)
        target.parent.mkdir(exist_ok=True)
        path.replace(target)
    shutil.rmtree(ready)
