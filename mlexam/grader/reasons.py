"""The reason for a mark, in words for the student."""

from collections.abc import Mapping

from mlexam.core.words import Language
from mlexam.grader.formulas import mistake_name
from mlexam.grader.marking.verdict import Status, Verdict
from mlexam.grader.scheme import PartScheme
from mlexam.render.feedback_words import REASON_WORDS


def reason(verdict: Verdict, part: PartScheme, key: object, labels: Mapping[str, str], language: Language) -> str:
    """`labels` are by part id."""

    def say(word: str, **fields: object) -> str:
        return language.say(REASON_WORDS, f"reason_{word}", **fields)

    if part.dropped or part.full_marks:
        return say("dropped" if part.dropped else "full_marks")
    match verdict.status:
        case Status.CORRECT:
            return say("correct" if verdict.expected is key else "rounded")
        case Status.FOLLOW_THROUGH if verdict.mistake:
            return say("repeated", mistake=mistake_name(verdict.mistake, language))
        case Status.FOLLOW_THROUGH:
            expected = part.kind.write(verdict.expected, part.accuracy.precision, language)
            return say("follow_through", expected=expected, parts=", ".join(labels[id] for id in verdict.carried))
        case Status.IMPRECISE if verdict.carried and verdict.expected != key:
            return say("imprecise_carried", parts=", ".join(labels[id] for id in verdict.carried))
        case Status.REVIEW:
            return say("review", cause=verdict.cause.rstrip("."))
    words = say(verdict.status.value, share=verdict.share)
    return f"{words} {say('mistake', mistake=mistake_name(verdict.mistake, language))}" if verdict.mistake else words
