"""Find what in a lecturer's wording may not be printed as they meant it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from mlexam.core.document import Code, Picture, Table
from mlexam.core.mathml import check_math
from mlexam.core.wording.expressions import substituted
from mlexam.core.wording.macros import standard
from mlexam.core.wording.markdown import LINE_BREAK, SLOTS, STYLED, is_typeset, parse, with_products
from mlexam.core.wording.markup import slot
from mlexam.core.wording.spans import Span, spans, with_macros
from mlexam.errors import MlexamError

_PICTURE = "Write a picture as ![description](file.png)."
_TAGS = """a b blockquote center code div em font h[1-6] hr i li ol p pre span strong sub sup table td th tr u ul"""
_NOT_UNDERSTOOD = {
    r"<img\b|\\includegraphics|!\[[^]]*\]": _PICTURE,
    r"\\begin\{(?:itemize|enumerate)\}": "Start each item of a list with - or 1. on a line of its own.",
    r"\\begin\{tabular\}": "Write a table with | between the cells, and |---|---| under the first row.",
    r"\\(?!includegraphics|(?:begin|end)\{(?:itemize|enumerate|tabular)|item|hline)[a-zA-Z]+": (
        "Put a LaTeX formula between dollar signs, or code between backticks."
    ),
    rf"</(?:{'|'.join(_TAGS.split())})>|<hr\b": "Use Markdown in place of HTML, or put the tag between backticks.",
    r"<!--|^ *% ": "Wording has no comments: students see this. Start a comment with # outside the quotes.",
    r"```|~~~": "Close a block of code with the same three signs.",
    r"~~(?=\w[^~]*~~)": "Text cannot be struck out.",
    r"\$\$|(?<![\w\\)\]])\$[a-zA-Z][^\s$]*[\^=]|(?<![\d\\])(?<!\d )\$ +[^\W\d][^$\n]* \$": (
        r"Write a formula as $x$ or $$x$$, and a dollar sign as \$."
    ),
    r"^\[\^\w+\]:|\^\[(?=\w+ \w)": "There are no footnotes. Put the note in brackets, or in a paragraph of its own.",
    r"\]\([\w/-]+\.\w{2,4}\)|^\[\w+\]: http": "A link needs a full address, as in [text](https://example.org).",
    r"(?<=\n)> (?=\D)|\A> (?=\D.*\n)": "There are no block quotes. Use a paragraph in *italics*, or a block of code.",
    r"^ *(?:[-=*] *){3,}$": "There are no ruled lines. Write a heading as ## Heading.",
}
_MISREAD = {
    r"(?<!\\)\\[,;!\"'()[\]]|\\\\": "loses a backslash. Put LaTeX between dollar signs, or code between backticks.",
    r"\b__[a-z]+__\b": "is printed in bold, without its underscores. Put code between backticks.",
    r"^ {4,}(?:[\w.[\]]+ (?:=|<-|[-+*]=) |[\w.]+\(|(?:for|if|while|def) .*:$).*": (
        "is run into its paragraph. If it is code, put lines of ``` above and below it."
    ),
    rf"\d{SLOTS.pattern}|{SLOTS.pattern}\d": "prints as one number. Put a space or a sign between the two.",
}
_TABLE_RULE = re.compile(r"^[ |:]*-[ |:-]*\|[ |:-]*$|^ *\|[ :]*-[ :-]*$", re.MULTILINE)
# Not a list's item, no two words in a row, and a sign of a table, of code or of columns of numbers.
_ROW = r"(?! *(?:[-*+]|\(?\w{1,4}[.)]) )(?!.*[^\W\d]{2} [^\W\d]{2})(?:.*(?:[|=]|<-|\S  +\S).*|[-\d., ]*\d)$"
_ROWS = re.compile(rf"^{_ROW}\n{_ROW}", re.MULTILINE)
_UNSIGNED = re.compile(rf"(?:(?<![\\a-zA-Z])[a-zA-Z]+|\)|\\frac\{{\w*\}}\{{\w*\}})\s*{SLOTS.pattern}")
_WORD = r"(?<![\\a-zA-Z])[a-zA-Z]{3,}"


def doubts(markup: str, one_line: bool = False) -> list[str]:
    """A warning for each, with its remedy. `one_line` wording, such as a prompt, cannot hold blocks."""
    names: list[str] = []

    def slotted(expression: str) -> str:
        names.append(f"<< {expression} >>")
        return slot(len(names) - 1)

    markup = substituted(with_macros(markup, {}), slotted)
    pieces = list(spans(markup))
    prose = "".join(span.source if span.form == "prose" else "□" for span in pieces)
    found = [*_in_prose(prose), *_in_tables(pieces, prose, markup)]
    found = found or list(_joined_rows(prose))
    for span, following in pairwise(pieces):
        found += _in_formula(span, following.source) if span.is_maths else ()
    if any(span.source.startswith("``") and span.form == "code" and "''" in span.content for span in pieces):
        found.append("`` starts code. Type quotation marks as they should look.")
    if one_line and any(isinstance(block, Code | Picture) for block in parse(markup)):
        found.append(
            "this is printed as one line, without pictures or lines of code. Move them to the question's text."
        )
    return [SLOTS.sub(lambda value: names[int(value[1])], doubt) for doubt in dict.fromkeys(found)]


def has_markup(text: str) -> bool:
    """Whether `text` seems to be markup, where only plain text is printed."""
    has_spans = any(span.form != "prose" for span in spans(text))
    return has_spans or bool(re.search(r"\*\*\w[^*]*\*\*|\\[a-zA-Z]+\{|</\w+>", text))


def _in_prose(prose: str) -> Iterator[str]:
    while STYLED.search(prose):
        prose = STYLED.sub(r"\2", prose)
    prose = LINE_BREAK.sub("\n", prose)
    for pattern, remedy in _NOT_UNDERSTOOD.items():
        if found := list(dict.fromkeys(each[0].strip() for each in re.finditer(pattern, prose, re.MULTILINE))):
            yield f"{', '.join(map(_quoted, found[:5]))} {'are' if found[1:] else 'is'} not understood. {remedy}"
    for pattern, effect in _MISREAD.items():
        if misread := re.search(pattern, prose, re.MULTILINE):
            yield f"{_quoted(misread[0])} {effect}"


def _joined_rows(prose: str) -> Iterator[str]:
    for paragraph in re.split(r"\n\s*\n", LINE_BREAK.sub("\n\n", prose)):
        if not _TABLE_RULE.search(paragraph) and (rows := _ROWS.search(paragraph)):
            yield (
                f"{_quoted(rows[0])} is printed as one line. Put lines of ``` round code, |---|---| under the first "
                "row of a table, or an empty line between paragraphs."
            )


def _in_tables(pieces: list[Span], prose: str, markup: str) -> Iterator[str]:
    tables = [block for block in parse(markup) if isinstance(block, Table)]
    if len(_TABLE_RULE.findall(prose)) > len(tables):
        yield "a table is printed as text. Give its first row and its |---| row the same number of cells."
    if any(table.header[1:] and not table.header[-1] for table in tables):
        yield r"a row of a table has more cells than its header. Write a bar within a cell as \|."
    line = ""
    for span in pieces if tables else ():
        if "|" in line and span.is_maths and span.content.count(r"\|") > 1:
            yield rf"in a table, {_quoted(span.source)} has single bars. Write a norm as \lVert w \rVert."
        if "|" in line and span.form in ("picture", "block"):
            yield "a cell of a table cannot show a picture or lines of code. Move them out of the table."
        line = (line + span.source * (span.form == "prose")).rpartition("\n")[2]


def _in_formula(span: Span, following: str) -> Iterator[str]:
    source = _quoted(span.source)
    if not is_typeset(span):
        try:
            check_math(standard(SLOTS.sub("1", span.content)))
        except MlexamError as error:
            yield f"{source} is printed as typed. {error}"
        return
    is_words = re.search(rf"{_WORD},? +{_WORD}", span.content) or (
        following[:1].isalpha() and re.search(rf"{_WORD}\W\Z", span.content)
    )
    if is_words and span.source.startswith("$") and "\\" not in span.content:
        yield rf"{source} is set as mathematics, without spaces. Write a dollar sign as \$, and words as \text{{...}}."
    if with_products(span.content) != span.content:
        yield rf"{source} is printed as a product, as in 2 · 7. Write \cdot if you mean that, or {{}} to join digits."
    elif _UNSIGNED.search(re.sub(r"_\{[^{}]*\}", "", span.content)):
        yield rf"{source} has no sign before a value, so a negative one would read as a subtraction. Write \cdot or +."


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"
