"""Builds a program with ever more of its series of patches, as far as someone asks."""

import functools
import shutil
from pathlib import Path

from bench import sources
from bench.bugs.subjects import SUBJECTS, Subject
from bench.builds import build, build_folder, change_sources, copy_whole, digest, harness_sources
from bench.commands import locked, write_whole
from bench.places import CACHE
from bench.targets import Target
from bench.variants import VARIANTS

_PLAIN = VARIANTS["plain-asan"]


class Prefixes:
    """Prefix N of a package has the first N of its patches that change code."""

    def __init__(self, package: str) -> None:
        # All of them are made at each step, as they share a build folder that only moves forward.
        self.targets = [each.target for each in SUBJECTS.values() if each.package == package]
        project = self.targets[0].project
        self.changes = sources.changes(package, project.patches or 0)
        self.patches = list(self.changes)
        self.key = digest(
            str(project),
            _PLAIN.flags,
            *(sources.fetch(package) / "debian/patches" / name for name in self.patches),
            *(digest(each.name, each.make, *harness_sources(each)) for each in self.targets),
        )[:12]
        self.folder = CACHE / "prefixes" / f"{package}-{self.key}"

    def program(self, target: Target, count: int) -> Path:
        path = self.folder / str(count) / target.name
        if not path.exists():
            with locked(self.folder):
                while not path.exists():
                    self._advance()
        return path

    def _advance(self) -> None:
        first = self.targets[0]
        folder = build_folder(first, _PLAIN)
        count = len(list(self.folder.glob("[0-9]*")))
        stamp = folder / "prefixes"
        if not stamp.exists() or stamp.read_text() != str((self.key, count)):
            shutil.rmtree(folder, ignore_errors=True)
            build(first, _PLAIN)
            pending = self.patches[:count]
        else:
            pending = self.patches[count - 1 : count]
        for patch in pending:
            print(f"applying {patch}", flush=True)
            change_sources(first, _PLAIN, self.changes[patch])
        partial = self.folder / "partial"
        for target in self.targets:
            copy_whole(build(target, _PLAIN), partial / target.name)
        partial.rename(self.folder / str(count))
        write_whole(stamp, str((self.key, count + 1)))


_of_package = functools.cache(Prefixes)


def prefixes_of(subject: Subject) -> Prefixes:
    return _of_package(subject.package)
