"""Reading reports back."""

import pypdfium2
from bs4 import BeautifulSoup


def page(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def feedback_file(folder, student, ending="html"):
    return folder / "results" / "feedback" / f"{student}.{ending}"


def words(path):
    if path.suffix == ".html":
        return " ".join(page(path).body.get_text(" ").split())
    with pypdfium2.PdfDocument(path.read_bytes()) as document:
        return " ".join(" ".join(each.get_textpage().get_text_range() for each in document).split())


def table(path, first_heading):
    """The rows of every table that starts with this heading, by their first cell."""
    rows = {}
    for found in page(path).find_all("table"):
        if found.thead and found.th.text == first_heading:
            cells = ([cell.text for cell in row.select("th, td")] for row in found.select("tr")[1:])
            rows |= {first: rest for first, *rest in cells}
    return rows
