"""PDFs from pdflatex."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator

from mlexam.errors import MlexamError
from mlexam.render.characters import describe
from mlexam.render.latex.escape import MISSING
from mlexam.render.latex.source import to_latex
from mlexam.render.page import Document, picture_folder

MAX_SECONDS = 300
_OPTIONS = ("-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error")


def latex_pdfs(documents: Iterable[Document]) -> Iterator[bytes]:
    """One run for each. A shared run shares font subsets, so a paper's bytes would depend on the rest of the class."""
    program = shutil.which("pdflatex")
    if program is None:
        raise MlexamError(
            "pdflatex was not found. Install TeX Live or MiKTeX, or use --engine typst, which needs neither."
        )
    return (_pdf(program, document) for document in documents)


def _pdf(program: str, document: Document) -> bytes:
    source = to_latex(document)
    name = " ".join(filter(None, (f"'{document.title}'", document.paper_id)))
    if missing := "".join(sorted({chr(int(code, 16)) for code in MISSING.findall(source)})):
        raise MlexamError(
            f"pdflatex cannot print {describe(missing)} in {name}. Use --engine typst, or change the text."
        )
    with picture_folder(document) as folder:
        (folder / "sheet.tex").write_text(source, encoding="utf-8")
        try:
            run = subprocess.run(
                [program, *_OPTIONS, "sheet.tex"],
                cwd=folder,
                env=os.environ | {"SOURCE_DATE_EPOCH": "0"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=MAX_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise MlexamError(f"pdflatex took over {MAX_SECONDS} seconds on {name}. Use --engine typst.") from None
        if run.returncode or not (folder / "sheet.pdf").exists():
            complaint = "\n".join((run.stdout[max(0, run.stdout.find("\n!")) :] + run.stderr).strip().splitlines()[:6])
            raise MlexamError(f"pdflatex failed on {name}:\n{complaint}\nMend that, or use --engine typst.")
        return (folder / "sheet.pdf").read_bytes()
