"""The ways in which a target is compiled."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.commands import Variables
from bench.places import AFLPP, HARNESSES, ROOT, TOOLCHAIN


@dataclass(frozen=True)
class Variant:
    name: str
    cc: str
    flags: str = "-O2 -g"
    variables: Variables = field(default_factory=dict)
    harness_main: str = "-fsanitize=fuzzer"  # what gives a harness its main()
    binaries: Path = ROOT  # where our compilers and fuzzer come from
    stripped_from: str | None = None  # it is that variant's program, without its symbols

    @property
    def cxx(self) -> str:
        return f"{self.cc}++"

    @property
    def is_ours(self) -> bool:
        return Path(self.cc).is_relative_to(TOOLCHAIN)

    @property
    def is_sanitized(self) -> bool:
        return "AFL_USE_ASAN" in self.variables or "-fsanitize=address" in self.flags

    def taken_from(self, binaries: Path) -> "Variant":
        """Our variant, as another build of MobFuzz compiles it."""
        if binaries == self.binaries:
            return self
        key = hashlib.sha256(bytes(binaries)).hexdigest()[:8]
        cc = TOOLCHAIN / key / Path(self.cc).name
        return replace(self, name=f"{self.name}-{key}", cc=str(cc), binaries=binaries)


_OURS = str(TOOLCHAIN / "afl-clang-fast")
_THEIRS = str(AFLPP / "afl-clang-fast")
_FILE_MAIN = str(HARNESSES / "file_main.c")

# Relocated counters can live in the profile file itself, so that a run need not write them out.
_COVERAGE = "-O0 -fprofile-instr-generate -fcoverage-mapping -mllvm -runtime-counter-relocation"

VARIANTS = {
    variant.name: variant
    for variant in (
        Variant("aflpp", _THEIRS),
        Variant("judge", "clang", _COVERAGE, harness_main=_FILE_MAIN),
        Variant("libfuzzer", "clang", "-O2 -g -fsanitize=fuzzer-no-link"),
        Variant("mobfuzz", _OURS),
        Variant("plain", "clang", harness_main=_FILE_MAIN),
        Variant("stripped", "clang", stripped_from="plain"),
        Variant("mobfuzz-edges", _OURS, variables={"MOBFUZZ_COUNTERS": "none"}),
        Variant("mobfuzz-asan", _OURS, variables={"AFL_USE_ASAN": "1"}),
        Variant("aflpp-asan", _THEIRS, variables={"AFL_USE_ASAN": "1"}),
        Variant("aflpp-cmplog", _THEIRS, variables={"AFL_LLVM_CMPLOG": "1"}),
        Variant(
            "aflpp-cmplog-asan", _THEIRS, variables={"AFL_LLVM_CMPLOG": "1", "AFL_USE_ASAN": "1"}
        ),
        Variant("plain-asan", "clang", "-O2 -g -fsanitize=address", harness_main=_FILE_MAIN),
    )
}
