"""Joining PDFs for the printer."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from mlexam.errors import MlexamError

_OPEN_AT_ONCE = 100


def merge_pdfs(paths: Iterable[Path], out: Path, duplex: bool = True) -> None:
    """Write all the pages to `out`, atomically. With `duplex`, blank pages make each file start on a fresh sheet."""
    sources = list(paths)
    with TemporaryDirectory(prefix=".merge-", dir=out.parent) as folder:
        made = 0
        while not made or len(sources) > 1:
            groups = [sources[at : at + _OPEN_AT_ONCE] for at in range(0, max(1, len(sources)), _OPEN_AT_ONCE)]
            sources = [Path(folder, f"{made + index}.pdf") for index in range(len(groups))]
            made += len(groups)
            for group, target in zip(groups, sources, strict=True):
                _join(group, target, duplex)
        sources[0].replace(out)


def _join(paths: Sequence[Path], out: Path, duplex: bool) -> None:
    import pikepdf

    with ExitStack() as stack:
        joined = stack.enter_context(pikepdf.new())
        for path in paths:
            try:
                pages = stack.enter_context(pikepdf.open(path)).pages
            except (OSError, pikepdf.PdfError) as error:
                raise MlexamError(f"{path} cannot be read as a PDF ({error}). Generate it again.") from None
            joined.pages.extend(pages)
            if duplex and len(pages) % 2:
                _, _, width, height = map(float, pages[-1].mediabox)
                joined.add_blank_page(page_size=(width, height))
        joined.save(out, deterministic_id=True)
