/* As AFL_POST_LIBRARY, this changes nothing, and saves some of the mutants in $SAMPLER_FOLDER. */
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* A prime, so that it keeps step with no stage's pattern. */
#define ONE_IN 101

const uint8_t *afl_postprocess(const uint8_t *input, unsigned *size);

/* NOLINTNEXTLINE(readability-non-const-parameter): AFL's interface */
const uint8_t *afl_postprocess(const uint8_t *input, unsigned *size)
{
    static unsigned long count;
    if (++count % ONE_IN != 0)
        return input;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%lu", getenv("SAMPLER_FOLDER"), count);
    FILE *file = fopen(path, "w");
    if (!file || fwrite(input, 1, *size, file) != *size || fclose(file) != 0)
        abort();
    return input;
}
