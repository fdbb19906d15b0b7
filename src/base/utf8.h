/* Tells the printable characters of a user's text from the bytes that must be replaced before it
 * goes into a file name, a terminal or a report. */
#ifndef MOBFUZZ_BASE_UTF8_H
#define MOBFUZZ_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* The length in bytes of the character that text begins with, which goes to *code_point. It is 0
 * for a control character, NUL included, and for bytes that are not UTF-8. */
size_t utf8_printable_length(const char *text, uint32_t *code_point);

#endif
