/* Which files are covered. The others are translated too, but count nothing. */
#ifndef MOBFUZZ_BINARY_MODE_CHOICE_H
#define MOBFUZZ_BINARY_MODE_CHOICE_H

#include <stdbool.h>

#include "protocol/translator.h"

/* The list is as in COVER_VARIABLE, or NULL. */
void choice_set_up(const char *list);

/* The path is the dynamic loader's, which is "" for the program. */
bool choice_covers(const char *path);

/* Names the loaded libraries that are covered. */
void choice_report(struct translator_report *report);

#endif
