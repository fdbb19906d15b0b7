"""The projects' own sample files, which is where users start."""

import bz2
import shutil
from dataclasses import replace
from pathlib import Path

from bench import sources
from bench.commands import BenchError, locked
from bench.places import CACHE
from bench.targets import Target

MAX_SAMPLE_BYTES = 24 * 1024
MAX_SAMPLES = 64

# By the kind of seed: the source package, and patterns within it.
_SAMPLES = {
    "elf": ("binutils", ("binutils/testsuite/**/*.bz2", "*/testsuite/**/*.elf", "ld/**/*.o.bz2")),
    "xml": ("libxml2", ("doc/**/*.xml", "python/**/*.xml", "test/**/*.xml", "test/**/*.xsd")),
    "tiff": ("tiff", ("test/images/*.tif", "test/images/*.tiff")),
    "terminfo": ("ncurses", ("misc/*.src", "debian/*.ti")),
}


def _contents(path: Path) -> bytes:
    return bz2.decompress(path.read_bytes()) if path.suffix == ".bz2" else path.read_bytes()


def write_samples(root: Path, patterns: tuple[str, ...], folder: Path) -> None:
    """The smallest distinct files that match, unpacked."""
    found = {_contents(path) for pattern in patterns for path in root.glob(pattern)}
    small = sorted((len(each), each) for each in found if 0 < len(each) <= MAX_SAMPLE_BYTES)
    if not small:
        raise BenchError(f"{root} has no small file that matches {' or '.join(patterns)}")
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    for number, (_, contents) in enumerate(small[:MAX_SAMPLES]):
        (partial / f"{number:05}").write_bytes(contents)
    partial.rename(folder)


def from_samples(target: Target) -> Target:
    if target.seed_kind not in _SAMPLES:
        raise BenchError(f"{target.name} has no sample files; leave out it or --samples")
    folder = CACHE / "samples" / target.seed_kind
    with locked(folder):
        if not folder.exists():
            package, patterns = _SAMPLES[target.seed_kind]
            write_samples(sources.fetch(package), patterns, folder)
    return replace(target, corpus=folder)
