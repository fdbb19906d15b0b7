#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "base/memory.h"
#include "graph/aim_list.h"

/* Frees the list. */
static void assert_requests(struct aim_list *list, const char *expected)
{
    struct text_buffer seen = { 0 };
    text_append(&seen, "%s", "");
    for (const struct aim_request *item = list->items; item < list->items + list->count; item++)
        text_append(&seen, "%s %u-%u;", item->name, item->first_line, item->last_line);
    assert_string_equal(seen.text, expected);
    free(seen.text);
    aim_list_free(list);
}

static void assert_diff(const char *diff, const char *expected)
{
    struct aim_list list = { 0 };
    char *text = text_copy(diff);
    assert_true(aim_list_add_diff(&list, text));
    free(text);
    assert_requests(&list, expected);
}

static void test_a_change_has_the_lines_of_the_new_file(void **state)
{
    (void)state;
    assert_diff("+++ b/a.c\n@@ -7,5 +9,6 @@ f()\n x\n-y\n+y\n+z\n\n-gone\n x\n+last\n",
                "a.c 10-11;a.c 13-13;a.c 14-14;");
    assert_diff("+++ a.c\n@@ -4,2 +3,0 @@\n-a\n-b\n@@ -9 +7 @@\n-a\n\\ No newline\n+b",
                "a.c 4-4;a.c 7-7;");
}

static void test_lines_that_look_like_headers_are_part_of_their_hunk(void **state)
{
    (void)state;
    assert_diff("+++ a.c\n@@ -1 +1 @@\n--- i;\n+++ i;\n@@ -5,0 +6 @@\n+x\n-- \n2.39\n",
                "a.c 1-1;a.c 6-6;");
}

static void test_a_diff_may_be_saved_and_quoted_in_any_usual_way(void **state)
{
    (void)state;
    assert_diff("\xef\xbb\xbf+++ my file.c\t2024-01-01\r\n@@ -0,0 +1 @@\r\n+x\r\n",
                "my file.c 1-1;");
    assert_diff("+++ \"b/\\303\\251\\\".c\"\n@@ -0,0 +1 @@\n+x\n", "\xc3\xa9\".c 1-1;");
    assert_diff("diff --git a/x b/y\nrename from x\n", "");
    assert_diff("--- old/a.c\n+++ new/a.c\n@@ -0,0 +1 @@\n+x\n", "a.c 1-1;");
    assert_diff("--- lib/a.c\n+++ lib/a.c\n@@ -0,0 +1 @@\n+x\n", "lib/a.c 1-1;");
    assert_diff("\n", "");
}

static void test_a_word_is_a_line_only_if_it_ends_in_numbers(void **state)
{
    (void)state;
    struct aim_list list = { 0 };
    struct error err;
    const char *const words[] = { "a.c:12", "a:1b.c:3:40", "json::parse", "Vector::operator/" };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_true(aim_list_add(&list, words[i], &err));
    assert_false(aim_list_add(&list, "no/such.diff", &err));
    assert_requests(&list, "a.c 12-12;a:1b.c 3-3;json::parse 0-0;Vector::operator/ 0-0;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_change_has_the_lines_of_the_new_file),
        cmocka_unit_test(test_lines_that_look_like_headers_are_part_of_their_hunk),
        cmocka_unit_test(test_a_diff_may_be_saved_and_quoted_in_any_usual_way),
        cmocka_unit_test(test_a_word_is_a_line_only_if_it_ends_in_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
