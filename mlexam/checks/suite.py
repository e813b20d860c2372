"""Run every common check on a template."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

from mlexam.checks import draws, marking, printing
from mlexam.checks.options import options_give_nothing_away
from mlexam.checks.trial import Failed, NothingToTest, Trial
from mlexam.core.dealer import Dealer
from mlexam.core.parts import Demands
from mlexam.core.template import Template
from mlexam.errors import MlexamError, StepFault, described
from mlexam.frozen.reopen import fixed_parts, written
from mlexam.generator.exam_file import read_exam_file
from mlexam.generator.plan import plan_exam
from mlexam.templates.catalogue import find_template

# Each check, with the remedy for a template that fails it.
CHECKS: dict[str, tuple[Callable[[Trial], str], str]] = {
    "draws repeat": (draws.draws_repeat, "Take every random choice from `rng`."),
    "JSON round-trips": (draws.json_round_trips, "Keep numbers in `Num` fields, and let a kind load what it stores."),
    "variants differ": (draws.variants_differ, "Draw from wider ranges."),
    "neighbours differ": (draws.neighbours_differ, "Let that part vary more, or do not ask it by default."),
    "choices are balanced": (draws.choices_are_balanced, "Draw the answer first, and then data that gives it."),
    "the meaning varies": (draws.meaning_varies, "Ask about something that differs between draws."),
    "options give nothing away": (options_give_nothing_away, "Draw data that gives that part more values."),
    "ranges and routes hold": (marking.ranges_and_routes_hold, "Widen the step's range, or correct the route."),
    "the key earns full marks": (marking.key_earns_full_marks, "Let the kind read what it writes."),
    "rounding earns full marks": (
        marking.rounding_earns_full_marks,
        "Give a kind to each step that a student rounds, or reject near-ties with `fair`.",
    ),
    "one slip costs one part": (
        marking.one_slip_costs_one_part,
        "Work each step out from the steps before it, and refuse only values that have no result.",
    ),
    "mistakes are diagnosed": (marking.mistakes_are_diagnosed, "Let it give an answer of its own, other than 0."),
    "blanks earn nothing": (marking.blanks_earn_nothing, "Write no answer as a dash or as nothing."),
    "lazy scripts earn little": (marking.lazy_scripts_earn_little, "Reject such keys with `fair`, or ask other parts."),
    "kindness does not leak": (
        marking.kindness_does_not_leak,
        "Draw data that gives the answers more values.",
    ),
    "no input crashes": (marking.no_input_crashes, "Mend that line."),
    "it renders": (printing.renders, "Mend the wording that is named."),
    "the arithmetic adds up": (printing.arithmetic_adds_up, "Make that step's `work` show what its code does."),
}
_MEND_THE_STEP = "Mend that line. If the step has no result for some values, refuse them with `require`."


@dataclass(frozen=True)
class Finding:
    """A check that had nothing to test is not `tested`, and has `passed`. A failure's remark ends with a remedy."""

    check: str
    passed: bool
    remark: str
    tested: bool = True


@dataclass(frozen=True)
class CheckReport:
    """`rejections` counts the draws that were thrown away, by the condition that they failed."""

    template: str
    findings: tuple[Finding, ...]
    rejections: Mapping[str, int]
    seconds_per_draw: float

    @property
    def passed(self) -> bool:
        return all(finding.passed for finding in self.findings)


def check(
    template: Template | str,
    draws: int = 100,
    options: Mapping[str, Any] | None = None,
    parts: Sequence[str] = (),
    choices: int | None = None,
) -> CheckReport:
    """Check a template, or the family of that id. A fault in it is a failed finding, not an exception.

    Its calculations are also tried as multiple choice, with this many `choices`, unless that is 0. Without the number,
    options that give the key away are reported but do not fail: the template may never be asked that way.
    """
    template = find_template(template) if isinstance(template, str) else template
    template.read_options(options or {})
    return _report(template.id, lambda: Dealer(template, options, Demands(tuple(parts))), draws, choices)


def check_exam(path: Path, draws: int) -> Iterator[CheckReport]:
    """Check the questions that have `steps` or `choices`, with the parts and data that the exam file sets."""
    planned = plan_exam(read_exam_file(path), seed="check").questions
    choices = {
        each.frozen.id: max((len(part.kind.alternatives) for part in each.frozen.parts if part.calculation), default=0)
        for each in planned
    }
    if not (own := [each for each in planned if choices[each.frozen.id] or "steps" in (written(each.frozen) or ())]):
        raise MlexamError(f"{path} has no question with 'steps' or 'choices'. To check a family, give its id.")
    for each in own:
        name, dealer = f"question {each.frozen.number}", partial(getattr, each, "dealer")
        yield _report(name, dealer, draws, choices[each.frozen.id], fixed_parts(each.frozen))


def _report(
    name: str, make: Callable[[], Dealer], draws: int, choices: int | None, fixed: Collection[str] = ()
) -> CheckReport:
    try:
        dealer = make()
        dealer.rejections.clear()
        started = process_time()
        trial = Trial(dealer, [dealer.deal("check", number) for number in range(draws)], choices, fixed)
    except Exception as error:
        return CheckReport(name, (_failure("it draws", error, "Mend the draw, or loosen its conditions."),), {}, 0)
    seconds, rejections = (process_time() - started) / draws, dict(dealer.rejections.most_common())
    return CheckReport(name, tuple(_run(check, trial) for check in CHECKS), rejections, seconds)


def _run(name: str, trial: Trial) -> Finding:
    test, remedy = CHECKS[name]
    try:
        return Finding(name, True, test(trial))
    except NothingToTest as reason:
        return Finding(name, True, f"nothing to test, since {reason}", tested=False)
    except Exception as error:
        return _failure(name, error, remedy)


def _failure(name: str, error: Exception, remedy: str) -> Finding:
    cause = str(error) if isinstance(error, Failed | MlexamError) else described(error)
    return Finding(name, False, f"{cause.rstrip('.')}. {_MEND_THE_STEP if isinstance(error, StepFault) else remedy}")
