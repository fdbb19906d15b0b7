"""Finds which programs run under reset by default, whether they agree with fork, and how fast."""

import os
import shutil
from itertools import product
from math import ceil
from pathlib import Path

from bench.builds import build
from bench.checks import compare_with_fork
from bench.commands import BenchError, Command, run
from bench.places import REPLAY_EXECUTOR, ROOT
from bench.request import Request
from bench.results import Row, publish
from bench.surveyed import SURVEYED
from bench.targets import Target
from bench.variants import VARIANTS

_FUZZ_RUNS = 3000
_FUZZ_MOST_SECONDS = 5
_REPLAY_SECONDS = 0.3

# A campaign's inputs go to the target in batches, which a short queue would not fill.
_REPLAY_LEAST_INPUTS = 64


def _fuzz(program: Path, target: Target, folder: Path) -> dict[str, str]:
    """Returns the statistics of a short campaign with the default executor."""
    limits = ["-E", str(_FUZZ_RUNS), "-V", str(_FUZZ_MOST_SECONDS)]
    options = ["-i", str(target.seeds), "-o", "out", *limits]
    command: Command = [ROOT / "afl-fuzz", *options, "--", program, *target.arguments]
    run(command, folder / "fuzz.log", {"AFL_NO_UI": "1", "AFL_NO_AFFINITY": "1"})
    lines = (folder / "out" / "fuzzer_stats").read_text().splitlines()
    return {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}


def _microseconds(executor: str, program: Path, target: Target, corpus: Path) -> float:
    log = corpus.with_name(f"{executor}.log")
    run([REPLAY_EXECUTOR, executor, corpus, str(_REPLAY_SECONDS), program, *target.arguments], log)
    return float(log.read_text().split()[-1])


def _pad(corpus: Path) -> None:
    entries = list(corpus.iterdir())
    for copy, entry in product(range(1, ceil(_REPLAY_LEAST_INPUTS / len(entries))), entries):
        shutil.copy(entry, f"{entry}.{copy}")


def _survey(target: Target, trait: str, folder: Path) -> Row:
    program = build(target, VARIANTS["mobfuzz"])
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    stats = _fuzz(program, target, folder)
    corpus = folder / "corpus"
    shutil.copytree(folder / "out" / "queue", corpus, ignore=shutil.ignore_patterns(".*"))
    entries, varying, differing = compare_with_fork(program, target, corpus)
    _pad(corpus)
    reset, fork = (_microseconds(name, program, target, corpus) for name in ("reset", "fork"))
    return {
        "Program": target.name,
        "Trait": trait,
        "Executor": stats["executor"],
        "Entries": entries,
        "Differ as two forks do": varying,
        "Only reset differs": len(differing),
        "Times fork's speed": f"{fork / reset:.1f}",
        "Reason": stats.get("executor_reason", ""),
    }


def survey(request: Request) -> None:
    """Try reset on varied programs: is it chosen, does it agree with fork, is it faster?"""
    names = request.target_names or list(SURVEYED)
    for name in names:
        build(SURVEYED[name][0], VARIANTS["mobfuzz"])
    os.sched_setaffinity(0, request.cores[:1])
    rows = [_survey(*SURVEYED[name], request.results / "survey" / name) for name in names]
    publish(request.results, "survey", rows, rows)
    wrong = [str(row["Program"]) for row in rows if row["Only reset differs"]]
    if wrong:
        raise BenchError(f"reset differs from fork in {', '.join(wrong)}")
