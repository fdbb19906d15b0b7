"""Where the benchmark finds the project, and keeps what must stay out of the checkout."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HARNESSES = ROOT / "bench" / "harnesses"

_USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = Path(os.environ.get("BENCH_CACHE") or _USER_CACHE / "mobfuzz-bench").resolve()

# A copy of our compilers, so that `make` in the checkout cannot change them during a build.
TOOLCHAIN = CACHE / "toolchain"

# Where Debian puts AFL++, whose commands have the same names as ours.
AFLPP = Path(os.environ.get("BENCH_AFLPP") or "/usr/bin")

# Made by `make bench`.
BUILD = ROOT / (os.environ.get("BENCH_BUILD") or "build")
REPLAY_EXECUTOR = BUILD / "bench" / "replay" / "executor"
REPLAY_PRELOAD = BUILD / "bench" / "replay" / "preload.so"
SAMPLER_LIBRARY = BUILD / "bench" / "replay" / "sampler.so"
STEADY_PRELOAD = BUILD / "bench" / "replay" / "steady.so"
