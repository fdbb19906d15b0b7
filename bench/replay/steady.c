/* Preloaded for the trace check. Several programs seed their hash tables from these, and a trace
 * that varies by chance could hide one that varies by reset's fault. */
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

time_t time(time_t *copy)
{
    const time_t always = 1000000000;
    if (copy)
        *copy = always;
    return always;
}

ssize_t getrandom(void *bytes, size_t size, unsigned flags)
{
    (void)flags;
    memset(bytes, 0x5a, size);
    return (ssize_t)size;
}

void arc4random_buf(void *bytes, size_t size)
{
    memset(bytes, 0x5a, size);
}
