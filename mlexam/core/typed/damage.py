"""Recognises answers that a spreadsheet has spoilt."""

import re

from mlexam.errors import Unreadable

# How months start in English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH = (
    r"(?:jan|jän|ene|gen|feb|f[eé]v|m[aä]r|mrz|mrt|a[pbv]r|ma[yig]|mei|ju[nli]|giu|lug|aug|ago|ao[uû]|se[pt]|o[cktu]t"
    r"|nov|d[eéi][cz])(?:uary?|ruary?|ch|il|ust|tember|ober|ember|vier|rier|let|[eiyzsotnl])?\.?"
)
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_TIME = r"(?:[ T]\d\d?:\d\d[\d:.+Z]*(?:\ ?[ap]m)?)?"
_DATE = re.compile(
    rf"""(?:
        {_DAY} [-./\ ]* {_MONTH} (?:[-./\ ]*\d{{2,4}})?
      | {_MONTH} [-./\ ]* \d{{1,4}} (?:,?\ \d{{4}})?
      | {_DAY} ([-./]) {_DAY} \1 (?:\d\d|(?:19|20)\d\d)
      | (?:19|20)\d\d ([-./]) {_DAY} \2 {_DAY}
      | (?:19|20)\d\d-0\d | 0\d[-/]\d\d(?:\d\d)? | \d\d?[-/]0[1-9] | 0\d\.\d\d\.
      | (?:\d{{4}}[年년]\ ?)? \d\d?[月월]\ ?\d\d?[日일]
    ){_TIME}""",
    re.IGNORECASE | re.VERBOSE,
)
_ERROR = re.compile(r"#(?:[^\W\d][\w/ ]*[!?]?|#+|[¡¿].*)|Err:\d+")
_FORMULA = re.compile(r"=[^=]*(?<![A-Za-z\d.])\$?(?!LN|LOG|EXP)[A-Z]{1,3}\$?\d[^=]*")


def refuse_damage(text: str) -> None:
    if _DATE.fullmatch(text):
        raise Unreadable("it looks like a fraction or a decimal that a spreadsheet turned into a date")
    if _ERROR.fullmatch(text):
        raise Unreadable("it is a spreadsheet error")
    if _FORMULA.fullmatch(text):
        raise Unreadable("it is a spreadsheet formula that refers to other cells")
