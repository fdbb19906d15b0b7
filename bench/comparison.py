"""The statistics by which two contenders' trials are compared."""

from collections.abc import Sequence
from statistics import median


def a12(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """Vargha and Delaney's effect size: the chance that ours is the greater, with ties halved."""
    wins = sum((a > b) + (a == b) / 2 for a in ours for b in theirs)
    return wins / (len(ours) * len(theirs))


def p_value(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """Of the two-sided Mann-Whitney U test."""
    from scipy.stats import mannwhitneyu  # only here, so that all else works without SciPy

    return float(mannwhitneyu(ours, theirs, alternative="two-sided").pvalue)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"


def median_and_range(values: Sequence[float]) -> str:
    if not values:
        return "-"
    return f"{figure(median(values))} ({figure(min(values))} to {figure(max(values))})"
