"""Varied programs from the distribution, on which reset is tried.

They are small, so that all build in a few minutes. None runs commands from its input.
"""

from dataclasses import replace

from bench.targets import TARGETS, Project, Target

_COPY = 'cp -R "$SOURCE/." .'
_AUTOCONF = '"$SOURCE/configure"'
_CMAKE = 'cmake "$SOURCE" -DCMAKE_BUILD_TYPE=None'
_MESON = 'meson setup --buildtype=plain . "$SOURCE"'
_COMPILERS = 'CC="$CC" CXX="$CXX" CFLAGS="$CFLAGS" CXXFLAGS="$CXXFLAGS"'
_MAKE = 'make CC="$CC" CXX="$CXX"'


def _program(project: Project, make: str, seed_kind: str, product: str, *arguments: str) -> Target:
    return Target(product.rpartition("/")[2], project, make, product, seed_kind, arguments)


def _from(package: str, configure: str = _COPY) -> Project:
    return Project(package, package, configure)


def _made(package: str, name: str, seed_kind: str, *arguments: str) -> Target:
    return _program(_from(package), f"{_MAKE} {name}", seed_kind, name, *arguments)


def _configured(name: str, *arguments: str) -> Target:
    return _program(_from(name, f"{_AUTOCONF} {_COMPILERS}"), "make", "text", name, *arguments)


def _pixbuf(product: str, *arguments: str) -> Target:
    options = (
        "--default-library=static -Dbuiltin_loaders=png -Dtiff=disabled -Djpeg=disabled"
        " -Dintrospection=disabled -Dman=false -Dtests=false -Dgio_sniffing=false"
    )
    project = _from("gdk-pixbuf", f"{_MESON} {options}")
    return _program(project, f"ninja -j1 {product}", "png", product, *arguments)


_TIFF = TARGETS["tiff2pdf"].project
_PNGCHECK_MAKE = 'make -f Makefile.unx pngcheck CC="$CC" LD="$CC" ZLIB=-lz'
# Its makefile would link the shared library, and the system's copy of that has no probes.
_BZIP2_MAKE = f"{_MAKE} bzip2.o libbz2.a && $CC bzip2.o libbz2.a -o bzip2"
_PBZIP2_MAKE = 'make CXX="$CXX -std=gnu++98"'
_ZSTD_MAKE = f"{_MAKE} -C programs zstd HAVE_ZLIB=0 HAVE_LZMA=0 HAVE_LZ4=0 ZSTD_LEGACY_SUPPORT=0"
_LUA = replace(TARGETS["luac"].project, name="lua")
_LUA_MAKE = "cd src && rm -f luac.c && $CC $CFLAGS -DLUA_USE_LINUX l*.c -Wl,-E -lm -ldl -o lua"
_LUA_SCRIPT = (
    'package.cpath = "/usr/lib/x86_64-linux-gnu/lua/5.4/?.so" require"cjson".decode(io.read"a")'
)

# Each with what sets it apart.
SURVEYED: dict[str, tuple[Target, str]] = {
    target.name: (target, trait)
    for target, trait in (
        *((TARGETS[name], "") for name in ("readelf", "xmllint", "tiff2pdf", "infotocap")),
        (TARGETS["xmlwf"], ""),
        (TARGETS["json_reformat"], ""),
        (TARGETS["xmltest"], "C++"),
        (_program(_TIFF, "make tiffcp", "tiff", "tools/tiffcp", "@@", "copy.tif"), "writes a file"),
        (_program(_from("bzip2"), _BZIP2_MAKE, "text", "bzip2", "-c", "@@"), "large blocks"),
        (
            _program(_from("pbzip2"), _PBZIP2_MAKE, "text", "pbzip2", "-c", "-p2", "@@"),
            "C++, threads, signals",
        ),
        (_made("unifdef", "unifdef", "text", "-DA", "@@"), ""),
        (_made("dos2unix", "dos2unix", "text", "-n", "@@", "copy"), "temporary file, umask"),
        (_made("moreutils", "sponge", "text", "copy"), "temporary file, umask"),
        (_made("moreutils", "isutf8", "text", "@@"), "maps its input"),
        (_made("moreutils", "ifne", "text", "cat"), "child process"),
        (_configured("lzip", "-c", "@@"), "C++"),
        (_program(_from("libzstd"), _ZSTD_MAKE, "text", "programs/zstd", "-1c", "@@"), "threads"),
        (_configured("ed", "-s", "@@"), "temporary file, signals"),
        (_configured("mawk", "{ print NF, toupper($1) }", "@@"), ""),
        (_program(_from("byacc", _AUTOCONF), "make", "text", "yacc", "@@"), "temporary files"),
        (_program(_from("cmark", _CMAKE), "make cmark_exe", "text", "src/cmark", "@@"), ""),
        (_program(_from("pngcheck"), _PNGCHECK_MAKE, "png", "pngcheck", "-v", "@@"), ""),
        (_program(_LUA, _LUA_MAKE, "json", "src/lua", "-e", _LUA_SCRIPT), "plug-in"),
        (_pixbuf("gdk-pixbuf/gdk-pixbuf-csource", "@@"), "GLib"),
        (_pixbuf("thumbnailer/gdk-pixbuf-thumbnailer", "@@", "small.png"), "GLib, GIO's plug-ins"),
    )
}
