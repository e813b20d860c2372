from contextlib import suppress
from fractions import Fraction

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mlexam.core.accuracy import Precision
from mlexam.core.exact import approximate, exact
from mlexam.core.typed import decimal_mark_in, parse_formula, read_number, tidy
from mlexam.core.wording.typesetter import Typesetter
from mlexam.core.words import ENGLISH
from mlexam.errors import MlexamError, Unreadable

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))

PIECES = r"""0 1 2 9 10 234 0.5 1e300 . , ; : + - * / ^ ** ( ) { } [ ] | % = ≈ < e pi x E ½ ² ⁻¹ ₂ √ · $ ' ! # ٣ ① \
    \frac \sqrt \log_ \left \right \binom \text{ sqrt( ln( log2( exp( max( round( tanh( factorial( or not bits Mar"""
soup = st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]), max_size=12).map("".join) | st.text(max_size=20)


def combined(inner):
    forms = ["{} + {}", "{} - {}", "{} * {}", "{} / {}", "({}) * -({})", "({})^2 / ({})", "max({}, {})"]
    functions = ["sqrt", "ln", "log2", "exp", "abs", "tanh", "sigmoid", "-"]
    return st.builds(str.format, st.sampled_from(forms), inner, inner) | st.builds(
        "{}({})".format, st.sampled_from(functions), inner
    )


formulas = st.recursive(st.sampled_from(["a", "b", "3", "0.25", "pi", "a^b^2", "b^a"]), combined, max_leaves=6)
fractions = st.fractions(-5, 5, max_denominator=4)


@settings(seeded, max_examples=250)
@given(soup, st.sampled_from([None, ",", "."]))
def test_any_text_is_read_or_refused(text, mark):
    assert tidy(tidy(text)) == tidy(text)
    assert decimal_mark_in(text) in (None, ",", ".")
    with suppress(Unreadable):
        assert abs(read_number(text, mark).value) <= 10**300
    with suppress(MlexamError, ArithmeticError):
        formula = parse_formula(text)
        assert formula.latex().count("{") == formula.latex().count("}")
        formula.evaluate(dict.fromkeys(formula.names, exact(2)))


@seeded
@given(
    st.integers(-(10**9), 10**9),
    st.integers(1, 6),
    st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), ("\u202f", ","), ("'", ".")]),
    st.sampled_from(["{}", "x = {}", "≈ {} bits", "${}$", "Answer: {}.", "\u200e{}\u00a0"]),
)
def test_a_written_number_reads_back(units, places, marks, frame):
    whole, decimals = divmod(abs(units), 10**places)
    group, mark = marks
    digits = f"{whole:,}".replace(",", group) + f"{mark}{decimals:0{places}}"
    text = frame.format(("−" if units < 0 else "") + digits)
    assert read_number(text, mark) == (Fraction(units, 10**places), places)


@settings(seeded, max_examples=100)
@given(formulas, fractions, fractions)
def test_printed_working_has_the_value_of_its_formula(text, a, b):
    formula, values = parse_formula(text), {"a": exact(a), "b": exact(b)}
    try:
        expected = approximate(formula.evaluate(values))
    except ArithmeticError:
        return
    # The brackets show that "3 - 5" is not a range.
    numbers = []
    working = formula.working(values, lambda number: numbers.append(number) or "@")
    printed = f"({Typesetter(ENGLISH, Precision(), data=True).fill(working.split('@'), numbers)})"
    assert abs(read_number(printed).value - expected) <= max(1, abs(expected)) / Fraction(10**15)
