#include "base/json.h"

#include <inttypes.h>
#include <math.h>

#include "base/utf8.h"

static void write_string(FILE *out, const char *text)
{
    fputc('"', out);
    while (*text) {
        uint32_t code_point;
        size_t length = utf8_printable_length(text, &code_point);
        if (*text == '"' || *text == '\\')
            fprintf(out, "\\%c", *text);
        else if (length > 0)
            fwrite(text, 1, length, out);
        else if (*text == '\n')
            fputs("\\n", out);
        else
            fprintf(out, "\\u%04" PRIx32, (unsigned char)*text < 0x80 ? code_point : 0xfffd);
        text += length ? length : 1;
    }
    fputc('"', out);
}

static void new_line(const struct json *json)
{
    fprintf(json->out, "\n%*s", 2 * (int)json->depth, "");
}

static void begin_value(struct json *json, const char *key)
{
    if (json->has_items)
        fputc(',', json->out);
    if (json->depth > 0)
        new_line(json);
    if (key) {
        write_string(json->out, key);
        fputs(": ", json->out);
    }
    json->has_items = true;
}

static void open_with(struct json *json, const char *key, char bracket)
{
    begin_value(json, key);
    fputc(bracket, json->out);
    json->depth++;
    json->has_items = false;
}

static void close_with(struct json *json, char bracket)
{
    json->depth--;
    if (json->has_items)
        new_line(json);
    fputc(bracket, json->out);
    json->has_items = true;
    if (json->depth == 0)
        fputc('\n', json->out);
}

void json_begin_object(struct json *json, const char *key)
{
    open_with(json, key, '{');
}

void json_end_object(struct json *json)
{
    close_with(json, '}');
}

void json_begin_list(struct json *json, const char *key)
{
    open_with(json, key, '[');
}

void json_end_list(struct json *json)
{
    close_with(json, ']');
}

void json_text(struct json *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        write_string(json->out, text);
    else
        fputs("null", json->out);
}

void json_texts(struct json *json, const char *key, char *const *texts, size_t count)
{
    json_begin_list(json, key);
    for (size_t i = 0; i < count; i++)
        json_text(json, NULL, texts[i]);
    json_end_list(json);
}

void json_integer(struct json *json, const char *key, uint64_t number)
{
    begin_value(json, key);
    fprintf(json->out, "%" PRIu64, number);
}

void json_real(struct json *json, const char *key, double number)
{
    begin_value(json, key);
    if (isfinite(number))
        fprintf(json->out, "%.10g", number);
    else
        fputs("null", json->out);
}
