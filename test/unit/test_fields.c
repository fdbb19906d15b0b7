#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tools/reduce/fields.h"

#define INPUT_BYTES 64

static void test_every_probe_gives_another_value(void **state)
{
    (void)state;
    for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
        for (unsigned probe = 0; probe < PROBES_PER_BYTE; probe++) {
            uint8_t value = probe_value((uint8_t)byte, probe);
            assert_int_not_equal(value, byte);
            for (unsigned earlier = 0; earlier < probe; earlier++)
                assert_int_not_equal(value, probe_value((uint8_t)byte, earlier));
        }
    }
}

static void test_a_byte_is_judged_by_which_probes_change_the_run(void **state)
{
    (void)state;
    assert_int_equal(byte_effect_of(7, (uint64_t[]){ 7, 7, 7, 7 }).kind, FIELD_NO_EFFECT);
    assert_int_equal(byte_effect_of(7, (uint64_t[]){ 1, 7, 1, 1 }).kind, FIELD_MINOR);
    assert_int_equal(byte_effect_of(7, (uint64_t[]){ 1, 1, 1, 2 }).kind, FIELD_VARIED);
    assert_int_equal(byte_effect_of(7, (uint64_t[]){ 1, 1, 1, 1 }).kind, FIELD_FIXED);
}

/* The first field of an input whose first bytes fail in one way, and the rest in another. */
static enum field_kind kind_of(const uint8_t input[INPUT_BYTES], size_t width)
{
    struct byte_effect effects[INPUT_BYTES];
    for (size_t i = 0; i < INPUT_BYTES; i++)
        effects[i] = (struct byte_effect){ .kind = FIELD_FIXED, .behaviour = i < width };
    struct field field = field_at(input, effects, INPUT_BYTES, 0);
    assert_int_equal(field.size, width);
    return field.kind;
}

static void test_fixed_stretches_are_told_apart_by_width_and_value(void **state)
{
    (void)state;
    assert_int_equal(kind_of((uint8_t[INPUT_BYTES]){ 60, 0 }, 2), FIELD_LENGTH);
    assert_int_equal(kind_of((uint8_t[INPUT_BYTES]){ 0, 0, 0, 60 }, 4), FIELD_LENGTH);
    assert_int_equal(kind_of((uint8_t[INPUT_BYTES]){ "RIFF" }, 4), FIELD_CHECKSUM);
    assert_int_equal(kind_of((uint8_t[INPUT_BYTES]){ "GIF" }, 3), FIELD_FIXED);
    assert_int_equal(kind_of((uint8_t[INPUT_BYTES]){ 0 }, INPUT_BYTES), FIELD_CHECKSUMMED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_probe_gives_another_value),
        cmocka_unit_test(test_a_byte_is_judged_by_which_probes_change_the_run),
        cmocka_unit_test(test_fixed_stretches_are_told_apart_by_width_and_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
