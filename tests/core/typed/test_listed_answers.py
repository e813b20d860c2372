import json
from fractions import Fraction
from pathlib import Path

import pytest

from mlexam.core.typed import is_blank, read_number
from mlexam.errors import Unreadable

ENTRIES = json.loads((Path(__file__).parents[2] / "data" / "typed-answers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["kind"])
def test_read_as_listed(entry):
    assert is_blank(entry["typed"]) == (entry["outcome"] == "blank")
    if entry["outcome"] != "number":
        with pytest.raises(Unreadable):
            read_number(entry["typed"])
        return
    # Irrational values are listed as decimals, to 12 places.
    tolerance = Fraction(1, 10**12) if "." in entry["value"] else 0
    assert abs(read_number(entry["typed"]).value - Fraction(entry["value"])) <= tolerance
