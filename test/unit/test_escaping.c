#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/rng.h"
#include "base/utf8.h"
#include "tools/page/html.h"

static void test_json_nests_and_escapes(void **state)
{
    (void)state;
    struct text_stream stream;
    text_stream_begin(&stream);
    struct json json = { .out = stream.out };
    json_begin_object(&json, NULL);
    json_texts(&json, "a\"", (char *[]){ "\\\n\x01\xff\xc3\xa9" }, 1);
    json_texts(&json, "none", NULL, 0);
    json_real(&json, "x", NAN);
    json_end_object(&json);
    char *text = text_stream_end(&stream);
    assert_string_equal(text, "{\n  \"a\\\"\": [\n    \"\\\\\\n\\u0001\\ufffd\xc3\xa9\"\n  ],\n  "
                              "\"none\": [],\n  \"x\": null\n}\n");
    free(text);
}

static void assert_printable(const char *text, const char *also_allowed)
{
    while (*text) {
        uint32_t code_point;
        size_t length = strchr(also_allowed, *text) ? 1 : utf8_printable_length(text, &code_point);
        assert_true(length > 0);
        text += length;
    }
}

static void test_any_bytes_stay_one_string_in_json_and_text_in_a_page(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    for (unsigned round = 0; round < 2000; round++) {
        char bytes[24] = "";
        for (size_t i = 0; i + 1 < sizeof bytes; i++)
            bytes[i] = (char)(1 + rng_below(&rng, 255));

        struct text_stream stream;
        text_stream_begin(&stream);
        json_text(&(struct json){ .out = stream.out }, NULL, bytes);
        char *json = text_stream_end(&stream);
        assert_printable(json, "");
        size_t end = 1;
        while (json[end] != '"')
            end += json[end] == '\\' ? 2 : 1;
        assert_int_equal(end + 1, stream.size);
        free(json);

        text_stream_begin(&stream);
        html_text(stream.out, bytes);
        char *html = text_stream_end(&stream);
        assert_printable(html, "\n\t");
        assert_null(strpbrk(html, "<>\"'"));
        free(html);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_json_nests_and_escapes),
        cmocka_unit_test(test_any_bytes_stay_one_string_in_json_and_text_in_a_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
