"""How afl-triage's time grows with the number of crashes, and of bugs among them."""

import json
import tempfile
import time
from pathlib import Path

from bench.commands import BenchError, output_of
from bench.places import ROOT
from bench.request import Request
from bench.results import Row, publish

_CRASH_COUNTS = (250, 1000, 2000)
_CRASHES_PER_BUG = 10


def _program(folder: Path, bugs: int) -> Path:
    """It overruns a block in the function whose number it reads."""
    lines = ["#include <stdio.h>", "#include <stdlib.h>", "char *block;"]
    lines += [f"static void bug_{i}(void) {{ block[1] = 1; }}" for i in range(bugs)]
    lines += [f"void (*bugs[])(void) = {{ {', '.join(f'bug_{i}' for i in range(bugs))} }};"]
    lines += ['int main(void) { int i; block = malloc(1); if (scanf("%d", &i) == 1) bugs[i](); }']
    source, program = folder / "program.c", folder / "program"
    source.write_text("\n".join(lines))
    output_of([ROOT / "afl-clang-fast", "-O0", "-fsanitize=address", source, "-o", program])
    return program


def _measure(count: int) -> Row:
    bugs = count // _CRASHES_PER_BUG
    with tempfile.TemporaryDirectory() as out:
        program = _program(Path(out), bugs)
        Path(out, "crashes").mkdir()
        for i in range(count):
            Path(out, "crashes", f"id:{i:06}").write_text(f"{i % bugs} {i}")
        began = time.monotonic()
        answer = output_of([ROOT / "afl-triage", "--json", "--minimise=0", out, "--", program])
        seconds = time.monotonic() - began
    found = len(json.loads(answer)["bugs"])
    if found != bugs:
        raise BenchError(f"afl-triage found {found} bugs of {bugs}")
    each = round(1000 * seconds / count, 1)
    return {"Crashes": count, "Bugs": bugs, "Seconds": round(seconds, 1), "ms for a crash": each}


def triage_time(request: Request) -> None:
    """Time afl-triage on ever more crashes of a generated program, without minimising."""
    rows = [_measure(count) for count in _CRASH_COUNTS]
    publish(request.results, "triage-time", rows, rows)
