"""Gathers the pages of one paper into its answers and crops."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from PIL import Image

from mlexam.core.words import Language
from mlexam.files.storage import write_atomically
from mlexam.frozen.model import Instance, Question
from mlexam.frozen.reopen import Reopened
from mlexam.frozen.sheet import SheetLayout
from mlexam.frozen.store import write_stored
from mlexam.scan.judging import judge
from mlexam.scan.store import PageReading, PaperReading, Store, load
from mlexam.scan.transcript import Transcript, with_fills_settled

# A second copy of a page contradicts the first if it gives the first's reading less than this chance.
_CONTRADICTED = 1e-3


@dataclass(frozen=True)
class Bundle:
    """`copies` has the ids of the scanned pages for each page number, the one to use first."""

    paper: str
    copies: dict[int, list[str]]
    basis: str
    instances: tuple[Instance, ...]
    questions: tuple[Question, ...]
    template_files: tuple[Path, ...]
    strict: bool
    store: Store
    layout: SheetLayout
    language: Language


def write_script(bundle: Bundle) -> None:
    store, transcripts, crops = bundle.store, {}, {}
    # Until the new script is written, none vouches for the crops.
    store.script_file(bundle.paper).unlink(missing_ok=True)
    for number, pages in bundle.copies.items():
        readings = [load(store.reading_file(page, number, bundle.layout), PageReading) for page in pages]
        # An unused spare copy must not hide the one that was written on.
        readings.sort(key=lambda reading: not any(each.is_written for each in reading.transcripts.values()))
        for label in readings[0].transcripts:
            transcripts[label], crops[label] = _reconciled(label, readings)

    slots = {slot.label: slot for slot in bundle.layout.slots}
    for label in (*slots, ""):
        if label in crops:
            write_atomically(store.crop(bundle.paper, label), crops[label])
        else:
            store.crop(bundle.paper, label).unlink(missing_ok=True)

    transcripts = with_fills_settled(transcripts)
    seen = {label: (slot, transcripts[label]) for label, slot in slots.items() if label in transcripts}
    answers: dict[str, str] = {}
    for question, instance in zip(bundle.questions, bundle.instances, strict=True):
        reopened = _reopened(question.model_dump_json(), bundle.template_files)
        answers |= judge(reopened, instance, seen, bundle.language, bundle.strict)
    worked = {label: each.worked for label, (_, each) in seen.items() if each.worked is not None}
    write_stored(
        store.script_file(bundle.paper),
        PaperReading(basis=bundle.basis, answers=answers, student=transcripts.get(""), worked=worked),
    )


@lru_cache(maxsize=256)
def _reopened(question: str, template_files: tuple[Path, ...]) -> Reopened:
    """Takes the question as JSON, which can be hashed, so that each process loads a template once."""
    return Reopened.of(Question.model_validate_json(question), template_files)


def _reconciled(label: str, readings: Sequence[PageReading]) -> tuple[Transcript, bytes]:
    """The first copy's transcript and crop; but where another copy says something else, a person sees both."""
    first, *others = readings
    transcript = first.transcripts[label]
    rivals = [other.crops[label] for other in others if _contradicts(other.transcripts[label], transcript)]
    if not rivals:
        return transcript, first.crops[label]
    doubted = transcript.model_copy(update={"doubts": (*transcript.doubts, "copies differ")})
    return doubted, _stacked([first.crops[label], *rivals])


def _contradicts(copy: Transcript, first: Transcript) -> bool:
    if "writing in the box" in set(copy.doubts) - set(first.doubts):
        return True
    if not any(copy.likeliest) or not first.cells:
        return False
    chance = math.prod(cell.get(symbol, 0) for cell, symbol in zip(copy.cells, first.likeliest, strict=True))
    return chance < _CONTRADICTED


def _stacked(crops: Sequence[bytes]) -> bytes:
    pictures = [Image.open(io.BytesIO(crop)) for crop in crops]
    width, height = (max(picture.size[axis] for picture in pictures) for axis in (0, 1))
    stack = Image.new("L", (width, height * len(pictures)), 255)
    for row, picture in enumerate(pictures):
        stack.paste(picture, (0, row * height))
    stack.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
