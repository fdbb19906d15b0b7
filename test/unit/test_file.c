#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/folder.h"
#include "test/unit/corpus_fixture.h"

static void test_read_takes_a_file_at_the_limit_and_refuses_a_longer_one(void **state)
{
    (void)state;
    struct error err;
    size_t size;
    put_text("five", "12345");
    char *text = (char *)file_read("five", 5, &size, &err);
    assert_string_equal(text, "12345");
    assert_int_equal(size, 5);
    free(text);
    assert_null(file_read("five", 4, &size, &err));
    assert_string_equal(err.cause, "five holds more than 4 bytes");
}

static void test_read_copes_with_files_that_give_no_size(void **state)
{
    (void)state;
    struct error err;
    size_t size;
    char *status = (char *)file_read("/proc/self/status", 1 << 20, &size, &err);
    assert_in_range(size, 100, 1 << 20);
    assert_int_equal(strlen(status), size);
    free(status);
    assert_null(file_read("/dev/zero", 1000, &size, &err));
}

static void test_read_names_the_path_and_the_reason(void **state)
{
    (void)state;
    struct error err;
    size_t size;
    assert_null(file_read("missing", 10, &size, &err));
    assert_string_equal(err.cause, "cannot open missing: No such file or directory");
    assert_null(file_read(".", 10, &size, &err));
    assert_string_equal(err.cause, "cannot read .: Is a directory");
}

static void test_a_write_that_fails_at_any_byte_leaves_the_old_file_and_nothing_else(void **state)
{
    (void)state;
    struct error err;
    put_text("file", "old");
    for (size_t limit = 0; limit < 8; limit++) {
        limit_file_size(limit);
        bool written = file_write("file", "12345678", 8, &err);
        limit_file_size(SIZE_MAX);
        assert_false(written);
        assert_string_equal(err.cause, "cannot write file: File too large");
        assert_text("file", "old");

        struct name_list list;
        assert_true(folder_list(".", &list, &err));
        assert_int_equal(list.count, 1);
        name_list_free(&list);
    }
}

static void test_a_write_changes_no_other_name_of_the_file_or_of_the_temporary(void **state)
{
    (void)state;
    struct error err;
    put_text("seed", "precious");
    assert_int_equal(link("seed", "entry"), 0);
    assert_int_equal(symlink("seed", "temporary"), 0);
    assert_true(file_write_via("temporary", "entry", "new", 3, &err));
    assert_text("entry", "new");
    assert_text("seed", "precious");
}

static void test_link_or_copy_follows_a_symlink_and_replaces_nothing(void **state)
{
    (void)state;
    struct error err;
    put_text("a/real", "real");
    put_text("b/taken", "taken");
    assert_int_equal(symlink("real", "a/alias"), 0);
    assert_true(file_link_or_copy("a/alias", "b/link", &err));
    assert_true(path_same_file("a/real", "b/link"));
    assert_false(file_link_or_copy("a/real", "b/taken", &err));
    assert_text("b/taken", "taken");
}

static void test_link_or_copy_copies_from_another_file_system(void **state)
{
    (void)state;
    struct error err;
    assert_true(file_link_or_copy("/proc/sys/kernel/ostype", "copy", &err));
    assert_text("copy", "Linux\n");
}

static void assert_path(char *path, const char *expected)
{
    assert_string_equal(path, expected);
    free(path);
}

static void test_paths_split_and_join_whatever_their_slashes(void **state)
{
    (void)state;
    assert_path(path_join("a", "b"), "a/b");
    assert_path(path_join("a/", "b"), "a/b");
    assert_path(path_join("/", "b"), "/b");
    assert_path(path_parent("a"), ".");
    assert_path(path_parent("a//b//"), "a");
    assert_path(path_parent("/a"), "/");
    assert_path(path_parent("/"), "/");
    assert_path(path_absolute("/a"), "/a");
    assert_int_equal(chdir("/"), 0);
    assert_path(path_absolute("a"), "/a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_read_takes_a_file_at_the_limit_and_refuses_a_longer_one),
        scratch_test(test_read_copes_with_files_that_give_no_size),
        scratch_test(test_read_names_the_path_and_the_reason),
        scratch_test(test_a_write_that_fails_at_any_byte_leaves_the_old_file_and_nothing_else),
        scratch_test(test_a_write_changes_no_other_name_of_the_file_or_of_the_temporary),
        scratch_test(test_link_or_copy_follows_a_symlink_and_replaces_nothing),
        scratch_test(test_link_or_copy_copies_from_another_file_system),
        scratch_test(test_paths_split_and_join_whatever_their_slashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
