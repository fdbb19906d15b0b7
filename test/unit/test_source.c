#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/rng.h"
#include "tools/triage/source.h"

/* A file with the function f, which begins on the line that has a $. The frame is at the @. */
struct example {
    int fd;
    struct sources sources;
    struct frame frame;
};

static struct example example_of(const char *text)
{
    static char name[] = "f";
    struct example example = { .fd = memfd_create("source", 0), .frame.function = name };
    example.frame.file = text_format("/proc/self/fd/%d", example.fd);
    unsigned line = 1;
    for (const char *at = text; *at; line += *at++ == '\n') {
        if (*at == '$')
            example.frame.function_line = line;
        else if (*at == '@')
            example.frame.line = line;
        else
            assert_true(file_write_all(example.fd, at, 1));
    }
    return example;
}

enum question { MARK, IS_SMALL, ALWAYS_ABORTS, LOOP, WALK };

static uint64_t ask(enum question question, const char *text)
{
    struct example example = example_of(text);
    struct sources *sources = &example.sources;
    const struct frame *frame = &example.frame;
    const uint64_t answers[] = {
        [MARK] = source_mark(sources, frame),
        [IS_SMALL] = source_is_small(sources, frame, 2),
        [ALWAYS_ABORTS] = source_always_calls(sources, frame, "abort"),
        [LOOP] = source_loop_around(sources, frame, frame->line, frame->line),
        [WALK] = source_walk_mark(sources, frame, 2),
    };
    free(source_excerpt(sources, frame, 3));
    sources_free(sources);
    free(example.frame.file);
    close(example.fd);
    return answers[question];
}

static void test_a_mark_outlasts_other_lines_comments_spaces_and_line_ends(void **state)
{
    (void)state;
    uint64_t mark = ask(MARK, "$void f() {\n@x[i] = 1;\n}\n");
    assert_int_equal(mark, ask(MARK, "x[i] = 1;\n$void f() {\ny();\n@\tx[i]=1; // one\n}"));
    assert_int_equal(mark, ask(MARK, "\xef\xbb\xbf$void f() {\r\n@x[i] = 1;\r\n}\r\n"));
    assert_int_not_equal(mark, ask(MARK, "$void f() {\n@x[j] = 1;\n}\n"));
    assert_int_not_equal(mark, ask(MARK, "$void f() {\nx[i] = 1;\n@x[i] = 1;\n}\n"));
}

static void test_a_helper_is_short_and_has_arguments(void **state)
{
    (void)state;
    assert_true(ask(IS_SMALL, "$int f(char *p) { /* ;;; */ g(\";;;\"); @return *p; }"));
    assert_true(ask(IS_SMALL, "$int f(void *p) { @return g(p); }"));
    assert_false(ask(IS_SMALL, "$__attribute__((cold)) int f(void) { @return *p; }"));
    assert_false(ask(IS_SMALL, "$int f(char *p) { g(); g(); @return *p; }"));
    assert_true(ask(IS_SMALL, "$int f(char *p) { int i, *q; for (i = 0; i < 9; i++) @g(); g(); }"));
    assert_true(ask(IS_SMALL, "$int f(char *p) { return *p; /* the optimiser lost the line */ }"));
}

static void test_only_a_call_that_nothing_can_skip_is_always_made(void **state)
{
    (void)state;
    assert_true(ask(ALWAYS_ABORTS, "$void f() { @abort(); }"));
    assert_true(ask(ALWAYS_ABORTS, "$void f() {\nif (a) {\nputs(\"return\");\n}\n@abort();\n}"));
    assert_false(ask(ALWAYS_ABORTS, "$void f() {\nif (a)\n@abort();\n}"));
    assert_false(ask(ALWAYS_ABORTS, "$void f() {\nif (a) {\ng();\n@abort();\n}\n}"));
    assert_false(ask(ALWAYS_ABORTS, "$void f() {\nif (a) return;\n@abort();\n}"));
    assert_false(ask(ALWAYS_ABORTS, "$void f() {\n@a || (abort(), 0);\n}"));
}

static void test_the_loop_is_the_innermost_that_is_still_open(void **state)
{
    (void)state;
    assert_int_equal(2, ask(LOOP, "$void f() {\nwhile (a) {\nfor (;;)\ng();\n@h();\n}\n}"));
    assert_int_equal(3, ask(LOOP, "$void f() {\nwhile (a) {\nfor (;;)\n@g();\nh();\n}\n}"));
    assert_int_equal(2, ask(LOOP, "$void f() {\ndo {\n@g();\n} while (a);\n}"));
    assert_int_equal(0, ask(LOOP, "$void f() {\nwhile (a) {\n}\n@format();\n}"));
}

static void test_a_walk_is_a_short_loop_or_those_that_carry_it_on(void **state)
{
    (void)state;
    uint64_t mark = ask(WALK, "$void f() {\nfor (;;) {\n@c = *p++;\n*q++ = c;\n}\n}");
    assert_int_not_equal(mark, 0);
    assert_int_equal(mark, ask(WALK, "$void f() {\nfor (;;) {\nc = *p++;\n@*q++ = c;\n}\n}"));
    assert_int_not_equal(mark, ask(WALK, "$void f() {\nfor (;;) {\n}\nfor (;;) {\n@c = *p++;\n}}"));

    mark = ask(WALK, "$void f() {\n@while (p->x)\np = p->next;\n}");
    assert_int_equal(mark, ask(WALK, "$void f() {\ng();\n@while (p->y < 3)\np = p->next;\n}"));
    assert_int_not_equal(mark, ask(WALK, "$void f() {\n@while (q->x)\nq = q->next;\n}"));

    assert_int_equal(0, ask(WALK, "$void f() {\n@while (*p++);\n}"));
    assert_int_equal(0, ask(WALK, "$void f() {\nwhile (a) {\nif (b)\n@*p = 1;\n}\n}"));
    assert_int_equal(0, ask(WALK, "$void f() {\nwhile (a) {\ng();\ng();\n@*p = 1;\n}\n}"));
}

/* A file may have changed since the build, into anything. */
static void test_a_text_without_loops_has_none_however_broken_it_is(void **state)
{
    (void)state;
    static const char *const pieces[] = { "{", "}",  "(",  ")",  ";",    "\n", "\"",    "'", "/*",
                                          "f", "*/", "//", "\\", "void", " ",  "abort", "$", "@" };
    struct rng rng = rng_from_seed(1);
    for (unsigned round = 0; round < 1000; round++) {
        struct text_buffer text = { 0 };
        for (uint64_t left = 1 + rng_below(&rng, 30); left > 0; left--)
            text_append(&text, "%s", pieces[rng_below(&rng, COUNT_OF(pieces))]);
        assert_int_equal(ask(LOOP, text.text), 0);
        free(text.text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_mark_outlasts_other_lines_comments_spaces_and_line_ends),
        cmocka_unit_test(test_a_helper_is_short_and_has_arguments),
        cmocka_unit_test(test_only_a_call_that_nothing_can_skip_is_always_made),
        cmocka_unit_test(test_the_loop_is_the_innermost_that_is_still_open),
        cmocka_unit_test(test_a_walk_is_a_short_loop_or_those_that_carry_it_on),
        cmocka_unit_test(test_a_text_without_loops_has_none_however_broken_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
