"""Code, pictures, macros and right-to-left text reach every output."""

import subprocess
import zipfile
from io import BytesIO

import pytest
from PIL import Image
from pypdf import PdfReader

import mlexam
from mlexam.authoring import read_picture
from mlexam.core.document import Math, Paragraph, Text
from mlexam.errors import MlexamError
from mlexam.render.html import blocks_html
from mlexam.render.page import Document
from mlexam.render.typst.engine import to_pdf

SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10"><rect width="10" height="10" fill="red"/></svg>'
EXAM = r"""
seed = 830174655209113
macros = { R = '\mathbb{R}', twice = '2 #1' }
question_files = ["bank/own.toml"]

[[question]]
kind = "numeric"
text = '''Run this.
```python
if w:
    w = << w >>
```
![The loss](red.png) Find $2<< w >> \in \R$.'''
variables.w = [-7]
steps = [{ name = "r", formula = "2 * w", prompt = '$\twice{w}$' }]

[[question]]
bank = "shapes"
"""
BANK = r"""
[[question]]
id = "shapes"
kind = "single"
text = "Which is red?"
options = [{ text = "![A square](square.svg){width=20%}", right = true }, 'None in $\R$']
"""
PYTHON = '''
from pathlib import Path
from mlexam.authoring import Code, Given, Num, Template, read_picture

RED, SQUARE = (read_picture(Path(__file__).parent / name, name, "width=2cm") for name in ("red.png", "bank/square.svg"))

class Data(Given):
    x: Num

family = Template("own", "Own", Data, """
    Run this.
    ```
    if x:
        x = << x >>
    ```
    << red >> << program >>""")
family.formula("y = 2 * x", "The result")

@family.exhibit
def red():
    return RED

@family.exhibit
def program(x):
    return Code((f"print({x})",))

@family.drawing("Colour it.", ["It is red."], on=lambda: SQUARE)
def coloured():
    return RED
'''


def halves(size=(200, 100)):
    image = Image.new("RGBA", size)
    image.paste("red", (0, 0, size[0] // 2, size[1]))
    return image


@pytest.fixture
def exam(tmp_path):
    (tmp_path / "bank").mkdir()
    (tmp_path / "bank" / "own.toml").write_text(BANK)
    (tmp_path / "bank" / "square.svg").write_text(SVG)
    halves().save(tmp_path / "red.png")
    (tmp_path / "exam.toml").write_text(EXAM)
    return tmp_path / "exam.toml"


@pytest.mark.parametrize("engine", ["typst", "latex"])
def test_on_paper(exam, engine):
    made = mlexam.generate(exam, exam.parent / "out", count=1, engine=engine)
    (notice,) = made.notices
    assert "line 8, question 1: '$2<< w >> \\in \\mathbb{R}$' is printed as a product" in notice
    for kind, pictures in (("papers", 2), ("solutions", 3)):
        pages = PdfReader(made.folder / kind / "001.pdf").pages
        assert pictures >= sum(len(page.images) for page in pages) >= 2
        lines = "\n".join(page.extract_text() for page in pages).replace("\u00a0", " ").splitlines()
        assert {"if w:", "w = -7"} <= {line.strip() for line in lines}
    assert r"2 \cdot (-7) \in \mathbb{R}" in (made.folder / "papers" / "001.tex").read_text()
    assert len(list((made.folder / "pictures").iterdir())) == 2


def test_a_late_paper_needs_the_same_pictures_and_feedback_needs_none(exam):
    out = exam.parent / "out"
    mlexam.generate(exam, out, count=1, pdf=False)
    assert mlexam.generate(exam, out, count=2, pdf=False).new == ("002",)
    halves((100, 100)).save(exam.parent / "red.png")
    with pytest.raises(MlexamError, match="question 1"):
        mlexam.generate(exam, out, count=3, pdf=False)
    (exam.parent / "red.png").unlink()
    mlexam.grade(out, [out / "key.csv"])
    page = next(out.rglob("001.html")).read_text(encoding="utf-8")
    assert '<img alt="The loss"' in page
    assert "<code>if w:\n    w = -7</code>" in page


def test_exports(exam):
    mlexam.export_quiz(exam, exam.parent / "quiz.xml", to="moodle", count=1)
    mlexam.export_quiz(exam, exam.parent / "quiz.zip", to="canvas", count=1)
    moodle, canvas = (exam.parent / "quiz.xml").read_text(encoding="utf-8"), zipfile.ZipFile(exam.parent / "quiz.zip")
    assert "<code>if w:\n    w = -7</code>" in moodle
    assert moodle.count("<file ") == moodle.count("@@PLUGINFILE@@") == 3
    assert sum(name.endswith(".png") for name in canvas.namelist()) == 2
    assert any(b"if w:\n    w = -7" in canvas.read(name) for name in canvas.namelist())


def test_macros_reach_a_family(tmp_path):
    exam = tmp_path / "exam.toml"
    exam.write_text("macros = '\\renewcommand{\\hat}{\\tilde}'\n[[question]]\ntemplate = 'least-squares'")
    source = (mlexam.generate(exam, tmp_path / "out", count=1, pdf=False).folder / "papers" / "001.tex").read_text()
    assert r"\tilde y = a + bx" in source


def test_the_wording_of_a_python_template_is_checked(tmp_path):
    (tmp_path / "own.py").write_text(
        "from mlexam.authoring import Given, Num, Template\n"
        "class Data(Given):\n    x: Num\n"
        "family = Template('own', 'Own', Data, r'\\underline{Double} $<< x >>$.')\n"
        "family.formula('y = 2 * x', 'The result', symbol=r'\\hat y')\n"
    )
    exam = tmp_path / "exam.toml"
    exam.write_text("template_files = 'own.py'\n[[question]]\ntemplate = 'own'\ngiven.x = 3")
    notices = mlexam.generate(exam, tmp_path / "out", count=1, pdf=False).notices
    assert [notice.split(" is ")[0] for notice in notices if "own.py" in notice] == [r"own.py, own.text: '\underline'"]


@pytest.mark.parametrize("engine", ["typst", "latex"])
def test_a_python_template_prints_pictures_and_code(exam, engine):
    (exam.parent / "own.py").write_text(PYTHON)
    exam.write_text("template_files = 'own.py'\n[[question]]\ntemplate = 'own'\ngiven.x = 3\nalso = 'drawing'")
    made = mlexam.generate(exam, exam.parent / "out", count=1, engine=engine)
    page = PdfReader(made.folder / "papers/001.pdf").pages[1]
    assert (made.notices, len(page.images), len(list((made.folder / "pictures").iterdir()))) == ((), 2, 2)
    assert {"if x:", "x = 3", "print(3)"} <= set(
        map(str.strip, page.extract_text().replace("\u00a0", " ").splitlines())
    )


def test_markup_where_only_plain_text_is_printed(tmp_path):
    exam = tmp_path / "exam.toml"
    exam.write_text("instructions = ['Use $\\log_2$.', 'Pay $5.']\n[[question]]\ntemplate = 'knn'\ntitle = '$k$-NN'")
    notices = mlexam.generate(exam, tmp_path / "out", count=1, pdf=False).notices
    assert [notice.split("'")[1] for notice in notices if "as typed" in notice] == ["instructions", "title"]


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "turned.jpg", "a.pdf", "a.svg"])
def test_formats(tmp_path, name):
    path, flat = tmp_path / name, Image.alpha_composite(Image.new("RGBA", (200, 100), "white"), halves()).convert("RGB")
    if name == "turned.jpg":
        (tags := Image.Exif())[274] = 6
        flat.rotate(90, expand=True).save(path, exif=tags)
    elif name == "a.svg":
        path.write_text(SVG)
    else:
        (halves() if name == "a.png" else flat).save(path)
    picture = read_picture(path, size="width=8cm")
    image = Image.open(BytesIO(picture.data))
    assert (picture.width, picture.height) == pytest.approx((80, 40), abs=0.1)
    left, right = (image.getpixel((image.width * quarter // 4, image.height // 2)) for quarter in (1, 3))
    assert (*left, *right) == pytest.approx((255, 0, 0, 255, 255, 255), abs=5)
    assert not image.getexif()


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("![](none.png)", "none.png cannot be read"),
        ("![](exam.toml)", "not PNG, JPEG, SVG or PDF"),
        ("![](cut.png)", "damaged"),
        ("![](bad.svg)", "damaged"),
        ("![](vast.png)", "50 megapixels"),
        ("![](red.png){height=2}", "not a size"),
        ("![](https://example.org/a.png)", "not a file"),
    ],
)
def test_faulty_pictures(exam, markup, words):
    (exam.parent / "cut.png").write_bytes((exam.parent / "red.png").read_bytes()[:80])
    (exam.parent / "bad.svg").write_text("<svg")
    if "vast" in markup:
        Image.new("1", (8000, 7000)).save(exam.parent / "vast.png")
    exam.write_text(f"[[question]]\nkind = 'true-false'\nanswer = true\ntext = '{markup}'")
    with pytest.raises(MlexamError, match=f"line 4, question 1: .*{words}"):
        mlexam.generate(exam, exam.parent / "out", count=1)


def test_right_to_left():
    paragraph = Paragraph((Text("אאא "), Math("x = 1"), Text(" בבב")))
    boxes = subprocess.run(
        ["pdftotext", "-bbox", "-", "-"], input=to_pdf(Document("", (paragraph,))), capture_output=True, check=True
    ).stdout.decode()
    left = {
        word: float(line.split('"')[1])
        for line in boxes.splitlines()
        for word in ("אאא", "=", "בבב")
        if word in line.partition(">")[2] and "<word" in line
    }
    assert 400 < left["בבב"] < left["="] < left["אאא"]
    assert blocks_html([paragraph]).startswith('<p dir="rtl"><span dir="rtl">אאא <span dir="ltr"><math>')
