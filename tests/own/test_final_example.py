import mlexam
from tests.own.lecturing import ROOT, SatExam

FINAL = ROOT / "examples" / "final"


def test_the_final_exam_generates_and_its_key_earns_full_marks(tmp_path):
    mlexam.generate(FINAL / "exam.toml", tmp_path / "final", count=1)
    assert (tmp_path / "final" / "papers" / "001.pdf").is_file()
    sat = SatExam(tmp_path / "final")
    marks = {(each.points, each.max_points, len(each.not_counted)) for each in sat.grade(sat.keys)}
    assert marks == {(100, 100, 1)}
