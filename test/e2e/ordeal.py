"""Kills the fuzzer, or fails its calls, again and again, and checks that nothing is lost or left.

    ordeal.py kills COUNT SEEDS PROGRAM [ARGUMENT...]
    ordeal.py faults KIND STRIDE SEEDS PROGRAM [ARGUMENT...]

Run it in an empty folder, with afl-fuzz on PATH. `faults` needs ./inject.so.
"""

import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

OUT = Path("out/me")
PEER = Path("out/peer/queue")
SCRATCH = Path("scratch")
CAUSES = {
    "write": "No space left",
    "rename": "No space left",
    "create": "Read-only file system",
    "allocate": "memory",
}


def start(seeds, program, options, **variables):
    SCRATCH.mkdir(exist_ok=True)
    fixed = {"AFL_AUTORESUME": "1", "AFL_IMPORT_FIRST": "1", "AFL_TMPDIR": str(SCRATCH)}
    with Path("log").open("wb") as log:
        return subprocess.Popen(
            ["afl-fuzz", "-i", seeds, "-o", "out", "-M", "me", *options, "--", *program],
            env={**os.environ, **fixed, **variables},
            stdout=log,
            stderr=log,
        )


def log_text():
    return Path("log").read_text(errors="replace")


def entries():
    kinds = ("queue", "crashes", "hangs")
    return {path: path.read_bytes() for kind in kinds for path in OUT.glob(f"{kind}/id:*")}


def check_nothing_lost(before):
    now = entries()
    for path, content in now.items():
        assert content and b"HALF-WRITTEN" not in content, f"{path} is not whole"
    for path, content in before.items():
        assert path in now, f"{path} is gone"
        was_trimmed = path.parent.name == "queue" and len(now[path]) < len(content)
        assert now[path] == content or was_trimmed, f"{path} has changed"
    return now


def works_here(process):
    try:
        return process.name.isdigit() and (process / "cwd").readlink() == Path.cwd()
    except OSError:
        return False


def processes_here():
    return set(filter(works_here, Path("/proc").iterdir()))


# Whatever else comes to work in our folder descends from the fuzzer.
BYSTANDERS = processes_here()


def leftovers(fuzzer):
    segments = Path("/proc/sysvipc/shm").read_text().splitlines()
    return [
        *(processes_here() - BYSTANDERS),
        *(line for line in segments if line.split()[4] == str(fuzzer.pid)),
        *SCRATCH.iterdir(),
    ]


def check_nothing_left(fuzzer):
    deadline = time.monotonic() + 30
    while leftovers(fuzzer):
        assert time.monotonic() < deadline, f"left behind: {leftovers(fuzzer)}"
        time.sleep(0.002)


def counters():
    """Those that must never fall."""
    path = OUT / "fuzzer_stats"
    lines = path.read_text().splitlines() if path.exists() else []
    stats = {key.strip(): value for key, _, value in (line.partition(": ") for line in lines)}
    keys = ("execs_done", "round", "visits", "max_stack_bytes", "max_cmp_bytes", "nic_execs")
    return [int(stats.get(key, 0)) for key in keys]


def check_it_resumes(seeds, program, before, runs):
    fuzzer = start(seeds, program, ["-E", str(runs)])
    assert fuzzer.wait() == 0 and "damaged" not in log_text(), log_text()
    check_nothing_lost(before)
    assert not list(OUT.glob(".partial*"))
    for name in ("plot_data", "rounds.csv", "fuzzer_stats"):
        assert "HALF-WRITTEN" not in (OUT / name).read_text(), f"{name} has half a row"


def kills(count, seeds, *program):
    chance = random.Random(1)
    saved, counted, ready = {}, counters(), 0
    start_up_seconds = 0.05
    PEER.mkdir(parents=True)
    for number in range(int(count)):
        (PEER / f"id:{number:06}").write_bytes(chance.randbytes(40))
        fuzzer = start(seeds, program, ["--round", "1"])
        # A third fall in start-up, however long that has become.
        began = time.monotonic()
        if number % 3:
            while "Usable seeds" not in log_text() and fuzzer.poll() is None:
                time.sleep(0.005)
            start_up_seconds = time.monotonic() - began
        time.sleep(chance.uniform(0, 0.3 if number % 3 else start_up_seconds))
        assert fuzzer.poll() is None, log_text()
        fuzzer.kill()
        fuzzer.wait()

        ready += "Usable seeds" in log_text()
        check_nothing_left(fuzzer)
        saved = check_nothing_lost(saved)
        assert all(now >= then for now, then in zip(counters(), counted, strict=True)), (
            counters(),
            counted,
        )
        counted = counters()

    check_it_resumes(seeds, program, saved, 10 * len(saved) + 1000)
    rounds = [int(row.split(",")[0]) for row in (OUT / "rounds.csv").read_text().splitlines()[1:]]
    assert rounds == sorted(set(rounds)), "the bandit has gone back"
    print(f"{count} kills, {int(count) - ready} in start-up; {len(saved)} files kept")


def faults(kind, stride, seeds, *program):
    options = ["-s", "1", "-E", "150", "--round", "0.002"]
    PEER.mkdir(parents=True)
    (PEER / "id:000000").write_text("(7 * last)\n")
    shutil.copytree("out", "fresh")
    assert start(seeds, program, options).wait() == 0, log_text()
    shutil.copytree("out", "resumed", symlinks=True)

    injected = 0
    for scene in ("fresh", "resumed"):
        for position in range(1, sys.maxsize, int(stride)):
            shutil.rmtree("out")
            shutil.copytree(scene, "out", symlinks=True)
            Path("injected").unlink(missing_ok=True)
            before = entries()
            lasting = {"INJECT_LASTING": "1"} if position // int(stride) % 2 else {}
            orders = {"INJECT_KIND": kind, "INJECT_AT": str(position), **lasting}
            fuzzer = start(seeds, program, options, LD_PRELOAD="./inject.so", **orders)
            status = fuzzer.wait()
            if not Path("injected").exists():
                break

            injected += 1
            is_explained = status == 1 and "ABORT" in log_text() and CAUSES[kind] in log_text()
            assert status == 0 or is_explained, f"{scene} {orders}: {status}\n{log_text()}"
            check_nothing_left(fuzzer)
            check_it_resumes(seeds, program, check_nothing_lost(before), 100)
    assert injected > 0
    print(f"{injected} faults of kind {kind} survived")


if __name__ == "__main__":
    {"kills": kills, "faults": faults}[sys.argv[1]](*sys.argv[2:])
