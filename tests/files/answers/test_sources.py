import io
import zipfile

import pytest

from mlexam.errors import MlexamError
from mlexam.files.answers import match_students, read_scripts, sources

KNOWN = {"0012345": ["48101", "García Núñez, José"], "0098765": ["48102"]}


def archive(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("0098765.txt", "student: 0012345\n1a: x"),
        ("0012345.txt", "student:\n1a: x"),
        ("midterm 0012345 (1).csv", "part,answer\n1a,x"),
        ("0012345/answers.json", '{"1a": "x"}'),
        ("../../0012345.txt", "1a: x"),
        ("José García Núñez_77_assignsubmission_file/answers.txt", "1a: x"),
        ("José García Núñez_77_assignsubmission_onlinetext_onlinetext.html", "<p>1a: x</p>"),
        ("garcíanúñezjosé_LATE_48101_9912345_answers-2.txt", "1a: x"),
        ("garcíanúñezjosé_48101_text.html", "<p>1a: x</p>"),
        ("garcíanúñezjosé_48101_9912345_work.zip", archive({"a.txt": "1a: x"})),
    ],
    ids=range(10),
)
def test_the_id_comes_from_the_content_else_the_name(read, name, content):
    scripts = read(archive({name: content, "__MACOSX/._a.txt": b"\0", ".DS_Store": b"\0"}), "all.zip")
    matched = match_students(scripts.scripts, KNOWN)
    assert {student: script.answers for student, script in matched.scripts.items()} == {"0012345": {"1a": "x"}}
    assert scripts.notices == []


def test_bad_files_do_not_stop_the_rest(read, monkeypatch):
    monkeypatch.setattr(sources, "MAX_MEMBER_BYTES", 1000)
    bad = {
        "photo.jpg": b"\xff\xd8\0\x81",
        "broken.json": "{",
        "cut.xlsx": b"PK\x03\x04",
        "essay.docx": archive({"[Content_Types].xml": ""}),
        "huge.txt": "1a: " + "9" * 1000,
        "nested.zip": archive({"again.zip": archive({"a.txt": "1a: x"})}),
    }
    scripts = read(archive({**bad, "good.txt": "student: 1\n1a: x"}), "all.zip")
    assert [script.student for script in scripts.scripts] == ["1"]
    assert all(name in notice for name, notice in zip(sorted(bad), scripts.notices, strict=True))


@pytest.mark.parametrize(("limit", "message"), [("MAX_FILES", "files"), ("MAX_UNPACKED_BYTES", "unpacks to")])
def test_limits_on_an_archive(read, monkeypatch, limit, message):
    monkeypatch.setattr(sources, limit, 1)
    with pytest.raises(MlexamError, match=message):
        read(archive({"a.txt": "1a: x", "b.txt": "1a: y"}), "all.zip")


def test_a_folder_is_read_in_natural_order(tmp_path, labels):
    with pytest.raises(MlexamError, match="no file of answers"):
        read_scripts([tmp_path], labels)
    names = ["a.txt", "a-2.txt", "a-10.txt"]
    for name in names:
        (tmp_path / name).write_text(f"student: 1\n1a: {name}", encoding="utf-8")
    assert [script.answers["1a"] for script in read_scripts([tmp_path], labels).scripts] == names


@pytest.mark.parametrize(
    ("upload", "ada", "student", "is_reported"),
    [
        ("kingada_1002", ["1002", "Ada King"], "1001", False),
        ("kingada_1002", ["Ada King"], "1001", True),
        ("kingada_LATE_1002", [], None, True),
        ("king2_10002", [], None, True),
        ("libo_1002", ["Ada King"], "1002", False),
        ("libo_7", ["7", "Ada King"], None, True),
    ],
)
def test_canvass_number_is_not_taken_for_a_student_number(read, upload, ada, student, is_reported):
    scripts = read(archive({f"{upload}_9912345_answers.txt": "1a: x"}), "all.zip").scripts
    matched = match_students(scripts, {"1001": ada, "1002": ["Bo Li"], "10002": []})
    assert (next(iter(matched.scripts), None), bool(matched.notices)) == (student, is_reported)


def test_nor_is_the_id_in_a_grid_made_from_canvass_gradebook(read):
    scripts = read("Student,ID,SIS User ID,1a\nAda King,1002,,x\n").scripts
    assert match_students(scripts, {"1002": ["Bo Li"]}).scripts == {}
