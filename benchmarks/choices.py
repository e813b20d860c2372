"""What guessing earns when each family's calculations are multiple choice: python benchmarks/choices.py [ID]..."""

import sys
from statistics import fmean

from mlexam.checks.options import guessing_results, worked_backwards
from mlexam.core.dealer import Dealer
from mlexam.core.distractors import OptionDealer
from mlexam.core.earnings import earnings_of
from mlexam.core.guessing import best_strategy
from mlexam.core.options import as_calculation, floats, letter_of, with_choices
from mlexam.core.rng import Rng
from mlexam.grader.simulation import marked
from mlexam.templates.catalogue import find_template, template_ids

PAPERS, MARKED_PAPERS = 50, 10


def main(ids):
    guesses, backwards, named, marks, rng = [], [], [], {"random": [], "largest": []}, Rng("ticks")
    for id in ids:
        dealer = Dealer(find_template(id))
        parts = [with_choices(part, 4) if part.kind.arithmetic else part for part in dealer.parts]
        lettered, options = [part for part in parts if part.calculation], OptionDealer(dealer, parts)
        papers = [options.offer(dealer.deal("paper", n), "secret", n) for n in range(PAPERS if lettered else 0)]
        by_part = {part.id: [guessing_results(paper, part) for paper in papers] for part in lettered}
        guesses += (result for results in by_part.values() for result in results)
        for paper in papers[:MARKED_PAPERS]:
            backwards += worked_backwards(paper, lettered)
            typed, ticked = (earnings_of(paper, each) for each in (list(map(as_calculation, parts)), parts))
            named += (bool(ticked[part.id].mistaken) for part in lettered if typed[part.id].mistaken)
            for name, pick in ("random", rng.choice), ("largest", lambda values: max(values, key=floats)):
                ticks = {part.id: letter_of(paper, part, pick(paper.options[part.id])) for part in lettered}
                marks[name] += (v.share for id, v in marked(paper, parts, ticks).items() if id in ticks)
        best = {part: best_strategy(results) for part, results in by_part.items()}
        print(id, *(f"{part}: {name} {chance:.0%};" for part, (name, chance) in best.items() if chance > 0.5))
    print(*(f"{name}: {fmean(each[name] for each in guesses):.1%}" for name in guesses[0]), sep="\n")
    print(f"working backwards: {fmean(backwards or [0]):.1%}; parts that offer a mistake: {fmean(named):.1%}")
    print(*(f"marks for {name} ticks: {fmean(shares):.1%}" for name, shares in marks.items()), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:] or template_ids())
