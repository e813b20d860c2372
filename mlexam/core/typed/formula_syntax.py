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

CONDITIONS = frozenset({"compare", "and", "or", "not", "clause"})

_GRAMMAR = r"""
?either: both | either "or" both -> or
?both: negation | both "and" negation -> and
?negation: comparison | "not" negation -> not
?comparison: sum | sum (SIGN sum)+ -> compare
?sum: product | sum "+" product -> add | sum "-" product -> subtract
?product: signed | product _TIMES signed -> multiply | product _OVER signed -> divide
?signed: raised | "+" signed | "-" signed -> negate
?raised: atom | atom _RAISED signed -> power
?atom: NUMBER -> number | NAME -> name | NAME "(" either ("," either)* ")" -> call | "(" either ")" -> group

SIGN: /[<>=!]=|[<>=≤≥≠]/
_TIMES: /[*×·⋅]/
_OVER: /[\/÷]/
_RAISED.2: /\^|\*\*/
NAME: /[^\W\d_²³¹¼-¾⁰-₟⅐-⅞][^\W²³¹¼-¾⁰-₟⅐-⅞]*/
NUMBER: /(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?/
%ignore /\s+/
"""

_SIGNS = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!="}
_ONE, _SEVERAL = (range(1, 2), "one argument"), (range(1, MAX_LENGTH), "a list, or several numbers")
_ARGUMENTS = {
    **dict.fromkeys(("sqrt", "exp", "ln", "log2", "log10", "abs", "floor", "ceil"), _ONE),
    **dict.fromkeys(("tanh", "sigmoid", "factorial", "normal_cdf"), _ONE),
    **dict.fromkeys(("sum", "product", "mean", "count"), _ONE),
    "min": _SEVERAL,
    "max": _SEVERAL,
    "round": (range(1, 3), "one or two arguments"),
    "binomial": (range(2, 3), "two arguments"),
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
    **dict.fromkeys("[]{}", "Use round brackets."),
    **dict.fromkeys("²³", "Write a power with ^, as in x^2."),
}


class Expression(NamedTuple):
    """`text` holds a number's digits, a name, or a comparison's signs. A `group` or `clause` is a pair of brackets."""

    operation: str
    operands: tuple["Expression", ...]
    column: int
    text: str = ""
    depth: int = 0

    @property
    def is_summary(self) -> bool:
        """Whether it makes one number of a list."""
        return self.operation in ("sum", "product", "mean", "count", "min", "max") and len(self.operands) == 1


class _Fault(Exception):
    """Its arguments are the column and what is wrong there."""


def _node(operation: str, operands: list[Expression], column: int | None = None, text: str = "") -> Expression:
    column = column or operands[0].column
    depth = 1 + max(operand.depth for operand in operands)
    if depth > MAX_DEPTH:
        raise _Fault(column, f"more than {MAX_DEPTH} operations build on one another. Split it into steps.")
    wants_conditions = operation in CONDITIONS and operation != "compare"
    for operand in operands:
        if wants_conditions and operand.operation not in CONDITIONS:
            raise _Fault(operand.column, f"'{operation}' needs a condition. Compare the number, as in x > 0.")
        if not wants_conditions and operand.operation in CONDITIONS:
            raise _Fault(operand.column, "a condition stands where a number is needed. Use min or max to choose.")
    return Expression(operation, tuple(operands), column, text, depth)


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

    def group(self, children: list[Expression]) -> Expression:
        return _node("clause" if children[0].operation in CONDITIONS else "group", children)

    def compare(self, children: list[Expression]) -> Expression:
        signs = map(str, children[1::2])
        return _node("compare", children[::2], text=" ".join(_SIGNS.get(sign, sign) for sign in signs))

    def call(self, children: tuple[Token, *tuple[Expression, ...]]) -> Expression:
        name, *arguments = children
        if name.lower() == "log":
            raise _Fault(_column(name), "'log' has no base. Write ln, log2 or log10.")
        if name not in _ARGUMENTS:
            remedy = f"To multiply, write {name}*(...). {suggestion(name, _ARGUMENTS)}"
            raise _Fault(_column(name), f"'{name}' is not a function. {remedy}")
        counts, wanted = _ARGUMENTS[name]
        if len(arguments) not in counts:
            raise _Fault(_column(name), f"{name} takes {wanted}, not {len(arguments)}. {_COMMAS}")
        return _node(str(name), arguments, _column(name))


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
            missing = "a closing bracket" if text.count("(") > text.count(")") else "a number or a name"
            raise _Fault(len(text) + 1, f"it ends too early. Add {missing}.") from None
        raise _Fault(_column(error.token), f"'{error.token}' is not expected. {_remedy(error.token)}") from None


def _remedy(token: Token) -> str:
    if token.type in ("NAME", "NUMBER", "LPAR"):
        return "To multiply, write *, as in 2*x; a function needs brackets, as in ln(x)."
    return _REMEDIES.get(token, "A number or a name is missing before it.")


def _check_names(root: Expression, known: list[str]) -> None:
    for node in walk(root):
        if node.operation == "name" and node.text not in known:
            raise _Fault(node.column, f"'{node.text}' is not a variable. {suggestion(node.text, known)}")
