import pypdfium2
import pytest

from mlexam.frozen.store import load_exam
from mlexam.generator.generate import generate
from tests.support import HEAD, write

OUTLIERS = '[[question]]\ntemplate = "five-number-summary"\nparts = ["outliers"]\ngiven = {{ data = {} }}\n'
VECTORS = '[[question]]\ntemplate = "svm"\nparts = ["support_vectors"]\noptions = {{ support_vectors = {} }}\n'


def slot_for(question, folder):
    folder.mkdir()
    generate(write(folder / "exam.toml", HEAD + question), folder, count=1, pdf=False)
    (slot,) = load_exam(folder).sheet.slots
    return slot


@pytest.mark.parametrize(
    ("question", "fewer", "more"),
    [
        (OUTLIERS, [1010, 1011, 1012, 1013, 1014, 1015, 1016], [1010, 1011, 1012, 1013, 1014, 1015, 1099]),
        (VECTORS, 2, 3),
    ],
)
def test_the_cells_of_a_set_do_not_show_how_many_members_it_has(question, fewer, more, tmp_path):
    first, second = slot_for(question.format(fewer), tmp_path / "a"), slot_for(question.format(more), tmp_path / "b")
    assert first.form == "members"
    assert first == second


@pytest.mark.parametrize("engine", ["typst", "latex"])
def test_the_answer_sheet_is_never_the_back_of_a_question(pdflatex, tmp_path, engine):
    own = '[[question]]\nkind = "true-false"\ntext = "It is so."\nanswer = true\nworking = 200\n'
    for count in (2, 3):
        exam = write(tmp_path / "exam.toml", own * count)
        folder = generate(exam, tmp_path / str(count), count=1, engine=engine).folder
        pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(folder / "papers/001.pdf")]
        assert ("Answer sheet, page 1" in pages[-1], len(pages) % 2) == (True, 1)
