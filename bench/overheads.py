"""What an option does to the speed: -j against one instance, and -w against the plain build."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from bench import commands, cores
from bench.builds import build
from bench.commands import Command
from bench.comparison import median_and_range
from bench.engines import QUIET
from bench.places import ROOT
from bench.request import Request
from bench.results import Row, publish
from bench.targets import Target
from bench.variants import VARIANTS


def _campaign(
    target: Target, trial: int, seconds: int, options: Command, pins_itself: bool = False
) -> tuple[float, int]:
    """Returns the runs per second, and the number of bugs that triage finds."""
    program = build(target, VARIANTS["mobfuzz"])
    with tempfile.TemporaryDirectory() as scratch:
        out, summary = Path(scratch) / "out", Path(scratch) / "summary.json"
        fuzzer: Command = [ROOT / "afl-fuzz", "-i", target.seeds, "-o", out, "--summary", summary]
        limits = ["-s", str(trial), "-V", str(seconds)]
        commands.run(
            [*fuzzer, *limits, *options, "--", program, *target.fuzzed_arguments],
            Path(scratch) / "log",
            {} if pins_itself else QUIET,
        )
        runs = json.loads(summary.read_text())["runs"]
        triage = commands.output_of([ROOT / "afl-triage", "--json", "--minimise=0", out])
        return runs / seconds, len(json.loads(triage)["bugs"])


def _compare(target: Target, plain: Sequence[float], other: Sequence[float], option: str) -> Row:
    return {
        "Target": target.name,
        "Runs per second": median_and_range(plain),
        f"With {option}": median_and_range(other),
        "Ratio": f"{median(other) / median(plain):.2f}",
    }


def _jobs_trial(target: Target, trial: int, request: Request, option: str) -> dict[str, float]:
    """Campaigns that know nothing of each other show what the machine's cores can give at all."""

    def speed(options: Command) -> float:
        return _campaign(target, trial, request.seconds, options, pins_itself=True)[0]

    build(target, VARIANTS["mobfuzz"])
    apart: list[float] = []
    cores.share_out(request.cores, request.cores, lambda _: apart.append(speed([])))
    return {"alone": speed([]), "team": speed([option]), "apart": sum(apart)}


def jobs(request: Request) -> None:
    """Compare the runs of -j on all --cores with those of one instance on an idle machine."""
    option = f"-j{len(request.cores)}"
    raw: list[Row] = []
    summary: list[Row] = []
    for target in request.targets("readelf"):
        trials = [_jobs_trial(target, n, request, option) for n in range(1, request.trials + 1)]
        raw += [{"target": target.name, **trial} for trial in trials]
        alone, team, apart = ([t[key] for t in trials] for key in ("alone", "team", "apart"))
        summary.append(
            {
                **_compare(target, alone, team, option),
                "A campaign on each core": median_and_range(apart),
                "Their ratio": f"{median(apart) / median(alone):.2f}",
            }
        )
    publish(request.results, "jobs", raw, summary)


def _sanitizer_trials(target: Target, request: Request) -> dict[bool, list[tuple[float, int]]]:
    asan = build(target, VARIANTS["mobfuzz-asan"])
    build(target, VARIANTS["mobfuzz"])
    results: dict[bool, list[tuple[float, int]]] = {False: [], True: []}

    def run(job: tuple[int, bool]) -> None:
        trial, checked = job
        results[checked].append(
            _campaign(target, trial, request.seconds, ["-w", asan] if checked else [])
        )

    hands: list[list[tuple[int, bool]]] = [[] for _ in request.cores]
    for trial in range(1, request.trials + 1):
        for checked in (False, True):
            hands[(trial + checked) % len(hands)].append((trial, checked))
    cores.work_through(hands, request.cores, run)
    return results


def sanitizer(request: Request) -> None:
    """Compare the speed and the bugs of a campaign with -w and an ASan build, and without."""
    raw: list[Row] = []
    summary: list[Row] = []
    for target in request.targets("planted", "tiff2pdf"):
        results = _sanitizer_trials(target, request)
        speeds = [[speed for speed, _ in results[checked]] for checked in (False, True)]
        bugs = [median_and_range([n for _, n in results[checked]]) for checked in (False, True)]
        summary.append(
            {
                **_compare(target, speeds[0], speeds[1], "-w"),
                "Bugs": bugs[0],
                "Bugs with -w": bugs[1],
            }
        )
        raw += [
            {"target": target.name, "with_w": checked, "runs_per_second": speed, "bugs": count}
            for checked, trials in results.items()
            for speed, count in trials
        ]
    publish(request.results, "sanitizer", raw, summary)
