import errno
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlexam.errors import MlexamError
from mlexam.files.storage import MAX_NAME_BYTES, locked, safe_file_name, write_atomically, writing


def test_writing_makes_folders_and_replaces(tmp_path):
    path = tmp_path / "new" / "marks.csv"
    write_atomically(path, b"old")
    write_atomically(path, "Zoë\n")
    assert path.read_bytes() == "Zoë\n".encode()
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("failure", "raised", "message"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), MlexamError, "Free some space"),
        (PermissionError(errno.EACCES, "Permission denied"), MlexamError, "permissions"),
        (KeyboardInterrupt("stop"), KeyboardInterrupt, "stop"),
    ],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure, raised, message):
    path = tmp_path / "exam.json"
    path.write_bytes(b"old")
    with pytest.raises(raised, match=message), writing(path) as stream:
        stream.write(b"half")
        raise failure
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_in_place_of_a_folder_is_refused(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(MlexamError, match="Cannot write"):
        write_atomically(tmp_path / "out" / "a", "")
    with pytest.raises(MlexamError, match="Cannot write"), locked(tmp_path / "out"):
        pass


def test_a_second_run_is_refused_until_the_first_ends(tmp_path):
    with locked(tmp_path), pytest.raises(MlexamError, match="Another mlexam"), locked(tmp_path, wait=0):
        pass
    with locked(tmp_path, wait=0):
        pass


def test_locking_clears_only_what_a_killed_run_left(tmp_path):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / ".mlexam-0123.tmp").touch()
    (tmp_path / "papers" / "mine.tmp").touch()
    with locked(tmp_path):
        assert [path.name for path in (tmp_path / "papers").iterdir()] == ["mine.tmp"]


@pytest.mark.parametrize(
    ("student", "name"),
    [
        *((same, same) for same in ["0012345", "S-17", "l_haddad+ml@example.edu", "müller", "console", "王1"]),
        ("../x", "=2E.=2Fx"),
        ("a\\b:c", "a=5Cb=3Ac"),
        ("a=2Fb", "a=3D2Fb"),
        ("CON", "=43ON"),
        ("nul.1", "=6Eul.1"),
        ("-rf.", "=2Drf=2E"),
        ("weiß", "wei=C3=9F"),
    ],
)
def test_file_names(student, name):
    assert safe_file_name(student) == name


@settings(derandomize=True, max_examples=150)
@given(st.sets(st.text("as=2F/. ßée\u0301", max_size=3) | st.text(max_size=3).map(lambda end: "x" * 118 + end)))
def test_file_names_stay_apart_on_folding_file_systems(ids):
    names = [safe_file_name(student) for student in {student.lower() for student in ids}]
    assert len({unicodedata.normalize("NFD", name).casefold() for name in names}) == len(names)
    assert all(0 < len(name.encode()) <= MAX_NAME_BYTES and not set(name) & set('<>:"/\\|?*%\0') for name in names)


def test_a_failure_leaves_no_new_folder_unless_it_holds_something(tmp_path):
    (tmp_path / "mine").mkdir()
    for name in ("new/deep", "mine", "begun"):
        with pytest.raises(MlexamError), locked(tmp_path / name):
            if name == "begun":
                (tmp_path / name / "exam.json").touch()
            raise MlexamError("refused")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["begun", "mine"]
