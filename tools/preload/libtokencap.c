/* libtokencap.so: replaces libc's comparison functions, and writes every constant operand as a
 * line of a dictionary. An operand is a constant if it lies in a read-only segment of the program
 * or of one of its libraries. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Havoc finds shorter tokens by itself, and longer operands are mostly messages. */
#define TOKENCAP_MIN_BYTES 3u
#define TOKENCAP_MAX_BYTES 32u

/* Other libraries' constructors may compare strings before ours has run. */
static bool is_ready;

/* Absolute, since the program may change its folder. Empty for standard error. */
static char token_path[2 * PATH_MAX];

__attribute__((constructor)) static void read_settings(void)
{
    const char *path = getenv("AFL_TOKEN_FILE");
    char folder[PATH_MAX];
    if (path && path[0] != '/' && getcwd(folder, sizeof folder))
        snprintf(token_path, sizeof token_path, "%s/%s", folder, path);
    else if (path)
        snprintf(token_path, sizeof token_path, "%s", path);
    is_ready = true;
}

static int holds_read_only(struct dl_phdr_info *object, size_t info_size, void *address)
{
    (void)info_size;
    for (unsigned i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t offset = (uintptr_t)address - (object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && offset < segment->p_memsz)
            return 1;
    }
    return 0;
}

/* Opens the file for each line, because the program may close or reuse any descriptor. One write
 * keeps the lines of parallel processes whole. */
static void append_line(const char *line, size_t length)
{
    int file = token_path[0] ? open(token_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600)
                             : dup(STDERR_FILENO);
    bool written = file >= 0 && write(file, line, length) >= 0;
    if (!written && token_path[0]) {
        is_ready = false;
        dprintf(STDERR_FILENO, "libtokencap: cannot write %s: %s\n", token_path, strerror(errno));
    }
    if (file >= 0)
        close(file);
}

static void capture(const void *operand, size_t size)
{
    if (!is_ready || size < TOKENCAP_MIN_BYTES || size > TOKENCAP_MAX_BYTES ||
        !dl_iterate_phdr(holds_read_only, (void *)operand))
        return;

    char line[4 * TOKENCAP_MAX_BYTES + 4];
    size_t length = 0;
    line[length++] = '"';
    for (const uint8_t *byte = operand; size > 0; byte++, size--) {
        if (*byte < ' ' || *byte > '~' || *byte == '"' || *byte == '\\')
            length += (size_t)snprintf(line + length, sizeof line - length, "\\x%02x", *byte);
        else
            line[length++] = (char)*byte;
    }
    line[length++] = '"';
    line[length++] = '\n';

    int saved_errno = errno;
    append_line(line, length);
    errno = saved_errno;
}

static void capture_texts(const char *a, const char *b, size_t limit)
{
    size_t scanned = limit <= TOKENCAP_MAX_BYTES ? limit : TOKENCAP_MAX_BYTES + 1;
    capture(a, strnlen(a, scanned));
    capture(b, strnlen(b, scanned));
}

static int compare_texts(const char *a, const char *b, size_t limit, bool ignore_case)
{
    for (size_t i = 0; i < limit; i++) {
        unsigned char left = (unsigned char)a[i];
        unsigned char right = (unsigned char)b[i];
        int difference = ignore_case ? tolower(left) - tolower(right) : left - right;
        if (difference != 0 || left == '\0')
            return difference;
    }
    return 0;
}

static char *find_text(const char *haystack, const char *needle, bool ignore_case)
{
    size_t length = strlen(needle);
    for (; compare_texts(haystack, needle, length, ignore_case) != 0; haystack++)
        if (*haystack == '\0')
            return NULL;
    return (char *)haystack;
}

int strcmp(const char *a, const char *b)
{
    capture_texts(a, b, SIZE_MAX);
    return compare_texts(a, b, SIZE_MAX, false);
}

int strncmp(const char *a, const char *b, size_t limit)
{
    capture_texts(a, b, limit);
    return compare_texts(a, b, limit, false);
}

int strcasecmp(const char *a, const char *b)
{
    capture_texts(a, b, SIZE_MAX);
    return compare_texts(a, b, SIZE_MAX, true);
}

int strncasecmp(const char *a, const char *b, size_t limit)
{
    capture_texts(a, b, limit);
    return compare_texts(a, b, limit, true);
}

char *strstr(const char *haystack, const char *needle)
{
    capture_texts(haystack, needle, SIZE_MAX);
    return find_text(haystack, needle, false);
}

char *strcasestr(const char *haystack, const char *needle)
{
    capture_texts(haystack, needle, SIZE_MAX);
    return find_text(haystack, needle, true);
}

int memcmp(const void *a, const void *b, size_t size)
{
    capture(a, size);
    capture(b, size);
    const uint8_t *left = a;
    const uint8_t *right = b;
    for (size_t i = 0; i < size; i++)
        if (left[i] != right[i])
            return left[i] - right[i];
    return 0;
}

/* Clang turns memcmp(a, b, size) == 0 into this. */
int bcmp(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size);
}
