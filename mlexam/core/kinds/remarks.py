"""Read an answer among the words that a student puts round it: units, the question's own words, and reasons.

Only the question's public wording is used, never its key. A word that could change the meaning is never dropped, so an
answer that holds one stays unreadable, and a person looks at it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cached_property

from mlexam.core.kinds.base import Kind, Reading
from mlexam.core.kinds.lists import clean, without_label
from mlexam.core.kinds.names import names_of
from mlexam.core.kinds.values import texts_in
from mlexam.core.kinds.widgets import NumberGrid, PickOne
from mlexam.core.typed.value import is_unit
from mlexam.errors import Unreadable

MAX_LENGTH = 400
"""A longer answer is read only as it stands."""

_HEDGES = """or either neither maybe perhaps possibly guess sure unsure unless if depends actually sorry
    instead ignore oder vielleicht ou quizás"""
_ARITHMETIC = """hundred thousand million billion half halves third quarter double twice square squared cubed root
    negative minus plus times percent log ln exp sqrt sin cos tanh sigmoid pi"""
_RELATIONS = """no not non never nicht kein keine pas all none but except without other others both also and of to
    than over under above below before between less more least most worse worst"""
_FILLERS = """the is are was it its we i only just answer choose pick select take predict predicted prediction best at
    after in on from split prefer better go move
    model action attribute feature variable classifier hypothesis state node fold epoch iteration step round"""
_HEDGE, _CHANGES_A_NUMBER, _FILLER = (frozenset(words.split()) for words in (_HEDGES, _ARITHMETIC, _FILLERS))
_NEVER_DROPPED = _HEDGE | frozenset(_RELATIONS.split())
# Any other single letter may be a variable, as in "2 x", or a factor, as in "2 k".
_UNIT_LETTERS = frozenset("msghlNVWJ")

_PLAIN = re.compile(r"[-\d.,;/ ]*")
_WORD = re.compile(r"[€£¥]|(?<![^\W\d]|\\)(?:°[CF]?|[^\W\d_²³¹¼-¾⁰-₟⅐-⅞][^\W\d_]*(?:/[^\W\d_]+)?)(?![\w({])")
# A unit takes its power with it, which would otherwise fall on the number.
_WORD_WITH_POWER = re.compile(rf"({_WORD.pattern})(?: ?(?:\^|\*\*) ?(?:-?\d+|[({{]-?\d+[)}}]))?")
_PHRASE = re.compile(r"[^\W\d_]+(?: [^\W\d_]+)*")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_BRACKET = re.compile(r"(?<=[\w%)\]}]) ?\(([^()]+)\)")
_REASON = re.compile(r"[,;.]? \(?(?:because|since|as|weil|porque)\b", re.IGNORECASE)
_CONCLUSION = re.compile(r"\b(?:so|therefore|hence|thus)\b,? ", re.IGNORECASE)
_BREAK = re.compile(r"[,;:.!] |\n| -+ | (?=with |by )")
_VOTE = re.compile(r"\d+ (?:[^\W\d]+ )?(?:of|out of|to|against|vs\.?) (?:the )?\d+(?: [^\W\d]+)*")
_COUNT = re.compile(r"\d+(?: [^\W\d]{3,})+")
_TEST = re.compile(r"(?:^|(?<=[,;(])) ?(?:[^\W\d][\w ]*)?(?:[<>]=?|[≤≥]|\\[lg]eq?) ?")
_PERCENT = re.compile(r" ?(?:\\?%|per ?cent\b)(?: points?)?", re.IGNORECASE)
_ASKS_THRESHOLD = re.compile(
    r"(?:(?!(?:at|of|for|with|above|below|to)\b)\w+ ){0,3}(?:threshold|cut-?off|split point)s?\b", re.IGNORECASE
)
_ASKS_PERCENTAGE = re.compile(r"\bin (?:per ?cent|%)|\bas (?:a )?percentage|\(%\)", re.IGNORECASE)


def asks_percentage(prompt: str) -> bool:
    """Then the sign in `85%` is only a unit."""
    return bool(_ASKS_PERCENTAGE.search(prompt))


@dataclass(frozen=True)
class AnswerReader:
    """Reads the answers to one part. `prompt` and `statement` are as the student saw them, in plain text."""

    kind: Kind
    part_id: str = ""
    prompt: str = ""
    statement: str = ""

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        """Raises Unreadable, with what is wrong with the whole text."""
        drops_words = self.kind.automatic and not self.kind.symbol_names
        if drops_words and len(text) <= MAX_LENGTH and not _PLAIN.fullmatch(text):
            for form in self._forms(text):
                with suppress(Unreadable):
                    return self.kind.read(form, decimal_mark)
        return self.kind.read(text, decimal_mark)

    def _forms(self, typed: str) -> Iterator[str]:
        """What may be the answer itself, the likeliest first."""
        if self.kind.numeric and asks_percentage(self.prompt):
            yield _PERCENT.sub("", typed)
        # After a list, "(2 points)" would be read as one more member.
        if self._is_single or not re.search(rf"\({_COUNT.pattern}\)", typed) or "(" in "".join(self._names):
            yield typed
        text = clean(typed)
        for answer in dict.fromkeys([*self._without_remarks(text), text]):
            yield answer
            yield self._without_words(answer)

    def _without_remarks(self, text: str) -> Iterator[str]:
        if re.search(r"\?|\bboth\W*$", text) or self._words(text) & _HEDGE - self._name_words:
            return
        if reason := _REASON.search(text):
            text = text[: reason.start()]

        def without_bracket(found: re.Match[str]) -> str:
            # Within a list of numbers, a bracket may name an entry that is out of its order.
            is_placed = not self.kind.is_quantity or (found[0][0] == " " and text[found.end() :] in ("", "."))
            is_remark = self._is_remark(found[1], text[: found.start()]) or self._names_another_quantity(found[1])
            return "" if is_placed and is_remark else found[0]

        yield _BRACKET.sub(without_bracket, text)
        if self._is_single and (twice := re.fullmatch(r"([-\d.,/% ]+) \(([-\d.,/% ]+)\)", text)):
            yield f"{twice[2]} = {twice[1]}"  # This is read only if the two agree.
        for found in _BREAK.finditer(text):
            answer, remark = text[: found.start()], text[found.end() :]
            # After a comma, a list may simply go on, with a name that is misspelt.
            is_closed = self._is_single or answer.endswith((")", "]", "}"))
            is_statement = not remark.rstrip(".").isalpha() or remark.lower().startswith("unchanged")
            if is_closed and is_statement and self._is_remark(remark, answer):
                yield answer
                break
        if self._is_single and not self.kind.numeric:
            yield re.sub(r"(?<=\d) (?:out )?of \d+$", "", text)
        yield _CONCLUSION.split(text)[-1]

    def _names_another_quantity(self, remark: str) -> bool:
        """As "(loss 0.354)" does after an epoch."""
        name = remark.partition(" ")[0].lower()
        others = self._words(self.statement) - self._words(self.prompt) - _FILLER - self._kept
        return self.kind.is_quantity and name in others and not self._words(remark) & _CHANGES_A_NUMBER

    def _is_remark(self, remark: str, answer: str) -> bool:
        """Whether it neither gives another answer nor changes this one."""
        if _VOTE.fullmatch(remark) and not (self.kind.is_quantity and " to " in remark):
            return True
        if not self._is_single and _COUNT.fullmatch(remark):
            return True
        if not self.kind.is_quantity:
            names = names_of(self._names)
            return bool(self._names) and names.found_in(remark) <= names.found_in(answer)
        words = self._words(remark)
        is_prose = any(len(word) > 2 for word in words) and not re.search(r"\d", remark)
        return is_prose and not words & (_CHANGES_A_NUMBER | {"wrong", "undefined"})

    def _without_words(self, text: str) -> str:
        asked = (self.prompt, self.part_id.rpartition(".")[2].replace("_", " "))
        if any(map(_ASKS_THRESHOLD.match, asked)) and not self._words(text) & self._kept:
            text = _TEST.sub(" ", text)
        if self.kind.is_quantity:
            text = _ORDINAL.sub("", text)
            # Entries with different names may be out of order.
            if not self._is_single and len(set(_PHRASE.findall(without_label(text).lower())) - _FILLER) > 1:
                return text

        def drop(found: re.Match[str]) -> str:
            word = found[1].rstrip("²³")
            follows_number = self.kind.is_quantity and re.search(r"\d", text[: found.start()])
            # Without its words, a remark in brackets could pass for more of the answer.
            in_remark = re.search(r"[\w)] \([^()]*$", text[: found.start()])
            if in_remark or {word.lower(), word.lower().removesuffix("s")} & self._kept:
                return found[0]
            return " " if word.lower() in self._nouns or (follows_number and self._is_unit(word)) else found[0]

        return _WORD_WITH_POWER.sub(drop, text).strip()

    def _is_unit(self, word: str) -> bool:
        """A usual unit, a word of the question, or the start of one: `min` for minutes."""
        known, stem = self._words(f"{self.prompt} {self.statement}"), word.lower().removesuffix("s")
        if len(word) == 1 and word.isalpha():
            return word in _UNIT_LETTERS and word.lower() in known
        return is_unit(word) or word.lower() in known or (len(stem) > 2 and any(w.startswith(stem) for w in known))

    @cached_property
    def _nouns(self) -> frozenset[str]:
        """What may stand before an answer: the prompt's words, and those that the statement puts before a name."""
        names = "|".join(map(re.escape, self._names)) or "(?!)"
        before_names = re.findall(rf"([^\W\d]+) (?:{names})\b", self.statement)
        words = self._words(" ".join([self.prompt, *before_names]))
        stems = {word.removesuffix("s") for word in words if len(word) > 2}
        return _FILLER | {stem + ending for stem in stems for ending in ("", "s") if len(stem + ending) > 1} | {*"€£¥"}

    @cached_property
    def _names(self) -> tuple[str, ...]:
        """As they are printed."""
        return (
            () if self.kind.is_quantity else tuple(dict.fromkeys(filter(None, texts_in(astuple(self.kind.widget())))))
        )

    @cached_property
    def _kept(self) -> frozenset[str]:
        harmless = set() if self.kind.is_quantity else {"root"}  # of a tree
        return _NEVER_DROPPED | self._name_words | _CHANGES_A_NUMBER - harmless

    @cached_property
    def _name_words(self) -> frozenset[str]:
        return self._words(" ".join(self._names))

    @property
    def _is_single(self) -> bool:
        return isinstance(widget := self.kind.widget(), NumberGrid | PickOne) and not widget.shape

    @staticmethod
    def _words(text: str) -> frozenset[str]:
        return frozenset(word.lower() for word in _WORD.findall(text))
