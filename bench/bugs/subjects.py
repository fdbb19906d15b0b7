"""The programs with known bugs: how each is built, run and seeded, and the patches that count.

Each is built in a copy of its upstream source, so that fixes can be laid over it.
"""

from dataclasses import dataclass

from bench.commands import Variables
from bench.places import CACHE, ROOT
from bench.targets import Project, Target

HALVES = ("tuning", "held-out")

# Whole, because a fuzzer adds its own defaults only to some settings, or only when there are none.
ASAN_OPTIONS = (
    "abort_on_error=1:detect_leaks=0:symbolize=0:allocator_may_return_null=1"
    ":malloc_context_size=0:detect_odr_violation=0:detect_stack_use_after_return=0"
    ":handle_segv=0:handle_sigbus=0:handle_abort=0:handle_sigfpe=0:handle_sigill=0"
)


@dataclass(frozen=True)
class Samples:
    """Files in a package's source or, without a package, in bench/bugs/samples/."""

    package: str | None
    patterns: tuple[str, ...]


@dataclass(frozen=True)
class Subject:
    target: Target
    half: str
    samples: Samples
    known: tuple[str, ...]  # the starts of the names of patches that fix a fault within its reach

    @property
    def name(self) -> str:
        return self.target.name

    @property
    def package(self) -> str:
        return str(self.target.project.package)


OWN_SAMPLES = ROOT / "bench" / "bugs" / "samples"


def upstream(package: str, configure: str = "true", patches: int = 0) -> Project:
    """The package with only the first patches of its series, which it needs in order to build."""
    return Project(f"{package}-upstream", package, f'cp -Rp "$SOURCE/." . && {configure}', patches)


def subject(
    name: str,
    project: Project,
    make: str,
    command: str,
    samples: Samples,
    known: str,
    variables: Variables | None = None,
) -> Subject:
    """The command starts with the program's path in the build folder."""
    product, *arguments = command.split()
    target = Target(
        name,
        project,
        make,
        product,
        seed_kind="",
        arguments=tuple(arguments),
        is_harness="$HARNESS_MAIN" in make,
        variables={"ASAN_OPTIONS": ASAN_OPTIONS, "LC_ALL": "C", **(variables or {})},
    )
    half = "tuning" if project.package in _TUNING else "held-out"
    return Subject(target, half, samples, tuple(known.split()))


# Every other one of the first nine packages in the order of their names, fixed before any trial.
# Programs of one package share code, and so share a half.
_TUNING = ("antiword", "catdoc", "fig2dev", "jhead", "yajl")

_CONFIGURE = "./configure --cache-file=config.cache"
_CMAKE = "cmake . -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=OFF"
# For makefiles that have flags of their own, or that link without ours.
_CC = 'CC="$CC $CFLAGS"'

_AUDIOFILE = upstream(
    "audiofile",
    f"{_CONFIGURE} --disable-shared --disable-dependency-tracking --disable-docs"
    " --disable-examples --disable-flac",
    patches=1,
)
_AUDIOFILE_MAKE = 'make -C libaudiofile && make -C sfcommands LIBS="-lstdc++ -lm"'
_CATDOC = upstream(
    "catdoc",
    f'{_CONFIGURE} --disable-wordview --datadir="$SOURCE/.." --sysconfdir="$SOURCE/.."'
    ' && (test -d "$SOURCE/../catdoc" || make -C charsets install)',
)
_UNZIP = upstream("unzip")
# Its own handlers of signals would turn every crash into an exit.
_UNZIP_MAKE = (
    f'make -f unix/Makefile unzip {_CC} LF2= CF="-I. -DUNIX -DLARGE_FILE_SUPPORT'
    ' -DUNICODE_SUPPORT -DUNICODE_WCHAR -DUTF8_MAYBE_NATIVE -DNO_LCHMOD -DNO_EXCEPT_SIGNALS"'
)

_AUDIO = Samples(None, ("audio/*",))
_WORD = Samples("antiword", ("Docs/testdoc.doc",))
_ZIP = Samples("unzip", ("testmake.zip",))

SUBJECTS = {
    each.name: each
    for each in (
        subject(
            "antiword",
            upstream("antiword"),
            f'make -f Makefile.Linux antiword {_CC} LD="$CC $CFLAGS" CFLAGS=-DNDEBUG',
            "antiword @@",
            _WORD,
            "10_",
            {"ANTIWORDHOME": str(CACHE / "sources/antiword/Resources")},
        ),
        subject(
            "sfconvert",
            _AUDIOFILE,
            f"{_AUDIOFILE_MAKE} sfconvert",
            # It unlinks its output after a failure, which it cannot do to this name.
            "sfcommands/sfconvert @@ /proc/self/fd/1 format voc",
            _AUDIO,
            "04_ 05_ 06_ 07_ 09_ 10_ 11_ 12_ 13- 14- 15-",
        ),
        subject(
            "sfinfo",
            _AUDIOFILE,
            f"{_AUDIOFILE_MAKE} sfinfo",
            "sfcommands/sfinfo @@",
            _AUDIO,
            "05_ 11_ 13-",
        ),
        subject(
            "xls2csv",
            _CATDOC,
            'make -C src xls2csv LDFLAGS="$CFLAGS"',
            "src/xls2csv @@",
            Samples(None, ("xls/*",)),
            "05- 0008- 0009-",
        ),
        subject(
            "cjson-parse",
            upstream(
                "cjson", f"{_CMAKE} -DENABLE_CJSON_TEST=OFF -DENABLE_CUSTOM_COMPILER_FLAGS=OFF"
            ),
            'make cjson && $CC $CFLAGS -I. "$HARNESSES/cjson.c" "$HARNESS_MAIN" libcjson.a -lm'
            " -o harness",
            "harness @@",
            Samples("cjson", ("tests/inputs/test?",)),
            "0002-Fix-heap",
        ),
        subject(
            "fig2dev",
            upstream("fig2dev", f"{_CONFIGURE} --disable-dependency-tracking --without-png"),
            "make -C fig2dev/dev && make -C fig2dev fig2dev",
            # This language only names a figure's pictures. Others run converters on them.
            "fig2dev/fig2dev -L pict2e @@",
            Samples("fig2dev", ("fig2dev/tests/data/*.fig", "transfig/doc/*.fig")),
            "34_ 35_ 36_ 37_ 38_ 39_ 40_ 41_ 42_ 44_",
        ),
        subject(
            "giftool",
            upstream("giflib"),
            f"make giftool {_CC} OFLAGS=",
            "giftool -d 10",
            Samples("giflib", ("pic/*.gif",)),
            "CVE-2026-26740",
        ),
        subject(
            "jhead",
            upstream("jhead"),
            f"make {_CC} CFLAGS= CPPFLAGS= LDFLAGS=",
            "jhead -v @@",
            Samples("jhead", ("tests/normal-digicams/*.jpg",)),
            "02_exif fix_cve_2021_34055",
        ),
        subject(
            "unzip-test",
            _UNZIP,
            _UNZIP_MAKE,
            "unzip -P x -t @@",
            _ZIP,
            "09- 10- 11- 12- 14- 16- 28-",
        ),
        subject("unzip-list", _UNZIP, _UNZIP_MAKE, "unzip -v @@", _ZIP, "07- 11- 18- 28-"),
        subject("zipinfo", _UNZIP, _UNZIP_MAKE, "unzip -Z @@", _ZIP, "08- 11- 19- 28-"),
        subject(
            "yajl-reformat",
            upstream("yajl", _CMAKE),
            "make json_reformat",
            "reformatter/json_reformat",
            Samples("yajl", ("test/parsing/cases/*.json",)),
            "CVE-2017-16516",
        ),
    )
}
