"""What the user asked for on the command line."""

from dataclasses import dataclass
from pathlib import Path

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
    again: bool
    judge: bool
    # Only for `bugs`.
    added: list[str]
    half: str | None
    stalled: int | None
    longer: int | None
    build_only: bool
    report_only: bool

    def targets(self, *defaults: str) -> list[Target]:
        return [TARGETS[name] for name in self.target_names or defaults]
