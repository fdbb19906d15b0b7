"""Speed and coverage on the servers."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from bench import commands, cores
from bench.builds import build, build_folder
from bench.comparison import median_and_range
from bench.engines import QUIET, read_stats
from bench.judge import JUDGE, branches_taken
from bench.places import ROOT
from bench.request import Request
from bench.results import Row, publish
from bench.servers.subjects import SERVERS, Server
from bench.variants import VARIANTS

# The judge's objects are plain, and our runtime gives it the sockets.
_JUDGE = replace(JUDGE, name="judge-sockets", variables={"LDFLAGS": str(ROOT / "afl-llvm-rt.o")})

Trial = tuple[Server, int]


def _folder(request: Request, trial: Trial) -> Path:
    return request.results / "servers" / f"{trial[0].target.name}-{trial[1]}"


def _lay_out(server: Server, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    files = {name: text.encode() for name, text in server.files.items()}
    files |= {f"seeds/{name}": seed for name, seed in server.seeds.items()}
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)


def _fuzz(request: Request, trial: Trial, program: Path) -> None:
    folder = _folder(request, trial)
    _lay_out(trial[0], folder)
    options = ["--input", "socket", "-i", "seeds", "-o", "out", "-V", str(request.seconds)]
    command: commands.Command = [ROOT / "afl-fuzz", *options, "--", program]
    cost = commands.run([*command, *trial[0].target.arguments], folder / "fuzzer.log", QUIET)
    (folder / "seconds").write_text(str(cost.wall_seconds))


def _link_judge(server: Server) -> None:
    """Again each time, since builds do not know that the runtime goes into it."""
    (build_folder(server.target, _JUDGE) / f"{server.target.name}.linked").unlink(missing_ok=True)
    build(server.target, _JUDGE)


def _branches(server: Server, folder: Path, inputs: str) -> int:
    """With the start-up's, which the seeds have too."""
    program = build(server.target, _JUDGE)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as profiles:
        options = ["--input", "socket", "--executor", "fork", "-i", inputs]
        commands.run(
            [ROOT / "afl-replay", *options, "--", program, *server.target.arguments],
            folder / "judge.log",
            {"LLVM_PROFILE_FILE": f"{profiles}/%m%c.profraw"},
        )
        return branches_taken(program, Path(profiles))


def _score(request: Request, trial: Trial) -> Row:
    folder = _folder(request, trial)
    stats = read_stats(folder / "out")
    return {
        "server": trial[0].target.name,
        "executor": stats["executor"],
        "runs_per_second": int(stats["execs_done"]) / float((folder / "seconds").read_text()),
        "seed_branches": _branches(trial[0], folder, "seeds"),
        "branches": _branches(trial[0], folder, "out/queue"),
        "crashes": int(stats["unique_crashes"]),
    }


def _summarise(name: str, raw: list[Row]) -> Row:
    rows = [row for row in raw if row["server"] == name]

    def spread(key: str) -> str:
        return median_and_range([float(str(row[key])) for row in rows])

    return {
        "Server": name,
        "Executor": ", ".join(sorted({str(row["executor"]) for row in rows})),
        "Runs per second": spread("runs_per_second"),
        "Branches of the seeds": spread("seed_branches"),
        "Branches at the end": spread("branches"),
    }


def servers(request: Request) -> None:
    """Fuzz real servers with --input socket, for their speed and the branches gained."""
    names = request.target_names or list(SERVERS)
    programs = {name: build(SERVERS[name].target, VARIANTS["mobfuzz"]) for name in names}
    for name in names:
        _link_judge(SERVERS[name])
    trials = [(SERVERS[name], number) for number in range(request.trials) for name in names]
    if not request.report_only and not request.build_only:
        cores.share_out(
            trials, request.cores, lambda one: _fuzz(request, one, programs[one[0].target.name])
        )
    if request.judge and not request.build_only:
        raw = [_score(request, trial) for trial in trials]
        publish(request.results, "servers", raw, [_summarise(name, raw) for name in names])
