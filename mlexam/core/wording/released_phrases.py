"""Keep a lecturer's `[phrases]`, which name English sentences, in step with wording that has been improved since."""

import re
from collections.abc import Iterable
from functools import lru_cache

from mlexam.core.accuracy import Precision
from mlexam.core.wording.markup import fill_markup, slot
from mlexam.core.wording.typesetter import Typesetter
from mlexam.core.words import Language, Phrasebook, Wording, fields_of, released_sentences

_VALUE = re.compile(r"<<.*?>>", re.DOTALL)


def following_ids(phrases: Phrasebook, texts: Iterable[str]) -> Phrasebook:
    """`phrases`, in which a reworded sentence also finds the replacement of the released sentence in its place."""
    aliases: dict[str, str] = {}
    for text in texts:
        released = released_sentences().get(text.id, []) if isinstance(text, Wording) else []
        if any(sentence in phrases.table for sentence in released) and len(today := sentences(text)) == len(released):
            aliases |= {
                new: old
                for new, old in zip(today, released, strict=True)
                if old not in today and new not in released and fields_of(new) == fields_of(old)
            }
    return phrases.with_aliases(aliases)


@lru_cache(maxsize=4096)
def sentences(text: str) -> list[str]:
    """The phrases of `text`, in order. None are known where they depend on the data."""
    found: list[str] = []

    class Recorder(Phrasebook):
        def whole(self, phrase: str) -> None:
            found.extend([phrase] if re.search(r"[^\W\d]{2}", phrase) else [])

    if "<%" not in text:
        fill_markup(_VALUE.sub(slot(0), text), [1], Typesetter(Language(phrases=Recorder({})), Precision()), own=False)
    return found
