"""The bank of theory questions: those in `bank/`, one file for each topic, and a lecturer's own."""

from mlexam.templates.theory.questions import Bank, folded

__all__ = ["Bank", "folded"]
