"""A lecturer's LaTeX macros. They are expanded here, so that no renderer or platform has to know them."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from mlexam.core.mathml import MAX_FORMULA_LENGTH
from mlexam.errors import MlexamError

MAX_EXPANSIONS = 1000

_COMMAND = re.compile(r"\\(?:[a-zA-Z]+|.)", re.DOTALL)
_TOKEN = re.compile(rf"{_COMMAND.pattern}|\S", re.DOTALL)
_DEFINITION = re.compile(
    r"""\\(?:(?:new|renew|provide)command|(?P<operator>DeclareMathOperator)|(?P<pair>DeclarePairedDelimiter)|def)
    (?P<star>\*?)\s*(?P<brace>\{\s*)?(?P<name>\\[a-zA-Z]+)\s*(?(brace)\})(?:\#(?P<last>\d))*
    \s*(?:\[(?P<count>\d)\]\s*(?:\[(?P<default>[^]]*)\])?)?(?=\s*\{)""",
    re.VERBOSE,
)
_ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{(align|eqnarray|split|gather|multline|equation|displaymath)\*?\}")
_INNER_ENVIRONMENTS = dict.fromkeys(("align", "eqnarray", "split"), "aligned") | dict.fromkeys(
    ("gather", "multline"), "gathered"
)
_USUAL = r"""
    \def\mathbbm{\mathbb} \def\mathds{\mathbb} \def\mbox{\text} \def\emph{\textit} \def\ensuremath#1{#1}
    \def\tag#1{\qquad\text{(#1)}} \def\label#1{} \def\nonumber{} \def\notag{} \def\xspace{}
"""


class Macro(NamedTuple):
    """With a `default`, the first argument is optional."""

    body: str
    arguments: int = 0
    default: str | None = None


Macros: TypeAlias = Mapping[str, Macro]


@lru_cache(maxsize=16)
def read_macros(preamble: str) -> Macros:
    """Raises MlexamError unless `preamble` holds only definitions and comments."""
    macros, rest = take_definitions(re.sub(r"(?<!\\)%.*", "", preamble))
    if rest.strip():
        raise MlexamError(
            f"'{rest.strip().splitlines()[0][:60]}' does not define a macro. "
            r"Use \newcommand, \def, \DeclareMathOperator or \DeclarePairedDelimiter."
        )
    return macros


def definition(name: str, body: str) -> str:
    """The LaTeX that defines a macro, with as many arguments as `body` uses."""
    arguments = max(re.findall(r"#(\d)", body), default=0)
    return "\\newcommand{\\" + name.lstrip("\\") + f"}}[{arguments}]{{{body}}}"


def take_definitions(latex: str) -> tuple[Macros, str]:
    """The macros that `latex` defines, and the rest of it."""
    macros: dict[str, Macro] = {}
    rest, position = "", 0
    while found := _DEFINITION.search(latex, position):
        rest += latex[position : found.start()]
        body, position = _argument(latex, found.end(), found["name"])
        if found["pair"]:
            closing, position = _argument(latex, position, found["name"])
            macros[found["name"]] = Macro(rf"\left{body} #1 \right{closing}", 1)
        elif found["operator"]:
            macros[found["name"]] = Macro(rf"\operatorname{found['star']}{{{body}}}")
        else:
            macros[found["name"]] = Macro(body, int(found["count"] or found["last"] or 0), found["default"])
    return macros, rest + latex[position:]


def expanded(latex: str, macros: Macros) -> str:
    position, expansions = 0, 0
    while macros and (found := _COMMAND.search(latex, position)):
        position = found.end()
        if macro := macros.get(found[0]):
            expansions += 1
            if expansions > MAX_EXPANSIONS or len(latex) > MAX_FORMULA_LENGTH:
                raise MlexamError(f"the macro {found[0]} never ends. A macro cannot use itself.")
            latex, position = _replaced(latex, found, macro), found.start()
    return latex


def standard(latex: str) -> str:
    """`latex` with the habits of LaTeX documents, such as `align` and `\\tag`, in a form that every renderer takes."""

    def inner(found: re.Match[str]) -> str:
        return f"\\{found[1]}{{{name}}}" if (name := _INNER_ENVIRONMENTS.get(found[2])) else ""

    if "{eqnarray" in latex:
        latex = re.sub(r"&(\s*(?:[=<>]|\\[a-z]+)\s*)&", r"&\1 ", latex)
    return expanded(_ENVIRONMENT.sub(inner, latex.replace(r"\tag*", r"\qquad\text")), read_macros(_USUAL))


def _replaced(latex: str, use: re.Match[str], macro: Macro) -> str:
    arguments: list[str] = []
    end = use.end() + (macro.arguments > 0 and latex.startswith("*{", use.end()))
    if macro.default is not None:
        given = re.compile(r"\s*\[([^]]*)\]").match(latex, end)
        arguments, end = ([given[1]], given.end()) if given else ([macro.default], end)
    while len(arguments) < macro.arguments:
        argument, end = _argument(latex, end, use[0])
        arguments.append(argument)
    by_mark = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
    result = latex[: use.start()]
    for piece in (*(by_mark.get(piece, piece) for piece in re.split(r"(#\d)", macro.body)), latex[end:]):
        # `\alpha` and `x` must not become `\alphax`.
        result += " " * bool(piece[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", result[-40:])) + piece
    return result


def _argument(latex: str, start: int, command: str) -> tuple[str, int]:
    """The next token, or what the next braces hold, and where that ends."""
    depth = 0
    for token in _TOKEN.finditer(latex, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth < 0:
            break
        if not depth:
            whole = latex[start : token.end()].strip()
            return whole[1:-1] if token[0] == "}" else whole, token.end()
    raise MlexamError(f"{command} lacks an argument or a closing brace.")
