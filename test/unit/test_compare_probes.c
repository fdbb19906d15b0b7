/* The runtime's twins of memcmp, strcmp and their kin, against libc. Every operand ends where its
 * allocation does, so the sanitized run also shows that no probe reads too far. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/rng.h"

/* The runtime is no part of the library that the tests link with. */
#include "llvm_mode/runtime/compare.c"   /* NOLINT(bugprone-suspicious-include) */
#include "llvm_mode/runtime/sequences.c" /* NOLINT(bugprone-suspicious-include) */

enum { TRIALS = 20000 };

/* Few letters, so that matches are common. @ and ` differ in the case bit but are not letters. */
static char *random_text(struct rng *rng, size_t longest)
{
    size_t length = 1 + rng_below(rng, longest);
    char *text = calloc(length + 1, 1);
    for (size_t i = 0; text && i < length; i++)
        text[i] = "aA@`"[rng_below(rng, 4)];
    return text;
}

static void test_a_site_is_complete_exactly_when_libc_finds_a_match(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        char *a = random_text(&rng, 5);
        char *b = random_text(&rng, 3);
        size_t limit = 1 + rng_below(&rng, 6);
        size_t shared = strlen(a) < strlen(b) ? strlen(a) : strlen(b);
        uint8_t sites[8] = { 0 };
        __mobfuzz_memcmp(a, b, shared, &sites[0]);
        __mobfuzz_strcmp(a, b, &sites[1]);
        __mobfuzz_strncmp(a, b, limit, &sites[2]);
        __mobfuzz_strcasecmp(a, b, &sites[3]);
        __mobfuzz_strncasecmp(a, b, limit, &sites[4]);
        __mobfuzz_strstr(a, b, &sites[5]);
        __mobfuzz_strcasestr(a, b, &sites[6]);
        __mobfuzz_memmem(a, strlen(a), b, strlen(b), &sites[7]);
        const bool matches[8] = {
            memcmp(a, b, shared) == 0,     strcmp(a, b) == 0,
            strncmp(a, b, limit) == 0,     strcasecmp(a, b) == 0,
            strncasecmp(a, b, limit) == 0, strstr(a, b) != NULL,
            strcasestr(a, b) != NULL,      memmem(a, strlen(a), b, strlen(b)) != NULL,
        };
        for (int i = 0; i < 8; i++)
            assert_int_equal((sites[i] & SITE_COMPLETE) != 0, matches[i]);
        free(a);
        free(b);
    }
}

static void test_a_site_keeps_its_best_match(void **state)
{
    (void)state;
    uint8_t site = 0;
    __mobfuzz_strcmp("keyxxxx", "keyword", &site);
    __mobfuzz_strcmp("kxxxxxx", "keyword", &site);
    assert_int_equal(site, 3);
    __mobfuzz_strcmp("if", "if", &site);
    __mobfuzz_strcmp("keywxxx", "keyword", &site);
    assert_int_equal(site, 4 | SITE_COMPLETE);
}

static void test_long_operands_count_up_to_the_cap(void **state)
{
    (void)state;
    static const char zeros[1000];
    uint8_t site = 0;
    __mobfuzz_memcmp(zeros, zeros, sizeof zeros, &site);
    assert_int_equal(site, COMPARE_MAX_BYTES);
}

static void test_a_size_of_zero_reads_nothing(void **state)
{
    (void)state;
    uint8_t site = 0;
    __mobfuzz_memcmp(NULL, NULL, 0, &site);
    __mobfuzz_strncmp(NULL, NULL, 0, &site);
    __mobfuzz_strncasecmp(NULL, NULL, 0, &site);
    assert_int_equal(site, 0);
}

static void test_the_table_counts_the_bits_of_every_byte(void **state)
{
    (void)state;
    for (unsigned byte = 0; byte <= UINT8_MAX; byte++)
        assert_int_equal(__mobfuzz_bit_counts[byte], __builtin_popcount(byte));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_site_is_complete_exactly_when_libc_finds_a_match),
        cmocka_unit_test(test_a_site_keeps_its_best_match),
        cmocka_unit_test(test_long_operands_count_up_to_the_cap),
        cmocka_unit_test(test_a_size_of_zero_reads_nothing),
        cmocka_unit_test(test_the_table_counts_the_bits_of_every_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
