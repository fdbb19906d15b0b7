"""The tables that compare the contenders on known bugs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

from bench.bugs.naming import Bug, Kind, known_patches
from bench.bugs.outcomes import COMPARED, MEASURES, Measure, Outcome, Round, bugs_of, read_outcomes
from bench.bugs.subjects import HALVES, Subject
from bench.comparison import a12, figure, median_and_range, p_value
from bench.request import Request
from bench.results import Row, markdown_table

_CONTROL = "mobfuzz-plain"
_PEERS = ("aflpp", "aflpp-cmplog")


def _rounds(outcomes: Iterable[Outcome]) -> dict[str, list[Round]]:
    """Each contender's whole rounds. One that lacks a program would seem to find less."""
    rounds = defaultdict(list)
    programs = set()
    for each in outcomes:
        rounds[each.result.contender, each.result.trial].append(each)
        programs.add(each.subject.name)
    whole: dict[str, list[Round]] = {contender: [] for contender, _ in sorted(rounds)}
    for (contender, _), members in rounds.items():
        if len(members) == len(programs):
            whole[contender].append(members)
    return whole


def _values(rounds: Sequence[Round], measure: Measure) -> list[float]:
    return [value for value in map(measure, rounds) if value is not None]


def _overview(scope: str, rounds: dict[str, list[Round]]) -> list[Row]:
    return [
        {
            "Program": scope,
            "Contender": contender,
            "Trials": len(group),
            **{name: median_and_range(_values(group, m)) for name, m in MEASURES.items()},
        }
        for contender, group in rounds.items()
    ]


def _merit(name: str, rounds: Sequence[Round]) -> float:
    values = _values(rounds, COMPARED[name])
    if not values:
        return -math.inf
    return -median(values) if name == "Seconds to a bug" else median(values)


def _rivals(outcomes: Sequence[Outcome], name: str) -> dict[str, list[Round]]:
    """The rounds of all, and of AFL++ at its better setting on each program by this measure."""
    everyone = _rounds(outcomes)
    rivals = {each: group for each, group in everyone.items() if not each.startswith(_PEERS)}
    programs = {each.subject.name for each in outcomes}
    # AFL++'s longer trials go by names that end in their factor.
    plain = {each.replace("-cmplog", "") for each in everyone if each.startswith(_PEERS)}
    for ending in sorted(each.removeprefix("aflpp") for each in plain):
        peers = [peer + ending for peer in _PEERS]
        chosen: list[Outcome] = []
        for program in programs:
            own = _rounds(each for each in outcomes if each.subject.name == program)
            best = max((own.get(peer, []) for peer in peers), key=lambda r: _merit(name, r))
            chosen += [each for (each,) in best]
        numbers = sorted({each.result.trial for each in chosen})
        rounds = ([each for each in chosen if each.result.trial == n] for n in numbers)
        rivals[f"better {peers[0]}"] = [each for each in rounds if len(each) == len(programs)]
    return rivals


def _comparison(ours: Sequence[float], theirs: Sequence[float]) -> str:
    if not ours or not theirs:
        return "-"
    a, b = median(ours), median(theirs)
    ratio = f"{a / b:.2f}" if b else f"{figure(a)} to 0"
    return f"{ratio} (p {p_value(ours, theirs):.3f}, A12 {a12(ours, theirs):.2f})"


def _comparisons(scope: str, outcomes: Sequence[Outcome]) -> list[Row]:
    rows: dict[tuple[str, str], dict[str, object]] = {}
    for name, measure in COMPARED.items():
        rivals = _rivals(outcomes, name)
        peers = [each for each in rivals if each.startswith("better ")]
        for ours in (each for each in rivals if each not in (*peers, _CONTROL)):
            for theirs in (e for e in (*peers, _CONTROL, "mobfuzz") if e in rivals and e != ours):
                row = rows.setdefault(
                    (ours, theirs), {"Program": scope, "Ratio": f"{ours} / {theirs}"}
                )
                row[name] = _comparison(
                    *(_values(rivals[each], measure) for each in (ours, theirs))
                )
    return list(rows.values())


def _censored(outcomes: Sequence[Outcome], bug: Bug) -> str:
    if not outcomes:
        return "-"
    times = [each.seconds.get(bug, math.inf) for each in outcomes]
    middle = median(times)
    time = figure(middle) if math.isfinite(middle) else f"> {outcomes[0].result.seconds}"
    return f"{time} ({sum(map(math.isfinite, times))}/{len(times)})"


def _times(programs: dict[str, list[Outcome]], kind: Kind) -> str:
    contenders = sorted({each.result.contender for group in programs.values() for each in group})
    rows = [
        {
            "Program": program,
            "Bug": bug.name or "-",
            **{
                c: _censored([e for e in group if e.result.contender == c], bug) for c in contenders
            },
        }
        for program, group in programs.items()
        for bug in bugs_of(group, kind)
    ]
    return markdown_table(rows) if rows else "None.\n"


def _half(half: str, outcomes: Sequence[Outcome]) -> list[str]:
    programs = defaultdict(list)
    for each in outcomes:
        programs[each.subject.name].append(each)
    scopes = {"all": outcomes, **programs}
    known = {(e.subject.package, patch) for e in outcomes for patch in known_patches(e.subject)}
    return [
        f"## The {half} half: {len(programs)} programs, {len(known)} known bugs\n",
        markdown_table(
            [r for name, group in scopes.items() for r in _overview(name, _rounds(group))]
        ),
        "### Ratios of medians\n",
        markdown_table([r for name, group in scopes.items() for r in _comparisons(name, group)]),
        "### Median seconds to each known bug, and the trials that found it\n",
        _times(programs, Kind.KNOWN),
        "### Not counted: crashes that no patch stops\n",
        _times(programs, Kind.UNFIXED),
        "### Not counted: crashes that are stopped by a patch that is not a listed fix\n",
        _times(programs, Kind.UNLISTED),
        "### Not counted: crashes that do not repeat in plain clang's build\n",
        _times(programs, Kind.UNREPEATED),
    ]


def write_report(subjects: Sequence[Subject], request: Request) -> None:
    results, outcomes = request.results, read_outcomes(subjects, request)
    start = "a corpus on which AFL++ has stalled" if request.stalled else "sample files"
    parts = [f"# Known bugs in trials of {request.seconds} s, from {start}\n"]
    for half in HALVES:
        if members := [each for each in outcomes if each.subject.half == half]:
            parts += _half(half, members)
    (results / "report.md").write_text("\n".join(parts))
    print("", *parts, f"The report and raw figures are in {results}", sep="\n")
