"""The grammar of lecturers' formulas. Unlike students' arithmetic it has names, and nothing in it is implied."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple, cast

from lark import Lark, Token, Transformer, Tree, UnexpectedCharacters, UnexpectedToken

from mlexam.core.typed.characters import MAX_LENGTH, tidy
from mlexam.core.typed.literals import read_literal
from mlexam.core.typed.operations import CONSTANTS
from mlexam.errors import MlexamError, suggestion

MAX_DEPTH = 100
"""The most operations that may lie inside one another. Each term of a sum counts as one."""
MAX_SIZE = 5000
"""The most operations in all, once the likes of `var` are spelt out."""

CONDITIONS = frozenset({"compare", "and", "or", "not", "clause", "all", "any"})
_SUMMARIES = ("sum", "product", "mean", "count", "min", "max", "all", "any")

_GRAMMAR = r"""
?either: both | either "or" both -> or
?both: negation | both "and" negation -> and
?negation: comparison | "not" negation -> not
?comparison: sum | sum (SIGN sum)+ -> compare
?sum: product | sum "+" product -> add | sum "-" product -> subtract
?product: signed | product _TIMES signed -> multiply | product _OVER signed -> divide
    | product _MATRIX_TIMES signed -> matmul
?signed: raised | "+" signed | "-" signed -> negate
?raised: atom | atom _RAISED signed -> power
?atom: NUMBER -> number | NAME -> name | TEXT -> text | "(" either ")" -> group
    | NAME "(" either ("," either)* ")" -> call
    | "[" either ("," either)* "]" -> list
    | atom "[" place ("," place)* "]" -> index
?place: either | sum ":" sum -> seq

SIGN: /[<>=!]=|[<>=≤≥≠]/
_TIMES: /[*×·⋅]/
_MATRIX_TIMES: "@" | "%*%"
TEXT: /"[^"]*"|'[^']*'/
_OVER: /[\/÷]/
_RAISED.2: /\^|\*\*/
NAME: /[^\W\d_²³¹¼-¾⁰-₟⅐-⅞][^\W²³¹¼-¾⁰-₟⅐-⅞]*(?:\.\w+)*/
NUMBER: /(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?/
%ignore /\s+/
"""

_SIGNS = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!="}
_ANY = MAX_LENGTH
_ARGUMENTS = {
    name: counts
    for counts, names in {
        (1, 1): """sqrt exp ln log2 log10 abs sign floor ceil tanh sigmoid relu sin cos tan factorial sum product mean
            count all any median mode var sd var_pop sd_pop sort reverse unique rank argmax argmin cumsum diff norm
            transpose inverse det trace diag row_sums col_sums row_means col_means boxplot""",
        (2, 2): """binomial mod cov cor quantile seq matmul outer solve column row t_cdf t_quantile chi2_cdf
            chi2_quantile poisson_pmf poisson_cdf scatter""",
        (3, 3): "if f_cdf f_quantile binomial_pmf binomial_cdf",
        (1, 2): "round line histogram",
        (1, 3): "normal_pdf normal_cdf normal_quantile",
        (1, _ANY): "min max concat table",
    }.items()
    for name in names.split()
}
_DISPLAYS = ("table", "scatter", "line", "histogram", "boxplot")
# Mostly R's names, whose arguments come in the same order.
_OTHER_NAMES = dict(
    pair.split("=")
    for pair in """len=count length=count prod=product variance=var stdev=sd corr=cor sorted=sort rev=reverse ifelse=if
    where=if dot=matmul inv=inverse col=column choose=binomial hist=histogram dnorm=normal_pdf
    pnorm=normal_cdf qnorm=normal_quantile pt=t_cdf qt=t_quantile pchisq=chi2_cdf qchisq=chi2_quantile pf=f_cdf
    qf=f_quantile dbinom=binomial_pmf pbinom=binomial_cdf dpois=poisson_pmf ppois=poisson_cdf""".split()  # noqa: SIM905
)
# These are spelt out, so that a worked solution shows what they mean.
_DEFINITIONS = {
    "var": "sum((x - mean(x))^2) / (count(x) - 1)",
    "var_pop": "sum((x - mean(x))^2) / count(x)",
    "sd": "sqrt(var(x))",
    "sd_pop": "sqrt(var_pop(x))",
    "cov": "sum((x - mean(x)) * (y - mean(y))) / (count(x) - 1)",
    "cor": "sum((x - mean(x)) * (y - mean(y))) / sqrt(sum((x - mean(x))^2) * sum((y - mean(y))^2))",
    "norm": "sqrt(sum(x^2))",
    "relu": "max(0, x)",
    "mod": "(x - y * floor(x / y))",
    "trace": "sum(diag(x))",
    "solve": "(inverse(x) @ y)",
    "row": "x[y]",
}
_UNCLEAR = {
    "log": "has no base. Write ln, log2 or log10.",
    "std": "divides by n in some programs, and by n - 1 in others. Write sd for n - 1, or sd_pop for n.",
}
_COMMAS = "Commas separate arguments, and decimals use a point."
_REMEDIES = {
    ",": _COMMAS,
    ")": "A value or an opening bracket is missing before it.",
    "%": "Write a percentage as a decimal, such as 0.25.",
    "!": "Write factorial(n), or 'not' for a negation.",
    "|": "Write abs(x), or 'or' between conditions.",
    "&": "Write 'and' between conditions.",
    "\\": "Write plain text such as sqrt(a/b), not LaTeX.",
    "√": "Write sqrt(x).",
    **dict.fromkeys("{}", "Use round brackets."),
    ":": "Write seq(1, 5), or x[1:5] for the first five entries. For a column, write column(A, 2).",
    **dict.fromkeys("²³", "Write a power with ^, as in x^2."),
}


class Expression(NamedTuple):
    """`text` holds a number's digits, a name, or a comparison's signs. A `group` or `clause` is in brackets."""

    operation: str
    operands: tuple["Expression", ...]
    column: int
    text: str = ""
    depth: int = 0
    size: int = 1

    @property
    def is_summary(self) -> bool:
        """Whether it makes one number of a list."""
        return self.operation in _SUMMARIES and len(self.operands) == 1


class _Fault(Exception):
    """Its arguments are the column and what is wrong there."""


def _node(operation: str, operands: list[Expression], column: int | None = None, text: str = "") -> Expression:
    column = column or operands[0].column
    depth, size = 1 + max(operand.depth for operand in operands), 1 + sum(operand.size for operand in operands)
    if depth > MAX_DEPTH or size > MAX_SIZE:
        raise _Fault(column, f"more than {MAX_DEPTH} operations build on one another. Split it into steps.")
    for operand in operands:
        if operand.operation in _DISPLAYS:
            raise _Fault(operand.column, f"{operand.operation} can only be printed, by itself between << and >>.")
        may_hold = operand.operation in (*CONDITIONS, "name", "group", "index", "if")
        if operation in ("and", "or", "not") and not may_hold:
            raise _Fault(operand.column, f"'{operation}' needs a condition. Compare the number, as in x > 0.")
    return Expression(operation, tuple(operands), column, text, depth, size)


def _spelt_out(node: Expression, arguments: dict[str, Expression], inside: str = "") -> Expression:
    """A definition with `arguments` in place of its names."""
    if node.operation == "name":
        argument = arguments[node.text]
        is_loose = argument.operation in ("add", "subtract", "negate", "compare", "and", "or", "not")
        return _node("group", [argument]) if is_loose and inside not in _ARGUMENTS else argument
    operands = [_spelt_out(operand, arguments, node.operation) for operand in node.operands]
    return _node(node.operation, operands, arguments["x"].column) if operands else node


def _substitution(name: Token, arguments: list[Expression]) -> Expression | None:
    """`g(w = 2)` is the formula g, with 2 in place of its symbol w."""
    if not all(each.text == "==" and each.operation == "compare" for each in arguments):
        return None
    symbols, values = zip(*(each.operands for each in arguments), strict=True)
    if any(symbol.operation != "name" for symbol in symbols):
        return None
    formula = Expression("name", (), _column(name), str(name))
    return _node("substitute", [formula, *values], text=" ".join(symbol.text for symbol in symbols))


def _column(token: Token) -> int:
    return (token.start_pos or 0) + 1


class _Builder(Transformer[Token, Expression]):
    def __default__(self, rule: str, children: list[Expression], _: object) -> Expression | Tree[Expression]:
        # Lark names the rules that it adds for repetition with a leading underscore, and needs them as trees.
        return Tree(rule, [*children]) if rule.startswith("_") else _node(str(rule), children)

    def number(self, children: list[Token]) -> Expression:
        [token] = children
        try:
            read_literal(token)
        except OverflowError as error:
            raise _Fault(_column(token), f"{error}.") from None
        return Expression("number", (), _column(token), str(token))

    def name(self, children: list[Token]) -> Expression:
        [token] = children
        return Expression("name", (), _column(token), str(token))

    def text(self, children: list[Token]) -> Expression:
        [token] = children
        return Expression("text", (), _column(token), token[1:-1])

    def group(self, children: list[Expression]) -> Expression:
        return _node("clause" if children[0].operation in CONDITIONS else "group", children)

    def compare(self, children: list[Expression]) -> Expression:
        signs = map(str, children[1::2])
        return _node("compare", children[::2], text=" ".join(_SIGNS.get(sign, sign) for sign in signs))

    def call(self, children: tuple[Token, *tuple[Expression, ...]]) -> Expression:
        token, *arguments = children
        name, column = _OTHER_NAMES.get(token, str(token)), _column(token)
        if name.lower() in _UNCLEAR:
            raise _Fault(column, f"'{name.lower()}' {_UNCLEAR[name.lower()]}")
        if name not in _ARGUMENTS:
            if substitution := _substitution(token, arguments):
                return substitution
            remedy = f"To multiply, write {name}*(...). {suggestion(name, _ARGUMENTS)}"
            raise _Fault(column, f"'{name}' is not a function. {remedy}")
        least, most = _ARGUMENTS[name]
        count = sum(name not in _DISPLAYS or each.operation != "text" for each in arguments)
        if not least <= count <= most:
            one, two = (("one", "two", "three")[min(number, 3) - 1] for number in (least, most))
            wanted = one if least == most else f"{one} or more" if most == _ANY else f"{one} to {two}"
            raise _Fault(column, f"{token} takes {wanted} argument{'s' * (most > 1)}, not {count}. {_COMMAS}")
        if name in _DISPLAYS and arguments[-1].operation == "text":
            raise _Fault(arguments[-1].column, 'a heading stands before its list, as in table("Hours", x).')
        if name in _DEFINITIONS:
            return _spelt_out(_tree(_DEFINITIONS[name]), dict(zip("xy", arguments, strict=False)))
        return _node(name, arguments, column)


@cache
def _parser() -> Lark:
    # The basic lexer keeps "and", "or" and "not" from being taken as names, or from the start of one.
    return Lark(_GRAMMAR, start="either", parser="lalr", lexer="basic", transformer=_Builder())


def walk(node: Expression) -> Iterator[Expression]:
    yield node
    for operand in node.operands:
        yield from walk(operand)


def parse(text: str, variables: Collection[str] | None) -> Expression:
    if len(text) > MAX_LENGTH:
        raise MlexamError(f"A formula is longer than {MAX_LENGTH} characters. Split it into steps.")
    text = tidy(text)
    try:
        root = _tree(text)
        if variables is not None:
            _check_names(root, [*variables, *CONSTANTS])
    except _Fault as fault:
        column, problem = fault.args
        raise MlexamError(f"In the formula '{text}', column {column}: {problem}") from None
    return root


def _tree(text: str) -> Expression:
    try:
        return cast(Expression, _parser().parse(text))
    except UnexpectedCharacters as error:
        remedy = _REMEDIES.get(error.char, "Use numbers, names, functions and + - * / ^.")
        raise _Fault((error.pos_in_stream or 0) + 1, f"'{error.char}' cannot be used. {remedy}") from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            missing = (
                "a closing bracket" if sum(map(text.count, "([")) > sum(map(text.count, ")]")) else "a number or a name"
            )
            raise _Fault(len(text) + 1, f"it ends too early. Add {missing}.") from None
        raise _Fault(_column(error.token), f"'{error.token}' is not expected. {_remedy(error.token)}") from None


def _remedy(token: Token) -> str:
    if token.type in ("NAME", "NUMBER", "LPAR"):
        return "To multiply, write *, as in 2*x; a function needs brackets, as in ln(x)."
    return _REMEDIES.get(str(token), "A number or a name is missing before it.")


def _check_names(root: Expression, known: list[str]) -> None:
    for node in walk(root):
        if node.operation == "name" and node.text not in known:
            raise _Fault(node.column, f"'{node.text}' is not a variable. {suggestion(node.text, known)}")
