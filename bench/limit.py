"""How near a campaign is to the limit: the bare cost of main on the inputs that it runs."""

import tempfile
from pathlib import Path
from statistics import geometric_mean, median

from bench import commands, cores
from bench.builds import build
from bench.comparison import median_and_range
from bench.engines import QUIET, read_stats
from bench.judge import replay_bare
from bench.places import ROOT, SAMPLER_LIBRARY
from bench.request import Request
from bench.results import Row, publish
from bench.targets import PROGRAMS, Target
from bench.variants import VARIANTS

_VARIANTS = (VARIANTS["mobfuzz"], VARIANTS["plain"])


def _measure(target: Target, number: int, seconds: int) -> tuple[float, float]:
    """Microseconds for a run of the campaign, and for main on a sample of its mutants."""
    ours, plain = (build(target, variant) for variant in _VARIANTS)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        folder, mutants = Path(scratch), Path(scratch) / "mutants"
        mutants.mkdir()
        options = ["-i", str(target.seeds), "-o", "out", "-V", str(seconds), "-s", str(number)]
        cost = commands.run(
            [ROOT / "afl-fuzz", *options, "--", ours, *target.arguments],
            folder / "fuzzer.log",
            {**QUIET, "AFL_POST_LIBRARY": str(SAMPLER_LIBRARY), "SAMPLER_FOLDER": str(mutants)},
        )
        stats = read_stats(folder / "out")
        warm = {"REPLAY_WARM": "1", "REPLAY_TIMEOUT_MS": stats["exec_timeout"]}
        bare_us = float(replay_bare(plain, target, mutants.iterdir(), warm).split()[0])
        return cost.wall_seconds * 1e6 / int(stats["execs_done"]), bare_us


def limit(request: Request) -> None:
    """Compare a campaign's time for a run with that of the plain program's main."""
    targets = request.targets(*PROGRAMS)
    for target in targets:
        for variant in _VARIANTS:
            build(target, variant)
    times: dict[str, list[tuple[float, float]]] = {target.name: [] for target in targets}
    cores.share_out(
        [(target, number + 1) for number in range(request.trials) for target in targets],
        request.cores,
        lambda job: times[job[0].name].append(_measure(*job, request.seconds)),
    )
    shares = {name: [100 * bare / ours for ours, bare in pairs] for name, pairs in times.items()}
    raw: list[Row] = [
        {"target": name, "campaign_us": round(ours, 1), "bare_us": bare}
        for name, pairs in times.items()
        for ours, bare in pairs
    ]
    summary: list[Row] = [
        {
            "Program": name,
            "Microseconds per run": median_and_range([ours for ours, _ in pairs]),
            "Bare main": median_and_range([bare for _, bare in pairs]),
            "Percent of the limit": median_and_range(shares[name]),
        }
        for name, pairs in times.items()
    ]
    publish(request.results, "limit", raw, summary)
    print(f"Geometric mean: {geometric_mean(map(median, shares.values())):.0f}% of the limit")
