"""How each fuzzer is started, and how its results are read. All write under FOLDER/out."""

import re
from dataclasses import dataclass
from pathlib import Path

from bench.builds import digest, program_path
from bench.commands import Command, Variables
from bench.contenders import Engine
from bench.places import AFLPP
from bench.plans import Trial

QUIET = {"AFL_NO_UI": "1", "AFL_NO_AFFINITY": "1"}
_AFLPP_ON_ANY_HOST = {"AFL_SKIP_CPUFREQ": "1", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1"}


def read_stats(out: Path) -> dict[str, str]:
    fields = (line.partition(":") for line in (out / "fuzzer_stats").read_text().splitlines())
    return {key.strip(): value.strip() for key, _, value in fields}


@dataclass(frozen=True)
class Campaign:
    trial: Trial
    folder: Path
    run_limit: int | None = None  # in place of the time limit

    @property
    def engine(self) -> Engine:
        return self.trial.contender.engine

    @property
    def out(self) -> Path:
        return self.folder / ("out/default" if self.engine is Engine.AFLPP else "out")

    @property
    def log(self) -> Path:
        return self.folder / "fuzzer.log"

    @property
    def fuzzer(self) -> Path:
        ours = self.trial.contender.variant.binaries
        return (AFLPP if self.engine is Engine.AFLPP else ours) / "afl-fuzz"

    def setup(self) -> str:
        """A digest of the fuzzer, its options and the program, to tell when a trial is stale."""
        target, contender = self.trial.target, self.trial.contender
        fuzzer = [] if self.engine is Engine.LIBFUZZER else [self.fuzzer]
        program = program_path(target, contender.variant)
        return digest(*fuzzer, *contender.options, program, *target.arguments)[:8]

    def prepare(self) -> None:
        self.folder.mkdir(parents=True)
        if self.engine is Engine.LIBFUZZER:
            (self.out / "queue").mkdir(parents=True)
            (self.out / "crashes").mkdir()

    def command(self, seconds: int, restarts: int) -> Command:
        target, contender = self.trial.target, self.trial.contender
        program = program_path(target, contender.variant)
        if self.engine is Engine.LIBFUZZER:
            return [
                program,
                f"-max_total_time={max(seconds - 1, 1)}",  # it stops once that second is over
                f"-seed={self.trial.number + 1000 * restarts}",
                f"-artifact_prefix={self.out}/crashes/",
                *("-print_final_stats=1", "-timeout=1", "-detect_leaks=0"),
                self.out / "queue",
                target.seeds,
            ]
        # With -E, a random seed would put MobFuzz on its virtual clock.
        timed = ("-V", str(seconds), "-s", str(self.trial.number))
        return [
            self.fuzzer,
            *("-i", str(target.seeds), "-o", "out"),
            *(("-E", str(self.run_limit)) if self.run_limit else timed),
            *contender.options,
            *(("-c", str(program)) if contender.cmplog else ()),
            "--",
            program,
            *(target.arguments if contender.variant.stripped_from else target.fuzzed_arguments),
        ]

    def variables(self, memory_folder: str) -> Variables:
        common = {**QUIET, **self.trial.target.variables}
        if self.engine is Engine.AFLPP:
            # MobFuzz keeps its input in memory by default, so AFL++ gets the same advantage.
            return {**common, **_AFLPP_ON_ANY_HOST, "AFL_TMPDIR": memory_folder}
        return common

    def runs(self) -> int:
        if self.engine is not Engine.LIBFUZZER:
            return int(read_stats(self.out)["execs_done"])
        return libfuzzer_runs(self.log.read_text(errors="replace"))

    def executor(self) -> str:
        return read_stats(self.out)["executor"] if self.engine is Engine.MOBFUZZ else ""

    def crashes(self) -> list[Path]:
        return [*self.out.glob("crashes/id:*"), *self.out.glob("crashes/crash-*")]


def libfuzzer_runs(log: str) -> int:
    """Adds up every start in the log. One that died without its statistics has its last line."""
    counts = r"^(?:#|stat::number_of_executed_units: *)(\d+)"
    starts = log.split("INFO: Seed:")
    return sum(
        max(map(int, re.findall(counts, start, re.MULTILINE)), default=0) for start in starts
    )
