#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "test/unit/corpus_fixture.h"

/* Searches for inputs of up to 8 bytes. The caller frees the list. */
static struct input_list expect_inputs(const char *path, const char *excluded, const char *expected)
{
    struct error err;
    struct input_list list = { 0 };
    assert_true(folder_find_inputs(path, 8, excluded, &list, &err));
    char *names = text_copy("");
    for (size_t i = 0; i < list.count; i++) {
        assert_true(path_exists(list.files[i].path));
        char *longer = text_format("%s%s|", names, list.files[i].name);
        free(names);
        names = longer;
    }
    assert_string_equal(names, expected);
    free(names);
    return list;
}

static void assert_inputs(const char *path, const char *excluded, const char *expected)
{
    struct input_list list = expect_inputs(path, excluded, expected);
    input_list_free(&list);
}

static void test_create_makes_parents_and_says_why_it_cannot(void **state)
{
    (void)state;
    struct error err;
    assert_true(folder_create("a/b/c/", &err));
    assert_true(folder_create("a/b/c", &err));
    assert_true(path_is_folder("a/b/c"));
    put_text("file", "x");
    assert_false(folder_create("file", &err));
    assert_false(folder_create("file/a/b", &err));
    assert_string_equal(err.cause, "cannot create file/a/b: Not a directory");
}

static void test_inputs_with_odd_names_and_in_sub_folders_are_found_in_order(void **state)
{
    (void)state;
    put_text("in/a/deep/er", "x");
    put_text("in/with space, comma", "x");
    put_text("in/gr\xc3\xbcn", "x");
    put_text("in/.dot", "x");
    put_text("in/-new\nline", "x");
    put_text("in/README.txt", "x");
    const char *all = "-new\nline|.dot|README.txt|gr\xc3\xbcn|with space, comma|a/deep/er|";
    assert_inputs("in", NULL, all);
    assert_inputs("in/", NULL, all);
    assert_inputs("in/a/deep/er", NULL, "er|");
}

static void test_symlinks_are_followed_and_loops_end(void **state)
{
    (void)state;
    put_text("in/sub/one", "x");
    put_text("elsewhere/two", "x");
    assert_int_equal(symlink("..", "in/sub/up"), 0);
    assert_int_equal(symlink("../elsewhere", "in/linked"), 0);
    assert_int_equal(symlink("../elsewhere/two", "in/file"), 0);
    assert_inputs("in", NULL, "file|linked/two|sub/one|");
}

static void test_unusable_files_are_counted_and_stop_nothing(void **state)
{
    (void)state;
    put_text("in/empty", "");
    put_text("in/full", "12345678");
    put_text("in/large", "123456789");
    assert_int_equal(symlink("nowhere", "in/broken"), 0);
    assert_int_equal(symlink("self", "in/self"), 0);
    assert_int_equal(mkfifo("in/pipe", 0600), 0);
    struct input_list list = expect_inputs("in", NULL, "full|");
    assert_int_equal(list.empty, 1);
    assert_int_equal(list.too_large, 1);
    assert_int_equal(list.unreadable, 2);
    assert_logged("in/large: it is larger than 8 bytes");
    input_list_free(&list);
}

static void test_a_fuzzers_own_files_are_not_inputs(void **state)
{
    (void)state;
    put_text("in/.state/auto_extras/auto_000000", "x");
    put_text("in/crashes/README.txt", "x");
    put_text("in/crashes/id:000000", "x");
    put_text("in/out/cmdline", "x");
    assert_inputs("in", "in/out", "crashes/id:000000|");
}

static void test_a_missing_folder_is_an_error(void **state)
{
    (void)state;
    struct error err;
    struct input_list list = { 0 };
    assert_false(folder_find_inputs("missing", 8, NULL, &list, &err));
    assert_string_equal(err.cause, "cannot open missing: No such file or directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_create_makes_parents_and_says_why_it_cannot),
        scratch_test(test_inputs_with_odd_names_and_in_sub_folders_are_found_in_order),
        scratch_test(test_symlinks_are_followed_and_loops_end),
        scratch_test(test_unusable_files_are_counted_and_stop_nothing),
        scratch_test(test_a_fuzzers_own_files_are_not_inputs),
        scratch_test(test_a_missing_folder_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
