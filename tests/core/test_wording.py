import pytest

from mlexam.authoring import Given, Num, Number, Template, table
from mlexam.core.problem import Problem
from mlexam.core.wording.writer import own_blocks, statement
from mlexam.errors import TemplateError
from mlexam.render import blocks_text


class Side(Given):
    side: Num


def question(text):
    square = Template("square", "Square", Side, text)

    @square.part("The area", Number())
    def area(side):
        return side * side

    @square.exhibit
    def sides(side):
        return table([[side]], ["Side"])

    @square.exhibit
    def areas(area):
        return table([[area]], ["Area"])

    return blocks_text(statement(Problem(square, Side(side=17))))


def test_exhibits_can_stand_side_by_side():
    assert question("<< beside(sides, sides) >>").count("17") == 2


@pytest.mark.parametrize("text", ["<< area >>", "<< areas >>", "<< beside(sides, areas) >>"])
def test_a_question_cannot_print_a_key(text):
    with pytest.raises(TemplateError, match="is a key"):
        question(text)


@pytest.mark.parametrize("text", ["3*3*64 weights", "w*x + b*y", "(a+b)*(c+d)*e", "2**3 + 4**2"])
def test_multiplication_signs_are_not_emphasis(text):
    assert blocks_text(own_blocks(text)) == text


def test_emphasis_may_end_within_a_word():
    (paragraph,) = own_blocks("the *k*th")
    assert [(piece.text, piece.italic) for piece in paragraph.line] == [("the ", False), ("k", True), ("th", False)]
