#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "mutate/custom_mutator.h"
#include "mutate/post_library.h"

static char folder[] = "/tmp/mobfuzz-library-XXXXXX";
static char *path;
static struct error err;

static int build_library(void **state)
{
    (void)state;
    if (!mkdtemp(folder))
        return -1;
    path = text_format("%s/mutator.so", folder);
    char *command[] = { "cc", "-shared", "-fPIC", "test/targets/all_hooks_mutator.c",
                        "-o", path,      NULL };
    pid_t compiler;
    int status = -1;
    if (posix_spawnp(&compiler, command[0], NULL, NULL, command, environ) == 0)
        waitpid(compiler, &status, 0);
    return status;
}

static int remove_library(void **state)
{
    (void)state;
    unlink(path);
    free(path);
    return rmdir(folder);
}

/* Loads the library twice over, and checks the warning about its one hook that is never called. */
static struct custom_mutators open_two(void)
{
    char log[2048] = "";
    FILE *stream = fmemopen(log, sizeof log, "w");
    log_use_stream(stream);
    char *list = text_format("%s;%s;", path, path);
    struct custom_mutators all;
    bool opened = custom_mutators_open(&all, list, 1, &err);
    log_use_stream(stderr);
    fclose(stream);
    free(list);

    assert_true(opened);
    assert_int_equal(all.count, 2);
    assert_non_null(strstr(log, "afl_custom_fuzz_send, which MobFuzz does not call"));
    return all;
}

static void test_a_missing_library_or_function_is_named(void **state)
{
    (void)state;
    struct custom_mutators all;
    assert_false(custom_mutators_open(&all, "/no/such.so", 1, &err));
    assert_non_null(strstr(err.cause, "/no/such.so"));
    assert_int_equal(all.count, 0);
    struct post_library post;
    assert_false(post_library_open(&post, "libm.so.6", &err));
    assert_string_equal(err.cause, "libm.so.6 has no function afl_postprocess");
}

static void test_custom_mutants_stay_within_the_size_limits(void **state)
{
    (void)state;
    struct custom_mutators all = open_two();
    struct rng rng = rng_from_seed(1);
    struct mutator mutator = { .rng = &rng, .max_size = 4 };
    uint8_t bytes[4] = "ab";
    struct input input = { bytes, 2 };
    assert_int_equal(custom_mutator_fuzz_count(all.libraries[0], bytes, 2, 99), 2);
    assert_false(custom_mutator_fuzz(all.libraries[0], &input, &mutator));

    mutator.source = (const uint8_t *)"123456";
    mutator.source_size = 6;
    assert_true(custom_mutator_fuzz(all.libraries[0], &input, &mutator));
    assert_int_equal(input.size, 4);
    custom_mutators_havoc(&all, &input, &mutator);
    assert_int_equal(input.size, 2);
    assert_memory_equal(bytes, "34", 2);
    assert_string_equal(custom_mutator_describe(all.libraries[0]), ".._a_b");
    custom_mutators_close(&all);
}

static void test_post_processors_chain_and_may_drop_an_input(void **state)
{
    (void)state;
    struct custom_mutators all = open_two();
    struct post_library post;
    assert_true(post_library_open(&post, path, &err));
    assert_true(custom_mutators_have_post_process(&all));

    const uint8_t *bytes = (const uint8_t *)"ab";
    size_t size = 2;
    assert_true(post_library_apply(&post, &bytes, &size));
    assert_true(custom_mutators_post_process(&all, &bytes, &size));
    assert_int_equal(size, 4);
    assert_memory_equal(bytes, "+b!!", 4);

    bytes = (const uint8_t *)"-abc";
    assert_false(post_library_apply(&post, &bytes, &size));
    assert_false(custom_mutators_post_process(&all, &bytes, &size));
    post_library_close(&post);
    custom_mutators_close(&all);
}

static void test_queue_hooks_have_their_say(void **state)
{
    (void)state;
    struct custom_mutators all = open_two();
    assert_true(custom_mutators_queue_get(&all, "entry"));
    assert_false(custom_mutators_queue_get(&all, "skip"));
    assert_false(custom_mutators_queue_new_entry(&all, "entry", NULL));
    assert_true(custom_mutators_queue_new_entry(&all, "entry", "parent"));
    custom_mutators_close(&all);
}

static void test_a_custom_trim_never_offers_an_empty_input(void **state)
{
    (void)state;
    struct custom_mutators all = open_two();
    struct custom_mutator *library = all.libraries[1];
    assert_true(custom_mutator_can_trim(library));
    custom_mutator_trim_begin(library, (const uint8_t *)"abcd", 4);
    const uint8_t *bytes;
    size_t size;
    for (size_t expected = 3; expected > 0; expected--) {
        assert_true(custom_mutator_trim_next(library, &bytes, &size));
        assert_int_equal(size, expected);
        assert_memory_equal(bytes, "abcd", size);
        custom_mutator_trim_report(library, true);
    }
    assert_false(custom_mutator_trim_next(library, &bytes, &size));
    custom_mutators_close(&all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_missing_library_or_function_is_named),
        cmocka_unit_test(test_custom_mutants_stay_within_the_size_limits),
        cmocka_unit_test(test_post_processors_chain_and_may_drop_an_input),
        cmocka_unit_test(test_queue_hooks_have_their_say),
        cmocka_unit_test(test_a_custom_trim_never_offers_an_empty_input),
    };
    return cmocka_run_group_tests(tests, build_library, remove_library);
}
