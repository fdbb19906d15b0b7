/* A mutator library with every hook, each with an effect that a test can see. Its trim takes one
 * byte off the end at a time. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct mutator {
    uint8_t out[256];
    uint8_t *trimming;
    size_t trimming_size;
};

/* The signatures are fixed, and a library declares nothing. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

void *afl_custom_init(void *fuzzer, unsigned seed)
{
    return calloc(1, sizeof(struct mutator));
}

void afl_custom_deinit(struct mutator *mutator)
{
    free(mutator);
}

unsigned afl_custom_fuzz_count(struct mutator *mutator, const uint8_t *bytes, size_t size)
{
    return (unsigned)size;
}

size_t afl_custom_fuzz(struct mutator *mutator, uint8_t *bytes, size_t size, uint8_t **mutant,
                       uint8_t *donor, size_t donor_size, size_t max_size)
{
    *mutant = donor;
    return donor_size;
}

const char *afl_custom_describe(struct mutator *mutator, size_t max_chars)
{
    return "../a,b";
}

size_t afl_custom_havoc_mutation(struct mutator *mutator, uint8_t *bytes, size_t size,
                                 uint8_t **mutant, size_t max_size)
{
    *mutant = bytes + 1;
    return size - 1;
}

uint8_t afl_custom_havoc_mutation_probability(struct mutator *mutator)
{
    return 100;
}

size_t afl_custom_post_process(struct mutator *mutator, uint8_t *bytes, size_t size,
                               uint8_t **processed)
{
    if (size >= sizeof mutator->out || bytes[0] == '-')
        return 0;
    *processed = memcpy(mutator->out, bytes, size);
    mutator->out[size] = '!';
    return size + 1;
}

uint8_t afl_custom_queue_get(struct mutator *mutator, const char *path)
{
    return strcmp(path, "skip") != 0;
}

uint8_t afl_custom_queue_new_entry(struct mutator *mutator, const char *path, const char *parent)
{
    return parent != NULL;
}

int32_t afl_custom_init_trim(struct mutator *mutator, uint8_t *bytes, size_t size)
{
    mutator->trimming = bytes;
    mutator->trimming_size = size;
    return 1;
}

size_t afl_custom_trim(struct mutator *mutator, uint8_t **candidate)
{
    *candidate = mutator->trimming;
    return --mutator->trimming_size;
}

int32_t afl_custom_post_trim(struct mutator *mutator, uint8_t behaves_the_same)
{
    return behaves_the_same ? 0 : 1;
}

void afl_custom_fuzz_send(struct mutator *mutator, const uint8_t *bytes, size_t size)
{
}

uint8_t *afl_postprocess(uint8_t *bytes, unsigned *size)
{
    if (bytes[0] == '-')
        return NULL;
    bytes[0] = '+';
    return bytes;
}

/* NOLINTEND(misc-unused-parameters) */
