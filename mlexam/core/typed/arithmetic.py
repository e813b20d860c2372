"""The grammar of constant arithmetic. Values are worked out while parsing, so nesting needs no recursion."""

from functools import cache
from typing import NamedTuple, cast

from lark import Lark, Token, Transformer, Tree, UnexpectedInput, v_args

from mlexam.core.exact import Exact, approximate, exact, real
from mlexam.core.typed.literals import TypedNumber, read_literal
from mlexam.core.typed.operations import CONSTANTS, apply, bounded, settled
from mlexam.errors import Unreadable

# Nothing is multiplied by implication after a slash, since 1/2(3) has two readings; and no implied factor starts with
# a digit, since "2 3" is two answers.
_GRAMMAR = r"""
?sum: product | sum "+" product -> add | sum "-" product -> subtract
?product: signed{implied} | product "*" signed{implied} -> multiply | product "/" signed{scaled} -> divide
?signed{operand}: operand | "+" signed{operand} | "-" signed{operand} -> negate
?implied: scaled | implied factor -> multiply
?scaled: unit | unit "%" -> percent
?unit: raised{number} | factor
?factor: raised{closed} | function bare -> call
?bare: raised{number} | raised{symbol}
?raised{base}: base | base "^" signed{unit} -> power
?closed: group | symbol | function group -> call
?symbol: CONSTANT -> constant
    | "frac" braces braces -> divide
    | "binom" braces braces -> binomial
    | EXTREME "(" sum (("," | ";") sum)+ ")" -> extreme
?group: "(" sum ")" | "[" sum "]" | braces
?braces: "{" sum "}"
function: FUNCTION | LOG braces | ROOT sum "]"
number: NUMBER

FUNCTION: /sqrt|ln|exp|tanh|sigmoid|abs/i
EXTREME: /max|min/i
LOG: "log_"i
ROOT.2: "sqrt["
CONSTANT: /(?:[pP][iI]|e)(?![a-zA-Z])/
NUMBER: /\d*\.?\d+(?:e[-+]?\d+)?/
%ignore " "
"""


class _Value(NamedTuple):
    number: Exact
    places: int | None = None


def _applied(operation: str, *arguments: _Value) -> _Value:
    return _Value(real(apply(operation, *(argument.number for argument in arguments))))


@v_args(inline=True)
class _Evaluator(Transformer[Token, _Value]):
    def __default__(self, rule: str, children: list[_Value], _: object) -> _Value | Tree[_Value]:
        # Lark names the rules that it adds for repetition with a leading underscore, and needs them as trees.
        return Tree(rule, [*children]) if rule.startswith("_") else _applied(rule, *children)

    def number(self, token: Token) -> _Value:
        value, places = read_literal(token)
        return _Value(bounded(exact(value)), places)

    def constant(self, token: Token) -> _Value:
        return _Value(real(CONSTANTS[token.lower()]))

    def negate(self, value: _Value) -> _Value:
        return _Value(-value.number, value.places)

    def percent(self, value: _Value) -> _Value:
        return _Value(apply("percent", value.number), None if value.places is None else value.places + 2)

    def function(self, name: Token, *index: _Value) -> tuple[str, tuple[_Value, ...]]:
        return (name if name.type == "FUNCTION" else name.type).lower(), index

    def call(self, function: tuple[str, tuple[_Value, ...]], argument: _Value) -> _Value:
        name, index = function
        return _applied(name, *index, argument)

    def extreme(self, name: Token, *arguments: _Value) -> _Value:
        return _applied(name.lower(), *arguments)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="sum", parser="lalr", transformer=_Evaluator())


def calculate(expression: str) -> TypedNumber:
    """The value of `expression`, which is in plain notation with decimal points."""
    try:
        result = cast(_Value, _parser().parse(expression))
    except UnexpectedInput:
        raise Unreadable("it is not a number, or arithmetic with a single reading") from None
    except ArithmeticError as error:
        raise Unreadable(f"it has no value: {error}") from None
    return TypedNumber(approximate(settled(result.number)), result.places)
