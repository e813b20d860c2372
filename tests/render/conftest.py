import pytest

from mlexam import render


@pytest.fixture(params=["typst", "latex"])
def pdf(request):
    """A function from a document to its PDF, for each engine."""
    if request.param == "typst":
        return render.to_pdf
    request.getfixturevalue("pdflatex")
    return lambda document: next(render.latex_pdfs([document]))
