"""Commands that formulas on the web may use, but that pdflatex lacks or takes for something else."""

import re

from mlexam.core.mathml import tree

_FUNCTION_NAMES = "arcctg arctg ch cosec cotg ctg cth erf erfc plim sh tg th"
_SYMBOL_NAMES = """
    Alpha Beta Chi Complex Dagger Darr Epsilon Eta Harr Iota Kappa Larr Lrarr Mu Nu Omicron Rarr Reals Rho Tau Uarr
    VDash Yleft Yright Zeta alef alefsym approxcoloncolon arceq ascnode awint bigcupdot bigdoublevee bigdoublewedge
    bigsqcap botdoteq bull cirfnint clubs cnums coloncolon coloncolonapprox coloncolonequals coloncolonminus
    coloncolonsim colonequals colonminus dArr darr diamonds dotsminusdots eqdef equalscolon equalscoloncolon exist
    fcmp fint hArr harr hearts iddots image imageof infin intBar intbar intclockwise isin kernelcontraction lAngle
    lArr lBrace lang larr lightning llangle llbracket llparenthesis lrArr lrarr measeq minuscolon minuscoloncolon
    minuso natnums nequiv ngtrless ngtrsim nlessgt nlesssim notni nsubset nsupset oiiint oiint ointctrclockwise
    omicron origof plusmn questeq rAngle rArr rBrace rang rarr real reals rrangle rrbracket rrparenthesis rupee sect
    simcoloncolon spades stareq sub sube sumint supe thetasym uArr uarr varointclockwise veeeq wedgeq weierp
"""
_FUNCTIONS = frozenset(_FUNCTION_NAMES.split())
_SYMBOLS = frozenset(_SYMBOL_NAMES.split())
# The blackboard font has capitals only, and prints other symbols in the place of an indicator's 1.
_NO_BLACKBOARD = re.compile(r"\\mathbb(?![a-zA-Z])(?=\s*\{?\s*[0-9a-z])")
_COMMAND = re.compile(r"\\([a-zA-Z]+|.)")


def without_synonyms(latex: str) -> str:
    """The formula with each such function spelt out, and each such symbol as its Unicode character."""
    return _NO_BLACKBOARD.sub(r"\\mathbf", _COMMAND.sub(_replacement, latex))


def _replacement(found: re.Match[str]) -> str:
    if found[1] in _FUNCTIONS:
        return rf"\operatorname{{{found[1]}}}"
    return "".join(tree(found[0], False).itertext()) if found[1] in _SYMBOLS else found[0]
