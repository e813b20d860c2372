"""What is printed beside an answer box, in English. A lecturer can replace each phrase by its key."""

from mlexam.core.accuracy import Precision
from mlexam.core.numerals import NUMERAL_WORDS
from mlexam.core.words import Language

REQUEST_WORDS = {
    **NUMERAL_WORDS,
    "yes": "yes",
    "no": "no",
    "true": "true",
    "false": "false",
    "none": "none",
    "precision_whole": "to the nearest whole number",
    "precision_decimal": "to 1 decimal place",
    "precision_decimals": "to {digits} decimal places",
    "precision_figure": "to 1 significant figure",
    "precision_figures": "to {digits} significant figures",
    "request_answer": "your answer",
    "request_number": "a number, {precision}",
    "request_count": "a whole number",
    "request_vector": "{length} numbers in order, {precision}",
    "request_whole_vector": "{length} whole numbers in order",
    "request_open_vector": "numbers in order, {precision}",
    "request_open_whole_vector": "whole numbers in order",
    "request_matrix": "a {rows} × {columns} matrix, row by row, {precision}",
    "request_whole_matrix": "a {rows} × {columns} matrix, row by row, whole numbers",
    "request_open_matrix": "in order, each in brackets, {precision}",
    "request_open_whole_matrix": "in order, each in brackets, whole numbers",
    "request_number_set": "the values in any order, or “{none}”",
    "request_point_set": "the points in any order, each in brackets",
    "request_formula": "a formula in {symbols}, with numbers exact or {precision}",
    "request_exact_formula": "a formula in {symbols}",
    "request_equation": "an equation in {symbols}, with numbers exact or {precision}",
    "request_exact_equation": "an equation in {symbols}",
    "request_choice": "choose one",
    "request_closest": "choose the one closest to your result",
    "request_penalty": "{request}; a wrong choice scores −{points}",
    "request_yes_no": "{yes} or {no}",
    "request_labels": "one label for each, in order, from {options}",
    "request_ordering": "put in order: {options}",
    "request_members": "all that apply, or “{none}”",
    "request_some_members": "all that apply",
    "request_groups": "each set in braces, as in {…}, {…}, or “{none}”",
    "request_implications": "rules as in {…} -> {…}; {…} -> {…}, or “{none}”",
    "request_tree": "one rule for each leaf, as in attribute=value & attribute=value -> class",
    "request_short_text": "a word or short phrase",
    "request_drawing": "a drawing",
    "request_open": "answer in your own words",
}


def say(language: Language, key: str, /, **fields: object) -> str:
    return language.say(REQUEST_WORDS, key, **fields)


def precision_phrase(precision: Precision, language: Language) -> str:
    if precision.significant:
        key = "precision_figure" if precision.digits == 1 else "precision_figures"
    else:
        key = {0: "precision_whole", 1: "precision_decimal"}.get(precision.digits, "precision_decimals")
    return say(language, key, digits=precision.digits)
