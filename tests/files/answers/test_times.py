from datetime import datetime

import pytest

from mlexam.files.answers.times import read_times

MARCH_4 = datetime(2026, 3, 4, 14, 30)


@pytest.mark.parametrize(
    ("column", "first"),
    [
        (["2026-03-04T14:30:00Z"], MARCH_4),
        (["2026-03-04 14:30", "16/3/2026 9:00"], MARCH_4),
        (["2026/03/04 8:00:00 PM GMT+5:30"], MARCH_4),
        (["2026/03/04 2:30:00\u202fp.m. EST"], MARCH_4),
        (["3/4/2026 14:30:00", "3/16/2026 9:00:00"], MARCH_4),
        (["4/3/2026 14:30:00", "16/3/2026 9:00:00"], MARCH_4),
        (["04.03.2026 14:30"], MARCH_4),
        (["4 March 2026  2:30 PM"], MARCH_4),
        (["46085.5"], datetime(2026, 3, 4, 12)),
        (["3/4/2026 14:30", "3/4/2026 9:00"], MARCH_4),
        (["3/4/2026 14:30", "4/3/2026 9:00"], None),
        (["gestern"], None),
        (["9" * 30], None),
        ([""], None),
    ],
)
def test_times(column, first):
    assert read_times(column)[0] == first
