"""The fuzzers that are compared: each is an engine, its options and a variant of the target."""

from dataclasses import dataclass
from enum import Enum, auto

from bench.variants import VARIANTS, Variant


class Engine(Enum):
    MOBFUZZ = auto()
    AFLPP = auto()
    LIBFUZZER = auto()


@dataclass(frozen=True)
class Contender:
    name: str
    engine: Engine
    variant: Variant
    options: tuple[str, ...] = ()
    peers: tuple[str, ...] = ()  # those that the report compares it with
    runs_of: str | None = None  # it stops after as many runs as this one made in the same trial
    cmplog: bool = False  # the target is also given to -c
    time_factor: int = 1  # its trials are so many times as long as the others'


# With rounds this short, even a trial of 12 s goes beyond the pioneer stage of every policy.
SHORT_ROUNDS = ("--round", "1")
_ABLATIONS = {
    "default": (),
    "paper": ("--policy", "paper"),
    "uniform": ("--policy", "uniform"),
    "off": ("--policy", "off"),
    "no-nic": ("--no-nic",),
    "speed": ("--objectives", "speed"),
    "stack": ("--objectives", "stack"),
    "cmp": ("--objectives", "cmp"),
}
ABLATIONS = [f"ablation-{name}" for name in _ABLATIONS]

_TRANSLATED = ("-Q", "--translator", "built-in")

CONTENDERS = {
    contender.name: contender
    for contender in (
        Contender(
            "mobfuzz",
            Engine.MOBFUZZ,
            VARIANTS["mobfuzz"],
            peers=("aflpp", "aflpp-cmplog", "libfuzzer", "mobfuzz-plain"),
        ),
        Contender("aflpp", Engine.AFLPP, VARIANTS["aflpp"]),
        # AFL++ 4.04c solves no comparison, and says nothing, unless -c names the target itself.
        Contender("aflpp-cmplog", Engine.AFLPP, VARIANTS["aflpp-cmplog"], cmplog=True),
        Contender("libfuzzer", Engine.LIBFUZZER, VARIANTS["libfuzzer"]),
        Contender(
            "mobfuzz-fork",
            Engine.MOBFUZZ,
            VARIANTS["mobfuzz"],
            ("--executor", "fork"),
            peers=("aflpp",),
        ),
        Contender(
            "mobfuzz-binary",
            Engine.MOBFUZZ,
            VARIANTS["stripped"],
            _TRANSLATED,
            peers=("mobfuzz", "aflpp"),
        ),
        Contender(
            "mobfuzz-guarded", Engine.MOBFUZZ, VARIANTS["stripped"], (*_TRANSLATED, "--guard-heap")
        ),
        Contender("mobfuzz-foreign", Engine.MOBFUZZ, VARIANTS["aflpp"], peers=("aflpp",)),
        Contender("mobfuzz-asan", Engine.MOBFUZZ, VARIANTS["mobfuzz-asan"], peers=("aflpp-asan",)),
        Contender("aflpp-asan", Engine.AFLPP, VARIANTS["aflpp-asan"]),
        Contender(
            "mobfuzz-plain",
            Engine.MOBFUZZ,
            VARIANTS["mobfuzz"],
            ("--objectives", "speed", "--policy", "off", "--no-nic"),
        ),
        Contender(
            "mobfuzz-equal-runs",
            Engine.MOBFUZZ,
            VARIANTS["mobfuzz"],
            peers=("aflpp-cmplog",),
            runs_of="aflpp-cmplog",
        ),
        *(
            Contender(
                f"ablation-{name}", Engine.MOBFUZZ, VARIANTS["mobfuzz"], (*SHORT_ROUNDS, *options)
            )
            for name, options in _ABLATIONS.items()
        ),
    )
}
