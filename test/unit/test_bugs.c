#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/rng.h"
#include "tools/triage/bugs.h"
#include "tools/triage/message.h"

/* Each letter is a function, the innermost first. The first is at the given line. */
static struct crash crash_in(const char *kind, const char *letters, unsigned line)
{
    struct crash crash = { 0 };
    snprintf(crash.kind, sizeof crash.kind, "%s", kind);
    for (const char *at = letters; *at; at++)
        stack_add(&crash.stack, (struct frame){ .module = text_copy("program"),
                                                .function = text_format("%c", *at),
                                                .line = at == letters ? line : 1 });
    return crash;
}

static void add(struct bugs *bugs, const char *kind, const char *letters, unsigned line)
{
    bugs_add(bugs, (struct specimen){ .path = text_copy(letters),
                                      .crash = crash_in(kind, letters, line) });
}

static size_t count_and_free(struct bugs *bugs)
{
    bugs_sort_out(bugs);
    size_t count = bugs->count;
    bugs_free(bugs);
    return count;
}

static void test_a_report_gives_its_kind_its_access_and_its_first_stack(void **state)
{
    (void)state;
    struct crash crash = crash_parse("WRITE of size 5 at 0x602 thread T0\n"
                                     "    #0 0x55 (/a (b)+0x/c+0x1f) (BuildId: 12)\n"
                                     "    #1 0x56  (/lib/libc.so.6+0x27249)\n\n"
                                     "freed by thread T0 here:\n    #0 0x57 (/other+0x1)\n"
                                     "SUMMARY: AddressSanitizer: heap-use-after-free (/a+0x1f)\n"
                                     "SUMMARY: MobFuzz: ABRT\n",
                                     0);
    assert_string_equal(crash.kind, "heap-use-after-free");
    assert_string_equal(crash.access, "WRITE of size 5");
    assert_int_equal(crash.stack.count, 2);
    assert_string_equal(crash.stack.frames[0].module, "/a (b)+0x/c");
    assert_int_equal(crash.stack.frames[0].offset, 0x1f);
    assert_string_equal(crash.freed.frames[0].module, "/other");
    crash_free(&crash);
}

static void assert_message(const char *report, const char *output, const char *kind,
                           const char *message)
{
    struct crash crash = crash_parse(report, 0);
    crash.output = text_copy(output);
    message_find(&crash);
    assert_string_equal(crash.kind, kind);
    assert_string_equal(crash.message, message);
    crash_free(&crash);
}

static void test_the_message_is_the_line_that_says_most(void **state)
{
    (void)state;
    const char *aborted = "SUMMARY: MobFuzz: ABRT\n";
    assert_message(aborted, "noise\nprog: a.c:3: f: Assertion `n < 4' failed.", KIND_ASSERTION,
                   "Assertion `n < 4' failed.");
    assert_message(aborted, "terminate called after throwing an instance of 'E'\n  what():  no",
                   KIND_EXCEPTION, "E: no");
    assert_message(aborted, "terminate called after throwing an instance of 'int'", KIND_EXCEPTION,
                   "int");
    assert_message(aborted, "libc++abi: terminating due to uncaught exception of type E: no",
                   KIND_EXCEPTION, "E: no");
    assert_message(aborted, "terminate called after throwing an instance of 'E'\n  what():  a:\nb",
                   KIND_EXCEPTION, "E: a: b");
    assert_message(aborted, "uncaught exception of type E\nprog: a.c:3: f: Assertion `n' failed.",
                   KIND_ASSERTION, "Assertion `n' failed.");
    assert_message(aborted, "noise\nfree(): invalid pointer", KIND_ABORT,
                   "free(): invalid pointer");
    assert_message(
        "a.c:1:2: runtime error: shift by 40\nSUMMARY: UndefinedBehaviorSanitizer: shift", "noise",
        "shift", "shift by 40");
}

static void test_a_wild_index_is_one_bug_wherever_it_lands(void **state)
{
    (void)state;
    struct bugs bugs = { .grouping.depth = 1 };
    add(&bugs, "segmentation-fault", "ab", 5);
    add(&bugs, "heap-buffer-overflow", "ac", 5);
    add(&bugs, "heap-use-after-free", "ad", 5);
    add(&bugs, "arithmetic-error", "ab", 5);
    assert_int_equal(count_and_free(&bugs), 2);
}

static void test_groups_and_ids_do_not_depend_on_the_order_of_the_files(void **state)
{
    (void)state;
    const char *stacks[] = { "zababababab", "zbcbcbcbcbc", "zcdcdcdcdcd",
                             "zdededededa", "zghghghghgh", "zhihihihihi" };
    struct rng rng = rng_from_seed(1);
    for (unsigned round = 0; round < 50; round++) {
        struct bugs bugs = { .grouping.depth = 1 };
        for (size_t left = COUNT_OF(stacks); left > 0; left--) {
            const char **drawn = &stacks[rng_below(&rng, left)];
            const char *letters = *drawn;
            *drawn = stacks[left - 1];
            stacks[left - 1] = letters;
            add(&bugs, KIND_STACK_OVERFLOW, letters, round);
        }
        bugs_sort_out(&bugs);
        assert_int_equal(bugs.count, 2);
        assert_memory_equal(bugs.items[0].id, "a-", 2);
        assert_memory_equal(bugs.items[1].id, "g-", 2);
        bugs_free(&bugs);
    }
}

static void test_kind_line_and_near_callers_part_bugs_and_far_callers_do_not(void **state)
{
    (void)state;
    struct bugs bugs = { .grouping.depth = 3 };
    add(&bugs, "abort", "abcd", 5);
    add(&bugs, "abort", "abce", 5);
    add(&bugs, "abort", "abcd", 6);
    add(&bugs, "abort", "axcd", 5);
    add(&bugs, "trap", "abcd", 5);
    assert_int_equal(count_and_free(&bugs), 4);
}

static void test_a_cycle_that_meets_two_others_joins_them(void **state)
{
    (void)state;
    struct bugs bugs = { .grouping.depth = 3 };
    add(&bugs, KIND_STACK_OVERFLOW, "zababababab", 1);
    add(&bugs, KIND_STACK_OVERFLOW, "zcdcdcdcdcd", 1);
    add(&bugs, KIND_STACK_OVERFLOW, "zzeeeeeeeee", 1);
    add(&bugs, KIND_STACK_OVERFLOW, "ybcbcbcbcbc", 1);
    assert_int_equal(count_and_free(&bugs), 2);
}

static void test_any_walks_through_a_recursion_give_its_overflow_and_the_one_other_bug(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    struct bugs bugs = { .grouping.depth = 3 };
    for (unsigned round = 0; round < 200; round++) {
        bool overflows = round % 2;
        char letters[64] = { overflows ? 'l' : 'x' };
        size_t length = overflows ? sizeof letters - 1 : 2 + rng_below(&rng, 8);
        for (size_t i = 1; i < length; i++)
            letters[i] = (char)('a' + rng_below(&rng, 3));
        add(&bugs, overflows ? KIND_STACK_OVERFLOW : "trap", letters, overflows ? round : 7);
    }
    assert_int_equal(count_and_free(&bugs), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_report_gives_its_kind_its_access_and_its_first_stack),
        cmocka_unit_test(test_the_message_is_the_line_that_says_most),
        cmocka_unit_test(test_a_wild_index_is_one_bug_wherever_it_lands),
        cmocka_unit_test(test_groups_and_ids_do_not_depend_on_the_order_of_the_files),
        cmocka_unit_test(test_kind_line_and_near_callers_part_bugs_and_far_callers_do_not),
        cmocka_unit_test(test_a_cycle_that_meets_two_others_joins_them),
        cmocka_unit_test(
            test_any_walks_through_a_recursion_give_its_overflow_and_the_one_other_bug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
