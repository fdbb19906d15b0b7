"""The programs that are measured, and how their own build systems make them.

Recipes are shell commands, run in the build folder with $SOURCE, $HARNESSES, $HARNESS_MAIN and the
usual compiler variables set. Each builds no more than its program needs.
"""

from dataclasses import dataclass, field
from pathlib import Path

from bench.commands import Variables
from bench.places import ROOT


@dataclass(frozen=True)
class Project:
    """A build folder, which several targets may share."""

    name: str
    package: str | None = None  # Debian's source package, unless installed headers are enough
    configure: str = "true"
    patches: int | None = None  # how many of Debian's series are applied, unless all are


@dataclass(frozen=True)
class Target:
    name: str
    project: Project
    make: str
    product: str  # the program's path in the build folder
    seed_kind: str
    arguments: tuple[str, ...] = ("@@",)
    is_harness: bool = False
    variables: Variables = field(default_factory=dict)  # for every run of the program
    corpus: Path | None = None  # in place of the seeds of its kind

    @property
    def seeds(self) -> Path:
        return self.corpus or ROOT / "testcases" / self.seed_kind

    @property
    def fuzzed_arguments(self) -> tuple[str, ...]:
        """Under a fuzzer, a harness takes its inputs from memory."""
        return () if self.is_harness else self.arguments


_AUTOCONF = '"$SOURCE/configure" --cache-file=config.cache'
_CMAKE = 'cmake "$SOURCE" -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=OFF'
_BINUTILS_MAKE = "make MAKEINFO=true"

_BINUTILS = Project(
    "binutils",
    "binutils",
    f"{_AUTOCONF} --disable-shared --disable-nls --disable-werror --disable-plugins"
    " --disable-libctf --disable-gas --disable-ld --disable-gold --disable-gprof --disable-gprofng"
    " --disable-dependency-tracking --with-system-zlib --without-zstd --without-debuginfod"
    f" --without-msgpack && {_BINUTILS_MAKE} configure-libiberty configure-libsframe"
    " configure-bfd configure-binutils",
)
_LIBXML2 = Project(
    "libxml2",
    "libxml2",
    f"{_AUTOCONF} --disable-shared --disable-dependency-tracking --disable-maintainer-mode"
    " --without-python --without-zlib --without-lzma --without-icu --without-http --without-ftp"
    " --without-modules",
)
_TIFF = Project(
    "tiff",
    "tiff",
    f"{_CMAKE} -Dtiff-tests=OFF -Dtiff-docs=OFF -Dtiff-contrib=OFF -Dcxx=OFF -Dzlib=OFF"
    " -Dlibdeflate=OFF -Djpeg=OFF -Dold-jpeg=OFF -Djbig=OFF -Dlerc=OFF -Dlzma=OFF -Dzstd=OFF"
    " -Dwebp=OFF",
)
_NCURSES = Project(
    "ncurses",
    "ncurses",
    f"{_AUTOCONF} --without-shared --without-debug --without-cxx --without-cxx-binding"
    " --without-ada --without-manpages --without-tests --without-gpm --with-termlib",
)
_CJSON = Project(
    "cjson", "cjson", f"{_CMAKE} -DENABLE_CJSON_TEST=OFF -DENABLE_CUSTOM_COMPILER_FLAGS=OFF"
)
_LIBPNG = Project(
    "libpng", "libpng1.6", f"{_CMAKE} -DPNG_SHARED=OFF -DPNG_TESTS=OFF -DPNG_EXECUTABLES=OFF"
)

# Copied, because llvm-cov counts no branch in a system header.
_STB = Project("stb_image", configure="cp -R /usr/include/stb .")
_RAPIDJSON = Project("rapidjson", configure="cp -R /usr/include/rapidjson .")


def _harness(
    source: str,
    seed_kind: str,
    project: Project | None = None,
    library_goal: str = "",
    libraries: str = "",
) -> Target:
    """A target made of a file in bench/harnesses/ and, perhaps, its project's library."""
    name = Path(source).stem
    compiler = "$CC $CFLAGS" if source.endswith(".c") else "$CXX $CXXFLAGS"
    make = (
        (f"make {library_goal} && " if library_goal else "")
        + f'{compiler} -I. -I"$SOURCE" -c "$HARNESSES/{source}" && '
        + f'$CC $CFLAGS {name}.o "$HARNESS_MAIN" {libraries} -lm -o {name}-harness'
    )
    return Target(
        name, project or Project(name), make, f"{name}-harness", seed_kind, is_harness=True
    )


def _other(
    name: str,
    package: str,
    configure: str,
    make: str,
    product: str,
    seed_kind: str,
    arguments: tuple[str, ...] = ("@@",),
) -> Target:
    """A program that no figure is tuned on."""
    return Target(name, Project(name, package, configure), make, product, seed_kind, arguments)


TARGETS = {
    target.name: target
    for target in (
        Target(
            "readelf",
            _BINUTILS,
            f"{_BINUTILS_MAKE} all-libiberty all-libsframe && {_BINUTILS_MAKE} -C bfd bfd.h"
            f" bfdver.h && {_BINUTILS_MAKE} -C binutils readelf",
            "binutils/readelf",
            "elf",
            ("-a", "@@"),
        ),
        Target("xmllint", _LIBXML2, "make xmllint", "xmllint", "xml"),
        Target(
            "nm",
            _BINUTILS,
            f"{_BINUTILS_MAKE} all-bfd && {_BINUTILS_MAKE} -C binutils nm-new",
            "binutils/nm-new",
            "elf",
            ("-C", "@@"),
        ),
        Target("tiff2pdf", _TIFF, "make tiff2pdf", "tools/tiff2pdf", "tiff"),
        Target(
            "infotocap",
            _NCURSES,
            "make -C include && make -C ncurses libs && make -C progs tic",
            "progs/tic",
            "terminfo",
        ),
        _other(
            "xmlwf",
            "expat",
            _CMAKE.replace("SOURCE", "SOURCE/expat")
            + " -DEXPAT_SHARED_LIBS=OFF -DEXPAT_BUILD_TESTS=OFF -DEXPAT_BUILD_DOCS=OFF"
            " -DEXPAT_DTD=OFF",
            "make xmlwf",
            "xmlwf/xmlwf",
            "xml",
        ),
        _other(
            "json_reformat",
            "yajl",
            _CMAKE,
            "make json_reformat",
            "reformatter/json_reformat",
            "json",
            (),
        ),
        _other(
            "luac",
            "lua5.4",
            'cp -R "$SOURCE/src" .'
            " && echo '#define DEB_HOST_MULTIARCH \"\"' >src/lua5.4-deb-multiarch.h",
            "cd src && rm -f lua.c && $CC $CFLAGS l*.c -lm -o luac",
            "src/luac",
            "text",
            ("-p", "@@"),
        ),
        _other("xmltest", "tinyxml2", _CMAKE, "make xmltest", "xmltest", "xml"),
        _other(
            "ninja",
            "ninja-build",
            f"{_CMAKE} -DBUILD_TESTING=OFF",
            "make ninja",
            "ninja",
            "text",
            ("-f", "@@", "-t", "commands"),
        ),
        Target(
            "planted",
            Project("planted"),
            '$CC $CFLAGS "$HARNESSES/../../test/targets/quiet_overflows.c" -o planted',
            "planted",
            "text",
        ),
        _harness("cjson.c", "json", _CJSON, "cjson", "libcjson.a"),
        _harness("libpng.c", "png", _LIBPNG, "png_static", "libpng16.a -lz"),
        _harness("stb_image.c", "png", _STB),
        _harness("rapidjson.cc", "json", _RAPIDJSON, libraries="-lstdc++"),
        _harness("empty.c", "text"),
        _harness("scatter.c", "text"),
    )
}

PROGRAMS = ["readelf", "xmllint", "nm", "tiff2pdf", "infotocap"]
ALL_PROGRAMS = [
    name for name, target in TARGETS.items() if target.project.package and not target.is_harness
]
