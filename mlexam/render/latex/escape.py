"""Text and formulas as pdflatex can read them."""

import re
import unicodedata
from functools import cache, lru_cache

from mlexam.core.document import tidy
from mlexam.core.mathml import WORDS, check_math, mathml, unescape
from mlexam.render.latex.synonyms import without_synonyms

_COMMANDS = """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho sigma varsigma
    tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
    le ge ne approx sim equiv propto pm mp cdot ast infty in notin subset subseteq supset cup cap emptyset
    to leftarrow leftrightarrow uparrow downarrow Rightarrow Leftarrow Leftrightarrow mapsto sum prod int partial nabla
    forall exists wedge vee top mid ell langle rangle lfloor rfloor lceil rceil checkmark ll gg
    supseteq aleph wp Im Uparrow Downarrow ddagger clubsuit diamondsuit heartsuit spadesuit
"""
_SYMBOLS = {
    "−": "-",
    "×": r"\times",
    "÷": r"\div",
    "√": r"\surd",
    "‖": r"\|",
    "′": "{}'",
    "∆": r"\Delta",
    "∅": r"\emptyset",
    "⊤": r"\top",
    "ℝ": r"\mathbb{R}",
    "ℕ": r"\mathbb{N}",
    "ℂ": r"\mathbb{C}",
    "𝟙": r"\mathbf{1}",
    "∙": r"\bullet",
    "∶": ":",
    "★": r"\bigstar",
    "□": r"\square",
    "■": r"\blacksquare",
    "△": r"\triangle",
    "▲": r"\blacktriangle",
    "○": r"\circ",
    "●": r"\bullet",
    "✗": r"\times",
    "ο": "o",
    **{greek: rf"\mathrm{{{latin}}}" for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)},
}
_TEXT = {
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "^": r"\textasciicircum{}",
    "-": "-",
    "\u2009": r"\,",
    "\u202f": r"\,",
    "\u2002": r"\enspace{}",
    "\u2003": r"\quad{}",
    "\u2010": "-",
    "\u2011": r"\mbox{-}",
    "ʼ": "’",
    "ʻ": "‘",
}
# What LaTeX's own UTF-8 input prints in Latin Modern.
_NATIVE = re.compile("(?![ĦħĸĿŀŉŦŧſ])[\u00a0-\u017fȘșȚț–—‘’‚“”„†‡•…‰‹›€™]")
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        "`'^~=u.\"rHvdck",
        strict=True,
    )
)
_SCRIPTS = {"<super>": "textsuperscript", "<sub>": "textsubscript"}
_CLUSTER = re.compile("[^\u0300-\u036f][\u0300-\u036f]+|[^a-zA-Z0-9 ]")
_LIGATURE = re.compile(r"([-,<>])(?=\1)")
_WORDS_OR_SYMBOL = re.compile(rf"{WORDS.pattern}|[^\x00-\x7f]")
MISSING = re.compile(r"\\Missing\{([0-9A-F]+)\}")
"""The stand-in for a character that pdflatex cannot print. It shows the character's code."""


@lru_cache(maxsize=8192)
def latex_text(text: str) -> str:
    return _LIGATURE.sub(r"\1\\kern0pt", _CLUSTER.sub(lambda found: _cluster(found[0]), tidy(text)))


def latex_math(latex: str) -> str:
    """A checked formula, with users' words and Unicode symbols spelt as pdflatex needs them."""
    check_math(latex)
    return _WORDS_OR_SYMBOL.sub(_in_math, without_synonyms(tidy(latex)))


def latex_can_print(text: str) -> bool:
    return not MISSING.search(latex_text(text))


def _in_math(found: re.Match[str]) -> str:
    if found[1]:
        return f"{found[1]}{{{latex_text(unescape(found[2]))}}}"
    symbol = _symbols().get(found[0])
    return rf"\ensuremath{{{symbol}}}" if symbol else rf"\text{{{_cluster(found[0])}}}"


@cache
def _symbols() -> dict[str, str]:
    """The command for each mathematical character, found by asking what the command prints."""
    commands = [f"\\{name}" for name in _COMMANDS.split()]
    return {re.sub("<[^>]*>", "", mathml(command, False))[0]: command for command in commands} | _SYMBOLS


@cache
def _cluster(cluster: str) -> str:
    """One character with its accents."""
    from pylatex.utils import escape_latex

    if cluster in _TEXT:
        return _TEXT[cluster]
    if cluster.isascii():
        return str(escape_latex(cluster))
    if _NATIVE.fullmatch(cluster):
        return cluster
    if cluster in _symbols():
        return rf"\ensuremath{{{_symbols()[cluster]}}}"
    base, *accents = list(unicodedata.normalize("NFD", cluster))
    if accents and base.isascii() and all(accent in _ACCENTS for accent in accents):
        written = _cluster(base)
        for accent in accents:
            written = f"\\{_ACCENTS[accent]}{{{written}}}"
        return written
    if script := _SCRIPTS.get(unicodedata.decomposition(cluster[0]).partition(" ")[0]):
        return f"\\{script}{{{latex_text(unicodedata.normalize('NFKC', cluster))}}}"
    return "".join(_cluster(one) if one.isascii() else rf"\Missing{{{ord(one):04X}}}" for one in cluster)
