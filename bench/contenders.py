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
    cmplog: Variant | None = None
    peers: tuple[str, ...] = ()  # those that the report compares it with

    @property
    def variants(self) -> list[Variant]:
        return [self.variant, self.cmplog] if self.cmplog else [self.variant]


CONTENDERS = {
    contender.name: contender
    for contender in (
        Contender(
            "mobfuzz",
            Engine.MOBFUZZ,
            VARIANTS["mobfuzz"],
            peers=("aflpp", "aflpp-cmplog", "libfuzzer"),
        ),
        Contender("aflpp", Engine.AFLPP, VARIANTS["aflpp"]),
        Contender("aflpp-cmplog", Engine.AFLPP, VARIANTS["aflpp"], cmplog=VARIANTS["aflpp-cmplog"]),
        Contender("libfuzzer", Engine.LIBFUZZER, VARIANTS["libfuzzer"]),
        Contender(
            "mobfuzz-fork",
            Engine.MOBFUZZ,
            VARIANTS["mobfuzz"],
            ("--executor", "fork"),
            peers=("aflpp",),
        ),
        Contender("mobfuzz-foreign", Engine.MOBFUZZ, VARIANTS["aflpp"], peers=("aflpp",)),
        Contender("mobfuzz-asan", Engine.MOBFUZZ, VARIANTS["mobfuzz-asan"], peers=("aflpp-asan",)),
        Contender("aflpp-asan", Engine.AFLPP, VARIANTS["aflpp-asan"]),
    )
}
