"""The same libFuzzer command line on clang's build of a harness and on ours.

The harnesses, corpora, dictionaries and flags are their projects' own.
"""

import contextlib
import json
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

from bench import commands, cores
from bench.builds import build, build_folder
from bench.commands import output_of
from bench.comparison import median_and_range
from bench.places import ROOT
from bench.request import Request
from bench.results import Row, publish
from bench.targets import Project, Target
from bench.variants import VARIANTS, Variant

_THEIRS, _OURS = VARIANTS["libfuzzer"], VARIANTS["mobfuzz"]
_JUDGE = Variant("libfuzzer-judge", "clang", "-O0 -fprofile-instr-generate -fcoverage-mapping")
_VARIABLES = {"MOBFUZZ_ENGINE": str(ROOT / "afl-fuzz"), "AFL_NO_AFFINITY": "1"}

_GRACE_SECONDS = 5

_COPY = 'cp -a "$SOURCE/." .'
_LIBXML2 = Project(
    "libxml2-harnesses",
    "libxml2",
    f"{_COPY} && ./configure --disable-shared --disable-maintainer-mode --without-python"
    " --disable-dependency-tracking --without-zlib --without-lzma --without-icu",
)
_PUGIXML = Project("pugixml-harnesses", "pugixml", _COPY)
_CJSON = Project("cjson-harnesses", "cjson", 'cp -a "$SOURCE" cjson')


@dataclass(frozen=True)
class Harness:
    target: Target
    seeds: str  # like the dictionary, in the build folder
    dictionary: str
    flags: tuple[str, ...] = ()

    def path(self, name: str) -> Path:
        return build_folder(self.target, _THEIRS) / name


def _libxml2(name: str, max_len: int, timeout: int) -> Harness:
    make = f"make libxml2.la && make -C fuzz {name} seed/{name}.stamp"
    return Harness(
        Target(f"libxml2-{name}", _LIBXML2, make, f"fuzz/{name}", ""),
        f"fuzz/seed/{name}",
        f"fuzz/{name}.dict",
        (f"-max_len={max_len}", f"-timeout={timeout}"),
    )


def _pugixml(name: str) -> Harness:
    """Its Makefile has no -O, which our compiler would add and clang would not."""
    make = f'make CXX="$CXX" CXXFLAGS="$CXXFLAGS" BUILD=build build/fuzz_{name}'
    return Harness(
        Target(f"pugixml-{name}", _PUGIXML, make, f"build/fuzz_{name}", ""),
        f"tests/data_fuzz_{name}",
        f"tests/fuzz_{name}.dict",
        ("-max_len=1024",),
    )


_OSS_FUZZ = (
    'export SRC="$PWD" OUT="$PWD" LIB_FUZZING_ENGINE=-fsanitize=fuzzer'
    " && cd cjson && rm -rf build && bash -eu fuzzing/ossfuzz.sh"
)

HARNESSES = {
    harness.target.name: harness
    for harness in (
        _libxml2("xml", 80_000, 20),
        _libxml2("html", 1_000_000, 10),
        _libxml2("regexp", 200, 5),
        _libxml2("schema", 80_000, 20),
        _libxml2("xpath", 10_000, 20),
        _pugixml("parse"),
        _pugixml("xpath"),
        Harness(
            Target("cjson-read", _CJSON, _OSS_FUZZ, "cjson_read_fuzzer", ""),
            "cjson/fuzzing/inputs",
            "cjson_read_fuzzer.dict",
        ),
    )
}


def _fuzz(harness: Harness, variant: Variant, trial: int, seconds: int, folder: Path) -> None:
    """A fuzzer that ends on a finding is started again on its corpus, for the time that is left."""
    partial = folder / "partial"
    shutil.rmtree(folder, ignore_errors=True)
    partial.mkdir(parents=True)
    program = build(harness.target, variant)
    flags = [f"-dict={harness.path(harness.dictionary)}", *harness.flags]
    deadline = time.monotonic() + seconds
    seed = trial
    while time.monotonic() < deadline:
        command: commands.Command = [program, *flags, f"-seed={seed}", partial]
        process = commands.start(
            [*command, harness.path(harness.seeds)], folder / "log", _VARIABLES
        )
        has_ended = commands.ends_within(process, deadline - time.monotonic())
        process.terminate()
        # libFuzzer's handler of that signal can deadlock.
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
        process.kill()
        process.wait()
        if has_ended and not any(folder.glob("*-*")):
            raise commands.failure(f"{program} ended without a finding", folder / "log")
        seed += 1000
    partial.rename(folder / "corpus")


def _branches(harness: Harness, *corpora: Path) -> int:
    program = build(harness.target, _JUDGE)
    with tempfile.TemporaryDirectory() as scratch:
        raw, merged = Path(scratch) / "raw", Path(scratch) / "merged"
        replay = [*harness.flags, "-timeout=0", "-detect_leaks=0", "-runs=0"]
        commands.run(
            [
                "prlimit",
                "--stack=1073741824",
                program,
                *replay,
                *corpora,
                harness.path(harness.seeds),
            ],
            Path(scratch) / "log",
            {"LLVM_PROFILE_FILE": str(raw), "ASAN_OPTIONS": "detect_leaks=0"},
        )
        output_of(["llvm-profdata", "merge", "-sparse", "-o", merged, raw])
        export = ["llvm-cov", "export", "-summary-only", "-num-threads=1"]
        summary = json.loads(output_of([*export, f"-instr-profile={merged}", program]))
    return int(summary["data"][0]["totals"]["branches"]["covered"])


def _folder(request: Request, harness: Harness, variant: Variant, trial: int) -> Path:
    return request.results / "libfuzzer" / harness.target.name / f"{variant.name}-{trial}"


def _run_trials(harnesses: list[Harness], request: Request) -> None:
    """Side by side, swapping cores from one trial to the next."""
    hands: list[list[tuple[Harness, Variant, int]]] = [[] for _ in request.cores]
    for trial in range(1, request.trials + 1):
        for harness in harnesses:
            for place, variant in enumerate((_THEIRS, _OURS)):
                is_done = (_folder(request, harness, variant, trial) / "corpus").exists()
                if request.again or not is_done:
                    hands[(place + trial) % len(hands)].append((harness, variant, trial))
    print(f"{sum(map(len, hands))} trials to run", flush=True)
    cores.work_through(
        hands, request.cores, lambda job: _fuzz(*job, request.seconds, _folder(request, *job))
    )


def _judge(harness: Harness, request: Request) -> list[Row]:
    start = _branches(harness)
    return [
        {
            "harness": harness.target.name,
            "fuzzer": variant.name,
            "trial": trial,
            "seed_branches": start,
            "new_branches": _branches(harness, _folder(request, harness, variant, trial) / "corpus")
            - start,
        }
        for variant in (_OURS, _THEIRS)
        for trial in range(1, request.trials + 1)
    ]


def _compare(trials: list[Row]) -> tuple[Row, float]:
    ours, theirs = (
        [int(str(row["new_branches"])) for row in trials if row["fuzzer"] == variant.name]
        for variant in (_OURS, _THEIRS)
    )
    ratio = max(median(ours), 1) / max(median(theirs), 1)
    row = {
        "Harness": trials[0]["harness"],
        "Branches of the seeds": trials[0]["seed_branches"],
        "New with MobFuzz": median_and_range(ours),
        "With libFuzzer": median_and_range(theirs),
        "Ratio": f"{ratio:.2f}",
    }
    return row, ratio


def _report(harnesses: list[Harness], request: Request) -> None:
    judged = [_judge(harness, request) for harness in harnesses]
    rows, ratios = zip(*map(_compare, judged), strict=True)
    mean = {"Harness": "Geometric mean", "Ratio": f"{geometric_mean(ratios):.2f}"}
    raw = [row for trials in judged for row in trials]
    publish(request.results, "libfuzzer", raw, [*rows, dict.fromkeys(rows[0], "") | mean])


def libfuzzer(request: Request) -> None:
    """Compare new branches with libFuzzer's, on projects' own harnesses and corpora."""
    harnesses = [HARNESSES[name] for name in request.target_names or HARNESSES]
    builds = [(each.target, variant) for each in harnesses for variant in (_THEIRS, _OURS, _JUDGE)]
    cores.share_out(builds, request.cores, lambda job: build(*job))
    _run_trials(harnesses, request)
    if request.judge:
        _report(harnesses, request)
