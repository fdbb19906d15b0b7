"""Runs other programs, in an environment that the caller's settings cannot bias."""

import fcntl
import os
import select
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
Variables = Mapping[str, str]

_FOREIGN_PREFIXES = ("AFL_", "MOBFUZZ_", "MAKE", "MFLAGS", "ASAN_", "CFLAGS", "CXXFLAGS", "LDFLAGS")


class BenchError(Exception):
    """A failure whose message is all that the user needs."""


@dataclass(frozen=True)
class Cost:
    """What a command took. The CPU time includes that of the children it waited for."""

    wall_seconds: float
    cpu_seconds: float


def environment(variables: Variables | None = None) -> dict[str, str]:
    kept = {k: v for k, v in os.environ.items() if not k.startswith(_FOREIGN_PREFIXES)}
    return {**kept, **(variables or {})}


def _missing(command: Command) -> BenchError:
    return BenchError(f"{command[0]} is missing; try `make deps bench`")


def start(
    command: Command, log: Path, variables: Variables | None = None
) -> "subprocess.Popen[bytes]":
    """Starts the command in the log's folder, with its output appended to the log."""
    with log.open("ab", buffering=0) as output:
        output.write(os.fsencode(f"$ {shlex.join(map(str, command))}\n"))
        try:
            return subprocess.Popen(
                command,
                cwd=log.parent,
                env=environment(variables),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        except FileNotFoundError as error:
            raise _missing(command) from error


def failure(what: str, log: Path) -> BenchError:
    ending = log.read_text(errors="replace").splitlines()[-15:]
    return BenchError("\n".join([f"{what}; {log} ends with:", *ending]))


def run(command: Command, log: Path, variables: Variables | None = None) -> Cost:
    """Like start, but waits for the command, which must succeed."""
    began = time.monotonic()
    process = start(command, log, variables)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise failure(f"{command[0]} ended with status {process.returncode}", log)
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime)


def ends_within(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    """Sleeps in one piece, where Popen.wait would keep waking on the core that is being timed."""
    handle = os.pidfd_open(process.pid)
    try:
        return bool(select.select([handle], [], [], max(seconds, 0))[0])
    finally:
        os.close(handle)


def output_of(command: Command, variables: Variables | None = None) -> str:
    try:
        result = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env=environment(variables),
            check=False,
        )
    except FileNotFoundError as error:
        raise _missing(command) from error
    if result.returncode != 0:
        raise BenchError(f"{command[0]} failed: {(result.stdout + result.stderr).strip()}")
    return result.stdout


def run_on(
    path: Path, command: Command, variables: Variables, seconds: int
) -> "subprocess.CompletedProcess[bytes]":
    """Runs a target in a scratch folder, with the input in place of @@ or else on stdin.

    After so many seconds it is killed, and the status is -SIGKILL.
    """
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        copy = Path(scratch) / "input"
        copy.write_bytes(path.read_bytes())
        arguments = [copy if argument == "@@" else argument for argument in command]
        try:
            with (copy if "@@" not in command else Path(os.devnull)).open("rb") as stdin:
                return subprocess.run(
                    arguments,
                    cwd=scratch,
                    env=environment(variables),
                    stdin=stdin,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    timeout=seconds,
                    check=False,
                )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(arguments, -signal.SIGKILL, b"", b"")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other benchmark processes out of the folder, which need not exist."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def write_whole(path: Path, text: str) -> None:
    """Writes a file that an interruption leaves either complete or absent."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(text)
    partial.replace(path)
