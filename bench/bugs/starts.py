"""What trials start from: a project's sample files, or a corpus on which AFL++ has stalled."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from bench import commands, sources
from bench.bugs.naming import crash_report
from bench.bugs.subjects import OWN_SAMPLES, Subject
from bench.commands import BenchError, locked, write_whole
from bench.engines import Campaign
from bench.places import CACHE
from bench.plans import Trial
from bench.samples import MAX_SAMPLE_BYTES, MAX_SAMPLES

_STALLED_GROWTH = 1.01  # of the edges, over the window
_MAX_WINDOWS = 30


def _keep_harmless(subject: Subject, paths: Iterable[Path], folder: Path) -> None:
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    for number, path in enumerate(paths):
        if crash_report(subject, 0, path) is None:
            shutil.copyfile(path, partial / f"{number:05}{path.suffix}")
        else:
            print(f"{subject.name}: leaving out {path.name}, which already crashes", flush=True)
    if not any(partial.iterdir()):
        raise BenchError(f"{subject.name} has no seed that is small and does not crash it")
    partial.rename(folder)


def samples(subject: Subject) -> Path:
    folder = CACHE / "seeds" / subject.name
    with locked(folder):
        if not folder.exists():
            package, patterns = subject.samples.package, subject.samples.patterns
            # As upstream has them: a patch may bring along the input that shows its bug.
            root = sources.tree(package, 0) if package else OWN_SAMPLES
            sizes = sorted((p.stat().st_size, p) for each in patterns for p in root.glob(each))
            small = [path for size, path in sizes if 0 < size <= MAX_SAMPLE_BYTES]
            _keep_harmless(subject, small[:MAX_SAMPLES], folder)
    return folder


def has_stalled(edges_over_time: Sequence[tuple[int, int]], window_seconds: int) -> bool:
    if not edges_over_time:
        return False
    now, edges = edges_over_time[-1]
    earlier = [count for seconds, count in edges_over_time if seconds <= now - window_seconds]
    return bool(earlier) and edges < earlier[-1] * _STALLED_GROWTH


def _edges_over_time(out: Path) -> list[tuple[int, int]]:
    """AFL++'s plot_data has the seconds first and the edges last. Its last line may be half one."""
    plot = out / "plot_data"
    lines = plot.read_text().split("\n")[1:-1] if plot.exists() else []
    return [(int(line.split(",")[0]), int(line.split(",")[-1])) for line in lines]


def _fuzz_until_stalled(campaign: Campaign, window_seconds: int) -> None:
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory_folder:
        command = campaign.command(window_seconds * _MAX_WINDOWS, 0)
        fuzzer = commands.start(command, campaign.log, campaign.variables(memory_folder))
        try:
            while not has_stalled(_edges_over_time(campaign.out), window_seconds):
                if commands.ends_within(fuzzer, 1):
                    what = f"AFL++ ended on {campaign.trial.target.name} before it had stalled"
                    raise commands.failure(what, campaign.log)
        finally:
            fuzzer.terminate()
            fuzzer.wait()


def stalled(subject: Subject, trial: Trial, window_seconds: int) -> Path:
    """The queue of one campaign of AFL++, ended once its edges grew by under 1% in the window."""
    folder = CACHE / "stalled" / f"{window_seconds}s" / subject.name
    with locked(folder):
        if not (folder / "corpus").exists():
            print(f"fuzzing {subject.name} until AFL++ stalls", flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            campaign = Campaign(trial, folder)
            campaign.prepare()
            _fuzz_until_stalled(campaign, window_seconds)
            seconds, edges = _edges_over_time(campaign.out)[-1]
            write_whole(folder / "stalled", f"after {seconds} s, at {edges} edges\n")
            print(f"{subject.name} stalled after {seconds} s, at {edges} edges", flush=True)
            _keep_harmless(subject, sorted(campaign.out.glob("queue/id:*")), folder / "corpus")
    return folder / "corpus"
