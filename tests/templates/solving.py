"""Solve fixed and drawn problems, for comparison with an oracle."""

from mlexam.core.dealer import Dealer
from mlexam.solving import solve
from mlexam.templates.catalogue import find_template


def answers(template, given):
    solution = solve(template, given)
    assert solution.text()
    return dict(solution.answers)


def drawn(template, count, **options):
    """The data and the answers of `count` students."""
    dealer = Dealer(find_template(template), options)
    givens = [dealer.deal("test", number).given.to_data() for number in range(count)]
    return [(given, solve(template, given).answers) for given in givens]
