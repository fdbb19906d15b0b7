"""A folder of results. A trial counts as done once its result.json is there."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bench.commands import write_whole

Row = Mapping[str, object]


@dataclass
class Result:
    target: str
    contender: str
    trial: int
    seconds: int  # as asked for
    commit: str
    core: int
    executor: str
    wall_seconds: float
    runs: int
    peak_memory_mib: float
    crashes: int
    first_crash_seconds: float | None
    branches_over_time: list[tuple[float, int]] = field(default_factory=list)  # by the judge
    crash_seconds: dict[str, float] = field(default_factory=dict)  # by path in the trial's folder
    setup: str = ""

    @property
    def runs_per_second(self) -> float:
        return self.runs / self.wall_seconds

    @property
    def branches(self) -> int | None:
        return self.branches_over_time[-1][1] if self.branches_over_time else None

    def folder(self, results: Path) -> Path:
        return results / "trials" / self.target / self.contender / str(self.trial)

    def save(self, results: Path) -> None:
        write_whole(self.folder(results) / "result.json", json.dumps(asdict(self)))


# The trials of each target and contender.
Groups = Mapping[tuple[str, str], Sequence[Result]]


def load_all(results: Path) -> list[Result]:
    paths = sorted(results.glob("trials/*/*/*/result.json"))
    return [Result(**json.loads(path.read_text())) for path in paths]


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]) if rows else [])
        writer.writeheader()
        writer.writerows(rows)


def markdown_table(rows: Sequence[Row]) -> str:
    def line(cells: Iterable[object]) -> str:
        return "| " + " | ".join(map(str, cells)) + " |\n"

    if not rows:
        return "Nothing was measured.\n"
    return line(rows[0]) + line("---" for _ in rows[0]) + "".join(line(r.values()) for r in rows)


def publish(results: Path, name: str, raw: Sequence[Row], summary: Sequence[Row]) -> None:
    """Writes NAME.csv and NAME.md, and prints the table."""
    results.mkdir(parents=True, exist_ok=True)
    write_csv(results / f"{name}.csv", raw)
    (results / f"{name}.md").write_text(markdown_table(summary))
    print(f"\n{markdown_table(summary)}\nRaw figures: {results / name}.csv")
