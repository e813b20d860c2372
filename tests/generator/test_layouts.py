import pypdfium2
import pytest

from mlexam.errors import MlexamError
from mlexam.frozen.store import load_exam
from mlexam.generator.generate import generate
from tests.support import CORE, HEAD, questions, write

OUTLIERS = '[[question]]\ntemplate = "five-number-summary"\nparts = ["outliers"]\ngiven = {{ data = {} }}\n'
VECTORS = '[[question]]\ntemplate = "svm"\nparts = ["support_vectors"]\noptions = {{ support_vectors = {} }}\n'


def slot_for(question, folder):
    folder.mkdir()
    generate(write(folder / "exam.toml", HEAD + question), folder, count=1, pdf=False)
    (slot,) = load_exam(folder).sheet_of("001").slots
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
    assert [cell.rect[2:] for cell in first.cells] == [cell.rect[2:] for cell in second.cells]


@pytest.mark.parametrize("engine", ["typst", "latex"])
def test_the_answer_sheet_is_never_the_back_of_a_question(pdflatex, tmp_path, engine):
    own = '[[question]]\nkind = "true-false"\ntext = "It is so."\nanswer = true\nworking = 200\n'
    for count in (2, 3):
        exam = write(tmp_path / "exam.toml", 'layout = "sheet"\n' + own * count)
        folder = generate(exam, tmp_path / str(count), count=1, engine=engine, solutions=False).folder
        pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(folder / "papers/001.pdf")]
        assert ("Answer sheet, page 1" in pages[-1], len(pages) % 2) == (True, 1)


def printed(folder, text, **options):
    generate(write(folder / "exam.toml", text), folder, count=1, solutions=False, **options)
    pdf = pypdfium2.PdfDocument((folder / "papers/001.pdf").read_bytes())
    return [" ".join(page.get_textpage().get_text_bounded().split()) for page in pdf]


@pytest.mark.parametrize("paper", ["a4", "letter"])
@pytest.mark.parametrize(("layout", "most"), [("write-on", 6), ("sheet", 10), ("compact", 3)])
def test_the_core_families_make_a_short_paper(tmp_path, layout, paper, most):
    assert len(printed(tmp_path, f'layout = "{layout}"\npaper = "{paper}"\n' + HEAD + questions(*CORE))) <= most


def test_even_in_large_print_no_question_has_its_working_space_alone_overleaf(tmp_path):
    generate(write(tmp_path / "e.toml", HEAD + questions(*CORE)), tmp_path, count=2, large_print=["002"], pdf=False)
    last = {slot.label[0]: slot for slot in load_exam(tmp_path).sheet_of("002").slots}
    assert len(last) == 7 and all(slot.working for slot in last.values())


def test_repeated_parts_form_a_table(tmp_path):
    assert "".join(printed(tmp_path, HEAD + questions("perceptron"))).count("the bias after the update") == 1
    slots = load_exam(tmp_path).sheet_of("001").slots
    assert len({slot.frame.left for slot in slots}) == 3
    assert len({(slot.page, slot.frame.bottom) for slot in slots}) == len(slots) / 3


def test_a_paper_without_tick_boxes_lists_the_options(tmp_path):
    assert (
        "choose one (spam, genuine)" in printed(tmp_path, 'layout = "compact"\n' + HEAD + questions("naive-bayes"))[0]
    )
    assert not load_exam(tmp_path).layouts


def test_large_print_enlarges_the_cells(tmp_path):
    generate(write(tmp_path / "e.toml", questions("least-squares")), tmp_path, count=2, large_print=["002"], pdf=False)
    sizes = [load_exam(tmp_path).sheet_of(paper).slots[0].cells[0].spaces[0][2:] for paper in ("001", "002")]
    assert sizes == [(7.5, 12), (11.25, 18)]


@pytest.mark.parametrize(
    ("setting", "layout"), [("", "write-on"), ("answer_sheet = true", "sheet"), ("answer_sheet = false", "write-on")]
)
def test_answer_sheet_names_a_layout_which_cannot_change_unnoticed(tmp_path, setting, layout):
    def make(setting):
        exam = write(tmp_path / "e.toml", f"{setting}\n" + questions("confusion-matrix"))
        return load_exam(generate(exam, tmp_path, count=1, pdf=False).folder)

    assert make(setting).front.layout == layout
    with pytest.raises(MlexamError, match="the setting 'layout'"):
        make('layout = "compact"')
    with pytest.raises(MlexamError, match="the setting 'id_digits'"):
        make(f"{setting}\nid_digits = 5")
    with pytest.raises(MlexamError, match="contradicts"):
        make('layout = "compact"\nanswer_sheet = true')
