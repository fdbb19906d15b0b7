"""Compares afl-triage's groups with the patches that fix the crashes of stored trials."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import cores
from bench.bugs.naming import Kind, name_crash
from bench.bugs.subjects import HALVES, SUBJECTS, Subject
from bench.builds import digest, program_path
from bench.commands import BenchError, output_of
from bench.places import ROOT
from bench.request import Request
from bench.results import Result, Row, load_all, publish
from bench.variants import VARIANTS


@dataclass(frozen=True)
class Crash:
    subject: Subject
    path: Path
    patch: str
    group: str  # empty if it did not crash in the triage


def _distinct_inputs(subject: Subject, trials: Sequence[Result], results: Path) -> list[Path]:
    own = (trial for trial in trials if trial.target == subject.name)
    paths = (trial.folder(results) / path for trial in own for path in trial.crash_seconds)
    return list({digest(path): path for path in paths}.values())


def _triage(subject: Subject, paths: Sequence[Path]) -> Mapping[Path, str]:
    """Returns the id of each file's bug, in the build that the trials fuzzed."""
    target = subject.target
    program = program_path(target, VARIANTS["mobfuzz-asan"])
    with tempfile.TemporaryDirectory() as out:
        links = {Path(out, "crashes", f"id:{i:06}"): path for i, path in enumerate(paths)}
        Path(out, "crashes").mkdir()
        for link, path in links.items():
            link.symlink_to(path)
        triage = [str(ROOT / "afl-triage"), "--json", "--minimise=0", out]
        answer = output_of([*triage, "--", program, *target.arguments], target.variables)
    bugs = json.loads(answer)["bugs"]
    return {links[Path(file)]: bug["id"] for bug in bugs for file in bug["files"]}


def _crashes(subject: Subject, trials: Sequence[Result], results: Path) -> list[Crash]:
    names = {path: name_crash(subject, path) for path in _distinct_inputs(subject, trials, results)}
    patches = {path: bug.name for path, bug in names.items() if bug.kind is Kind.KNOWN}
    groups = _triage(subject, list(patches)) if patches else {}
    return [Crash(subject, path, patch, groups.get(path, "")) for path, patch in patches.items()]


def _summary(name: str, crashes: Sequence[Crash]) -> Row:
    """Each program is triaged by itself, so a patch counts once for each that it was found in."""
    patches_of: dict[tuple[str, str], set[str]] = defaultdict(set)
    for crash in crashes:
        if crash.group:
            patches_of[crash.subject.name, crash.group].add(crash.patch)
    bugs = {(program, patch) for (program, _), patches in patches_of.items() for patch in patches}
    parts = sum(map(len, patches_of.values()))
    return {
        "Programs": name,
        "Crashes": len(crashes),
        "Not repeated": sum(not crash.group for crash in crashes),
        "Bugs": len(bugs),
        "Groups": len(patches_of),
        "Groups for a bug": f"{parts / len(bugs):.2f}" if bugs else "-",
        "Groups that merge bugs": sum(len(patches) > 1 for patches in patches_of.values()),
    }


def grouping(request: Request) -> None:
    """Triage the crashes of stored `bugs` trials, and compare the groups with the fixes."""
    named = (SUBJECTS[name] for name in request.target_names or SUBJECTS)
    subjects = [each for each in named if request.half in (None, each.half)]
    trials = load_all(request.results)
    found: dict[str, list[Crash]] = {}

    def measure(subject: Subject) -> None:
        found[subject.name] = _crashes(subject, trials, request.results)

    cores.share_out(subjects, request.cores, measure)
    crashes = [crash for subject in subjects for crash in found[subject.name]]
    if not crashes:
        raise BenchError(f"{request.results} holds no crash of a known bug; run `bugs` first")
    summary = [_summary(each.name, found[each.name]) for each in subjects if found[each.name]]
    for half in HALVES:
        if own := [crash for crash in crashes if crash.subject.half == half]:
            summary.append(_summary(f"{half} half", own))
    raw = [
        {"program": each.subject.name, "patch": each.patch, "group": each.group, "file": each.path}
        for each in crashes
    ]
    publish(request.results, "grouping", raw, summary)
