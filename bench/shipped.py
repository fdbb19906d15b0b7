"""Programs as the distribution ships them, under -Q: does each behave as it does by itself?"""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bench.commands import BenchError, Command, run
from bench.engines import QUIET, read_stats
from bench.places import BUILD, ROOT, STEADY_PRELOAD
from bench.request import Request
from bench.results import Row, publish

_RUNS = 3000
_MOST_SECONDS = 6


@dataclass(frozen=True)
class Shipped:
    command: str  # none runs commands from its input, or writes where that says
    seed: str  # a shell command that prints it, run in testcases/
    trait: str


_TEXT = "cat text/line.txt"
_JSON = "cat json/jar.json"
_XML = "cat xml/shelf.xml"
_OBJECT = "cat elf/object.o"

SHIPPED = {
    each.command.split()[0]: each
    for each in (
        Shipped("readelf -a @@", _OBJECT, "C"),
        Shipped("objdump -dr @@", _OBJECT, "long jumps, large libraries"),
        Shipped("c++filt", "echo _ZN3box4openIiEEvT_", "recursion"),
        Shipped("xmllint --nonet @@", _XML, "its work is in a library"),
        Shipped("file @@", "cat png/colour.png", "regular expressions"),
        Shipped("gzip -dc", f"{_XML} | gzip", "signal handlers"),
        Shipped("bzip2 -dc", f"{_XML} | bzip2", "a large switch"),
        Shipped("xz -dc", f"{_XML} | xz", "pipes, signal handlers"),
        Shipped("zstd -dc", f"{_XML} | zstd", "threads, assembly"),
        Shipped("tar -tvf @@", "tar -cb1 text", "name services"),
        Shipped("unzip -P x -t @@", "zip -q - xml/shelf.xml | cat", "signal handlers"),
        Shipped("jq . @@", _JSON, "an interpreter"),
        Shipped("grep -Pf @@ /etc/passwd", "echo '^(r[a-z]+):x?'", "generated code"),
        Shipped("iconv -f SHIFT_JIS -t UTF-16", _TEXT, "plug-ins"),
        Shipped("openssl dgst -sha512 -hmac key", _TEXT, "assembly with data in it"),
        Shipped("djpeg", "printf 'P5 2 2 255 abcd' | cjpeg", "vector assembly"),
        Shipped("tiffinfo -d @@", "cat tiff/colour.tif", "many libraries"),
        Shipped("tic -c @@", "cat terminfo/slate.ti", "C"),
        Shipped("tbl", r"printf '.TS\nl c.\na\tb\n.TE\n'", "C++"),
        Shipped("ninja -f @@ -t commands", r"printf 'build a: phony\n'", "C++"),
        Shipped(
            "glib-compile-resources --generate-dependencies @@",
            "echo '<gresources><gresource><file>a</file></gresource></gresources>'",
            "GLib",
        ),
        Shipped("llvm-readobj --all @@", _OBJECT, "C++, a library of 100 MB"),
        Shipped(
            "python3 -ISc __import__('_json').scanstring(input(),1)", "echo '\"a\"'", "not PIE"
        ),
    )
}


def _survey(name: str, folder: Path) -> Row:
    shipped = SHIPPED[name]
    command: Command = [Path("/usr/bin") / name, *shipped.command.split()[1:]]
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "in").mkdir(parents=True)
    log = folder / "fuzz.log"
    run(["sh", "-c", f'(cd "$0" && {shipped.seed}) >in/seed', ROOT / "testcases"], log)
    limits = ["-s", "1", "-E", str(_RUNS), "-V", str(_MOST_SECONDS)]
    options = ["-Q", "--translator", "built-in", "-i", "in", "-o", "out", *limits]
    run([ROOT / "afl-fuzz", *options, "--", *command], log, QUIET)
    stats = read_stats(folder / "out")

    faithful = BUILD / "bench" / "replay" / "faithful"
    verdicts = folder / "verdicts"
    variables = {"LD_PRELOAD": str(STEADY_PRELOAD), "AFL_PATH": str(ROOT)}
    run([faithful, "out/queue", *command], verdicts, variables)
    counts = Counter(line.partition(" ")[0] for line in verdicts.read_text().splitlines())
    return {
        "Program": name,
        "Trait": shipped.trait,
        "Executor": stats["executor"],
        "Edges": stats["edges_found"],
        "Same": counts["same"],
        "Varies by itself": counts["varies"],
        "Differs": counts["differs"],
        "Crashes only under -Q": stats["unconfirmed"],
        "Ran uncovered": "yes" if "is not covered" in log.read_text() else "no",
    }


def shipped(request: Request) -> None:
    """Fuzz Debian's own binaries with -Q, and compare each queue's outputs with the untouched."""
    names = request.target_names or list(SHIPPED)
    rows = [_survey(name, request.results / "shipped" / name) for name in names]
    publish(request.results, "shipped", rows, rows)
    wrong = [str(row["Program"]) for row in rows if row["Differs"] or not row["Same"]]
    if wrong:
        raise BenchError(f"-Q changes the behaviour of {', '.join(wrong)}")
