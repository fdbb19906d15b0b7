"""Aims a campaign at each known bug's patch, and compares its time with an unaimed one's."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median

from bench import sources
from bench.bugs.naming import Bug, Kind, crash_report, known_patches, name_crash
from bench.bugs.prefixes import prefixes_of
from bench.bugs.subjects import Subject
from bench.commands import write_whole
from bench.comparison import figure
from bench.contenders import Contender
from bench.engines import read_stats
from bench.request import Request
from bench.results import Result, Row, load_all, markdown_table


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().split(b"\n") if path.exists() else []


def changed_lines(upstream: list[bytes], before: list[bytes], after: list[bytes]) -> set[int]:
    """The upstream lines that a patch changes or inserts before, though others came between."""
    origin: list[int] = []
    for tag, first, _, start, end in SequenceMatcher(None, upstream, before, False).get_opcodes():
        origin += [first + 1 + (i if tag == "equal" else 0) for i in range(end - start)]
    origin.append(len(upstream))
    return {
        origin[line]
        for tag, start, end, _, _ in SequenceMatcher(None, before, after, False).get_opcodes()
        if tag != "equal"
        for line in range(start, max(end, start + 1))
    }


def _diff(subject: Subject, patch: str) -> Iterator[str]:
    """A deletion before each of those lines, which aims at it or at the next that has code."""
    prefixes = prefixes_of(subject)
    upstream = sources.tree(subject.package, subject.target.project.patches)
    earlier = [prefixes.changes[name] for name in prefixes.patches[: prefixes.patches.index(patch)]]
    for after in sorted(path for path in prefixes.changes[patch].rglob("*") if path.is_file()):
        name = after.relative_to(prefixes.changes[patch])
        versions = [tree / name for tree in (upstream, *earlier) if (tree / name).exists()]
        if versions:
            yield f"+++ b/{name}\n"
            lines = changed_lines(_lines(upstream / name), _lines(versions[-1]), _lines(after))
            yield from (f"@@ -{line} +{line - 1},0 @@\n-\n" for line in sorted(lines))


def _name(base: str, patch: str) -> str:
    return f"{base}-at-{patch.replace('/', '-')}"


def aimed(subject: Subject, base: Contender, results: Path) -> list[Contender]:
    """One contender for each of the subject's known bugs."""
    contenders = []
    (results / "aims").mkdir(exist_ok=True)
    for patch in known_patches(subject):
        path = results / "aims" / _name(subject.package, patch)
        write_whole(path, "".join(_diff(subject, patch)))
        options = (*base.options, "--aim", str(path))
        contenders.append(replace(base, name=_name(base.name, patch), options=options))
    return contenders


def _time_to(subject: Subject, patch: str, trial: Result, results: Path) -> float:
    """Naming takes a run for each patch, so a crash that this one does not stop is passed over."""
    count = prefixes_of(subject).patches.index(patch)
    for name, seconds in sorted(trial.crash_seconds.items(), key=lambda item: item[1]):
        path = trial.folder(results) / name
        if (
            crash_report(subject, count + 1, path) is None
            and crash_report(subject, count, path) is not None
            and name_crash(subject, path) == Bug(Kind.KNOWN, patch)
        ):
            return seconds
    return math.inf


def _time(
    subject: Subject, patch: str, trials: Sequence[Result], request: Request
) -> tuple[float, str]:
    """The median, in which a miss counts as the whole trial, and the same in words."""
    times = [_time_to(subject, patch, each, request.results) for each in trials]
    middle = median(min(time, request.seconds) for time in times)
    return middle, f"{figure(middle)} ({sum(map(math.isfinite, times))}/{len(times)})"


def write_report(subjects: Sequence[Subject], bases: Sequence[Contender], request: Request) -> None:
    trials = load_all(request.results)
    parts = [f"# Aiming at known bugs, in trials of {request.seconds} s\n"]
    for base in bases:
        rows: list[Row] = []
        ratios = []
        for subject, patch in ((each, name) for each in subjects for name in known_patches(each)):
            plain, ours = (
                [each for each in trials if (each.target, each.contender) == (subject.name, c)]
                for c in (base.name, _name(base.name, patch))
            )
            if not plain or not ours:
                continue
            without, without_text = _time(subject, patch, plain, request)
            aiming, aiming_text = _time(subject, patch, ours, request)
            is_found = min(without, aiming) < request.seconds
            ratios += [without / aiming] if is_found else []
            stats = [read_stats(each.folder(request.results) / "out") for each in ours]
            reached = figure(median(int(each["aims_reached"]) for each in stats))
            rows.append(
                {
                    "Program": subject.name,
                    "Bug": patch,
                    "Lines reached": f"{reached} of {stats[0]['aims_total']}",
                    "Seconds unaimed": without_text,
                    "Aimed": aiming_text,
                    "Times sooner": f"{ratios[-1]:.2f}" if is_found else "-",
                }
            )
        parts += [f"## {base.name}\n", markdown_table(rows)]
        if ratios:
            parts.append(f"Median of {len(ratios)} bugs: {median(ratios):.2f} times sooner\n")
    (request.results / "report.md").write_text("\n".join(parts))
    print("", *parts, f"The report is in {request.results}", sep="\n")
