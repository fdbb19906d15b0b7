"""Draws the report's plots with gnuplot. Each shows medians, with the range of the trials."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from bench.commands import run
from bench.contenders import CONTENDERS
from bench.results import Groups

_STYLE = "set terminal svg size 900,560 background 'white' noenhanced\nset grid\n"


def _spread(values: Sequence[float]) -> str:
    return f"{median(values)} {min(values)} {max(values)}"


def _plot(picture: Path, settings: str, style: str, series: dict[str, list[str]]) -> Path:
    """Draws a series of `x median least greatest` lines for each contender, in its own colour."""
    colours = {name: number for number, name in enumerate(CONTENDERS, 1)}
    clauses = (f"'-' with {style} lc {colours[name]} pt 7 title '{name}'" for name in series)
    points = "".join("\n".join([*lines, "e\n"]) for lines in series.values())
    script = picture.with_suffix(".gnuplot")
    script.write_text(
        f"{_STYLE}set output '{picture.name}'\n{settings}\nplot {', '.join(clauses)}\n{points}"
    )
    run(["gnuplot", script.name], picture.with_name("gnuplot.log"))
    return picture


def _speed(groups: Groups, results: Path) -> Path:
    targets = list(dict.fromkeys(target for target, _ in groups))
    series: dict[str, list[str]] = {}
    for (target, contender), group in groups.items():
        x = targets.index(target) + 0.07 * (list(CONTENDERS).index(contender) - len(CONTENDERS) / 2)
        speeds = [result.runs_per_second for result in group]
        series.setdefault(contender, []).append(f"{x} {_spread(speeds)}")
    labels = ", ".join(f"'{target}' {x}" for x, target in enumerate(targets))
    settings = (
        f"set xtics ({labels}); set xrange [-0.5:{len(targets) - 0.5}]; set logscale y\n"
        "set ylabel 'runs per second'; set key below"
    )
    return _plot(results / "speed.svg", settings, "yerrorbars", series)


def _coverage(groups: Groups, results: Path) -> list[Path]:
    curves: dict[str, dict[str, list[str]]] = {}
    for (target, contender), group in groups.items():
        judged = (result.branches_over_time for result in group if result.branches)
        for points in zip(*judged, strict=True):
            line = f"{points[0][0]} {_spread([branches for _, branches in points])}"
            curves.setdefault(target, {}).setdefault(contender, []).append(line)
    axes = "set xlabel 'seconds'; set ylabel 'branches'; set yrange [0:*]; set key bottom right"
    return [
        _plot(
            results / f"coverage-{name}.svg", f"set title '{name}'; {axes}", "yerrorlines", series
        )
        for name, series in curves.items()
    ]


def draw(groups: Groups, results: Path) -> list[Path]:
    return [_speed(groups, results), *_coverage(groups, results)]
