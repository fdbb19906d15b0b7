"""The command line: python3 -m bench COMMAND [OPTION...]."""

import argparse
import sys
from collections.abc import Callable, Collection
from pathlib import Path

from bench import checks, contest, cores, costs, objectives, overheads, scale, soak, sync
from bench.commands import BenchError
from bench.contenders import CONTENDERS
from bench.places import CACHE
from bench.plans import PLANS
from bench.request import Request
from bench.targets import TARGETS

_COMMANDS: dict[str, Callable[[Request], None]] = {
    "run": contest.run,
    "build": contest.build_all,
    "report": contest.report,
    "objectives": objectives.objectives,
    "replay": costs.replay,
    "counters": costs.counters,
    "compile-time": costs.compile_time,
    "scale": scale.scale,
    "soak": soak.soak,
    "jobs": overheads.jobs,
    "sync": sync.sync,
    "sanitizer": overheads.sanitizer,
    "traces": checks.traces,
    "cmin": checks.cmin,
}


def _list_from(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for name in text.split(","):
            if name not in known:
                raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(known)}")
        return list(dict.fromkeys(text.split(",")))

    return parse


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
    add("--targets", type=_list_from(TARGETS), default=[], help=", ".join(TARGETS))
    add("--contenders", type=_list_from(CONTENDERS), default=[], help=", ".join(CONTENDERS))
    add("--trials", type=_count, help="default: 5")
    add("--seconds", type=_count, help="of each trial (default: 30)")
    add("--cores", type=_count, default=2, help="how many trials run side by side (default: 2)")
    add("--out", type=Path, help=f"the results folder (default: {CACHE}/results/SECONDSs)")
    add("--corpus", type=Path, help="replay this folder, for the one target named")
    add("--again", action="store_true", help="repeat the chosen trials, or compile-time's builds")
    add("--no-judge", action="store_true", help="leave coverage to a later `report`")
    return parser


def _request(options: argparse.Namespace) -> Request:
    if options.corpus and (len(options.targets) != 1 or not options.corpus.is_dir()):
        raise BenchError("--corpus takes a folder, and needs exactly one name in --targets")
    trials, seconds = (3, 10) if options.plan == "quick" else (5, 30)
    seconds = options.seconds or seconds
    return Request(
        plan=options.plan,
        target_names=options.targets,
        contender_names=options.contenders,
        trials=options.trials or trials,
        seconds=seconds,
        cores=cores.available()[: options.cores],
        results=(options.out or CACHE / "results" / f"{seconds}s").resolve(),
        corpus=options.corpus,
        again=options.again,
        judge=not options.no_judge,
    )


def main() -> None:
    options = _parser().parse_args()
    try:
        _COMMANDS[options.command](_request(options))
    except BenchError as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit("bench: interrupted; the same command goes on from here")


if __name__ == "__main__":
    main()
