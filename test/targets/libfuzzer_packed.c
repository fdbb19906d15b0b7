/* A libFuzzer harness for a compressed format. Its mutator unpacks an input, has the fuzzer change
 * that, and packs it again. The bug needs a tag and then a number within the packed text.
 *
 * With STRICT set, an input that is not well packed exits. With FRAIL, the mutator aborts on so
 * many calls in a hundred. Built with OWN_MAIN, it calls LLVMFuzzerRunDriver. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define PLAIN_MAX 256

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*test)(const uint8_t *, size_t));

static size_t unpack(uint8_t plain[PLAIN_MAX], const uint8_t *data, size_t size)
{
    uLongf plain_size = PLAIN_MAX;
    return uncompress(plain, &plain_size, data, size) == Z_OK ? plain_size : 0;
}

static size_t pack(uint8_t *data, size_t max_size, const uint8_t *plain, size_t size)
{
    /* A small window, as clearing the usual one would take most of the time. */
    z_stream stream = { .next_in = (uint8_t *)plain, .avail_in = (uInt)size };
    stream.next_out = data;
    stream.avail_out = (uInt)max_size;
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, 9, 1, Z_DEFAULT_STRATEGY);
    int result = deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return result == Z_STREAM_END && size > 0 ? stream.total_out : 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    const char *frailty = getenv("FRAIL");
    if (frailty && seed % 100 < strtoul(frailty, NULL, 10))
        abort();
    uint8_t plain[PLAIN_MAX];
    size_t plain_size = LLVMFuzzerMutate(plain, unpack(plain, data, size), PLAIN_MAX);
    return pack(data, max_size, plain, plain_size);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *one, size_t one_size, const uint8_t *other,
                                 size_t other_size, uint8_t *child, size_t max_size, unsigned seed)
{
    uint8_t plain[2 * PLAIN_MAX];
    size_t size = seed % (unpack(plain, one, one_size) + 1);
    size += unpack(plain + size, other, other_size);
    return pack(child, max_size, plain, size < PLAIN_MAX ? size : PLAIN_MAX);
}

static int test(const uint8_t *data, size_t size)
{
    uint8_t plain[PLAIN_MAX];
    size_t plain_size = unpack(plain, data, size);
    if (plain_size == 0 && size > 1 && getenv("STRICT"))
        exit(0);
    if (plain_size < 10 || memcmp(plain, "packed", 6) != 0)
        return 0;
    uint32_t number;
    memcpy(&number, plain + 6, sizeof number);
    if (number == 0x5eed1e55 && !getenv("STRICT"))
        abort();
    return 0;
}

#ifdef OWN_MAIN
int main(int argc, char **argv)
{
    return LLVMFuzzerRunDriver(&argc, &argv, test);
}
#else
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return test(data, size);
}
#endif
