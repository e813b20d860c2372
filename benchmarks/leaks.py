"""How often scripts with several errors gain from the rules that charge one error once, as `mlexam check` counts it.

Usage: python benchmarks/leaks.py [DRAWS [FAMILY...]]
"""

import sys
from collections import Counter

from mlexam.checks.marking import leaks
from mlexam.checks.trial import Trial
from mlexam.core.dealer import Dealer
from mlexam.templates.catalogue import find_template, template_ids

if __name__ == "__main__":
    draws, families = int(sys.argv[1]) if sys.argv[1:] else 100, sys.argv[2:] or template_ids()
    total = Counter[str]()
    for family in families:
        dealer = Dealer(find_template(family))
        gains = leaks(Trial(dealer, [dealer.deal("check", number) for number in range(draws)]))
        total.update(counts := {name: len(found) for name, found in gains.items()})
        print(family, counts, *(f"\n    {name}: {found[0]}" for name, found in gains.items() if found), flush=True)
    print({name: f"{count / draws / len(families):.2%}" for name, count in total.items()})
