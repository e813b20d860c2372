import pypdf
import pytest

from mlexam import render
from mlexam.core.document import Paragraph
from mlexam.errors import MlexamError
from tests.render.samples import CANDIDATE, COVER, answer_sheet, asked, ink, line, pages, solved


@pytest.fixture
def files(tmp_path):
    one, two = (Paragraph(line("a")),), (Paragraph(line("b")), render.PageBreak(), Paragraph(line("c")))
    for name, blocks in (("one", one), ("two", two)):
        (tmp_path / f"{name}.pdf").write_bytes(render.to_pdf(render.Document("", blocks, page_label="")))
    return [tmp_path / "one.pdf", tmp_path / "two.pdf"]


@pytest.mark.parametrize(
    ("duplex", "copies", "expected"),
    [(True, 1, ["a", "", "b", "c"]), (False, 1, ["a", "b", "c"]), (True, 3, ["a", "", "b", "c"])],
)
def test_merge(files, tmp_path, duplex, copies, expected):
    for name in ("first.pdf", "again.pdf"):
        render.merge_pdfs(files * copies, tmp_path / name, duplex)
    assert pages(tmp_path / "first.pdf") == expected * copies
    assert (tmp_path / "first.pdf").read_bytes() == (tmp_path / "again.pdf").read_bytes()
    assert "/CreationDate" not in pypdf.PdfReader(tmp_path / "first.pdf").metadata


def with_password(path):
    writer = pypdf.PdfWriter(clone_from=path)
    writer.encrypt("secret")
    writer.write(path)


def cut_at(end):
    return lambda path: path.write_bytes(path.read_bytes()[:end])


@pytest.mark.parametrize("spoil", [lambda path: path.write_bytes(b"damaged"), cut_at(900), cut_at(-30), with_password])
def test_an_unreadable_file_is_named_and_the_old_output_stays(files, tmp_path, spoil):
    spoil(files[1])
    (tmp_path / "print.pdf").write_bytes(b"earlier")
    with pytest.raises(MlexamError, match=r"two\.pdf"):
        render.merge_pdfs(files, tmp_path / "print.pdf")
    assert (tmp_path / "print.pdf").read_bytes() == b"earlier"
    assert len(list(tmp_path.iterdir())) == 3


def test_merged_pages_are_valid_and_look_the_same(pdf, files, tmp_path):
    paper, out = tmp_path / "paper.pdf", tmp_path / "print.pdf"
    paper.write_bytes(pdf(render.paper_document(COVER, CANDIDATE, asked(solved(0, 1)), appendix=[answer_sheet("a4")])))
    render.merge_pdfs([files[0], paper], out)
    assert len(pages(out)) == 6
    assert all((ink(out, 2 + page) == ink(paper, page)).all() for page in range(3))
