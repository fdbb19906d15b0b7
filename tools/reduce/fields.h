/* Guesses the layout of an input from how the target took changes to each byte. Nothing here runs
 * the target. */
#ifndef MOBFUZZ_TOOLS_REDUCE_FIELDS_H
#define MOBFUZZ_TOOLS_REDUCE_FIELDS_H

#include <stddef.h>
#include <stdint.h>

#define PROBES_PER_BYTE 4u

enum field_kind {
    FIELD_NO_EFFECT,   /* no change matters */
    FIELD_MINOR,       /* some changes matter */
    FIELD_VARIED,      /* all do, in different ways */
    FIELD_FIXED,       /* all do, in one way */
    FIELD_LENGTH,      /* a fixed integer, small enough to be a length in this input */
    FIELD_CHECKSUM,    /* any other fixed integer */
    FIELD_CHECKSUMMED, /* a long fixed stretch */
    FIELD_KIND_COUNT
};

struct byte_effect {
    enum field_kind kind; /* up to FIELD_FIXED */
    uint64_t behaviour;   /* for FIELD_FIXED, the one way */
};

struct field {
    enum field_kind kind;
    size_t size;
};

/* The value that a byte takes in one probe. It always differs from the byte. */
uint8_t probe_value(uint8_t byte, unsigned probe);

/* Behaviours are hashes of runs: of the unchanged input, and of each probe of this byte. */
struct byte_effect byte_effect_of(uint64_t original, const uint64_t probed[PROBES_PER_BYTE]);

/* The field that starts at an offset below size. The next one starts where it ends. */
struct field field_at(const uint8_t *input, const struct byte_effect *effects, size_t size,
                      size_t offset);

#endif
