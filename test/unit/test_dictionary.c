#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/log.h"
#include "base/memory.h"
#include "mutate/dictionary_file.h"

static struct dictionary dictionary;
static struct error err;
static FILE *log_file;
static char *log_text;
static size_t log_size;

static int tear_down(void **state)
{
    (void)state;
    dictionary_free(&dictionary);
    log_use_stream(stderr);
    if (log_file)
        fclose(log_file);
    free(log_text);
    return 0;
}

/* Starts again with an empty dictionary and an empty log. */
static int set_up(void **state)
{
    tear_down(state);
    log_file = open_memstream(&log_text, &log_size);
    log_use_stream(log_file);
    return 0;
}

static bool logged(const char *phrase)
{
    fflush(log_file);
    return strstr(log_text, phrase) != NULL;
}

static bool parse_bytes(const void *text, size_t size, unsigned level)
{
    set_up(NULL);
    return dictionary_parse(&dictionary, "my.dict", text, size, level, &err);
}

static bool parse(const char *text)
{
    return parse_bytes(text, strlen(text), 0);
}

/* The user's tokens, each followed by a bar. */
static void assert_tokens(const char *expected)
{
    char text[1024] = "";
    for (size_t i = 0, at = 0; i < dictionary.user.count; i++) {
        const struct token *token = &dictionary.user.tokens[i];
        at += (size_t)snprintf(text + at, sizeof text - at, "%.*s|", token->size, token->bytes);
    }
    assert_string_equal(text, expected);
}

static void test_every_dialect_gives_the_same_tokens(void **state)
{
    (void)state;
    const char *const texts[] = {
        "a=\"if\"\nb=\"else\"\n",
        "\"if\"\n\"else\"",
        "a=\"if\"\r\n\r\nb=\"else\"\r\n",
        "a=\"if\"\rb=\"else\"\r",
        "\xef\xbb\xbf# title\n\"if\"\n\xef\xbb\xbf\"else\"\n",
        "  # \"no\"\n\ta = \t\"if\"  \n b@0 \"else\"\xc2\xa0\n",
        "kw-1.x=\"\\x69f\" # a comment\nkw 2:\"e\\x6Cse\"#another\n",
        "\"else\"\n\"if\"\n\"else\"\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_true(parse(texts[i]));
        assert_tokens("if|else|");
        assert_false(logged("[!]"));
    }
}

static void test_values_keep_escapes_inner_quotes_and_raw_bytes(void **state)
{
    (void)state;
    assert_true(parse("\"\\\\\"\n\"\\\"#\"\n\"a\"#\"\n\"\xc3\xa9\t@9\"\n"));
    assert_tokens("\\|\"#|a\"#|\xc3\xa9\t@9|");
    assert_true(parse("\"\\x00\\xff\""));
    assert_int_equal(dictionary.user.tokens[0].size, 2);
    assert_memory_equal(dictionary.user.tokens[0].bytes, "\0\xff", 2);
}

static void test_a_bad_line_is_named_and_skipped(void **state)
{
    (void)state;
    char *too_long = text_format("\"%0*d\"", TOKEN_MAX_BYTES + 1, 0);
    const char *const lines[] = { "word",      "\"open",  "\"",      "\"\"", "\"a\\n\"", "\"\\x4\"",
                                  "\"\\xzz\"", "\"a\\\"", "\"a\" b", "'a'",  too_long };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        char *text = text_format("\"if\"\r\n\r\n%s\r\n\"else\"", lines[i]);
        assert_true(parse(text));
        assert_tokens("if|else|");
        assert_true(logged("line 3 of my.dict"));
        free(text);
    }
    free(too_long);
}

static void test_warnings_are_bounded(void **state)
{
    (void)state;
    assert_true(parse("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\n\"if\""));
    assert_false(logged("line 11"));
    assert_true(logged("12 bad lines"));
}

static void test_a_line_loads_at_its_level_and_above(void **state)
{
    (void)state;
    const char text[] = "a@1=\"a\"\nb@2=\"b\"\nc@4294967297=\"c\"\n";
    assert_true(parse_bytes(text, strlen(text), 1));
    assert_tokens("a|");
    assert_true(parse_bytes(text, strlen(text), 7));
    assert_tokens("a|b|");
    assert_false(parse(text));
    assert_non_null(strstr(err.cause, "above level 0"));
}

static void test_utf16_and_files_without_tokens_are_refused(void **state)
{
    (void)state;
    const char *const wide[] = { "\xff\xfe\"\0a\0", "\xfe\xff\0\"\0a", "\"\0a\0\"\0",
                                 "\0\"\0a\0\"" };
    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        assert_false(parse_bytes(wide[i], 6, 0));
        assert_non_null(strstr(err.cause, "UTF-16"));
    }
    assert_false(parse(""));
    assert_false(parse("# nothing\n"));
    assert_string_equal(err.cause, "my.dict holds no token");
}

static void test_any_text_gives_tokens_of_a_valid_size_or_an_error(void **state)
{
    (void)state;
    static const char alphabet[] = "\"\"\"\\\\x4f@1=# \r\n\xef\xbb\xbf";
    struct rng rng = rng_from_seed(1);
    for (int trial = 0; trial < 20000; trial++) {
        size_t size = rng_below(&rng, 24);
        uint8_t *text = memory_alloc(size, 1);
        for (size_t i = 0; i < size; i++)
            text[i] = (uint8_t)alphabet[rng_below(&rng, sizeof alphabet)];
        bool ok = parse_bytes(text, size, 0);
        assert_int_equal(ok, dictionary.user.count > 0);
        for (size_t i = 0; i < dictionary.user.count; i++)
            assert_in_range(dictionary.user.tokens[i].size, 1, size - 2);
        dictionary_add_constants(&dictionary, text, size);
        free(text);
    }
}

static void test_files_levels_and_folders_add_up(void **state)
{
    set_up(state);
    char folder[] = "/tmp/mobfuzz job@2 XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *file = path_join(folder, "a@1");
    char *with_level = text_format("%s@3", file);
    const char text[] = "\"if\"\nb@3=\"else\"";
    assert_true(file_write(file, text, strlen(text), &err));

    assert_true(dictionary_load(&dictionary, file, &err));
    assert_tokens("if|");
    assert_true(dictionary_load(&dictionary, with_level, &err));
    assert_tokens("if|else|");
    assert_true(file_write(file, "raw\n", 4, &err));
    assert_true(dictionary_load(&dictionary, folder, &err));
    assert_tokens("if|else|raw\n|");

    assert_true(file_remove(file, &err));
    assert_false(dictionary_load(&dictionary, folder, &err));
    assert_false(dictionary_load(&dictionary, file, &err));
    assert_non_null(strstr(err.cause, folder));
    assert_int_equal(rmdir(folder), 0);
    free(with_level);
    free(file);
}

static void test_the_bundled_dictionaries_load_without_a_warning(void **state)
{
    set_up(state);
    struct input_list list = { 0 };
    assert_true(folder_find_inputs("dictionaries", DICTIONARY_MAX_FILE_BYTES, NULL, &list, &err));
    assert_true(list.count > 0);
    for (size_t i = 0; i < list.count; i++)
        assert_true(dictionary_load(&dictionary, list.files[i].path, &err));
    assert_false(logged("[!]"));
    input_list_free(&list);
}

static void test_constants_skip_repeats_single_bytes_and_a_cut_record(void **state)
{
    set_up(state);
    const uint8_t records[] = "\2hi\0\1x\3you\2hi\7cut";
    dictionary_add_constants(&dictionary, records, sizeof records - 1);
    assert_int_equal(dictionary.constants.count, 2);
    assert_memory_equal(dictionary.constants.tokens[1].bytes, "you", 3);
    assert_false(dictionary_learn(&dictionary, (const uint8_t *)"you", 3));
}

static void test_automatic_tokens_are_bounded(void **state)
{
    set_up(state);
    static uint8_t records[5000][3];
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        memcpy(records[i], (uint8_t[]){ 2, (uint8_t)i, (uint8_t)(i >> 8) }, 3);
        assert_true(dictionary_learn(&dictionary, records[i], 3));
        assert_false(dictionary_learn(&dictionary, records[i], 3));
    }
    dictionary_add_constants(&dictionary, (const uint8_t *)records, sizeof records);
    assert_int_equal(dictionary.constants.count, DICTIONARY_MAX_CONSTANTS);
    assert_int_equal(dictionary.learned.count, DICTIONARY_MAX_LEARNED);

    /* The user's one token is not drowned by thousands. */
    token_list_append(&dictionary.user, (const uint8_t *)"mine", 4);
    struct rng rng = rng_from_seed(1);
    unsigned mine = 0;
    for (int draw = 0; draw < 1000; draw++)
        mine += dictionary_draw(&dictionary, &rng)->size == 4;
    assert_in_range(mine, 30, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_dialect_gives_the_same_tokens),
        cmocka_unit_test(test_values_keep_escapes_inner_quotes_and_raw_bytes),
        cmocka_unit_test(test_a_bad_line_is_named_and_skipped),
        cmocka_unit_test(test_warnings_are_bounded),
        cmocka_unit_test(test_a_line_loads_at_its_level_and_above),
        cmocka_unit_test(test_utf16_and_files_without_tokens_are_refused),
        cmocka_unit_test(test_any_text_gives_tokens_of_a_valid_size_or_an_error),
        cmocka_unit_test(test_files_levels_and_folders_add_up),
        cmocka_unit_test(test_the_bundled_dictionaries_load_without_a_warning),
        cmocka_unit_test(test_constants_skip_repeats_single_bytes_and_a_cut_record),
        cmocka_unit_test(test_automatic_tokens_are_bounded),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
