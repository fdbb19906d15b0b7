/* The edits of the deterministic stage, as a table of steps under AFL's names. A step has the same
 * number of variants at every position, so a walk can stop and go on from a single number.
 * Nothing here runs the target. */
#ifndef MOBFUZZ_MUTATE_EDITS_H
#define MOBFUZZ_MUTATE_EDITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "mutate/dictionary.h"

enum edit_kind {
    EDIT_FLIP_BITS,
    EDIT_FLIP_BYTES,
    EDIT_ADD,
    EDIT_BOUNDARY,
    EDIT_USER_TOKEN,
    EDIT_INSERT_USER_TOKEN,
    EDIT_AUTO_TOKEN,
};

struct edit_step {
    const char *name;
    enum edit_kind kind;
    unsigned width;     /* in bits for EDIT_FLIP_BITS, otherwise in bytes; 0 for tokens */
    bool in_short_form; /* pays well enough to run without -D */
    bool is_arithmetic; /* AFL_NO_ARITH drops it */
};

/* Byte flips come first, because they show which bytes are worth the other steps. */
enum { EDIT_STEP_FLIP8, EDIT_STEP_FLIP1, EDIT_STEP_COUNT = 15 };
extern const struct edit_step edit_steps[EDIT_STEP_COUNT];

struct edit_source {
    const uint8_t *bytes;
    size_t size;
    const struct dictionary *dictionary;
};

/* Puts `size` new bytes in the place of `replaced` old ones. */
struct edit {
    size_t position;
    size_t replaced;
    size_t size;
    uint8_t bytes[TOKEN_MAX_BYTES];

    bool has_value; /* the number that was added or stored */
    bool big_endian;
    int32_t value;
};

size_t edit_variants(const struct edit_step *step, const struct dictionary *dictionary);

/* The position is at most the source's size. False if the edit does not fit there, changes nothing,
 * or gives what a step of another kind or a narrower width gives too. */
bool edit_make(const struct edit_step *step, const struct edit_source *source, size_t position,
               size_t variant, struct edit *edit);

/* Writes the edited source to out, and returns its size. */
size_t edit_apply(const struct edit *edit, const struct edit_source *source, uint8_t *out);

#endif
