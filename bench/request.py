"""What the user asked for on the command line."""

from dataclasses import dataclass
from pathlib import Path

from bench.samples import from_samples
from bench.targets import TARGETS, Target


@dataclass(frozen=True)
class Request:
    plan: str
    target_names: list[str]
    contender_names: list[str]
    trials: int
    seconds: int
    cores: list[int]
    results: Path
    corpus: Path | None
    samples: bool
    again: bool
    judge: bool
    # Only for `bugs`.
    added: list[str]
    half: str | None
    stalled: int | None
    longer: int | None
    build_only: bool
    report_only: bool

    def target(self, name: str) -> Target:
        return from_samples(TARGETS[name]) if self.samples else TARGETS[name]

    def targets(self, *defaults: str) -> list[Target]:
        return [self.target(name) for name in self.target_names or defaults]
