"""Names a crash by the first patch of the series that stops it.

Every distinct input is run. None is skipped for having the stack of another, as two bugs can.
"""

import functools
import re
import signal
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from bench.bugs.prefixes import prefixes_of
from bench.bugs.subjects import ASAN_OPTIONS, Subject
from bench.builds import digest
from bench.commands import locked, output_of, run_on, write_whole
from bench.places import CACHE

_TIMEOUT_SECONDS = 10
_REPEATS = 2  # further runs on each side of the patch that stops a crash
_FRAMES = 3
_REPORTING = ":handle_segv=1:handle_sigbus=1:handle_abort=1:handle_sigfpe=1:handle_sigill=1"


class Kind(Enum):
    KNOWN = "known"
    UNLISTED = "unlisted"  # stopped by a patch that is not listed as a fix for this program
    UNFIXED = "unfixed"  # no patch stops it
    UNREPEATED = "unrepeated"  # it does not crash plain clang's build, or not every time


@dataclass(frozen=True)
class Bug:
    kind: Kind
    name: str


def known_patches(subject: Subject) -> list[str]:
    return [name for name in prefixes_of(subject).patches if name.startswith(subject.known)]


def crash_report(subject: Subject, count: int, path: Path) -> str | None:
    """What the program with so many patches says as it dies on the input, if it does."""
    target = subject.target
    program = prefixes_of(subject).program(target, count)
    variables = {**target.variables, "ASAN_OPTIONS": ASAN_OPTIONS + _REPORTING}
    ended = run_on(path, [program, *target.arguments], variables, _TIMEOUT_SECONDS)
    if ended.returncode >= 0 or ended.returncode == -signal.SIGKILL:
        return None
    return ended.stderr.decode(errors="replace")


@functools.cache
def _own_functions(program: Path, offsets: tuple[str, ...]) -> list[str]:
    lines = output_of(["llvm-symbolizer", f"--obj={program}", *offsets]).split("\n")
    lines = [line for line in lines if line]
    frames = zip(lines[::2], lines[1::2], strict=True)
    return [function.partition("(")[0] for function, place in frames if str(CACHE) in place]


def _top_frames(program: Path, report: str) -> str:
    report = report.rpartition("ERROR: AddressSanitizer: ")[2]
    summary = re.search(r"SUMMARY: AddressSanitizer: (\S+)", report)
    fault = summary[1] if summary else "death without a report"
    stack = report.partition("\n\n")[0]
    offsets = tuple(re.findall(rf"\({re.escape(str(program))}\+(0x\w+)\)", stack))
    functions = _own_functions(program, offsets) if offsets else []
    if fault == "stack-overflow":
        # Which function of a cycle meets the end of the stack is chance.
        functions = sorted({name for name in functions if functions.count(name) > 2}) or functions
    return f"{fault} in {' < '.join(functions[:_FRAMES]) or 'an unknown place'}"


def _examine(subject: Subject, path: Path) -> str:
    """Returns a patch's name, `unfixed` and the frames, or `unrepeated`."""
    prefixes = prefixes_of(subject)
    report = crash_report(subject, 0, path)
    if report is None:
        return Kind.UNREPEATED.value
    for count, patch in enumerate(prefixes.patches, 1):
        later = crash_report(subject, count, path)
        if later is None:
            is_steady = all(
                crash_report(subject, count - 1, path) is not None
                and crash_report(subject, count, path) is None
                for _ in range(_REPEATS)
            )
            return patch if is_steady else Kind.UNREPEATED.value
        report = later
    program = prefixes.program(subject.target, len(prefixes.patches))
    return f"{Kind.UNFIXED.value} {_top_frames(program, report)}"


def name_crash(subject: Subject, path: Path) -> Bug:
    prefixes = prefixes_of(subject)
    question = digest(str(subject.target.arguments), str(subject.target.variables), path)
    cached = prefixes.folder / "names" / subject.name / question
    with locked(cached.parent):
        if not cached.exists():
            answer = _examine(subject, path)
            cached.parent.mkdir(exist_ok=True)
            write_whole(cached, answer)
    answer = cached.read_text()
    if answer in prefixes.patches:
        return Bug(Kind.KNOWN if answer in known_patches(subject) else Kind.UNLISTED, answer)
    kind, _, frames = answer.partition(" ")
    return Bug(Kind(kind), frames)
