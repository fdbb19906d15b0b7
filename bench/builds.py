"""Builds a target in a variant, doing only what has gone out of date.

A new recipe starts the folder afresh, a new pass recompiles it, and a new runtime only relinks.
"""

import functools
import hashlib
import os
import re
import shutil
import tempfile
import threading
from pathlib import Path

from bench import sources
from bench.commands import BenchError, locked, output_of, run, write_whole
from bench.places import CACHE, HARNESSES
from bench.targets import Target
from bench.variants import VARIANTS, Variant

_PASS = "afl-llvm-pass.so"
_LINK_INPUTS = (
    "afl-clang-fast",
    "afl-clang-fast++",
    "afl-llvm-rt.o",
    "afl-llvm-rt-shared.o",
    "libAFLDriver.a",
)

# What configure learns about the system rather than the compiler holds for every variant.
_SYSTEM_ANSWER = re.compile(r"ac_cv_(header|func|type|sizeof|member|have_decl|search|lib)_\w+=.*")


def program_path(target: Target, variant: Variant) -> Path:
    return CACHE / "programs" / variant.name / target.name


def compile_seconds(target: Target, variant: Variant) -> float:
    """The CPU time of the last full compilation, without configure."""
    return float(_read_stamp(target, variant, f"{target.name}.seconds"))


def build(target: Target, variant: Variant) -> Path:
    """Returns the up-to-date program."""
    folder = build_folder(target, variant)
    program = program_path(target, variant)
    if variant.stripped_from:
        program.parent.mkdir(parents=True, exist_ok=True)
        output_of(["strip", "-o", program, build(target, VARIANTS[variant.stripped_from])])
        return program
    pass_digest, link_digest = _toolchain_digests(variant)
    wanted = digest(target.make, link_digest, *harness_sources(target))
    with locked(folder):
        _configure(target, variant)
        _drop_objects_unless_from(pass_digest, target, variant)
        if _read_stamp(target, variant, f"{target.name}.linked") != wanted or not program.exists():
            _make(target, variant)
            write_whole(folder / f"{target.name}.linked", wanted)
    return program


def harness_sources(target: Target) -> list[Path]:
    named = [path for path in sorted(HARNESSES.iterdir()) if f"/{path.name}" in target.make]
    return [*named, HARNESSES / "file_main.c"] if target.is_harness else []


def change_sources(target: Target, variant: Variant, changes: Path) -> None:
    """Lays files over those of a project that is built in a copy of its source."""
    folder = build_folder(target, variant)
    shutil.copytree(changes, folder, copy_function=shutil.copy, dirs_exist_ok=True)
    for stamp in folder.glob("*.linked"):
        stamp.unlink()
    # Few makefiles know what includes a header.
    if any(changes.rglob("*.h")):
        forget_objects(target, variant)


def forget_objects(target: Target, variant: Variant) -> None:
    """Makes the next build compile everything, though without configuring again."""
    for path in list(build_folder(target, variant).rglob("*")):
        if path.suffix in (".o", ".lo", ".a", ".la", ".linked", ".seconds"):
            path.unlink()


def build_folder(target: Target, variant: Variant) -> Path:
    return CACHE / "builds" / variant.name / target.project.name


def _read_stamp(target: Target, variant: Variant, name: str) -> str:
    path = build_folder(target, variant) / name
    return path.read_text() if path.exists() else ""


def digest(*parts: str | Path) -> str:
    contents = (part.read_bytes() if isinstance(part, Path) else part.encode() for part in parts)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


def copy_whole(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    partial = destination.with_name(f".{destination.name}.{threading.get_native_id()}")
    shutil.copy(source, partial)
    partial.replace(destination)


def _toolchain_digests(variant: Variant) -> tuple[str, str]:
    """Of what decides a program's objects, and of what decides its link."""
    if not variant.is_ours:
        return "", ""
    return _install_toolchain(variant.binaries, Path(variant.cc).parent)


@functools.cache
def _install_toolchain(binaries: Path, toolchain: Path) -> tuple[str, str]:
    for name in (_PASS, *_LINK_INPUTS):
        if not (binaries / name).exists():
            raise BenchError(f"{binaries / name} is missing; try `make`")
        copy_whole(binaries / name, toolchain / name)
    # Without debugging information, so that a reworded comment does not cost a rebuild.
    with tempfile.TemporaryDirectory() as scratch:
        code = Path(scratch) / "code"
        output_of(["objcopy", "-Obinary", "-R.note.gnu.build-id", toolchain / _PASS, code])
        return digest(code), digest(*(toolchain / name for name in _LINK_INPUTS))


def _run_recipe(recipe: str, target: Target, variant: Variant) -> float:
    folder = build_folder(target, variant)
    project = target.project
    variables = {
        "SOURCE": str(
            sources.tree(project.package, project.patches) if project.package else folder
        ),
        "HARNESSES": str(HARNESSES),
        "HARNESS_MAIN": variant.harness_main,
        "CC": variant.cc,
        "CXX": variant.cxx,
        "CFLAGS": variant.flags,
        "CXXFLAGS": variant.flags,
        "AFL_QUIET": "1",
        # For the generators that a build compiles and then runs.
        "ASAN_OPTIONS": "detect_leaks=0",
        "LLVM_PROFILE_FILE": os.devnull,
        **variant.variables,
    }
    return run(["sh", "-c", recipe], folder / "build.log", variables).cpu_seconds


def _configure(target: Target, variant: Variant) -> None:
    folder = build_folder(target, variant)
    project = target.project
    settings = [project.configure, variant.cc, variant.flags, str(variant.variables)]
    recipe = digest(*settings, *([] if project.patches is None else [str(project.patches)]))
    if _read_stamp(target, variant, "configured") == recipe:
        return
    print(f"configuring {target.project.name} ({variant.name})", flush=True)
    answers = CACHE / "answers" / target.project.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if answers.exists():
        shutil.copytree(answers, folder, dirs_exist_ok=True)
    _run_recipe(target.project.configure, target, variant)
    # A sanitizer's interceptors make functions seem to exist.
    if not answers.exists() and not variant.is_sanitized:
        _save_answers(folder, answers)
    write_whole(folder / "configured", recipe)


def _save_answers(folder: Path, answers: Path) -> None:
    for cache in folder.rglob("config.cache"):
        lines = filter(_SYSTEM_ANSWER.fullmatch, cache.read_text().splitlines())
        copy = answers / cache.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_whole(copy, "".join(f"{line}\n" for line in lines))


def _drop_objects_unless_from(pass_digest: str, target: Target, variant: Variant) -> None:
    folder = build_folder(target, variant)
    if _read_stamp(target, variant, "pass") == pass_digest:
        return
    forget_objects(target, variant)
    write_whole(folder / "pass", pass_digest)


def _make(target: Target, variant: Variant) -> None:
    folder = build_folder(target, variant)
    timing = folder / f"{target.name}.seconds"
    action = "relinking" if timing.exists() else "compiling"
    print(f"{action} {target.name} ({variant.name})", flush=True)
    (folder / target.product).unlink(missing_ok=True)
    seconds = _run_recipe(target.make, target, variant)
    if not timing.exists():
        write_whole(timing, f"{seconds:.2f}")
    copy_whole(folder / target.product, program_path(target, variant))
