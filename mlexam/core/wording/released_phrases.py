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
    """`phrases`, in which a reworded text of one sentence also finds the replacement of its released sentence."""
    aliases = {}
    for text in texts:
        released = released_sentences().get(text.id, "") if isinstance(text, Wording) else ""
        today = only_sentence(text) if released in phrases.table else None
        if today and fields_of(today) == fields_of(released):
            aliases[today] = released
    return phrases.with_aliases(aliases)


@lru_cache(maxsize=4096)
def only_sentence(text: str) -> str | None:
    """The phrase for `text`, if it is one sentence whatever the data."""
    found: list[str] = []

    class Recorder(Phrasebook):
        def whole(self, phrase: str) -> None:
            found.extend([phrase] if re.search(r"[^\W\d]{2}", phrase) else [])

    if "<%" not in text:
        fill_markup(_VALUE.sub(slot(0), text), [1], Typesetter(Language(phrases=Recorder({})), Precision()), own=False)
    return found[0] if len(found) == 1 else None
