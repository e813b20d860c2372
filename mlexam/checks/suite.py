"""Run every common check on a template."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from time import process_time
from typing import Any

from mlexam.checks import draws, marking, printing
from mlexam.checks.trial import Failed, Trial
from mlexam.core.dealer import Dealer
from mlexam.core.parts import Demands
from mlexam.core.template import Template
from mlexam.errors import MlexamError, described
from mlexam.templates.catalogue import find_template

CHECKS: dict[str, Callable[[Trial], str]] = {
    "draws repeat": draws.draws_repeat,
    "JSON round-trips": draws.json_round_trips,
    "variants differ": draws.variants_differ,
    "neighbours differ": draws.neighbours_differ,
    "choices are balanced": draws.choices_are_balanced,
    "the key earns full marks": marking.key_earns_full_marks,
    "rounding earns full marks": marking.rounding_earns_full_marks,
    "one slip costs one part": marking.one_slip_costs_one_part,
    "mistakes are diagnosed": marking.mistakes_are_diagnosed,
    "blanks earn nothing": marking.blanks_earn_nothing,
    "lazy scripts earn little": marking.lazy_scripts_earn_little,
    "no input crashes": marking.no_input_crashes,
    "it renders": printing.renders,
    "the arithmetic adds up": printing.arithmetic_adds_up,
}


@dataclass(frozen=True)
class Finding:
    check: str
    passed: bool
    remark: str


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
    template: Template | str, draws: int = 100, options: Mapping[str, Any] | None = None, parts: Sequence[str] = ()
) -> CheckReport:
    """Check a template, or the family of that id. A fault in it is a failed finding, not an exception."""
    template = find_template(template) if isinstance(template, str) else template
    template.read_options(options or {})
    try:
        dealer = Dealer(template, options, Demands(tuple(parts)))
        started = process_time()
        trial = Trial(dealer, [dealer.deal("check", number) for number in range(draws)])
    except Exception as error:
        return CheckReport(template.id, (Finding("it draws", False, _cause(error)),), {}, 0)
    seconds, rejections = (process_time() - started) / draws, dict(dealer.rejections.most_common())
    return CheckReport(template.id, tuple(_run(name, trial) for name in CHECKS), rejections, seconds)


def _run(name: str, trial: Trial) -> Finding:
    try:
        return Finding(name, True, CHECKS[name](trial))
    except Exception as error:
        return Finding(name, False, _cause(error))


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, Failed | MlexamError) else described(error)
