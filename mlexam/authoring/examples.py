"""Tables of categorical examples with the class last, as trees and naive Bayes use them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from mlexam.authoring import listed, require

__all__ = ["TableStory", "assignments", "check_table", "story_columns"]

TableStory = Literal["tennis", "loan", "spam", "fraud", "diagnosis"]

# The attributes with their values, and last the class.
TABLE_STORIES: dict[TableStory, dict[str, tuple[str, ...]]] = {
    "tennis": {
        "Outlook": ("Sunny", "Overcast", "Rain"),
        "Humidity": ("High", "Normal"),
        "Wind": ("Weak", "Strong"),
        "Temperature": ("Hot", "Cool"),
        "Play": ("Yes", "No"),
    },
    "loan": {
        "Age": ("Young", "Middle", "Senior"),
        "Job": ("Permanent", "Temporary"),
        "Home": ("Owned", "Rented"),
        "Region": ("North", "South"),
        "Repaid": ("Yes", "No"),
    },
    "spam": {
        "Length": ("Short", "Medium", "Long"),
        "Sender": ("Known", "Unknown"),
        "Links": ("Few", "Many"),
        "Sent": ("Day", "Night"),
        "Spam": ("Yes", "No"),
    },
    "fraud": {
        "Amount": ("Small", "Medium", "Large"),
        "Place": ("Home", "Abroad"),
        "Channel": ("Shop", "Online"),
        "Time": ("Day", "Night"),
        "Fraud": ("Yes", "No"),
    },
    "diagnosis": {
        "Age": ("Child", "Adult", "Elderly"),
        "Cough": ("Dry", "Wet"),
        "Fever": ("Mild", "High"),
        "Onset": ("Sudden", "Gradual"),
        "Flu": ("Yes", "No"),
    },
}


def story_columns(story: TableStory, attributes: int) -> dict[str, tuple[str, ...]]:
    """The story's first `attributes` attributes, and its class."""
    *features, target = TABLE_STORIES[story].items()
    return dict([*features[:attributes], target])


def assignments(example: Mapping[str, str]) -> Any:
    """An example in words: Outlook = Sunny, Wind = Weak."""
    return listed(map(" = ".join, example.items()))


def check_table(columns: Sequence[str], rows: Sequence[Sequence[str]], query: Mapping[str, str] | None) -> None:
    require(len(columns) >= 2, "'columns' needs at least one attribute, and then the class")
    require(len(set(columns)) == len(columns), "two columns have the same name")
    require(rows, "the table has no rows")
    for number, row in enumerate(rows, 1):
        require(len(row) == len(columns), f"row {number} has {len(row)} values for {len(columns)} columns")
    for column in query or ():
        require(column in columns[:-1], f"the query names '{column}', which is not an attribute of the table")
