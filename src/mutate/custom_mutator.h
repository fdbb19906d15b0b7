/* AFL_CUSTOM_MUTATOR_LIBRARY: mutator libraries written for AFL++ 4. Every function here may be
 * called whether or not a library has the hook behind it. */
#ifndef MOBFUZZ_MUTATE_CUSTOM_MUTATOR_H
#define MOBFUZZ_MUTATE_CUSTOM_MUTATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "mutate/mutation.h"

struct custom_mutator;

/* All zero is no libraries. */
struct custom_mutators {
    struct custom_mutator **libraries;
    size_t count;
};

/* Loads and starts the libraries of a list separated by ';'. Warns about each hook that we never
 * call. After a failure none is loaded. */
bool custom_mutators_open(struct custom_mutators *all, const char *paths, uint32_t seed,
                          struct error *err);
void custom_mutators_close(struct custom_mutators *all);

/* Before a visit to the queue entry in that file. False if a library wants it skipped. */
bool custom_mutators_queue_get(const struct custom_mutators *all, const char *path);

/* After a queue entry is saved. parent_path may be NULL. True if a library changed the file. */
bool custom_mutators_queue_new_entry(const struct custom_mutators *all, const char *path,
                                     const char *parent_path);

/* After a havoc stack: applies each library's havoc mutation, as often as the library asks. */
void custom_mutators_havoc(const struct custom_mutators *all, struct input *input,
                           const struct mutator *mutator);

/* Before every run, of seeds too: points *bytes and *size at what the target should get, which is
 * at most INPUT_MAX_BYTES long and lasts until the next call. The queue keeps the input as it was.
 * Returns false if a library drops the input. */
bool custom_mutators_post_process(const struct custom_mutators *all, const uint8_t **bytes,
                                  size_t *size);
bool custom_mutators_have_post_process(const struct custom_mutators *all);

/* How many times to call custom_mutator_fuzz for this seed: the library's own count, or else the
 * usual one. 0 if the library does not fuzz. */
unsigned custom_mutator_fuzz_count(struct custom_mutator *library, const uint8_t *seed, size_t size,
                                   unsigned usual);

/* Mutates the input, with the mutator's splice source and sizes. False if there is nothing to run.
 */
bool custom_mutator_fuzz(struct custom_mutator *library, struct input *input,
                         const struct mutator *mutator);

/* A name for the library's last mutation, safe in a file name. It lasts until the next call. */
const char *custom_mutator_describe(struct custom_mutator *library);

/* Trimming, in place of our own if the library can. After begin, call next and then report, one run
 * at a time, until next returns false. A candidate lasts until the report, and is never empty or
 * longer than the input. */
bool custom_mutator_can_trim(const struct custom_mutator *library);
void custom_mutator_trim_begin(struct custom_mutator *library, const uint8_t *bytes, size_t size);
bool custom_mutator_trim_next(struct custom_mutator *library, const uint8_t **bytes, size_t *size);
void custom_mutator_trim_report(struct custom_mutator *library, bool behaves_the_same);

#endif
