/* Both a post-processor and a custom mutator. Each gives the password that stages_bugs wants. */
#include <stddef.h>
#include <stdint.h>

uint8_t *afl_postprocess(const uint8_t *input, unsigned *size);
void *afl_custom_init(void *fuzzer, unsigned seed);
size_t afl_custom_fuzz(void *state, const uint8_t *input, size_t size, uint8_t **mutant,
                       const uint8_t *other, size_t other_size, size_t max_size);
void afl_custom_deinit(void *state);

static uint8_t password[] = "sesame42";

/* Drops half of the inputs. */
uint8_t *afl_postprocess(const uint8_t *input, unsigned *size)
{
    if (*size == 0 || input[0] % 2)
        return NULL;
    *size = sizeof password - 1;
    return password;
}

void *afl_custom_init(void *fuzzer, unsigned seed)
{
    (void)fuzzer, (void)seed;
    return password;
}

size_t afl_custom_fuzz(void *state, const uint8_t *input, size_t size, uint8_t **mutant,
                       const uint8_t *other, size_t other_size, size_t max_size)
{
    (void)input, (void)size, (void)other, (void)other_size, (void)max_size;
    *mutant = state;
    return sizeof password - 1;
}

void afl_custom_deinit(void *state)
{
    (void)state;
}
