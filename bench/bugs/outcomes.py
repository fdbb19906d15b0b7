"""What a trial found and when, and the measures that are taken of several trials together."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import mean

from bench import cores
from bench.bugs.naming import Bug, Kind, known_patches, name_crash
from bench.bugs.subjects import SUBJECTS, Subject
from bench.commands import BenchError
from bench.objectives import nic_figures
from bench.report import write_raw
from bench.request import Request
from bench.results import Result, Row, load_all, write_csv


@dataclass(frozen=True)
class Outcome:
    subject: Subject
    result: Result
    seconds: dict[Bug, float]  # to the first crash of each
    nic: dict[str, float]  # empty for AFL++
    horizon: int  # the seconds of an ordinary trial, which a longer one is cut to for mean times

    def found(self, kind: Kind) -> set[tuple[str, str]]:
        """By package, so that a bug that two programs share is one bug."""
        return {(self.subject.package, bug.name) for bug in self.seconds if bug.kind is kind}

    def time_to(self, patch: str) -> float:
        return self.seconds.get(Bug(Kind.KNOWN, patch), math.inf)


# A round is a contender's trials of one number, on one program or on all of a half.
Round = Sequence[Outcome]
Measure = Callable[[Round], float | None]


def _distinct(kind: Kind) -> Measure:
    return lambda outcomes: len(set().union(*(each.found(kind) for each in outcomes)))


def _time_to_bugs(outcomes: Round) -> float:
    """The restricted mean: a miss counts as the whole trial."""
    return mean(
        min(each.time_to(patch), each.horizon)
        for each in outcomes
        for patch in known_patches(each.subject)
    )


def _branches(outcomes: Round) -> float | None:
    counts = [each.result.branches for each in outcomes]
    return None if None in counts else sum(filter(None, counts))


def _new_branches(outcomes: Round) -> float | None:
    total = _branches(outcomes)
    return total and total - sum(each.result.branches_over_time[0][1] for each in outcomes)


def _nic(key: str) -> Measure:
    return lambda outcomes: mean(each.nic[key] for each in outcomes) if outcomes[0].nic else None


COMPARED: dict[str, Measure] = {
    "Known bugs": _distinct(Kind.KNOWN),
    "Seconds to a bug": _time_to_bugs,
    "Unfixed": _distinct(Kind.UNFIXED),
    "Branches": _branches,
    "New branches": _new_branches,
    "Runs": lambda outcomes: sum(each.result.runs for each in outcomes),
}
MEASURES = {**COMPARED, "NIC's % of runs": _nic("% of runs"), "Of finds": _nic("% of finds")}


def _outcome(result: Result, request: Request) -> Outcome:
    subject, folder = SUBJECTS[result.target], result.folder(request.results)
    seconds: dict[Bug, float] = {}
    for path, time in sorted(result.crash_seconds.items(), key=lambda item: item[1]):
        seconds.setdefault(name_crash(subject, folder / path), time)
    nic = nic_figures(folder / "out") if result.executor else {}
    return Outcome(subject, result, seconds, nic, request.seconds)


def bugs_of(outcomes: Sequence[Outcome], kind: Kind) -> list[Bug]:
    """For the trials of one program. A known bug is there even if nobody found it."""
    if kind is Kind.KNOWN:
        return [Bug(kind, patch) for patch in known_patches(outcomes[0].subject)]
    found = {bug for each in outcomes for bug in each.seconds if bug.kind is kind}
    return sorted(found, key=lambda bug: bug.name)


def _raw(outcome: Outcome) -> list[Row]:
    """A miss has a row too, with the length of the trial."""
    result = outcome.result
    return [
        {
            "program": result.target,
            "contender": result.contender,
            "trial": result.trial,
            "kind": kind.value,
            "bug": bug.name,
            "seconds": outcome.seconds.get(bug, result.seconds),
            "found": int(bug in outcome.seconds),
        }
        for kind in Kind
        for bug in bugs_of([outcome], kind)
    ]


def read_outcomes(subjects: Sequence[Subject], request: Request) -> list[Outcome]:
    """Returns those on these programs, and writes the raw files of every stored trial."""
    results, trials = request.results, load_all(request.results)
    if not {result.target for result in trials} & {each.name for each in subjects}:
        raise BenchError(f"{results} holds no trials of these programs")
    print(f"{sum(result.crashes for result in trials)} crashes to name", flush=True)
    outcomes: list[Outcome] = []
    cores.share_out(trials, request.cores, lambda each: outcomes.append(_outcome(each, request)))
    outcomes.sort(key=lambda e: (e.subject.name, e.result.contender, e.result.trial))
    write_raw(results, trials)
    write_csv(results / "bugs.csv", [row for each in outcomes for row in _raw(each)])
    return [each for each in outcomes if each.subject in subjects]
