"""Which contenders run on which targets, and on which core each trial runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from bench.contenders import ABLATIONS, CONTENDERS, Contender, Engine
from bench.targets import PROGRAMS, TARGETS, Target

_LIBRARIES = ["cjson", "libpng", "stb_image"]
_ENGINES = ["mobfuzz", "aflpp", "libfuzzer"]

# Each pair of a target and a contender runs once, however many comparisons use it.
PLANS: dict[str, list[tuple[str, str]]] = {
    "speed": [
        *product(PROGRAMS, ["mobfuzz", "aflpp"]),
        *product([*_LIBRARIES, "empty"], _ENGINES),
        *product(["readelf", "tiff2pdf"], ["mobfuzz-asan", "aflpp-asan"]),
        *product(["readelf", "xmllint"], ["mobfuzz-fork", "mobfuzz-foreign"]),
    ],
    "programs": [*product(PROGRAMS, ["mobfuzz", "aflpp"])],
    "binary": [*product(PROGRAMS, ["mobfuzz-binary", "mobfuzz", "aflpp"])],
    "coverage": [
        *product(PROGRAMS, ["mobfuzz", "aflpp", "aflpp-cmplog"]),
        *product(_LIBRARIES, ["mobfuzz", "aflpp-cmplog", "libfuzzer"]),
    ],
    "equal-runs": [*product(PROGRAMS, ["mobfuzz-equal-runs"])],
    "held-out": [*product(["xmlwf", "luac"], ["mobfuzz", "aflpp-cmplog"])],
    "ablation": [*product(["readelf", "xmllint", "nm"], ABLATIONS)],
    "records": [*product(["nm", "xmllint"], ["mobfuzz", "mobfuzz-plain"])],
    "crash": [*product(["rapidjson"], _ENGINES)],
    "quick": [*product(["tiff2pdf"], ["mobfuzz", "aflpp"]), *product(["cjson"], _ENGINES)],
}


@dataclass(frozen=True)
class Trial:
    target: Target
    contender: Contender
    number: int  # from 1; also the fuzzer's random seed

    @property
    def name(self) -> str:
        return f"{self.target.name}/{self.contender.name}/{self.number}"


def choose(
    plan: str, targets: Sequence[str], contenders: Sequence[str]
) -> list[tuple[Target, Contender]]:
    """Narrows the plan by either list. Given both, it takes all their pairs instead."""
    names = list(product(targets, contenders)) or [
        (target, contender)
        for target, contender in PLANS[plan]
        if target in (targets or TARGETS) and contender in (contenders or CONTENDERS)
    ]
    pairs = ((TARGETS[target], CONTENDERS[contender]) for target, contender in names)
    return [(t, c) for t, c in pairs if t.is_harness or c.engine is not Engine.LIBFUZZER]


def deal(pairs: Sequence[tuple[Target, Contender]], trials: int, cores: int) -> list[list[Trial]]:
    """Returns each core's trials. Neighbours run side by side, and swap cores every round.

    Round 1 of everything comes first, so that an interrupted run still fills the whole table.
    """
    hands: list[list[Trial]] = [[] for _ in range(cores)]
    for number in range(1, trials + 1):
        for position, (target, contender) in enumerate(pairs):
            hands[(position + number - 1) % cores].append(Trial(target, contender, number))
    return hands
