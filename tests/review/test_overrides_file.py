from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlexam import MlexamError
from mlexam.grader.overrides import Override, OverridesFile, read_overrides

DECISION = Override("01", "1a", Fraction(1, 3), "0,5; 2", 'He wrote "½"')


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_file_from_a_spreadsheet_keeps_its_form(tmp_path, encoding):
    path = tmp_path / "overrides.csv"
    path.write_bytes("Zoë's notes\nID;Part;Marks;Mine\n# 01;1a;2\n02;1b;1,5;später\n01;1a;;to do\n".encode(encoding))
    OverridesFile.read(tmp_path).adding(DECISION).save()
    assert read_overrides(tmp_path) == [Override("02", "1b", Fraction(3, 2)), DECISION]
    OverridesFile.read(tmp_path).withdrawing(DECISION).save()
    assert path.read_text(encoding="utf-8-sig").splitlines() == [
        "Zoë's notes",
        "ID;Part;Marks;Mine;reading;reason",
        "# 01;1a;2",
        "02;1b;1,5;später",
        "01;1a;;to do",
    ]


def test_a_file_that_changed_after_it_was_read_is_left_alone(tmp_path):
    file = OverridesFile.read(tmp_path)
    (tmp_path / "overrides.csv").write_text("student,part,points\n02,1b,1\n")
    with pytest.raises(MlexamError, match="just changed"):
        file.adding(DECISION).save()
    assert [path.name for path in tmp_path.iterdir()] == ["overrides.csv"]
    assert read_overrides(tmp_path) == [Override("02", "1b", Fraction(1))]


_TEXTS = st.text("ab1 \t\n\0\u200b\"',;|=+-@#`é", max_size=8)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(delimiter=st.sampled_from(",;\t|"), reading=_TEXTS, reason=_TEXTS)
def test_what_is_saved_is_read_back_as_it_was_held(tmp_path_factory, delimiter, reading, reason):
    folder = tmp_path_factory.mktemp("overrides")
    (folder / "overrides.csv").write_text(delimiter.join(("student", "part", "reason", "reading")))
    try:
        held = OverridesFile.read(folder).adding(Override("01", "1a", Fraction(1), reading, reason)).save().overrides
    except MlexamError:
        assert "\0" in reading + reason
        held = []
    assert read_overrides(folder) == held
