"""The reason for a verdict, in words for the student."""

from collections.abc import Mapping

from mlexam.core.parts import Part
from mlexam.core.words import Language
from mlexam.grader.formulas import mistake_name
from mlexam.grader.marking.verdict import Reason, Status, Verdict
from mlexam.render.feedback_words import REASON_WORDS


def cause_text(reason: Reason, language: Language, **fields: str) -> str:
    """Why a person must look, as part of a sentence."""
    return language.say(REASON_WORDS, reason.id, **reason.fields, **fields).rstrip(".")


def reason_text(verdict: Verdict, part: Part, labels: Mapping[str, str], language: Language) -> str:
    """`labels` are by part id."""
    charged = {"charged_in": labels[verdict.charged_in]} if verdict.charged_in else {}
    if verdict.status is Status.REVIEW:
        return language.say(REASON_WORDS, "reason_review", cause=cause_text(verdict.reason, language, **charged))
    fields = {"share": verdict.share, "parts": ", ".join(labels[id] for id in verdict.carried), **verdict.reason.fields}
    if verdict.status is Status.FOLLOW_THROUGH:
        fields["expected"] = part.kind.write(verdict.expected, part.accuracy.precision, language)
    sentences = [verdict.reason.id]
    if verdict.mistake:
        fields["mistake"] = mistake_name(verdict.mistake, language)
        sentences += ["reason_mistake"] * (verdict.status is not Status.FOLLOW_THROUGH)
    return " ".join(language.say(REASON_WORDS, id, **fields, **charged) for id in sentences)
