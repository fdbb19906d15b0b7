/* A persistent harness whose crash depends on history: it aborts on an input that begins with B,
 * but only if the same process has had one that begins with A. */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static volatile int armed;
    if (size > 0 && data[0] == 'A')
        armed = 1;
    if (size > 0 && data[0] == 'B' && armed)
        abort();
    return 0;
}
