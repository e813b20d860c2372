import pytest

from mlexam.errors import MlexamError
from mlexam.files.text import decode, read_bytes, read_text


@pytest.mark.parametrize(
    ("text", "saved_as", "stated"),
    [
        ("−0.5 ≈ ½", "utf-8", None),
        ("Zoë 王", "utf-8-sig", None),
        ("Zoë 王", "utf-16", None),
        ("O’Connell Weiß", "cp1252", None),
        ("Иванов", "cp1251", "cp1251"),
        ("", "utf-8", None),
    ],
)
def test_decoding(text, saved_as, stated):
    assert decode(text.encode(saved_as), stated) == text


def test_line_ends_become_line_feeds():
    assert decode(b"a\r\nb\rc\n") == "a\nb\nc\n"


def test_refusals_name_the_cause(tmp_path):
    (tmp_path / "big").write_bytes(b"x" * 11)
    for read, cause in [
        (lambda: read_text(tmp_path / "none"), "does not exist"),
        (lambda: read_text(tmp_path), "is a folder"),
        (lambda: read_bytes(tmp_path / "big", limit=10), "larger than the limit"),
        (lambda: read_text(tmp_path / "big", "klingon"), "not an encoding"),
    ]:
        with pytest.raises(MlexamError, match=cause):
            read()
