"""Scores every contender's queue alike: branches taken in a separate llvm-cov build."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path

from bench.builds import program_path
from bench.commands import Variables, output_of, run_on
from bench.places import REPLAY_PRELOAD
from bench.results import Result
from bench.targets import Target
from bench.variants import VARIANTS

JUDGE = VARIANTS["judge"]
_TIMEOUT_SECONDS = 2


def replay_bare(
    program: Path, target: Target, inputs: Iterable[Path], variables: Variables | None = None
) -> str:
    """Runs the inputs under bench/replay/preload.c, and returns what that prints."""
    with tempfile.NamedTemporaryFile("w") as listing:
        listing.writelines(f"{path}\n" for path in inputs)
        listing.flush()
        preload = {
            "LD_PRELOAD": str(REPLAY_PRELOAD),
            "LD_BIND_NOW": "1",
            "REPLAY_LIST": listing.name,
        }
        return output_of([program, *target.arguments], {**preload, **(variables or {})})


def _replay(program: Path, target: Target, inputs: Iterable[Path], profile: Variables) -> None:
    variables = {**target.variables, **profile}
    if target.arguments[-1:] == ("@@",):
        replay_bare(program, target, inputs, variables)
        return
    for path in inputs:
        run_on(path, [program, *target.arguments], variables, _TIMEOUT_SECONDS)


def branches_taken(program: Path, profiles: Path) -> int:
    merged = profiles / "merged"
    output_of(["llvm-profdata", "merge", "-sparse", "-o", merged, *profiles.glob("*.profraw")])
    export = ["llvm-cov", "export", "-summary-only", "-num-threads=1", f"-instr-profile={merged}"]
    summary = json.loads(output_of([*export, "-ignore-filename-regex=/bench/harnesses/", program]))
    return int(summary["data"][0]["totals"]["branches"]["covered"])


def judge(result: Result, target: Target, results: Path) -> None:
    """Adds the branches at each checkpoint to the saved result. Time 0 stands for the seeds."""
    program = program_path(target, JUDGE)
    found = {float(folder.name): folder for folder in result.folder(results).glob("found/*")}
    curve = []
    with tempfile.TemporaryDirectory(dir="/dev/shm") as profiles:
        for seconds, folder in [(0.0, target.seeds), *sorted(found.items())]:
            # With %c the counters are the file's own pages, which all the forks add to.
            # Without %m, each new process would start them from zero.
            profile = {"LLVM_PROFILE_FILE": f"{profiles}/{seconds}-%m%c.profraw"}
            _replay(program, target, folder.iterdir(), profile)
            curve.append((seconds, branches_taken(program, Path(profiles))))
    result.branches_over_time = curve
    result.save(results)
