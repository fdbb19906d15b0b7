"""What the executors, the counters and the compiler cost, with the fuzzer's choices left out."""

import functools
from collections.abc import Callable
from pathlib import Path
from statistics import median

from bench import cores
from bench.builds import build, compile_seconds, forget_objects
from bench.commands import BenchError, Command, output_of
from bench.comparison import median_and_range
from bench.corpora import corpus_for
from bench.judge import replay_bare
from bench.places import REPLAY_EXECUTOR
from bench.request import Request
from bench.results import Row, publish
from bench.targets import Target
from bench.variants import VARIANTS

_REPLAY_SECONDS = 0.5
_USUAL_TARGETS = ("readelf", "xmllint", "cjson")

Timers = dict[str, Callable[[], float]]


def _fastest_executor(target: Target) -> str:
    return "persistent" if target.is_harness else "reset"


def _time_executor(executor: str, program: Path, target: Target, corpus: Path) -> float:
    arguments = target.fuzzed_arguments if executor == "persistent" else target.arguments
    command: Command = [
        REPLAY_EXECUTOR,
        executor,
        corpus,
        str(_REPLAY_SECONDS),
        program,
        *arguments,
    ]
    used, microseconds = output_of(command).splitlines()[-1].split()
    if used != executor:
        raise BenchError(f"{target.name} moved from {executor} to {used} during the replay")
    return float(microseconds)


def _time_bare(column: int, program: Path, target: Target, corpus: Path) -> float:
    return float(replay_bare(program, target, corpus.iterdir()).split()[column])


def _executor_timers(target: Target, corpus: Path) -> Timers:
    plain, ours = build(target, VARIANTS["plain"]), build(target, VARIANTS["mobfuzz"])
    return {
        "bare main": functools.partial(_time_bare, 0, plain, target, corpus),
        "bare with fork": functools.partial(_time_bare, 1, plain, target, corpus),
        **{
            executor: functools.partial(_time_executor, executor, ours, target, corpus)
            for executor in (_fastest_executor(target), "fork", "exec")
        },
    }


def _counter_timers(target: Target, corpus: Path) -> Timers:
    executor = _fastest_executor(target)
    return {
        name: functools.partial(
            _time_executor, executor, build(target, VARIANTS[variant]), target, corpus
        )
        for name, variant in (("edges alone", "mobfuzz-edges"), ("all counters", "mobfuzz"))
    }


def _compare(name: str, request: Request, timers_for: Callable[[Target, Path], Timers]) -> None:
    """A target's timers take turns on one core, so that a drift in speed falls on them all."""
    targets = request.targets(*_USUAL_TARGETS)
    timers = {target.name: timers_for(target, corpus_for(target, request)) for target in targets}
    times: dict[str, dict[str, list[float]]] = {target: {} for target in timers}

    def measure(target: str) -> None:
        for _ in range(request.trials):
            for way, timer in timers[target].items():
                times[target].setdefault(way, []).append(timer())

    cores.share_out(list(timers), request.cores, measure)
    raw: list[Row] = []
    summary: list[Row] = []
    for target, ways in times.items():
        first = median(next(iter(ways.values())))
        for way, values in ways.items():
            raw.extend({"target": target, "way": way, "microseconds": value} for value in values)
            summary.append(
                {
                    "Target": target,
                    "Way": way,
                    "Microseconds per run": median_and_range(values),
                    "Against the first": f"{median(values) / first:.2f}",
                }
            )
    publish(request.results, name, raw, summary)


def replay(request: Request) -> None:
    """Time one fixed corpus through each executor, beside the bare target."""
    _compare("replay", request, _executor_timers)


def counters(request: Request) -> None:
    """Time one fixed corpus with all counters, and with edges alone."""
    _compare("counters", request, _counter_timers)


def compile_time(request: Request) -> None:
    """Compare the CPU time of our builds with that of plain clang's."""
    targets = request.targets(*_USUAL_TARGETS)
    variants = (VARIANTS["plain"], VARIANTS["mobfuzz"])
    rows: list[Row] = []
    for target in targets:
        if request.again:
            for variant in variants:
                forget_objects(target, variant)
        cores.share_out(variants, request.cores, functools.partial(build, target))
        plain, ours = (compile_seconds(target, variant) for variant in variants)
        rows.append(
            {
                "Target": target.name,
                "clang, s": plain,
                "afl-clang-fast, s": ours,
                "Ratio": f"{ours / plain:.2f}",
            }
        )
    publish(request.results, "compile-time", rows, rows)
