#!/usr/bin/env python3
"""Writes the binary seeds in testcases/. Needs g++ for the ELF files."""

import struct
import subprocess
import zlib
from pathlib import Path

TESTCASES = Path(__file__).resolve().parent.parent / "testcases"

# Gives mangled names, a template, relocations, and code, data, zeroed and constant sections.
ELF_SOURCE = """
namespace shop {
template <typename T> T twice(T value) { return value + value; }
struct Till { int add(const char *item, long (*price)(int)); static int total; };
int Till::total;
extern int lookup(const char *);
int Till::add(const char *item, long (*price)(int)) { return twice(price(lookup(item))); }
}
const char *greeting = "hi";
extern "C" int total() { return shop::Till::total; }
"""

SIDE = 4  # of every picture, in pixels


def write_elf(name: str, *flags: str) -> None:
    path = TESTCASES / "elf" / name
    command = ["g++", "-xc++", "-", "-Os", "-fno-inline", "-fno-ident", *flags, "-o", str(path)]
    subprocess.run(command, input=ELF_SOURCE, text=True, check=True)
    path.chmod(0o644)


def pixels(count: int) -> bytes:
    return bytes(index * 37 % 256 for index in range(count))


def png_chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(depth: int, colour_type: int, row: bytes, extras: dict[bytes, bytes]) -> bytes:
    rows = b"".join(bytes([row_filter]) + row for row_filter in range(SIDE))
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", SIDE, SIDE, depth, colour_type, 0, 0, 0),
        **extras,
        b"IDAT": zlib.compress(rows),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(*chunk) for chunk in chunks.items())


def tiff(order: str, samples: int, packed: bool) -> bytes:
    """One strip of 8-bit samples, then a directory whose every value is a single SHORT."""
    row = pixels(SIDE * samples)
    strip = (bytes([len(row) - 1]) + row if packed else row) * SIDE
    header_size = 8
    fields = {
        256: SIDE,  # width
        257: SIDE,  # height
        258: 8,  # bits per sample
        259: 32773 if packed else 1,  # compression: PackBits or none
        262: 2 if samples == 3 else 1,  # RGB or grey
        273: header_size,  # where the strip is
        277: samples,
        278: SIDE,  # rows per strip
        279: len(strip),
        284: 1,  # samples are interleaved
    }
    magic = b"II" if order == "<" else b"MM"
    header = magic + struct.pack(f"{order}HI", 42, header_size + len(strip))
    entries = (struct.pack(f"{order}HHIH2x", tag, 3, 1, value) for tag, value in fields.items())
    return header + strip + struct.pack(f"{order}H", len(fields)) + b"".join(entries) + bytes(4)


def main() -> None:
    write_elf("object.o", "-c")
    compact = "-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16"
    write_elf("library.so", "-shared", "-fPIC", "-nostdlib", compact)
    pictures = {
        "png/colour.png": png(
            8, 2, pixels(SIDE * 3), {b"gAMA": struct.pack(">I", 45455), b"tEXt": b"Title\0Dots"}
        ),
        "png/palette.png": png(2, 3, b"\x1b", {b"PLTE": pixels(12), b"tRNS": b"\0\x80"}),
        "tiff/colour.tif": tiff("<", 3, packed=False),
        "tiff/grey-packed.tif": tiff(">", 1, packed=True),
    }
    for name, contents in pictures.items():
        (TESTCASES / name).write_bytes(contents)


if __name__ == "__main__":
    main()
