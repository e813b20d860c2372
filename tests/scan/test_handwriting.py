"""What students do in the place for one answer, and what is made of it."""

import cv2
import numpy as np
import pytest

from mlexam.core.words import ENGLISH
from mlexam.frozen.sheet import Cell, Rect, SheetLayout, Slot
from mlexam.scan.judging import SURE
from mlexam.scan.locating import SCALE, window
from mlexam.scan.numerals import CLASSES, NETWORK, SYMBOLS, spellings
from mlexam.scan.reading import Sheet
from mlexam.scan.spelling import near_misses, spell
from mlexam.scan.transcript import CROSSED_OUT, FILLED, TICK, Transcript, with_fills_settled
from training import behaviours, marks
from training.simulation import DOTS_PER_MM, dots, print_cells, show_through
from training.writer import HARD_PENCIL, NEAT, TOUCHING, Writer

WORKING = Rect(10, 30, 100, 20)
NUMBER = Slot(
    label="1a",
    page=1,
    form="numbers",
    columns=1,
    entries=[[Cell("number", Rect(20, 70, 52.5, 12))]],
    box=Rect(90, 70, 20, 12),
    frame=Rect(10, 63, 102, 21),
    working=WORKING,
)
CHOICE = NUMBER.model_copy(
    update={"form": "one", "entries": (tuple(Cell("tick", Rect(x, 74, 4.5, 4.5), str(x)) for x in (20, 40, 60)),)}
)
CELLS, BOXES = NUMBER.cells[0].spaces, [cell.rect for cell in CHOICE.cells]
LAYOUT = SheetLayout(width=120, height=130, pages=1, slots=(), student=None, fingerprint="")


def blank(slot=NUMBER):
    page = np.full((round(LAYOUT.height * DOTS_PER_MM), round(LAYOUT.width * DOTS_PER_MM)), 255, np.uint8)
    for cells in (*(cell.spaces for cell in slot.cells), [slot.box]):
        print_cells(page, cells, outline=0.9)
    return page


def read(page, slot=NUMBER):
    picture = cv2.resize(page, None, fx=SCALE / DOTS_PER_MM, fy=SCALE / DOTS_PER_MM, interpolation=cv2.INTER_AREA)
    return Sheet(picture, [slot], LAYOUT, ENGLISH).read(slot)


def answers(write, slot=NUMBER, manner=NEAT):
    """What is made of five students' writing: the answer, or None where a person must look."""
    found = []
    for seed in range(5):
        write(Writer(np.random.default_rng(seed), manner), page := blank(slot))
        transcript = with_fills_settled({"": read(page, slot)})[""]
        text, complete = spell(slot, transcript.likeliest, ENGLISH)
        found.append(text if complete and not transcript.doubts else None)
    return found


@pytest.mark.parametrize("text", ["-12.345", "0.678", "9", "3/4", "-7/20"])
def test_whole_numbers_are_read(text):
    assert answers(lambda writer, page: writer.write(page, text, CELLS)) == [text] * 5


@pytest.mark.parametrize(
    "manner",
    [NEAT._replace(**change) for change in ({"commas": 1}, {"freehand": 1})]
    + [NEAT._replace(pens=(HARD_PENCIL,)), TOUCHING],
)
def test_other_manners_are_read(manner):
    assert answers(lambda writer, page: writer.write(page, "-20.65", CELLS), manner=manner) == ["-20.65"] * 5


@pytest.mark.parametrize(("height", "level", "zoom"), [(4, 0, 1.5), (4, 3, 1.5), (4, -3, 1.5), (11, 0, 1)])
def test_writing_is_enlarged_as_far_as_all_of_it_stays_in_view(height, level, zoom):
    ink = np.zeros((round(LAYOUT.height * SCALE), round(LAYOUT.width * SCALE)), np.uint8)
    ink[window(Rect(23, 76 + level - height / 2, 1, height), LAYOUT.height)] = 200
    far, near = (NETWORK.view(ink, CELLS, LAYOUT.height, zoom=most)[..., 0] for most in (1, 1.5))
    assert near.shape[0] == far.shape[0]
    assert (near.max(axis=1) > 128).sum() == pytest.approx(zoom * (far.max(axis=1) > 128).sum(), abs=2)


@pytest.mark.parametrize("level", [71.2, 80.8])
def test_a_dark_speck_does_not_draw_the_view_away_from_pale_writing(level):
    def write(writer, page):
        writer.write(page, "2.65", CELLS[:4])
        cv2.circle(page, dots(page, (70, level)).astype(int).tolist(), 1, 0, -1)

    assert answers(write, manner=NEAT._replace(pens=(HARD_PENCIL,))) == ["2.65"] * 5


@pytest.mark.parametrize("text", [".5", "9"])
def test_a_plus_sign_may_be_a_four(text):
    Writer(np.random.default_rng(0)).write(page := blank(), f"+{text}", CELLS)
    (chances,) = read(page).cells
    assert chances[text] > SURE and chances[f"4{text}"] > 0.01


def test_a_minus_before_the_cells_is_not_lost():
    def write(writer, page):
        writer.write(page, "2.65", CELLS[:4])
        writer.draw(page, [np.array([(15.2, 76), (17.7, 76)])])

    assert set(answers(write)) <= {"-2.65", None}


def test_a_point_that_is_squeezed_between_digits_is_read_or_counted_as_a_near_miss():
    found = answers(lambda writer, page: writer.write(page, "-20.65", CELLS), manner=NEAT._replace(tight_points=1))
    assert found.count("-20.65") >= 3 and all("-20.65" in {text, *near_misses(text)} for text in found)


@pytest.mark.parametrize("behaviour", ["withdrawn", "stacked", "raised", "overflowing", "beside"])
def test_what_is_no_plain_number_goes_to_a_person(behaviour):
    assert answers(lambda writer, page: getattr(behaviours, behaviour)(writer, page, "25", CELLS)) == [None] * 5


@pytest.mark.parametrize(
    ("in_the_cells", "in_the_box", "found"),
    [
        (behaviours.withdrawn, "2.5", "2.5"),
        (lambda *nothing: None, "2.5", "2.5"),
        (behaviours.plain, "2.5", None),
        (behaviours.stacked, "2.5", None),
        (behaviours.withdrawn, "x=2", None),
    ],
)
def test_a_number_in_the_correction_box_counts_once_the_cells_hold_no_answer(in_the_cells, in_the_box, found):
    def write(writer, page):
        in_the_cells(writer, page, "70", CELLS)
        writer.write(page, in_the_box, [NUMBER.box.grown(-1)])

    assert answers(write) == [found] * 5


def test_working_matters_only_below_an_empty_answer():
    page, writer = blank(), Writer(np.random.default_rng(0))
    assert read(page) == Transcript(cells=[{"": 1}], worked=False)
    writer.write(page, "3+4", [WORKING])
    assert read(page) == Transcript(cells=[{"": 1}], doubts=["stray ink"], worked=True)
    behaviours.with_working(writer, page, "7", CELLS)
    assert (read(page).likeliest, read(page).doubts) == (("7",), ())


def test_what_a_scan_leaves_of_a_tick_is_no_blank():
    tail = np.array([(-0.8, 0.8), (-1.8, 1.4)]) + BOXES[0].corners[3]
    assert answers(lambda writer, page: writer.draw(page, [tail]), CHOICE) == [None] * 5


def test_on_a_bare_sheet_an_answer_is_sought_beyond_the_frame():
    slot = NUMBER.model_copy(update={"working": None})
    assert answers(lambda writer, page: writer.write(page, "25", [Rect(30, 52, 20, 8)]), slot) == [None] * 5
    assert answers(lambda writer, page: writer.write(page, "25", [Rect(30, 30, 20, 8)]), slot) == ["-"] * 5


def test_the_other_side_may_show_through():
    def write(writer, page):
        writer.write(page, "0.25", CELLS)
        page[:] = show_through(page, page, 0.25)

    assert answers(write) == ["0.25"] * 5


@pytest.mark.parametrize("mark", [marks.cross, marks.tick, marks.ring, marks.fill])
def test_any_mark_chooses(mark):
    assert answers(lambda writer, page: writer.choose(page, BOXES[1], mark), CHOICE) == ["40"] * 5


def test_a_cross_that_is_scribbled_out_is_no_choice():
    def anew(writer, page):
        behaviours.cancelled(writer, page, BOXES[0])
        writer.choose(page, BOXES[2])

    assert answers(lambda writer, page: behaviours.cancelled(writer, page, BOXES[0]), CHOICE) == [None] * 5
    assert set(answers(anew, CHOICE)) - {None} == {"60"}


@pytest.mark.parametrize(("others", "meant"), [([FILLED, TICK], TICK), ([TICK], FILLED), ([CROSSED_OUT], FILLED)])
def test_a_filled_box_is_a_choice_only_from_someone_who_chooses_so(others, meant):
    script = {str(n): Transcript(cells=[{symbol: 1}]) for n, symbol in enumerate([FILLED, *others])}
    assert with_fills_settled(script)["0"].likeliest == (meant,)


def test_a_spelling_has_the_chance_of_all_the_ways_to_lay_it_out():
    steps = np.zeros((3, CLASSES))
    steps[:, SYMBOLS.index("7")] = steps[:, -1] = 0.5
    # Of the eight ways, only 7, pause, 7 spells two sevens.
    assert spellings(steps) == {"": 1 / 8, "7": 6 / 8, "77": 1 / 8}
