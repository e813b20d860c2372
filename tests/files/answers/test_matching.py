from datetime import datetime

import pytest

from mlexam.files.answers import Script, match_students

KNOWN = {
    "0012345": ["ada@x.edu", "King, Adá"],
    "ab12": ["48101", "Bo Li"],
    "240000000000": ["Bo Li"],
    "07": [],
    "007": [],
}
EARLY, LATE = datetime(2026, 3, 4, 9), datetime(2026, 3, 4, 10)


@pytest.mark.parametrize(
    ("written", "aliases", "student", "notice"),
    [
        ("007", (), "007", None),
        ("AB12", (), "ab12", None),
        ("'0012345", (), "0012345", None),
        ("Ada@X.edu", (), "0012345", None),
        ("ada king", (), "0012345", None),
        ("48101", (), "ab12", "no student's id"),
        ("12345", (), "0012345", "leading zeros"),
        ("12345.0", (), "0012345", "leading zeros"),
        ("12,345", (), "0012345", "leading zeros"),
        ("0012354", ("ada@x.edu",), "0012345", "no student's id"),
        ("ab12", ("ada@x.edu",), "ab12", "came from '0012345'"),
        ("7", (), None, "any of 007, 07"),
        ("Bo Li", (), None, "any of"),
        ("2,4E+11", (), None, "digits are lost"),
        ("0012346", (), None, "unknown student"),
    ],
)
def test_matching(written, aliases, student, notice):
    script = Script(written, {"1a": "x"}, "f", aliases=aliases)
    matched = match_students([script], KNOWN)
    assert (list(matched.scripts), matched.unmatched) == (([student], []) if student else ([], [script]))
    assert [notice in given for given in matched.notices] == ([True] if notice else [])


def test_a_row_with_only_a_name_is_matched_with_a_notice(read):
    matched = match_students(read("student,name,1a\n,Ada King,x\n").scripts, KNOWN)
    assert list(matched.scripts) == ["0012345"]
    assert "has no student id" in matched.notices[0]


def test_a_mistyped_id_does_not_displace_another_students_script():
    own, stray = Script("ab12", {"1a": "x"}, "f"), Script("ab12", {"1a": "y"}, "g", aliases=("ada@x.edu",))
    matched = match_students([own, stray], KNOWN)
    assert (matched.scripts, matched.unmatched) == ({"ab12": own}, [stray])


def script(source, time=None, paper=None, **answers):
    return Script("007", answers, source, time=time, paper=paper)


@pytest.mark.parametrize(
    ("scripts", "answers", "set_aside"),
    [
        ([script("f", a="1"), script("g", b="2")], {"a": "1", "b": "2"}, []),
        ([script("f", a="1", b=""), script("g", a="", b="2")], {"a": "1", "b": "2"}, []),
        ([script("f", a="1", b="2"), script("g", a="3", b="")], {"a": "3", "b": ""}, [0]),
        ([script("f", a="1", b=""), script("f", a="", b="2")], {"a": "", "b": "2"}, [0]),
        ([script("f", LATE, a="1"), script("f", EARLY, a="2")], {"a": "1"}, [1]),
        ([script("f", LATE, a="1"), script("g", a="2")], {"a": "2"}, [0]),
        ([script("f", paper="x", a="1"), script("g", paper="y", b="2")], {"b": "2"}, [0]),
        ([script("f", a="1", b=""), script("f", a="", b="2"), script("g", c="3")], {"a": "", "b": "2", "c": "3"}, [0]),
    ],
)
def test_parts_merge_and_one_whole_attempt_counts(scripts, answers, set_aside):
    matched = match_students(scripts, KNOWN)
    assert matched.scripts["007"].answers == answers
    assert matched.superseded == [scripts[index] for index in set_aside]
    assert len(matched.notices) == len(set_aside)
