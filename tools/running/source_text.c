#include "tools/running/source_text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#define SOURCE_MAX_BYTES (64u << 20)
#define LINE_MAX_BYTES   300u
#define BYTE_ORDER_MARK  "\xef\xbb\xbf"

struct source_text source_text_read(const char *path)
{
    struct source_text text = { 0 };
    struct error ignored;
    struct stat status;
    size_t size;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        text.bytes = (char *)file_read(path, SOURCE_MAX_BYTES, &size, &ignored);
    if (!text.bytes)
        return text;
    size_t capacity = 0;
    const char *at = text.bytes;
    at += starts_with(at, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (;; text.line_count++) {
        text.starts = memory_grow(text.starts, &capacity, text.line_count + 2, sizeof *text.starts);
        text.starts[text.line_count + 1] = (size_t)(at - text.bytes);
        if (!*at)
            return text;
        at = strchrnul(at, '\n');
        at += *at != '\0';
    }
}

void source_text_free(struct source_text *text)
{
    free(text->bytes);
    free(text->starts);
    *text = (struct source_text){ 0 };
}

char *source_text_line(const struct source_text *text, uint32_t line)
{
    const char *start = text->bytes + text->starts[line];
    return text_format("%.*s", (int)MIN(strcspn(start, "\r\n"), LINE_MAX_BYTES), start);
}
