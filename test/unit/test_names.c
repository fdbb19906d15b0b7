#include <limits.h>
#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/rng.h"
#include "corpus/names.h"

static void assert_name(char *name, const char *expected)
{
    assert_string_equal(name, expected);
    free(name);
}

static char *seed_name(uint32_t id, const char *seed)
{
    return name_for_entry(id, &(struct origin){ .seed = seed }, true);
}

static void test_finds_are_named_as_afl_names_them(void **state)
{
    (void)state;
    struct origin havoc = { .op = "havoc", .source = 3, .stacked = 4 };
    struct origin splice = { .op = "splice", .source = 3, .has_partner = true, .stacked = 2 };
    struct origin flip = { .op = "flip1", .has_position = true };
    struct origin arith = { .op = "arith16",
                            .has_position = true,
                            .position = 9,
                            .has_value = true,
                            .big_endian = true,
                            .value = 5 };
    struct origin import = { .peer = "a,b", .source = 7 };
    assert_name(name_for_entry(12, &havoc, true), "id:000012,src:000003,op:havoc,rep:4,+cov");
    assert_name(name_for_entry(1, &splice, false), "id:000001,src:000003+000000,op:splice,rep:2");
    assert_name(name_for_entry(1, &arith, false),
                "id:000001,src:000000,op:arith16,pos:9,val:be:+5");
    assert_name(name_for_entry(1234567, &import, false), "id:1234567,sync:a_b,src:000007");
    assert_name(name_for_crash(0, 6, &flip), "id:000000,sig:06,src:000000,op:flip1,pos:0");
}

static void test_a_seed_keeps_its_original_name_through_any_number_of_campaigns(void **state)
{
    (void)state;
    assert_name(seed_name(0, "gr\xc3\xbcn, $(x).txt"), "id:000000,orig:gr\xc3\xbcn, $(x).txt");
    assert_name(seed_name(1, "id:000004,time:0,execs:0,orig:a"), "id:000001,orig:a");
    assert_name(seed_name(4, "id:000004,src:000001,op:nic"), "id:000004,src:000001,op:nic");
    assert_name(seed_name(2, "a\nb\x1b\xff\xc2\x9b"), "id:000002,orig:a_b____");
}

static void test_any_seed_name_gives_printable_utf8_that_fits_a_file_system(void **state)
{
    (void)state;
    static const char *const pieces[] = { "a",    "/",        "\n",           "\x7f",
                                          "\x80", "\xc3\xbc", "\xc0\xaf",     "\xe2\x82\xac",
                                          "\xe2", "\xf8",     "\xed\xa0\x80", "\xf0\x9f\x90\x9b" };
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    struct rng rng = rng_from_seed(1);
    for (unsigned trial = 0; trial < 500; trial++) {
        char seed[4 * 200 + 1] = "";
        char *end = seed;
        for (uint64_t left = rng_below(&rng, 200); left > 0; left--)
            end = stpcpy(end, pieces[rng_below(&rng, COUNT_OF(pieces))]);

        char *name = name_for_crash(UINT32_MAX, 64, &(struct origin){ .seed = seed });
        wchar_t wide[NAME_MAX + 1];
        assert_in_range(strlen(name), 1, NAME_MAX);
        assert_in_range(mbstowcs(wide, name, COUNT_OF(wide)), 1, NAME_MAX);
        for (const wchar_t *c = wide; *c; c++)
            assert_false(iswcntrl((wint_t)*c) || *c == L'/');
        free(name);
    }
}

static void test_only_a_well_formed_id_or_parent_is_read(void **state)
{
    (void)state;
    static const char *const bad[] = {
        "", "id:", "id:-1", "id: 1", "id:1x", "id:4294967295", "id:99999999999999999999999", "xid:1"
    };
    uint32_t id;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(name_read_id(bad[i], &id));
    assert_true(name_read_id("id:000089", &id));
    assert_int_equal(id, 89);
    assert_true(name_read_parent("id:000089,src:000012+000003,time:5,op:splice", &id));
    assert_int_equal(id, 12);
    assert_false(name_read_parent("id:000089,sync:peer,src:000012", &id));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_finds_are_named_as_afl_names_them),
        cmocka_unit_test(test_a_seed_keeps_its_original_name_through_any_number_of_campaigns),
        cmocka_unit_test(test_any_seed_name_gives_printable_utf8_that_fits_a_file_system),
        cmocka_unit_test(test_only_a_well_formed_id_or_parent_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
