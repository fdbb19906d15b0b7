"""Turns the saved trials into CSV files, a Markdown report and plots."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import geometric_mean, median

from bench import plots
from bench.commands import BenchError
from bench.comparison import a12, figure, median_and_range, p_value
from bench.contenders import CONTENDERS
from bench.results import Groups, Result, Row, load_all, markdown_table, write_csv
from bench.targets import PROGRAMS, TARGETS

Measure = Callable[[Result], float | None]
_MEASURES: dict[str, Measure] = {
    "Runs per second": lambda result: result.runs_per_second,
    "Branches": lambda result: result.branches,
}


def _group(trials: Sequence[Result]) -> Groups:
    groups = defaultdict(list)
    for result in trials:
        groups[result.target, result.contender].append(result)
    return {(t, c): groups[t, c] for t in TARGETS for c in CONTENDERS if (t, c) in groups}


def _values(group: Sequence[Result], measure: Measure) -> list[float]:
    return [value for value in map(measure, group) if value]


def _time_to_crash(group: Sequence[Result]) -> str:
    """A trial without a crash counts as endless, so a median needs crashes in most of them."""
    times = [math.inf if r.first_crash_seconds is None else r.first_crash_seconds for r in group]
    found = f"{sum(map(math.isfinite, times))} of {len(times)}"
    return f"{found}, median {figure(median(times))} s" if math.isfinite(median(times)) else found


def _overview(groups: Groups) -> list[Row]:
    return [
        {
            "Target": target,
            "Contender": contender,
            "Executor": ", ".join(sorted({result.executor for result in group})) or "-",
            **{name: median_and_range(_values(group, m)) for name, m in _MEASURES.items()},
            "Peak MiB": median_and_range([result.peak_memory_mib for result in group]),
            "Trials with a crash": _time_to_crash(group),
        }
        for (target, contender), group in groups.items()
    ]


def _comparisons(groups: Groups, measure: Measure) -> str:
    rows: list[Row] = []
    program_ratios = defaultdict(list)
    for (target, contender), group in groups.items():
        for peer in CONTENDERS[contender].peers:
            ours, theirs = _values(group, measure), _values(groups.get((target, peer), []), measure)
            if not ours or not theirs:
                continue
            ratio = median(ours) / median(theirs)
            rows.append(
                {
                    "Target": target,
                    "Comparison": f"{contender} / {peer}",
                    "Ratio of medians": f"{ratio:.2f}",
                    "p": f"{p_value(ours, theirs):.3f}",
                    "A12": f"{a12(ours, theirs):.2f}",
                }
            )
            if target in PROGRAMS:
                program_ratios[f"{contender} / {peer}"].append(ratio)
    means = (
        f"- {name}: {geometric_mean(ratios):.2f}, the geometric mean of {len(ratios)} programs\n"
        for name, ratios in program_ratios.items()
        if len(ratios) > 1
    )
    return f"{markdown_table(rows)}\n{''.join(means)}"


def write_raw(results: Path, trials: Sequence[Result]) -> None:
    rows: list[Row] = []
    points: list[Row] = []
    for result in trials:
        row = asdict(result)
        del row["crash_seconds"]
        curve = row.pop("branches_over_time")
        rows.append(
            {
                **row,
                "runs_per_second": round(result.runs_per_second, 1),
                "branches": result.branches,
            }
        )
        key = {"target": result.target, "contender": result.contender, "trial": result.trial}
        points.extend({**key, "seconds": seconds, "branches": count} for seconds, count in curve)
    write_csv(results / "trials.csv", rows)
    write_csv(results / "coverage.csv", points)


def _processor() -> str:
    match = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return match[1] if match else "an unknown processor"


def write_report(results: Path) -> None:
    trials = load_all(results)
    if not trials:
        raise BenchError(f"{results} holds no trials; try `run` first")
    write_raw(results, trials)
    groups = _group(trials)
    commits = ", ".join(sorted({result.commit for result in trials}))
    tables = "\n".join(
        [
            f"# Trials of {trials[0].seconds} s\n",
            f"Medians and ranges, on {_processor()}, at commit {commits}.\n",
            markdown_table(_overview(groups)),
            *(f"## {name}\n\n{_comparisons(groups, m)}" for name, m in _MEASURES.items()),
        ]
    )
    pictures = "".join(f"\n![{path.stem}]({path.name})\n" for path in plots.draw(groups, results))
    (results / "report.md").write_text(tables + pictures)
    print(f"\n{tables}\nThe report, plots and raw figures are in {results}")
