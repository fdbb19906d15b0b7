"""The main benchmark: fuzzers side by side, then the judge, then the report."""

import shutil
from collections.abc import Mapping, Sequence

from bench import cores, plans
from bench.builds import build
from bench.commands import BenchError
from bench.contenders import Contender
from bench.judge import JUDGE, judge
from bench.plans import Trial
from bench.report import write_report
from bench.request import Request
from bench.results import load_all
from bench.targets import TARGETS, Target
from bench.trials import is_done, run_trial, trial_folder


def _pairs(request: Request) -> list[tuple[Target, Contender]]:
    pairs = plans.choose(request.plan, request.target_names, request.contender_names)
    if not pairs:
        raise BenchError(f"the {request.plan} plan has no such trials; name targets and contenders")
    return [(request.target(target.name), contender) for target, contender in pairs]


def build_all(request: Request) -> None:
    """Build what `run` needs, and no more."""
    needed = {
        (variant.name, target.name): (target, variant)
        for target, contender in _pairs(request)
        for variant in [contender.variant, JUDGE]
    }
    cores.share_out(list(needed.values()), request.cores, lambda job: build(*job))


def run(request: Request) -> None:
    """Build, run the trials that are not yet done, judge them and report."""
    if any(result.seconds != request.seconds for result in load_all(request.results)):
        raise BenchError(f"{request.results} holds trials of another length; choose another --out")
    build_all(request)
    failures = run_trials(_pairs(request), request)
    report(request)
    refuse(failures)


def run_trials(pairs: Sequence[tuple[Target, Contender]], request: Request) -> list[str]:
    return run_hands(plans.deal(pairs, request.trials, len(request.cores)), request)


def run_hands(hands: Sequence[Sequence[Trial]], request: Request) -> list[str]:
    """Runs each core's trials that are not yet done, and returns the names of those that failed."""
    if request.again:
        for trial in (trial for hand in hands for trial in hand):
            shutil.rmtree(trial_folder(trial, request.results), ignore_errors=True)
    hands = [[trial for trial in hand if not is_done(trial, request.results)] for hand in hands]
    lengths = [request.seconds * trial.contender.time_factor for hand in hands for trial in hand]
    minutes = sum(lengths) / len(hands) / 60
    print(f"{len(lengths)} trials to run, in {minutes:.1f} minutes", flush=True)
    failures = []

    def attempt(trial: Trial) -> None:
        try:
            result = run_trial(trial, request.seconds, request.results)
            print(
                f"{trial.name}: {result.runs_per_second:,.0f} runs/s {result.executor}", flush=True
            )
        except BenchError as error:
            print(error, flush=True)
            failures.append(trial.name)

    cores.work_through(hands, request.cores, attempt)
    return failures


def refuse(failures: Sequence[str]) -> None:
    if failures:
        raise BenchError(f"these trials failed, and will run next time: {', '.join(failures)}")


def judge_trials(targets: Mapping[str, Target], request: Request) -> None:
    """Judges the stored trials on these targets that are not yet judged."""
    stored = load_all(request.results)
    waiting = [result for result in stored if result.branches is None and result.target in targets]
    for name in {result.target for result in waiting}:
        build(targets[name], JUDGE)
    print(f"{len(waiting)} trials to judge", flush=True)
    cores.share_out(
        waiting, request.cores, lambda each: judge(each, targets[each.target], request.results)
    )


def report(request: Request) -> None:
    """Judge the trials that are not yet judged, and write the tables and plots."""
    if request.judge:
        names = {result.target for result in load_all(request.results)} & TARGETS.keys()
        judge_trials({name: request.target(name) for name in names}, request)
    write_report(request.results)
