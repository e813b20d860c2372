"""What a page sends, and how the server asks before it does something that the sender may not expect."""

from collections.abc import Sequence
from typing import Annotated, Any, Self, TypeAlias

from flask import request
from pydantic import AfterValidator, BaseModel

from mlexam.errors import MlexamError
from mlexam.grader.stored_marks import digest_of

MAX_CHARACTERS = 10_000

Reply: TypeAlias = dict[str, Any]


def _lines(text: str) -> str:
    """The lines that show anything, with their indentation, which gives a tree its shape."""
    if len(text) > MAX_CHARACTERS:
        raise MlexamError(f"Not saved: the limit for one field is {MAX_CHARACTERS:,} characters.")
    lines = []
    for line in text.replace("\0", "").expandtabs(4).splitlines():
        if words := [word for word in line.split() if any(map(str.isprintable, word))]:
            lines.append(" " * (len(line) - len(line.lstrip())) + " ".join(words))
    return "\n".join(lines).strip()


Lines = Annotated[str, AfterValidator(_lines)]
Line = Annotated[Lines, AfterValidator(lambda text: " ".join(text.split()))]


class NeedsConsent(Exception):
    """The page shows the question, and sends the same request again with `agreed` if the answer is yes."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class Sent(BaseModel):
    """`address` is the page on which to undo it."""

    address: str = ""
    agreed: str = ""

    @classmethod
    def read(cls) -> Self:
        return cls.model_validate(request.json)

    def require_consent(self, question: str, button: str, details: Sequence[str] = (), basis: object = "") -> None:
        """Consent holds only for what was shown, and only while `basis` stays the same."""
        if self.agreed != (token := digest_of(question, details, basis)):
            raise NeedsConsent({"error": question, "details": details, "button": button, "agreed": token})
