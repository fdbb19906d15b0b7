"""Fetches Debian source packages without root and without touching apt's own state."""

import shutil
from pathlib import Path

from bench.commands import BenchError, locked, output_of, run
from bench.places import CACHE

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
