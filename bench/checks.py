"""Checks, on real queues, that speed has cost no truth: reset's traces, and afl-cmin's edges."""

import os
import re
import shutil
import tempfile
import time
from pathlib import Path

from bench.builds import build
from bench.commands import BenchError, run
from bench.corpora import corpus_for
from bench.places import AFLPP, ROOT, STEADY_PRELOAD
from bench.request import Request
from bench.results import Row, publish
from bench.targets import ALL_PROGRAMS, Target
from bench.variants import VARIANTS

# A program may read a clock that the preloaded library leaves alone. So fork's repeats are spread
# out in time.
_FORK_REPEATS = 5
_PAUSE_SECONDS = 1

Run = tuple[str, str]  # the outcome and the trace


def _traces(program: Path, target: Target, corpus: Path, executor: str) -> dict[str, Run]:
    with tempfile.TemporaryDirectory() as scratch:
        maps = Path(scratch) / "maps"
        options = ["--counters", "-t", "1000", "--executor", executor]
        options += ["-i", str(corpus), "-o", str(maps)]
        log = Path(scratch) / "log"
        run(
            [ROOT / "afl-showmap", *options, "--", program, *target.arguments],
            log,
            {"AFL_PRELOAD": str(STEADY_PRELOAD)},
        )
        said = log.read_text()
        if "Moving to the fork executor" in said:
            raise BenchError(f"{target.name} left {executor}: {said}")
        outcomes = dict(re.findall(r"^(.+) (ok|crash|timeout) work=", said, re.MULTILINE))
        return {path.name: (outcomes[path.name], path.read_text()) for path in maps.iterdir()}


def _cells_apart(one: Run, other: Run) -> set[str]:
    """The lines of the two traces, each an edge with its count, that only one of them has."""
    return set(one[1].splitlines()) ^ set(other[1].splitlines())


def _is_within(varying: set[str], reset: Run | None, fork: Run) -> bool:
    return reset is not None and reset[0] == fork[0] and _cells_apart(reset, fork) <= varying


def compare_with_fork(program: Path, target: Target, corpus: Path) -> tuple[int, int, list[str]]:
    """Returns the count of entries, of those that differ as forks do, and the rest that differ.

    The kernel's order of threads is much the same for one input, and other for the next. So what
    two forks of any input have differed in explains that same difference on every input.
    """
    reset, fork = (_traces(program, target, corpus, executor) for executor in ("reset", "fork"))
    unequal = [name for name in fork if reset.get(name) != fork[name]]
    unexplained = unequal
    varying: set[str] = set()
    for _ in range(_FORK_REPEATS):
        if unexplained:
            time.sleep(_PAUSE_SECONDS)
            again = _traces(program, target, corpus, "fork")
            varying.update(*(_cells_apart(again[name], fork[name]) for name in fork))
            unexplained = [
                name
                for name in unexplained
                if again[name] == fork[name]
                and not _is_within(varying, reset.get(name), fork[name])
            ]
    return len(fork), len(unequal) - len(unexplained), unexplained


def traces(request: Request) -> None:
    """Check that reset gives fork's trace for each entry, but for what forks differ in too."""
    rows: list[Row] = []
    wrong: list[str] = []
    for target in request.targets(*ALL_PROGRAMS):
        corpus = corpus_for(target, request)
        program = build(target, VARIANTS["mobfuzz"])
        entries, varying, differing = compare_with_fork(program, target, corpus)
        rows.append(
            {
                "Target": target.name,
                "Entries": entries,
                "Equal": entries - varying - len(differing),
                "Differ as two forks do": varying,
                "Only reset differs": len(differing),
            }
        )
        wrong.extend(str(corpus / name) for name in differing)
    publish(request.results, "traces", rows, rows)
    if wrong:
        raise BenchError("\n".join(["reset differs from fork on:", *wrong]))


def _count_edges(program: Path, target: Target, corpus: Path) -> int:
    maps = _traces(program, target, corpus, "fork").values()
    return len({line.partition(":")[0] for _, trace in maps for line in trace.splitlines()})


def _minimise(name: str, tools: Path, target: Target, corpus: Path) -> Row:
    program = build(target, VARIANTS[name])
    kept = corpus.with_name(f"{target.name}.{name}-cmin")
    shutil.rmtree(kept, ignore_errors=True)
    cost = run(
        [tools / "afl-cmin", "-i", corpus, "-o", kept, "--", program, *target.arguments],
        corpus.with_name("cmin.log"),
        {"PATH": f"{tools}:{os.environ['PATH']}", "AFL_ALLOW_TMP": "1"},
    )
    return {
        "Target": target.name,
        "Tool": name,
        "Seconds": f"{cost.wall_seconds:.2f}",
        "Entries": len(list(corpus.iterdir())),
        "Entries kept": len(list(kept.iterdir())),
        "Edges": _count_edges(program, target, corpus),
        "Edges kept": _count_edges(program, target, kept),
    }


def cmin(request: Request) -> None:
    """Time afl-cmin beside AFL++'s, each on its own build, and count the edges that they keep."""
    rows = [
        _minimise(name, tools, target, corpus_for(target, request))
        for target in request.targets("readelf")
        for name, tools in (("mobfuzz", ROOT), ("aflpp", AFLPP))
    ]
    publish(request.results, "cmin", rows, rows)
