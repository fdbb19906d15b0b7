"""What each part of the search is worth, from trials that change many parts at once.

Every trial changes each part with a fixed chance, and least squares tells their effects apart. All
trials then bear on every part, where changing one at a time would leave each with a handful.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from statistics import mean

from bench.bugs.outcomes import COMPARED, Measure, Outcome, read_outcomes
from bench.bugs.subjects import Subject
from bench.commands import BenchError
from bench.contenders import SHORT_ROUNDS
from bench.plans import Trial
from bench.request import Request
from bench.results import Row, publish

# Under a half, so that most trials are nearer to the default than to its opposite.
_CHANCE = 1 / 3

_SWITCHES = (
    *("favour-best", "priority", "sums", "trim", "input-to-state", "deterministic", "diff-range"),
    *("splice-diff", "nesting", "nic", "nic-plateau", "nic-newest", "nic-diff", "nic-patience"),
)
_DEFAULT_OBJECTIVES = ("stack", "cmp")
_FURTHER_OBJECTIVES = ("headroom", "heap", "work")
_RULES = ("--arms=uniform", "--energy=afl")
_CHANGES = (
    *(f"no-{name}" for name in (*_SWITCHES, *_DEFAULT_OBJECTIVES)),
    *_FURTHER_OBJECTIVES,
    *_RULES,
)

# Their effects are factors, since the programs' figures are orders of magnitude apart.
_IN_PERCENT = ("New branches", "Runs")


def changes_of(program: str, number: int) -> set[str]:
    """Each is drawn by its name, so that a change to the list leaves stored trials valid."""
    return {each for each in _CHANGES if Random(f"{program}/{number}/{each}").random() < _CHANCE}


def mixed(trial: Trial) -> Trial:
    changes = changes_of(trial.target.name, trial.number)
    switches = [f"no-{name}" for name in _SWITCHES if f"no-{name}" in changes]
    objectives = [
        "speed",
        *(name for name in _DEFAULT_OBJECTIVES if f"no-{name}" not in changes),
        *(name for name in _FURTHER_OBJECTIVES if name in changes),
    ]
    options = (
        *SHORT_ROUNDS,
        *(f"--switch={','.join(switches)}" for _ in switches[:1]),
        f"--objectives={','.join(objectives)}",
        *(rule for rule in _RULES if rule in changes),
    )
    return replace(trial, contender=replace(trial.contender, name="mixed", options=options))


def fit(design: Sequence[Sequence[bool]], values: Sequence[float]) -> list[tuple[float, float]]:
    """Each column's effect by least squares, and half the width of its 95% confidence interval."""
    import numpy  # only here, so that all else works without SciPy
    from scipy.stats import t

    columns = numpy.array(design, dtype=float)
    effects, _, rank, _ = numpy.linalg.lstsq(columns, values, rcond=None)
    freedom = len(values) - rank
    if rank < len(effects) or freedom == 0:
        raise BenchError(f"{len(values)} trials cannot tell the parts apart; raise --trials")
    variance = sum((values - columns @ effects) ** 2) / freedom
    errors = numpy.sqrt(variance * numpy.linalg.inv(columns.T @ columns).diagonal())
    return list(zip(effects, errors * t.ppf(0.975, freedom), strict=True))


def _column(name: str, measure: Measure, outcomes: Sequence[Outcome]) -> list[str]:
    values = [value for each in outcomes if (value := measure([each])) is not None]
    if len(values) < len(outcomes):
        return ["-" for _ in _CHANGES]
    programs = sorted({each.subject.name for each in outcomes})
    design = [
        [
            *(change in changes_of(each.subject.name, each.result.trial) for change in _CHANGES),
            *(program == each.subject.name for program in programs),
        ]
        for each in outcomes
    ]
    if name in _IN_PERCENT:
        effects = fit(design, [math.log(max(value, 1)) for value in values])
    else:
        average = mean(values) or 1
        effects = fit(design, [value / average for value in values])
    return [
        f"{effect:+.0%} ± {margin:.0%}" + (" *" if abs(effect) > margin else "")
        for effect, margin in effects[: len(_CHANGES)]
    ]


def write_report(subjects: Sequence[Subject], request: Request) -> None:
    outcomes = read_outcomes(subjects, request)
    columns = {name: _column(name, measure, outcomes) for name, measure in COMPARED.items()}
    summary: list[Row] = [
        {"Change": change, **{name: column[row] for name, column in columns.items()}}
        for row, change in enumerate(_CHANGES)
    ]
    raw: list[Row] = [
        {
            "program": each.subject.name,
            "trial": each.result.trial,
            "changes": " ".join(sorted(changes_of(each.subject.name, each.result.trial))),
            **{name: measure([each]) for name, measure in COMPARED.items()},
        }
        for each in outcomes
    ]
    publish(request.results, "ablation", raw, summary)
