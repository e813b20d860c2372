import pytest

from mlexam import render
from mlexam.core.document import Paragraph
from mlexam.errors import MlexamError
from tests.render.samples import line, pages


@pytest.fixture
def files(tmp_path):
    one, two = (Paragraph(line("a")),), (Paragraph(line("b")), render.PageBreak(), Paragraph(line("c")))
    for name, blocks in (("one", one), ("two", two)):
        (tmp_path / f"{name}.pdf").write_bytes(render.to_pdf(render.Document("", blocks, page_label="")))
    return [tmp_path / "one.pdf", tmp_path / "two.pdf"]


@pytest.mark.parametrize(
    ("duplex", "copies", "expected"),
    [(True, 1, ["a", "", "b", "c"]), (False, 1, ["a", "b", "c"]), (True, 60, ["a", "", "b", "c"])],
)
def test_merge(files, tmp_path, duplex, copies, expected):
    for name in ("first.pdf", "again.pdf"):
        render.merge_pdfs(files * copies, tmp_path / name, duplex)
    assert pages(tmp_path / "first.pdf") == expected * copies
    assert (tmp_path / "first.pdf").read_bytes() == (tmp_path / "again.pdf").read_bytes()


def test_a_damaged_file_is_named_and_the_old_output_stays(files, tmp_path):
    files[1].write_bytes(b"damaged")
    (tmp_path / "print.pdf").write_bytes(b"earlier")
    with pytest.raises(MlexamError, match=r"two\.pdf"):
        render.merge_pdfs(files, tmp_path / "print.pdf")
    assert (tmp_path / "print.pdf").read_bytes() == b"earlier"
    assert len(list(tmp_path.iterdir())) == 3
