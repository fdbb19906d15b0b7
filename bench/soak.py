"""Whether anything builds up over a long campaign."""

import shutil
import signal
import time
from pathlib import Path

from bench import commands, procfs
from bench.builds import build
from bench.engines import QUIET, read_stats
from bench.places import ROOT
from bench.request import Request
from bench.results import Row, publish, write_csv
from bench.variants import VARIANTS

_SAMPLES = 120
_SHOWN_PARTS = 6

Sample = dict[str, float]


def _sample(pid: int, out: Path, started: float) -> Sample:
    """Waits for new statistics, so that their count of runs is as fresh as the CPU time."""
    seen = (out / "fuzzer_stats").stat().st_mtime_ns
    while (out / "fuzzer_stats").stat().st_mtime_ns == seen and procfs.own_memory_mib(pid):
        time.sleep(0.02)
    stats = read_stats(out)
    family = procfs.family(pid)
    return {
        "seconds": round(time.monotonic() - started),
        "runs": int(stats["execs_done"]),
        "queue": int(stats["paths_total"]),
        "own_cpu_seconds": procfs.own_cpu_seconds(pid),
        "own_mib": round(procfs.own_memory_mib(pid), 1),
        "family_mib": round(procfs.family_memory_mib(pid), 1),
        "own_descriptors": procfs.descriptor_count(pid),
        "family_descriptors": sum(map(procfs.descriptor_count, family)),
        "processes": len(family),
    }


def _describe(earlier: Sample, later: Sample) -> Row:
    runs = later["runs"] - earlier["runs"]
    cpu_seconds = later["own_cpu_seconds"] - earlier["own_cpu_seconds"]
    return {
        "Minutes": f"{later['seconds'] / 60:.0f}",
        "Runs": f"{later['runs']:,}",
        "Queue": f"{later['queue']:,}",
        "Own CPU µs per run": f"{1e6 * cpu_seconds / max(runs, 1):.2f}",
        "Own MiB": later["own_mib"],
        "MiB with the target": later["family_mib"],
        "Own descriptors": later["own_descriptors"],
        "Processes": later["processes"],
    }


def soak(request: Request) -> None:
    """Follow the memory, descriptors and own CPU time of one campaign of --seconds."""
    target = request.targets("xmllint")[0]
    program = build(target, VARIANTS["mobfuzz"])
    folder = request.results / "soak"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    out, log = folder / "out", folder / "fuzzer.log"
    options = ["-i", str(target.seeds), "-o", str(out), "--", str(program)]
    fuzzer = commands.start([ROOT / "afl-fuzz", *options, *target.fuzzed_arguments], log, QUIET)

    started = time.monotonic()
    samples: list[Sample] = []
    try:
        for number in range(1, _SAMPLES + 1):
            due = started + request.seconds * number / _SAMPLES
            if commands.ends_within(fuzzer, due - time.monotonic()):
                raise commands.failure("the fuzzer ended early", log)
            if (
                out / "fuzzer_stats"
            ).exists() and time.monotonic() < due + 1 + request.seconds / _SAMPLES:
                samples.append(_sample(fuzzer.pid, out, started))
                write_csv(request.results / "soak.csv", samples)
    finally:
        fuzzer.send_signal(signal.SIGINT)
        fuzzer.wait()

    ends = [
        samples[max(len(samples) * part // _SHOWN_PARTS - 1, 0)] for part in range(_SHOWN_PARTS + 1)
    ]
    publish(request.results, "soak", samples, list(map(_describe, ends, ends[1:])))
