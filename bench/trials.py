"""Runs one timed trial, noting its memory and what its queue holds as time goes by."""

import contextlib
import functools
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from bench import commands, procfs
from bench.commands import BenchError
from bench.contenders import Engine
from bench.engines import Campaign
from bench.places import ROOT
from bench.plans import Trial
from bench.results import Result, load_all

# When the queue is noted, as shares of the trial. It is noted once more after the fuzzer ends.
_CHECKPOINTS = (0.1, 0.25, 0.5)
_MEMORY_INTERVAL_SECONDS = 1.0
_OVERRUN_LIMIT_SECONDS = 60

# libFuzzer ends at its first finding, where the others go on, so it is started again after these.
# They are its statuses for a timeout, lack of memory and a crash, and death by SIGSEGV.
_LIBFUZZER_FINDINGS = (70, 71, 77, -11)


class _Watcher:
    """Links the queue's new entries into FOLDER/found/SECONDS, out of reach of later trimming."""

    def __init__(self, campaign: Campaign, seconds: int) -> None:
        self.campaign = campaign
        self.seconds = seconds
        self.began = time.monotonic()
        self.peak_memory_mib = 0.0
        self.checkpoints = [share * seconds for share in _CHECKPOINTS]
        self.known: set[str] = set()

    def elapsed(self) -> float:
        return time.monotonic() - self.began

    def note_queue(self, seconds: float) -> None:
        found = self.campaign.folder / "found" / f"{seconds:g}"
        found.mkdir(parents=True)
        for entry in self.campaign.out.glob("queue/[!.]*"):
            if entry.name not in self.known:
                with contextlib.suppress(FileNotFoundError):
                    os.link(entry, found / entry.name)
                    self.known.add(entry.name)

    def watch(self, fuzzer: "subprocess.Popen[bytes]") -> int:
        """Returns the fuzzer's exit status."""
        while self.elapsed() < self.seconds + _OVERRUN_LIMIT_SECONDS:
            to_checkpoints = (due - self.elapsed() for due in self.checkpoints)
            if commands.ends_within(fuzzer, min([_MEMORY_INTERVAL_SECONDS, *to_checkpoints])):
                return fuzzer.wait()
            self.peak_memory_mib = max(self.peak_memory_mib, procfs.family_memory_mib(fuzzer.pid))
            if self.checkpoints and self.elapsed() >= self.checkpoints[0]:
                self.note_queue(self.checkpoints.pop(0))
        fuzzer.kill()
        return fuzzer.wait()


def _reached_limit(campaign: Campaign, watcher: _Watcher) -> bool:
    if campaign.run_limit:
        return campaign.runs() >= campaign.run_limit
    return watcher.elapsed() > watcher.seconds - 1


def _fuzz(campaign: Campaign, watcher: _Watcher) -> None:
    restarts = 0
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory_folder:
        while (left := round(watcher.seconds - watcher.elapsed())) > 0:
            command = campaign.command(left, restarts)
            status = watcher.watch(
                commands.start(command, campaign.log, campaign.variables(memory_folder))
            )
            # An interrupted fuzzer also exits with 0.
            if status == 0 and _reached_limit(campaign, watcher):
                return
            if campaign.engine is not Engine.LIBFUZZER or status not in _LIBFUZZER_FINDINGS:
                raise commands.failure(
                    f"{campaign.trial.name} ended with status {status}", campaign.log
                )
            restarts += 1


@functools.cache
def _commit() -> str:
    try:
        return commands.output_of(["git", "-C", ROOT, "describe", "--always", "--dirty"]).strip()
    except BenchError:
        return "unknown"


def trial_folder(trial: Trial, results: Path) -> Path:
    return results / "trials" / trial.name


def is_done(trial: Trial, results: Path) -> bool:
    return (trial_folder(trial, results) / "result.json").exists()


def _run_limit(trial: Trial, results: Path) -> int | None:
    peer = trial.contender.runs_of
    if not peer:
        return None
    wanted = (trial.target.name, peer, trial.number)
    for result in load_all(results):
        if (result.target, result.contender, result.trial) == wanted:
            return result.runs
    raise BenchError(f"{trial.name} needs the same trial of {peer}; run the coverage plan first")


def run_trial(trial: Trial, seconds: int, results: Path) -> Result:
    campaign = Campaign(trial, trial_folder(trial, results), _run_limit(trial, results))
    shutil.rmtree(campaign.folder, ignore_errors=True)
    campaign.prepare()
    seconds *= trial.contender.time_factor
    setup = campaign.setup()
    began = time.time()
    watcher = _Watcher(campaign, seconds)
    _fuzz(campaign, watcher)
    wall_seconds = watcher.elapsed()
    for due in [*watcher.checkpoints, seconds]:
        watcher.note_queue(due)

    crash_times = {
        str(crash.relative_to(campaign.folder)): round(crash.stat().st_mtime - began, 2)
        for crash in campaign.crashes()
    }
    result = Result(
        target=trial.target.name,
        contender=trial.contender.name,
        trial=trial.number,
        seconds=seconds,
        commit=_commit(),
        core=min(os.sched_getaffinity(0)),
        executor=campaign.executor(),
        wall_seconds=round(wall_seconds, 3),
        runs=campaign.runs(),
        peak_memory_mib=round(watcher.peak_memory_mib, 1),
        crashes=len(crash_times),
        first_crash_seconds=min(crash_times.values(), default=None),
        crash_seconds=crash_times,
        setup=setup,
    )
    result.save(results)
    return result
