"""What the objectives, the bandit and NIC did in MobFuzz's trials, from their output folders."""

import csv
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from bench.comparison import figure
from bench.engines import read_stats
from bench.request import Request
from bench.results import Row, load_all, publish

Figures = dict[str, float]


def _by_stage(text: str) -> Figures:
    return {name: int(count) for name, _, count in (item.partition("=") for item in text.split())}


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0


def _rounds(out: Path) -> list[dict[str, str]]:
    with (out / "rounds.csv").open() as file:
        return list(csv.DictReader(file))


def _objective_figures(out: Path) -> Figures:
    stats, rounds = read_stats(out), _rounds(out)
    runs = sum(int(each["runs"]) for each in rounds)
    means = {
        name: _ratio(sum(float(each[name]) * int(each["runs"]) for each in rounds), runs)
        for name in ("stack", "cmp")
    }
    energy = _ratio(_by_stage(stats["stage_execs"])["havoc"], int(stats["visits"]))
    return {
        "Edges": int(stats["edges_found"]),
        "Runs per second": _ratio(int(stats["execs_done"]), int(stats["run_time"])),
        "Mean stack": means["stack"],
        "Stack record": int(stats["max_stack_bytes"]),
        "Mean cmp": means["cmp"],
        "Cmp record": int(stats["max_cmp_bytes"]),
        "Energy per KiB of stack": _ratio(1024 * energy, means["stack"]),
        "Energy per cmp byte": _ratio(energy, means["cmp"]),
    }


def nic_figures(out: Path) -> Figures:
    """Entries kept only for being on NIC's front are not counted as finds."""
    stats = read_stats(out)
    runs, finds, times = (_by_stage(stats[f"stage_{key}"]) for key in ("execs", "finds", "ms"))
    finds["nic"] -= int(stats["nic_front"])
    return {
        "Starts": int(stats["nic_runs"]),
        "% of runs": 100 * _ratio(runs["nic"], sum(runs.values())),
        "% of finds": 100 * _ratio(finds["nic"], sum(finds.values())),
        "% of time": 100 * _ratio(times["nic"], sum(times.values())),
        "Finds per million": 1e6 * _ratio(finds["nic"], runs["nic"]),
        "Havoc's": 1e6 * _ratio(finds["havoc"], runs["havoc"]),
    }


def _combination_shares(out: Path) -> Figures:
    played = Counter(each["combination"] for each in _rounds(out))
    names = ("speed", "stack", "cmp", "speed+stack", "speed+cmp", "stack+cmp", "speed+stack+cmp")
    return {f"% {name}": 100 * _ratio(played[name], played.total()) for name in names}


def _publish(results: Path, name: str, trials: Mapping[tuple[str, str], Sequence[Figures]]) -> None:
    raw: list[Row] = []
    summary: list[Row] = []
    for (target, contender), group in trials.items():
        key = {"Target": target, "Contender": contender}
        raw += [{**key, **figures} for figures in group]
        summary.append({**key, **{c: figure(median(f[c] for f in group)) for c in group[0]}})
    publish(results, name, raw, summary)


def objectives(request: Request) -> None:
    """Tabulate the objectives, NIC and the combinations of the trials that `run` has made."""
    tables = {
        "objectives": _objective_figures,
        "nic": nic_figures,
        "combinations": _combination_shares,
    }
    for name, read in tables.items():
        trials = defaultdict(list)
        for result in load_all(request.results):
            if result.executor:
                trials[result.target, result.contender].append(
                    read(result.folder(request.results) / "out")
                )
        _publish(request.results, name, trials)
