/* The state file: named sections of bytes, with a version and a checksum. It is only a cache of
 * what a campaign has learned, and a campaign resumes without it. When a section's layout changes,
 * change its name, as from "fuzzed.1" to "fuzzed.2". */
#ifndef MOBFUZZ_CORPUS_STATE_H
#define MOBFUZZ_CORPUS_STATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "corpus/output.h"

/* All zero has no sections. */
struct state {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
};

/* Reads the state of the run that is being resumed. It is empty if there is no such run or file,
 * and, with a warning, if the file is damaged or of another version. */
void state_load(struct state *state, const struct output *output);

/* Copies the section if there is one of exactly this size. */
bool state_get(const struct state *state, const char *name, void *bytes, size_t size);

/* The section's bytes, which need not be aligned, or NULL. */
const void *state_find(const struct state *state, const char *name, size_t *size);

/* Appends a section. Begin each save with an empty state. */
void state_put(struct state *state, const char *name, const void *bytes, size_t size);

bool state_save(const struct state *state, const struct output *output, struct error *err);
void state_free(struct state *state);

#endif
