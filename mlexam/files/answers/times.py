"""The times at which scripts were handed in. They only serve to put a student's attempts in order."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from dateutil import parser

from mlexam.files.answers.script import Draft, Script

_DAY_AND_MONTH = re.compile(r"(\d\d?)([./-])(\d\d?)\2\d{2,4}\b")
_SPREADSHEET_SERIAL = re.compile(r"[3-6]\d{4}([.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_MAX_LENGTH = 80


def finish(drafts: Sequence[Draft]) -> list[Script]:
    """The scripts of the students who were there, with the times of the whole file read in one way."""
    present = []
    for draft in drafts:
        if draft.says_absent:
            draft.report("it says 'absent' in place of answers, and was not marked.")
        elif draft.is_touched or draft.quiz_responses:
            present.append(draft)
    times = read_times([draft.written_time for draft in present])
    return [draft.script(time) for draft, time in zip(present, times, strict=True)]


def read_times(column: Sequence[str]) -> list[datetime | None]:
    """None stands for a time that is missing, or whose place in the order depends on what 3/4/2026 means."""
    dates = [found for text in column if (found := _DAY_AND_MONTH.match(text))]
    day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
    month_first = any(int(date[3]) > 12 for date in dates)
    times = [_time(text, day_first and not month_first) for text in column]
    if dates and day_first == month_first and _order(times) != _order([_time(text, True) for text in column]):
        return [None] * len(column)
    return times


def _order(times: Sequence[datetime | None]) -> list[int]:
    return sorted(range(len(times)), key=lambda index: times[index] or datetime.min)


def _time(text: str, day_first: bool) -> datetime | None:
    if _SPREADSHEET_SERIAL.fullmatch(text):
        return _SPREADSHEET_EPOCH + timedelta(days=float(text.replace(",", ".")))
    if not text or len(text) > _MAX_LENGTH:
        return None
    # dateutil reads GMT+2 as POSIX does, west of Greenwich, and would apply `dayfirst` to 2026-03-04 too.
    text = re.sub(r"(GMT|UTC)(?=[+-])", "", " ".join(text.split()))
    try:
        time = parser.parse(
            text,
            default=_SPREADSHEET_EPOCH,
            dayfirst=day_first and bool(_DAY_AND_MONTH.match(text)),
            tzinfos=lambda name, offset: offset or 0,
        )
        return time.replace(tzinfo=None) - (time.utcoffset() or timedelta())
    except (ValueError, OverflowError):
        return None
