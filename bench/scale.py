"""Whether the fuzzer's own cost for each run grows with its queue."""

import random
import signal
import tempfile
from pathlib import Path
from statistics import median

from bench import commands, cores, procfs
from bench.builds import build
from bench.comparison import median_and_range
from bench.engines import QUIET, read_stats
from bench.places import ROOT
from bench.request import Request
from bench.results import Row, publish
from bench.targets import TARGETS
from bench.variants import VARIANTS

_QUEUE_SIZES = (10_000, 100_000)
_SEED_BYTES = 16
_POLL_SECONDS = 0.01


def _write_seeds(folder: Path, count: int) -> None:
    folder.mkdir()
    chance = random.Random(1)
    for number in range(count):
        (folder / str(number)).write_bytes(chance.randbytes(_SEED_BYTES))


def _measure(program: Path, seeds: Path, seconds: int) -> dict[str, float]:
    """Counts from the first fuzzer_stats, which appears once every seed has been run."""
    with tempfile.TemporaryDirectory(dir=seeds.parent) as scratch:
        out, log = Path(scratch) / "out", Path(scratch) / "fuzzer.log"
        fuzzer = commands.start([ROOT / "afl-fuzz", "-i", seeds, "-o", out, program], log, QUIET)
        try:
            while not (out / "fuzzer_stats").exists():
                if commands.ends_within(fuzzer, _POLL_SECONDS):
                    raise commands.failure("the fuzzer did not start", log)
            runs_before = int(read_stats(out)["execs_done"])
            cpu_before = procfs.own_cpu_seconds(fuzzer.pid)
            if commands.ends_within(fuzzer, seconds):
                raise commands.failure("the fuzzer ended early", log)
            cpu_seconds = procfs.own_cpu_seconds(fuzzer.pid) - cpu_before
            peak_mib = procfs.own_peak_memory_mib(fuzzer.pid)
        finally:
            fuzzer.send_signal(signal.SIGINT)
            fuzzer.wait()
        stats = read_stats(out)
    return {
        "entries_at_end": int(stats["paths_total"]),
        "start_cpu_seconds": cpu_before,
        "own_ns_per_run": round(cpu_seconds * 1e9 / (int(stats["execs_done"]) - runs_before), 1),
        "peak_mib": round(peak_mib, 1),
    }


def scale(request: Request) -> None:
    """Measure the fuzzer's own CPU time and memory with 10,000 and 100,000 queue entries."""
    program = build(TARGETS["scatter"], VARIANTS["mobfuzz"])
    samples: dict[int, list[dict[str, float]]] = {size: [] for size in _QUEUE_SIZES}
    # In memory, where a slow disk would take minutes over so many small files.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        for size in _QUEUE_SIZES:
            _write_seeds(Path(scratch) / str(size), size)

        def measure(size: int) -> None:
            samples[size].append(_measure(program, Path(scratch) / str(size), request.seconds))

        jobs = _QUEUE_SIZES * request.trials
        cores.work_through([jobs, *([] for _ in request.cores[1:])], request.cores, measure)

    def column(size: int, key: str) -> list[float]:
        return [sample[key] for sample in samples[size]]

    smallest = median(column(_QUEUE_SIZES[0], "own_ns_per_run"))
    summary: list[Row] = [
        {
            "Seeds": f"{size:,}",
            "Entries at the end": median_and_range(column(size, "entries_at_end")),
            "Own CPU s to start": median_and_range(column(size, "start_cpu_seconds")),
            "Own CPU ns per run": median_and_range(column(size, "own_ns_per_run")),
            "Against the first": f"{median(column(size, 'own_ns_per_run')) / smallest:.2f}",
            "Own peak MiB": median_and_range(column(size, "peak_mib")),
        }
        for size in _QUEUE_SIZES
    ]
    raw: list[Row] = [{"seeds": size, **one} for size, many in samples.items() for one in many]
    publish(request.results, "scale", raw, summary)
