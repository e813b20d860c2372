from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest
from PIL import Image

from mlexam.errors import MlexamError
from mlexam.files import pdfium
from mlexam.render import merge_pdfs
from mlexam.scan import sources
from mlexam.scan.sources import count_pages, load_pages

SHADES = np.full((80, 60), 255, np.uint8)
SHADES[:40] = 0
GREY = Image.fromarray(SHADES)
INK_ON_NOTHING = Image.merge("LA", (Image.new("L", GREY.size), Image.fromarray(255 - SHADES)))


@pytest.mark.parametrize(
    ("name", "image", "options", "pages"),
    [
        ("colour.JPG", GREY.convert("RGB"), {}, 1),
        ("print.jpg", GREY.convert("CMYK"), {}, 1),
        ("palette.png", GREY.convert("P"), {}, 1),
        ("deep.png", Image.fromarray(np.maximum(SHADES.astype(np.uint16) * 257, 600)), {}, 1),
        ("tablet.png", INK_ON_NOTHING, {}, 1),
        (
            "fax.tif",
            GREY.convert("1"),
            {"compression": "group4", "save_all": True, "append_images": [GREY.convert("1")]},
            2,
        ),
        ("batch.pdf", GREY, {"save_all": True, "append_images": [GREY, GREY]}, 3),
        ("misnamed.pdf", GREY, {"format": "PNG"}, 1),
    ],
)
def test_files_give_the_same_picture(tmp_path, name, image, options, pages):
    image.save(tmp_path / name, **options)
    assert count_pages(tmp_path / name) == pages
    (picture,) = load_pages(tmp_path / name, [pages])
    assert picture[len(picture) // 4].max() < 10 < 245 < picture[-len(picture) // 4].min()


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "not a PDF, TIFF"), (b"student,1a", "not a PDF, TIFF"), (b"%PDF-1.7\ncut short", "cannot be opened")],
)
def test_other_files_are_refused(tmp_path, content, message):
    (tmp_path / "scan.pdf").write_bytes(content)
    with pytest.raises(MlexamError, match=message):
        count_pages(tmp_path / "scan.pdf")


@pytest.mark.parametrize("name", ["big.tif", "big.pdf"])
def test_a_page_that_is_too_large_does_not_stop_the_next(tmp_path, monkeypatch, name):
    monkeypatch.setattr(sources, "MAX_PIXELS", SHADES.size)
    GREY.resize((61, 80)).save(tmp_path / name, save_all=True, append_images=[Image.fromarray(SHADES)])
    refusal, picture = load_pages(tmp_path / name, [1, 2])
    assert "megapixels" in str(refusal)
    assert picture.ndim == 2


def test_a_picture_that_mentions_a_pdf_is_still_a_picture(tmp_path):
    Image.new("L", (20, 30), 255).save(tmp_path / "page.jpg", comment=b"made from %PDF-1.4")
    assert [picture.shape for picture in load_pages(tmp_path / "page.jpg", [1])] == [(30, 20)]


def test_a_program_may_scan_in_one_thread_while_it_generates_in_another(tmp_path):
    paper = tmp_path / "paper.pdf"
    GREY.save(paper)
    with ThreadPoolExecutor(2) as threads:
        with pdfium.LOCK:
            scanning = threads.submit(lambda: list(load_pages(paper, [1])))
            merging = threads.submit(merge_pdfs, [paper], tmp_path / "print.pdf")
            assert not wait([scanning, merging], timeout=0.3).done
        merging.result()
        assert scanning.result()[0].min() == 0
    assert count_pages(tmp_path / "print.pdf") == 2
