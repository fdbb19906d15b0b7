"""Fetches Debian source packages without root and without touching apt's own state."""

import functools
import os
import shutil
from pathlib import Path

from bench.commands import BenchError, locked, output_of, run
from bench.places import CACHE

_CODE_SUFFIXES = (".c", ".cc", ".cpp", ".h")
_APT = CACHE / "apt"
_APT_GET = [
    "apt-get",
    f"-oDir::Etc::SourceList={_APT / 'sources.list'}",
    f"-oDir::Etc::SourceParts={_APT / 'parts'}",
    f"-oDir::State::Lists={_APT / 'lists'}",
    f"-oDir::Cache={_APT / 'cache'}",
]


def source_lines(index_targets: str) -> list[str]:
    """Turns lines of `origin|address|suite|component` into the distribution's deb-src lines.

    Suites such as bookworm-security are left out, so that the targets stay the same for longer.
    """
    rows = (line.split("|") for line in index_targets.splitlines())
    return sorted(
        {
            f"deb-src {address} {suite} {component}"
            for origin, address, suite, component in rows
            if origin in ("Debian", "Ubuntu") and "-" not in suite
        }
    )


@functools.cache
def _update_index() -> None:
    layout = "$(ORIGIN)|$(REPO_URI)|$(RELEASE)|$(COMPONENT)"
    lines = source_lines(output_of(["apt-get", "indextargets", "--format", layout]))
    if not lines:
        raise BenchError("apt knows no Debian or Ubuntu archive; try `apt-get update`")
    for folder in ("parts", "lists/partial", "cache/archives/partial"):
        (_APT / folder).mkdir(parents=True, exist_ok=True)
    (_APT / "sources.list").write_text("\n".join(lines) + "\n")
    run([*_APT_GET, "update"], _APT / "update.log")


def fetch(package: str) -> Path:
    """Returns the package's unpacked source, with Debian's patches applied."""
    source = CACHE / "sources" / package
    with locked(source.parent):
        if not source.exists():
            _update_index()
            download = source.with_name(f"{package}.download")
            shutil.rmtree(download, ignore_errors=True)
            download.mkdir(parents=True)
            run([*_APT_GET, "source", "--only-source", package], download / "fetch.log")
            next(path for path in download.iterdir() if path.is_dir()).rename(source)
            shutil.rmtree(download)
    return source


def series(package: str) -> list[str]:
    """The names of Debian's patches, in their order."""
    lines = (fetch(package) / "debian/patches/series").read_text().splitlines()
    return [words[0] for line in lines if (words := line.partition("#")[0].split())]


def tree(package: str, patches: int | None) -> Path:
    """Returns the source with only so many patches of the series, or with all for None."""
    return fetch(package) if patches is None else _unpatch(package, patches) / "source"


def changes(package: str, patches: int) -> dict[str, Path]:
    """For each later patch that changes C or C++, a folder of those files as it leaves them.

    Other files are left alone, so that no patch changes how a program is built.
    """
    folder = _unpatch(package, patches) / "changes"
    return {name: folder / name for name in series(package) if (folder / name).exists()}


def _code(source: Path) -> dict[Path, bytes]:
    paths = (path for path in source.rglob("*") if path.suffix in _CODE_SUFFIXES)
    return {path.relative_to(source): path.read_bytes() for path in paths if path.is_file()}


def _unpatch(package: str, patches: int) -> Path:
    folder = CACHE / "upstream" / f"{package}-{patches}"
    with locked(folder):
        if folder.exists():
            return folder
        patched = fetch(package)
        partial = folder.with_name(f"{folder.name}.partial")
        source = partial / "source"
        shutil.rmtree(partial, ignore_errors=True)
        shutil.copytree(patched, source, ignore=shutil.ignore_patterns(".pc", "debian"))
        after = _code(source)
        for name in reversed(series(package)[patches:]):
            undo = ["patch", "-Rfp1", "-F0", "--no-backup-if-mismatch", "-d", str(source), "-i"]
            run([*undo, patched / "debian/patches" / name], partial / "patch.log")
            before = _code(source)
            for path in (path for path in after if after[path] != before.get(path)):
                copy = partial / "changes" / name / path
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(after[path])
            after = before
        # With files of one age, make sees no reason to run autoconf or automake.
        age = source.stat().st_mtime
        for path in source.rglob("*"):
            os.utime(path, (age, age))
        return partial.rename(folder)
