"""Builds the programs with known bugs, runs the trials, names their crashes and reports."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from bench import contest, cores, plans
from bench.bugs import ablation, aiming, starts
from bench.bugs.naming import known_patches
from bench.bugs.report import write_report
from bench.bugs.subjects import SUBJECTS, Subject
from bench.builds import build
from bench.commands import BenchError
from bench.contenders import CONTENDERS, Contender, Engine
from bench.engines import Campaign
from bench.judge import JUDGE
from bench.plans import Trial
from bench.request import Request
from bench.results import load_all
from bench.targets import Target
from bench.variants import VARIANTS

SANITIZED = {
    name: replace(CONTENDERS[name], variant=VARIANTS[f"{CONTENDERS[name].variant.name}-asan"])
    for name in ("mobfuzz", "mobfuzz-plain", "aflpp", "aflpp-cmplog")
}

# These run only when they are named.
BUG_CONTENDERS = SANITIZED | {
    name: CONTENDERS[name] for name in ("mobfuzz-binary", "mobfuzz-guarded")
}


def added_contender(text: str) -> Contender:
    """Reads `NAME[@FOLDER] OPTION...`."""
    first, *options = shlex.split(text) or [""]
    name, _, folder = first.partition("@")
    if not re.fullmatch(r"\w[\w.+-]*", name) or name in BUG_CONTENDERS or name.startswith("aflpp"):
        raise BenchError(f"--add {text!r} must start with a new name, as in 'no-nic --no-nic'")
    variant = SANITIZED["mobfuzz"].variant
    if folder:
        variant = variant.taken_from(Path(folder).expanduser().resolve())
    if not (variant.binaries / "afl-fuzz").exists():
        raise BenchError(f"{variant.binaries} has no afl-fuzz; run `make` there")
    return Contender(name, Engine.MOBFUZZ, variant, tuple(options))


def _contenders(request: Request) -> list[Contender]:
    names = request.contender_names or ([] if request.added else list(SANITIZED))
    chosen = [*(BUG_CONTENDERS[name] for name in names), *map(added_contender, request.added)]
    if len({each.name for each in chosen}) < len(chosen):
        raise BenchError("two contenders of --add have the same name")
    if request.longer:
        peers = [each for each in chosen if each.engine is Engine.AFLPP]
        if not peers:
            raise BenchError("--longer lengthens AFL++'s trials; name it in --contenders")
        factor = request.longer
        chosen += [replace(p, name=f"{p.name}-{factor}x", time_factor=factor) for p in peers]
    return chosen


def _subjects(request: Request) -> list[Subject]:
    named = (SUBJECTS[name] for name in request.target_names or SUBJECTS)
    subjects = [each for each in named if request.half in (None, each.half)]
    if not subjects:
        raise BenchError(f"none of those programs is in the {request.half} half")
    return subjects


def _prepare(subject: Subject, contenders: Sequence[Contender], request: Request) -> Target:
    """Returns the target with its seeds."""
    if len(known_patches(subject)) != len(subject.known):
        raise BenchError(f"{subject.package} lacks patches of {subject.known}; use Debian 12's")
    # The judge's build is first, as only one without a sanitizer can share configure's answers.
    for variant in [JUDGE, *(each.variant for each in contenders)]:
        build(subject.target, variant)
    target = replace(subject.target, corpus=starts.samples(subject))
    if not request.stalled:
        return target
    peer = SANITIZED["aflpp-cmplog"]
    build(target, peer.variant)
    return replace(target, corpus=starts.stalled(subject, Trial(target, peer, 0), request.stalled))


def _claim_results(request: Request) -> None:
    terms = f"bugs: seconds {request.seconds}, stalled {request.stalled}\n"
    path = request.results / "terms"
    if path.read_text() != terms if path.exists() else load_all(request.results):
        raise BenchError(f"{request.results} holds another kind of trial; choose another --out")
    request.results.mkdir(parents=True, exist_ok=True)
    path.write_text(terms)


def _warn_of_stale(pairs: Sequence[tuple[Target, Contender]], request: Request) -> None:
    setups = {(t.name, c.name): Campaign(Trial(t, c, 1), Path()).setup() for t, c in pairs}
    stale = Counter(
        result.contender
        for result in load_all(request.results)
        if setups.get((result.target, result.contender), result.setup) != result.setup
    )
    for name, count in stale.items():
        print(f"warning: {count} trials of {name} had other binaries or options; see --again")


def _warn_of_idle(targets: Mapping[str, Target], request: Request) -> None:
    """A program that refuses every input would otherwise pass for one with hard bugs."""
    for result in load_all(request.results):
        if target := targets.get(result.target):
            folder = result.folder(request.results)
            if len(list(folder.glob("found/*/*"))) <= len(list(target.seeds.iterdir())):
                print(f"warning: {folder} added nothing to its seeds; does the program read them?")


def _prepare_all(
    subjects: Sequence[Subject], contenders: Sequence[Contender], request: Request
) -> dict[str, Target]:
    _claim_results(request)
    targets: dict[str, Target] = {}

    def prepare(subject: Subject) -> None:
        targets[subject.name] = _prepare(subject, contenders, request)

    cores.share_out(subjects, request.cores, prepare)
    return targets


def ablate(request: Request) -> None:
    """Estimate what each part of the search adds to bugs and branches, from random mixtures."""
    subjects, default = _subjects(request), SANITIZED["mobfuzz"]
    targets = _prepare_all(subjects, [default], request)
    if request.build_only:
        return
    pairs = [(targets[each.name], default) for each in subjects]
    dealt = plans.deal(pairs, request.trials, len(request.cores))
    hands = [[ablation.mixed(trial) for trial in hand] for hand in dealt]
    failures = [] if request.report_only else contest.run_hands(hands, request)
    if request.judge:
        contest.judge_trials(targets, request)
    ablation.write_report(subjects, request)
    contest.refuse(failures)


def aim(request: Request) -> None:
    """Time each known bug with --aim at the lines that its patch changes, and without."""
    subjects = _subjects(request)
    bases = [*map(added_contender, request.added)] or [SANITIZED["mobfuzz"]]
    targets = _prepare_all(subjects, bases, request)
    if request.build_only:
        return
    pairs = [
        (targets[subject.name], contender)
        for subject, base in product(subjects, bases)
        for contender in (base, *aiming.aimed(subject, base, request.results))
    ]
    failures = [] if request.report_only else contest.run_trials(pairs, request)
    aiming.write_report(subjects, bases, request)
    _warn_of_stale(pairs, request)
    contest.refuse(failures)


def bugs(request: Request) -> None:
    """Count known bugs in programs without their fixes: build, run, name the crashes and report."""
    subjects, contenders = _subjects(request), _contenders(request)
    targets = _prepare_all(subjects, contenders, request)
    if request.build_only:
        return
    pairs = list(product((targets[each.name] for each in subjects), contenders))
    failures = [] if request.report_only else contest.run_trials(pairs, request)
    if request.judge:
        contest.judge_trials(targets, request)
    write_report(subjects, request)
    _warn_of_stale(pairs, request)
    if not request.stalled:
        _warn_of_idle(targets, request)
    contest.refuse(failures)
