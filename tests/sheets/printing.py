from mlexam.render import Document
from mlexam.sheets import Printout
from mlexam.sheets.code import paper_tag


def answer_sheets(fields, id_digits=0, **style):
    """The document and the layout of bare answer sheets."""
    printout = Printout(Document("Test", (), **style), "exam", paper_tag("7", ""), id_digits=id_digits)
    return printout.with_answer_sheets({field.label: field for field in fields})
