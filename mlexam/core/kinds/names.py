"""Finding a question's own names, such as classes, points and items, in what a student typed."""

import re
from collections.abc import Iterable
from functools import lru_cache

from mlexam.core.kinds.lists import clean, excerpt, unbracketed, without_label, without_wrapping
from mlexam.core.kinds.values import Option
from mlexam.errors import Unreadable

# `Names.encode` puts one private-use character for each name, so that the punctuation inside names is out of the way.
_FIRST_CODE = 0xF0000
CODE = "[\U000f0000-\U0010ffff]"

ARROW = r"-{1,2}>|={1,2}>|[→⇒⟶⟹]|\\(?:to|[Rr]ightarrow)\b|\b(?i:then|implies)\b"
_NOUN = r"(?:cluster|centroid|class|row|point|item|option|label|example)s?"
_FILLER = re.compile(rf"\b(?:and|only|{_NOUN})\b|[&∧]", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_PLAIN_NUMBER = re.compile(r"([-+]?)(\d+)(\.\d+)?")


class Names:
    """Options, recognised whatever their case, quotes, and spaces, underscores or hyphens between words."""

    def __init__(self, options: Iterable[Option]) -> None:
        self.options = tuple(options)
        spellings = [clean(str(option)) for option in self.options]
        self._exact = {spelling: index for index, spelling in enumerate(spellings)}
        self._squeezed: dict[str, list[int]] = {}
        alike: dict[str, list[int]] = {}
        for spelling, index in sorted(self._exact.items(), key=lambda pair: -len(pair[0])):
            if spelling:
                self._squeezed.setdefault(_squeeze(spelling), []).append(index)
                alike.setdefault(spelling.lower(), []).append(index)
        self._alike = list(alike.values())
        choices = "|".join(f"({_pattern(spellings[indices[0]])})" for indices in self._alike) or "(?!)"
        self._pattern = re.compile(rf"""["']?(?:{choices})["']?""", re.IGNORECASE)
        self._lengths = sorted({len(spelling) for spelling in self._squeezed})

    def at(self, text: str, position: int) -> tuple[Option, int] | None:
        """The longest option that starts at `position`, and where it ends."""
        found = self._pattern.match(text, position)
        return (self.options[self._index(found)], found.end()) if found else None

    def found_in(self, text: str) -> set[int | None]:
        """A mark for each option that `text` names anywhere."""
        return {found.lastindex for found in self._pattern.finditer(text)}

    def members(self, encoded: str) -> list[Option]:
        """The names of one set or list. Two sets are never merged."""
        if re.search(rf"[(\[{{][^)\]}}]*{CODE}[^)\]}}]*{CODE}", unbracketed(encoded.strip())):
            raise Unreadable("there are several sets where one is wanted")
        return self.decode(encoded)

    def whole(self, text: str) -> Option | None:
        """The option that is all of clean `text`."""
        for form in (text, text.lstrip("\"' ").rstrip("\"'. ")):
            if form in self._exact:
                return self.options[self._exact[form]]
            if len(indices := self._squeezed.get(_squeeze(form), [])) == 1:
                return self.options[indices[0]]
        return None

    def encode(self, text: str, punctuation: str = "", run_digits: bool = False) -> str:
        """Clean `text` with a code for each name. The rest must be brackets, separators or the pattern `punctuation`.

        Names may run together, as in `AC`, but digits only with `run_digits`: `12` is seldom rows 1 and 2.
        """
        text = without_wrapping(text)
        try:
            return self._encode(text, punctuation, run_digits)
        except Unreadable:
            if (rest := without_label(text)) == text:
                raise
            return self._encode(rest, punctuation, run_digits)

    def decode(self, encoded: str) -> list[Option]:
        return [self.options[ord(code) - _FIRST_CODE] for code in re.findall(CODE, encoded)]

    def _encode(self, text: str, punctuation: str, run_digits: bool) -> str:
        coded = self._pattern.sub(lambda found: chr(_FIRST_CODE + self._index(found)), text)
        coded = _FILLER.sub(" ", re.sub(ARROW, "→", coded))
        coded = _WORD.sub(lambda found: self._run_together(found[0], run_digits), coded)
        allowed = rf"{CODE}|[\s,;|()\[\]{{}}]|\.(?!{CODE})" + (f"|{punctuation}" if punctuation else "")
        if rest := re.sub(allowed, " ", coded).split():
            raise Unreadable(f"{excerpt(rest[0])} is not one of: {self.listing()}")
        if not re.search(CODE, coded):
            raise Unreadable(f"the answer names none of: {self.listing()}")
        return coded.replace(".", " ")

    def listing(self) -> str:
        return ", ".join(map(str, self.options[:12])) + (", ..." if len(self.options) > 12 else "")

    def _index(self, found: re.Match[str]) -> int:
        group = found.lastindex or 0
        if found[group] in self._exact:
            return self._exact[found[group]]
        first, *others = self._alike[group - 1]
        if others:
            raise Unreadable(f"{excerpt(found[group])} fits several options that differ only in letter case")
        return first

    def _run_together(self, word: str, run_digits: bool) -> str:
        """The codes of the names that make up `word` if they do so in just one way, else `word` itself."""
        if word in ("or", "not") or (word.isdigit() and not run_digits):
            return word
        ways = [1] + [0] * len(word)
        last: dict[int, tuple[int, int]] = {}
        for end in range(1, len(word) + 1):
            for start in (end - length for length in self._lengths if length <= end and ways[end - length]):
                piece = word[start:end]
                for index in [self._exact[piece]] if piece in self._exact else self._squeezed.get(piece.casefold(), []):
                    ways[end] = min(2, ways[end] + ways[start])
                    last[end] = start, index
        if ways[-1] != 1:
            return word
        codes, end = [], len(word)
        while end:
            end, index = last[end]
            codes.append(chr(_FIRST_CODE + index))
        return "".join(reversed(codes))


@lru_cache(maxsize=512)
def _cached(options: tuple[Option, ...], spellings: tuple[str, ...]) -> Names:
    return Names(options)


def names_of(options: tuple[Option, ...]) -> Names:
    # The spellings keep (True, False) and (1, 0), which are equal, apart in the cache.
    return _cached(options, tuple(map(str, options)))


def cell_safe(text: str) -> str:
    """`text`, quoted if a spreadsheet would take it for a formula or the grader for a blank."""
    text = " ".join(text.split())
    is_risky = text.startswith(("=", "+", "@", "-", "−", "–", "—")) and not re.fullmatch(r"-[\d.]+", text)
    return f'"{text}"' if is_risky or not _WORD.search(text) else text


def _squeeze(text: str) -> str:
    """A hyphen stays where it may be a sign or a range, and a space where it parts digits."""
    return re.sub(r"(?<=[^\W\d])-|(?<!\d) | (?!\d)|_", "", text.casefold())


def _pattern(spelling: str) -> str:
    if number := _PLAIN_NUMBER.fullmatch(spelling):
        sign, digits, decimals = number.groups()
        start = "- ?" if sign == "-" else rf"(?<![^\W_])(?:\+ ?|{_NOUN} ?|[a-z]_?|#)?"
        end = rf"[.,]{decimals[1:]}0*" if decimals else r"(?:\.0+)?"
        digits = r"(?:0|(?=\.))" if digits == "0" and decimals else digits
        return rf"{start}{digits}{end}(?![^\W_]|\.\d)"
    pattern = ""
    # Words and single symbols, each with the joint before it. A hyphen is a joint only between two words.
    for joint, token in re.findall(r"((?<=[^\W_])[\s_-]+(?=[^\W_])|\s*)([^\W_]+|\S)", spelling):
        if pattern:
            least = 1 if pattern[-1].isdigit() and token[0].isdigit() else 0
            pattern += rf"[ _-]{{{least},3}}" if joint else " ?"
        pattern += re.escape(token)
    before = r"(?<![^\W_])" if spelling[0].isalnum() else ""
    after = r"(?![^\W_])" if spelling[-1].isalnum() else ""
    return before + pattern + after
