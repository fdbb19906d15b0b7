"""The command line: python3 -m bench COMMAND [OPTION...]."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from bench import checks, contest, cores, costs, objectives, overheads, scale, soak, survey, sync
from bench.bugs.contest import BUG_CONTENDERS, ablate, aim, bugs
from bench.bugs.grouping import grouping
from bench.bugs.subjects import HALVES, SUBJECTS
from bench.commands import BenchError
from bench.contenders import CONTENDERS
from bench.libfuzzer import HARNESSES, libfuzzer
from bench.limit import limit
from bench.places import CACHE
from bench.plans import PLANS
from bench.request import Request
from bench.servers.contest import servers
from bench.servers.subjects import SERVERS
from bench.shipped import SHIPPED, shipped
from bench.surveyed import SURVEYED
from bench.targets import TARGETS
from bench.triage_time import triage_time

_COMMANDS: dict[str, Callable[[Request], None]] = {
    "run": contest.run,
    "build": contest.build_all,
    "report": contest.report,
    "bugs": bugs,
    "ablate": ablate,
    "aim": aim,
    "grouping": grouping,
    "servers": servers,
    "objectives": objectives.objectives,
    "libfuzzer": libfuzzer,
    "limit": limit,
    "replay": costs.replay,
    "counters": costs.counters,
    "compile-time": costs.compile_time,
    "scale": scale.scale,
    "soak": soak.soak,
    "jobs": overheads.jobs,
    "sync": sync.sync,
    "sanitizer": overheads.sanitizer,
    "traces": checks.traces,
    "survey": survey.survey,
    "shipped": shipped,
    "cmin": checks.cmin,
    "triage-time": triage_time,
}


_ON_KNOWN_BUGS = ("bugs", "ablate", "aim", "grouping")
_TAKE_SAMPLES = ("run", "report", "limit", "replay", "counters")
_FOR_BUGS = ("add", "half", "stalled", "longer", "build_only", "report_only")
_ALSO_FOREIGN = {
    "ablate": ["contenders", "add", "longer"],
    "aim": ["contenders", "longer"],
    "grouping": ["contenders", "add", "longer", "trials", "again", "build_only", "report_only"],
    "libfuzzer": ["plan", "corpus", "contenders"],
}


def _names(text: str) -> list[str]:
    return list(dict.fromkeys(text.split(",")))


def _check(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    """What is allowed depends on the command."""
    is_bugs = options.command in _ON_KNOWN_BUGS
    targets = {
        "survey": list(SURVEYED),
        "shipped": list(SHIPPED),
        "servers": list(SERVERS),
        "libfuzzer": list(HARNESSES),
    }.get(options.command, list(TARGETS))
    choices = [
        (options.targets, list(SUBJECTS) if is_bugs else targets),
        (options.contenders, list(BUG_CONTENDERS if is_bugs else CONTENDERS)),
    ]
    for names, known in choices:
        for name in names:
            if name not in known:
                parser.error(f"{name!r} is not one of {', '.join(known)}")
    foreign = ["plan", "corpus"] if is_bugs else list(_FOR_BUGS)
    foreign += _ALSO_FOREIGN.get(options.command, [])
    if options.command == "servers":
        foreign = ["plan", "corpus", "contenders", "again", "add", "half", "stalled", "longer"]
    if options.command not in _TAKE_SAMPLES:
        foreign.append("samples")
    for name in foreign:
        if getattr(options, name) != parser.get_default(name):
            parser.error(f"{options.command} takes no --{name.replace('_', '-')}")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        description="\n".join(f"{name:14}{command.__doc__}" for name, command in _COMMANDS.items()),
    )
    add = parser.add_argument
    add("command", choices=_COMMANDS, metavar="COMMAND", help="one of the above")
    add("--plan", choices=PLANS, default="speed", help="the trials to run (default: speed)")
    add(
        "--quick",
        dest="plan",
        action="store_const",
        const="quick",
        help="3 trials of 10 s, on two targets",
    )
    add(
        "--targets",
        type=_names,
        default=[],
        help=f"{', '.join(TARGETS)}; for bugs, {', '.join(SUBJECTS)}; "
        f"for servers, {', '.join(SERVERS)}",
    )
    add("--contenders", type=_names, default=[], help=", ".join(CONTENDERS))
    add("--trials", type=_count, help="default: 5")
    add("--seconds", type=_count, help="of each trial (default: 30)")
    add("--cores", type=_count, default=2, help="how many trials run side by side (default: 2)")
    add("--out", type=Path, help=f"the results folder (default: {CACHE}/results/SECONDSs)")
    add("--corpus", type=Path, help="replay this folder, for the one target named")
    add("--samples", action="store_true", help="start from the projects' own sample files")
    add("--again", action="store_true", help="repeat the chosen trials, or compile-time's builds")
    add("--no-judge", action="store_true", help="leave coverage to a later `report`")
    add = parser.add_argument_group("for bugs, ablate, aim, grouping and servers").add_argument
    add(
        "--add",
        action="append",
        default=[],
        metavar="'NAME[@FOLDER] OPTION...'",
        help="a further contender: MobFuzz with these options, as built in that folder",
    )
    add("--half", choices=HALVES, help="only the programs of this half")
    add(
        "--stalled",
        type=_count,
        metavar="SECONDS",
        help="start from AFL++'s queue, once it has gained under 1%% of edges in so long",
    )
    add("--longer", type=_count, metavar="N", help="also run AFL++ for N times as long")
    add("--build-only", action="store_true", help="stop before the trials")
    add("--report-only", action="store_true", help="report on the stored trials, and run none")
    return parser


def _request(options: argparse.Namespace) -> Request:
    if options.corpus and (len(options.targets) != 1 or not options.corpus.is_dir()):
        raise BenchError("--corpus takes a folder, and needs exactly one name in --targets")
    trials, seconds = (3, 10) if options.plan == "quick" else (5, 30)
    seconds = options.seconds or seconds
    folder = f"{seconds}s"
    if options.command in _ON_KNOWN_BUGS:
        kind = "bugs" if options.command == "grouping" else options.command
        folder = f"{kind}-{folder}" + (f"-stalled-{options.stalled}s" if options.stalled else "")
    results = (options.out or CACHE / "results" / folder).resolve()
    return Request(
        plan=options.plan,
        target_names=options.targets,
        contender_names=options.contenders,
        trials=options.trials or trials,
        seconds=seconds,
        cores=cores.available()[: options.cores],
        results=results / "samples" if options.samples else results,
        corpus=options.corpus,
        samples=options.samples,
        again=options.again,
        judge=not options.no_judge,
        added=options.add,
        half=options.half,
        stalled=options.stalled,
        longer=options.longer,
        build_only=options.build_only,
        report_only=options.report_only,
    )


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    _check(parser, options)
    try:
        _COMMANDS[options.command](_request(options))
    except BenchError as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit("bench: interrupted; the same command goes on from here")


if __name__ == "__main__":
    main()
