/* Writes indented JSON to a stream, whose errors the caller checks at the end.
 *
 *     struct json json = { .out = stdout };
 *     json_begin_object(&json, NULL);
 *     json_integer(&json, "version", 1);
 *     json_end_object(&json);
 *
 * The key is NULL for the outermost value and for the items of a list. */
#ifndef MOBFUZZ_BASE_JSON_H
#define MOBFUZZ_BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json {
    FILE *out;
    unsigned depth;
    bool has_items; /* of the innermost object or list */
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_list(struct json *json, const char *key);
void json_end_list(struct json *json);

/* Takes any bytes: those that are not UTF-8 become U+FFFD. NULL is written as null. */
void json_text(struct json *json, const char *key, const char *text);
void json_texts(struct json *json, const char *key, char *const *texts, size_t count);
void json_integer(struct json *json, const char *key, uint64_t number);
void json_real(struct json *json, const char *key, double number); /* null unless finite */

#endif
