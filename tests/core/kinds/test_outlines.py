"""Decision trees typed as indented outlines."""

import pytest

from mlexam.core.kinds import Tree
from mlexam.errors import Unreadable

TREE = Tree({"Outlook": ["Sunny", "Rain"], "Age": [">60", "0-10"], "Student": ["yes", "no"]}, ["Yes", "No"])
RULES = ["Outlook=Rain -> Yes", "Outlook=Sunny & Student=no -> Yes", "Outlook=Sunny & Student=yes -> No"]


@pytest.mark.parametrize(
    "text",
    [
        "Outlook = Sunny\n|   Student = yes: No (3.0)\n|   Student = no: Yes (2.0/1.0)\nOutlook = Rain: Yes",
        "Outlook=Sunny\n\tStudent=yes -> No\n\tStudent=no -> Yes\nOutlook=Rain -> Yes",
        "Outlook=Sunny &\n  Student=yes -> No\n  Student=no -> Yes\nOutlook=Rain -> Yes",
        "Outlook\n  Sunny: Student\n    yes: No\n    no: Yes\n  Rain: Yes",
        "Outlook\n  Sunny\n    Student\n      yes\n        No\n      no\n        Yes\n  Rain\n    Yes",
        "Root: Outlook?\n- Sunny → Student?\n\xa0\xa0- yes → no\n\xa0\xa0- no → yes\n\n- Rain → yes",
        "[Outlook]\n├── Sunny → [Student]\n│   ├── yes → No\n│   └── no → Yes\n└── Rain → Yes",
        "Outlook\n  Outlook = Sunny\n    Student = yes - No\n    Student = no - Yes\n  Outlook = Rain\n    -> Yes",
        "|--- Outlook = Rain\n|   |--- class: Yes\n|--- Outlook = Sunny\n|   |--- Student = yes\n"
        "|   |   |--- class: No\n|   |--- Student = no\n|   |   |--- class: Yes",
        "if Outlook == 'Sunny':\n  if Student == 'yes':\n    return 'No'\n  elif Student == 'no':\n    return 'Yes'\n"
        "elif Outlook == 'Rain':\n  return 'Yes'",
        # The first line has lost its margin.
        "Outlook=Sunny\n      Student=yes: No\n      Student=no: Yes\n    Outlook=Rain: Yes",
        "Outlook=Rain: Yes\n    Outlook=Sunny\n      Student=yes: No\n      Student=no: Yes",
        # Whole rules, indented by accident.
        "Outlook=Rain -> Yes\n  Outlook=Sunny & Student=no -> Yes\n     Outlook=Sunny & Student=yes -> No",
    ],
)
def test_an_outline_gives_the_rules_of_its_leaves(text):
    assert TREE.plain(TREE.read(text).value) == RULES


def test_signs_are_not_bullets():
    tree = Tree({"A": [-1, 1], "Age": [">60", "0-10"]}, ["+", "-"])
    read = tree.read("A\n  -1: -\n  1: Age\n    >60: +\n    0-10\n      -")
    assert tree.plain(read.value) == ["A=-1 -> -", "A=1 & Age=0-10 -> -", "A=1 & Age=>60 -> +"]


@pytest.mark.parametrize(
    "text",
    [
        "Outlook=Sunny\nStudent=yes: No\nStudent=no: Yes\nOutlook=Rain: Yes",
        "Outlook\n  Sunny\n  Rain: Yes",
        "Student\n  yes\n  no",
        "Outlook=Sunny\n  Student=yes: No\n  Age>60: Yes\nOutlook=Rain: Yes",
        "Outlook=Sunny\n  Student=yes: No\nStudent=no: Yes",
        "Outlook\n  Sunny\n    Yes\n    No\n  Rain: Yes",
        "Outlook\n  Sunny: Yes or No\n  Rain: Yes",
        "Outlook\n  Sunny: No\n  else: Yes",
    ],
)
def test_an_outline_that_is_no_clear_tree_goes_to_review(text):
    with pytest.raises(Unreadable):
        TREE.read(text)
