#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "base/sha1.h"

static void test_digests_are_those_of_the_standard(void **state)
{
    (void)state;
    static const char two_blocks[] = "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";
    assert_string_equal(sha1_of(NULL, 0).hex, "da39a3ee5e6b4b0d3255bfef95601890afd80709");
    assert_string_equal(sha1_of("abc", 3).hex, "a9993e364706816aba3e25717850c26c9cd0d89d");
    assert_string_equal(sha1_of(two_blocks, strlen(two_blocks)).hex,
                        "84983e441c3bd26ebaae4aa1f95129e5e54670f1");
}

/* Each digest is the start of the next input. The last is from Python's hashlib. */
static void test_every_length_around_a_block_is_padded_rightly(void **state)
{
    (void)state;
    char text[256] = "";
    for (size_t size = 0; size < 200; size++)
        memcpy(text, sha1_of(text, size + 1).hex, 40);
    assert_string_equal(text, "ae5294c54408924f96f95ff9092a4ede93bf4ef9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_digests_are_those_of_the_standard),
        cmocka_unit_test(test_every_length_around_a_block_is_padded_rightly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
