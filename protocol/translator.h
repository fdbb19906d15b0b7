/* What the fuzzer and the translator of plain binaries (binary_mode/) agree on. */
#ifndef MOBFUZZ_PROTOCOL_TRANSLATOR_H
#define MOBFUZZ_PROTOCOL_TRANSLATOR_H

#include <stdint.h>

/* It comes first in LD_PRELOAD, and takes itself out again, so that the programs which this one
 * starts run untouched. */
#define TRANSLATOR_LIBRARY "afl-binary-rt.so"

/* The libraries to cover: the beginnings of their names, separated by commas, or one of two words.
 * Without it, all are covered but those of the C and C++ languages themselves. */
#define COVER_VARIABLE "__MOBFUZZ_COVER"
#define COVER_ALL      "all"
#define COVER_NONE     "none"

/* It is mapped twice, and backed only as it is used. */
#define TRANSLATOR_ARENA_BYTES (256u << 20)

/* Why a run has gone on in the program's own code, where nothing is counted. */
enum escape {
    ESCAPE_NONE,
    ESCAPE_GENERATED_CODE,
    ESCAPE_FILE,
    ESCAPE_INSTRUCTION,
    ESCAPE_NO_ROOM,
    ESCAPE_COUNT
};

struct translator_report {
    uint32_t escape; /* the latest; the fuzzer clears it */

    /* Of the files that were loaded at the start. */
    char covered[2048]; /* their names, each after a comma and a space */
    uint32_t tokens_size;
    uint8_t tokens[16384]; /* records of one length byte and that many bytes */
};

#endif
