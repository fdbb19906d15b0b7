#include "tools/running/source_text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/numbers.h"

#define SOURCE_MAX_BYTES (64u << 20)
#define LINE_MAX_BYTES   300u

struct name_list source_text_read(const char *path, uint32_t first, uint32_t last)
{
    struct name_list lines = { 0 };
    struct error ignored;
    struct stat status;
    size_t size;
    bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    char *text = is_regular ? (char *)file_read(path, SOURCE_MAX_BYTES, &size, &ignored) : NULL;
    char *rest = text;
    for (uint32_t number = 1; rest && *rest && number <= last; number++) {
        char *line = strsep(&rest, "\n");
        size_t length = strcspn(line, "\r");
        line[MIN(length, LINE_MAX_BYTES)] = '\0';
        if (number >= first)
            name_list_add(&lines, line);
    }
    free(text);
    return lines;
}
